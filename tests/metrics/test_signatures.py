from dataclasses import replace
from pathlib import Path

import pytest

from splateval.errors import InputError
from splateval.metrics.protocol import protocol_signatures
from splateval.metrics.table import METRICS, find_metric
from support.scenes import read

RELEASED = read(Path(__file__).with_name("signatures-0.1.1.json"))  # as version 0.1.1 stored them


@pytest.mark.parametrize("protocol", RELEASED)
def test_released_signatures_still_match(protocol):
    signatures = protocol_signatures(protocol)
    assert {key: str(signatures[key]) for key in RELEASED[protocol]} == RELEASED[protocol]


@pytest.mark.parametrize(
    ("revised", "built_on_it"),
    [
        ("SSIM", {"MS-SSIM", "D-SSIM", "D-SSIM-single", "SSIM-pyramid", "UIQ", "ISSM", "AVGE"}),
        ("MS-SSIM", {"D-SSIM"}),
        ("LPIPS", {"AVGE"}),
        ("MSE", {"PSNR", "RMSE", "AVGE", "PSNR-cc", "PSNR-affine"}),
        ("MAE", set()),
    ],
)
def test_a_new_revision_reaches_the_metrics_built_on_it(monkeypatch, revised, built_on_it):
    before = {key: metric.signature() for key, metric in METRICS.items() if key in RELEASED["3dgs"]}
    formula = METRICS[revised].formula
    variants = {key for key in before if METRICS[key].formula == formula}
    for key in variants:
        monkeypatch.setitem(METRICS, key, replace(METRICS[key], revision=2))
    assert {key for key in before if METRICS[key].signature() != before[key]} == variants | built_on_it
    assert all(f"{formula}/2" in str(METRICS[key].signature()) for key in built_on_it)


@pytest.mark.parametrize(
    "name",
    ["SSIM:k1=1e30", "SSIM:k2=1e-300", "SSIM:sigma=1e-200", "SSIM:size=100001", "SSIM:sigma=nan", "FLIP:ppd=1e9"],
)
def test_absurd_constants_are_refused_with_their_limits(name):
    with pytest.raises(InputError, match=r"must be a .* number from \S+ to \S+, not"):
        find_metric(name)
