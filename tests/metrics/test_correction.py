"""Colour-corrected metrics, against the corrections written directly in float64."""

from itertools import combinations_with_replacement

import numpy as np
import pytest

from splateval.metrics.table import METRICS
from support import formulas
from support.networks import compute, reference_lpips
from support.scenes import pair


def quadratic(render, truth):
    x, y = render.reshape(-1, 3) / 255, truth.reshape(-1, 3) / 255
    z = x
    for _ in range(5):
        features = np.column_stack([*(a * b for a, b in combinations_with_replacement(z.T, 2)), z, np.ones(len(z))])
        usable = np.all([abs(values - 0.5) <= 0.5 - 0.5 / 255 for values in (x, y, z)], 0)
        fits = [np.linalg.lstsq(features[rows], y[rows, c], rcond=None)[0] for c, rows in enumerate(usable.T)]
        z = (features @ np.transpose(fits)).clip(0, 1)
    return z.reshape(render.shape) * 255


def affine(render, truth):
    slope, offset = np.transpose([np.polyfit(truth[..., c].ravel(), render[..., c].ravel(), 1) for c in range(3)])
    return ((render - offset) / slope).clip(0, 255)


@pytest.mark.parametrize(("tag", "correct"), [("cc", quadratic), ("affine", affine)])
def test_each_metric_scores_the_corrected_render(backend, tag, correct):
    render, truth = pair()
    render = np.uint8(render * [0.9, 0.7, 0.8] + 12)
    for key, reference in {"SSIM": formulas.ssim, "PSNR": formulas.psnr, "LPIPS": reference_lpips}.items():
        expected = reference(correct(render, truth), truth)
        assert compute(METRICS[f"{key}-{tag}"], backend, (render, truth)) == pytest.approx(expected, abs=2e-5)
