"""DISTS against its authors' package, DISTS_pytorch, and their published values."""

import numpy as np
import pytest
import torch

from splateval.backends.numba.backend import NumbaBackend
from splateval.backends.torch.backend import TorchBackend
from splateval.metrics.pairs import Pairs
from splateval.metrics.table import METRICS
from support.networks import compute, reference_dists, tensor
from support.scenes import load, pair


def flat(level):
    return np.full((21, 26, 3), level, np.uint8)


PAIRS = {
    "odd": pair(67, 45),
    "even": pair(32, 96),
    "tiny": pair(3, 2),
    "white-black": (flat(255), flat(0)),
    "nearly-black": (flat(1), flat(0)),
    "nearly-white": (flat(254), flat(255)),
}


@pytest.mark.parametrize("name", PAIRS)
def test_equals_the_package(backend, name):
    expected = reference_dists()(*map(tensor, PAIRS[name])).item()
    assert compute(METRICS["DISTS"], backend, PAIRS[name]) == pytest.approx(expected, abs=1e-5)


def test_gradient_equals_the_packages():
    render, truth = map(tensor, pair(35, 42))
    render.requires_grad_()
    x, y = (image[0].permute(1, 2, 0) for image in (render, truth))
    (ours,) = torch.autograd.grad(METRICS["DISTS"].compute(Pairs([x], [y], 1, TorchBackend("cpu"))), render)
    (expected,) = torch.autograd.grad(reference_dists()(render, truth, require_grad=True), render)
    assert (ours - expected).norm() < 1e-3 * expected.norm()


@pytest.mark.parametrize(("name", "expected", "digits"), [("I03", 0.4742, 4), ("I08", 0.02867, 5)])
def test_official_values_on_tid2013(data, name, expected, digits):
    """From the authors' MATLAB code, as collected in chaofengc/IQA-PyTorch at 01ae427."""
    images = tuple(load(data / f"tid2013/{name}_{side}.png") for side in ("distorted", "reference"))
    assert compute(METRICS["DISTS"], NumbaBackend(2), images) == pytest.approx(expected, abs=10**-digits)
