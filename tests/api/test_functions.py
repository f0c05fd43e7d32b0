"""The public names: their wiring, their signatures and their examples."""

import doctest
import inspect
import subprocess
import sys
from unittest import mock

import numpy as np
import pytest

import splateval
from splateval.api import functions
from splateval.backends.torch.backend import TorchBackend
from splateval.metrics.table import METRICS, find_metric
from support.networks import compute
from support.scenes import pair

# The values of these rows are checked against other implementations in tests/metrics.
KEYS = {
    "psnr": "PSNR", "ssim": "SSIM", "lpips": "LPIPS", "dists": "DISTS", "ms_ssim": "MS-SSIM", "dssim": "D-SSIM",
    "ssim_pyramid": "SSIM-pyramid", "uiq": "UIQ", "mse": "MSE", "rmse": "RMSE", "mae": "MAE", "sre": "SRE",
    "channel_psnr": "PSNR-channel", "sam": "SAM", "fsim": "FSIM", "fsimc": "FSIMc", "issm": "ISSM", "flip": "FLIP",
    "avge": "AVGE", "fid": "FID", "niqe": "NIQE", "brisque": "BRISQUE",
}  # fmt: skip
OTHER_OPTIONS = {
    "ssim": {"border": "valid", "size": 8, "sigma": 2.5, "k1": 0.2, "k2": 0.1, "sample_covariance": True},
    "lpips": {"net": "alex", "input": "scaled", "epsilon": "inside"},
    "dssim": {"base": "SSIM"},
    "flip": {"ppd": 20.0},
    "avge": {"ssim": "SSIM-sk7"},
    "mae": {"correction": "affine"},
}


@pytest.fixture
def weights(request, name):
    if name in ("niqe", "brisque"):
        return request.getfixturevalue("data") / "blind"
    return request.getfixturevalue("seeded_weights")


def test_the_list_is_whole():
    defined = {name for name, value in vars(functions).items() if hasattr(value, "__signature__")}
    assert defined == set(KEYS) <= set(splateval.__all__)


@pytest.mark.parametrize(("name", "options"), [*((name, {}) for name in KEYS if name != "fid"), *OTHER_OPTIONS.items()])
def test_a_function_gives_its_own_metric(name, options, weights):
    metric = find_metric(KEYS[name]).variant(name, **options)
    side = max(metric.smallest_side, 32)
    render, truth = pair(side, side + 96 * (name == "niqe"))
    render = np.uint8(render * [1, 0.8, 0.6])  # so that metrics of the channels and of the luma differ
    images = (render, truth) if metric.needs_reference else (render,)
    (expected,) = compute(metric, TorchBackend("cpu"), (render, truth), weights=weights)
    tolerance = 2e-5 if metric.needs_reference else 1e-2
    assert getattr(splateval, name)(*images, weights=weights, **options) == pytest.approx(expected, rel=tolerance)


@pytest.mark.parametrize("name", KEYS)
def test_a_signature_shows_every_option_with_its_default(name):
    parameters = inspect.signature(getattr(splateval, name)).parameters
    assert all(p.kind == p.KEYWORD_ONLY for p in list(parameters.values())[2:]) and "data_range" in parameters
    options = METRICS[KEYS[name]].options
    assert {option: parameters[option].default for option in options} == options


def test_a_misspelt_option_is_refused():
    with pytest.raises(ValueError, match="Did you mean border"):
        splateval.ssim(*pair(), bordr="valid")


@pytest.mark.parametrize("name", [*KEYS, "measure", "Accumulator", "register_metric"])
def test_the_example_in_a_docstring(name, weights, monkeypatch):
    monkeypatch.setenv("SPLATEVAL_WEIGHTS", str(weights))
    example = doctest.DocTestParser().get_doctest(getattr(splateval, name).__doc__, {}, name, None, None)
    with mock.patch.dict(METRICS):
        failed, tried = doctest.DocTestRunner().run(example)
    assert tried and not failed


def test_names_are_listed_before_they_load():
    code = "import sys, splateval; print(*dir(splateval), 'numpy' in sys.modules)"
    *names, loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert set(names) >= {*KEYS, "evaluate"} and loaded == "False"
    assert all(hasattr(splateval, name) for name in names)
