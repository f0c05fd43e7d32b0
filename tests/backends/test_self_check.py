import numpy as np
import pytest
import torch
from torch.nn import functional

from splateval.backends.torch import self_check
from splateval.backends.torch.backend import TorchBackend
from support import formulas


def test_the_known_values_are_those_of_the_formulas():
    render, truth = self_check.fixed_pair()
    features = torch.tensor(np.stack([render, truth]) / 64 - 2).permute(0, 3, 1, 2)
    first, _, last = self_check.fixed_network().layers
    for layer in (first, last):
        weight, bias = torch.tensor(layer.weight).double(), torch.tensor(layer.bias).double()
        features = functional.conv2d(features, weight, bias, padding=1).relu()
        features = functional.max_pool2d(features, 2) if layer is first else features
    a, b = functional.normalize(features).numpy()
    expected = (
        np.mean((render.astype(float) - truth) ** 2),
        formulas.ssim_map(render, truth, np.array(self_check.WINDOW.taps)).mean(),
        np.einsum("chw,c->hw", (a - b) ** 2, last.head).mean(),
    )
    np.testing.assert_allclose(self_check.KNOWN, expected, rtol=1e-7)


@pytest.mark.parametrize("half", [False, True])
def test_a_sound_device_passes(half):
    assert self_check.find_fault("cpu", half) is None


@pytest.mark.parametrize("factor", [1.001, float("nan")])
@pytest.mark.parametrize("primitive", ["error_means", "window_means", "feature_distances"])
def test_wrong_values_are_a_fault(monkeypatch, primitive, factor):
    right = getattr(TorchBackend, primitive)
    monkeypatch.setattr(TorchBackend, primitive, lambda *arguments: torch.stack([*right(*arguments)]) * factor)
    assert "instead of" in self_check.find_fault("cpu", False)
