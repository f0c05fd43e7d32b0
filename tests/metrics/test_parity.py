"""The drop-in on the sample scene, beside the original's computation, written here from its description.

That is SSIM from five zero-padded 11x11 convolutions, PSNR pooled over the channels, the `lpips`
package's VGG on images from 0 to 1, and the plain mean over the views. SSIM is in float64 here, since
float32 moves it by 6e-5 on these smooth images, in a direction that depends on the machine.
"""

import pytest
import torch

from support.networks import reference_model, tensor
from support.scenes import load, read, save

TOLERANCES = {"SSIM": 1e-5, "PSNR": 1e-4, "LPIPS": 1e-5}


def original(x, y):
    lpips, x, y = reference_model()(x, y), x.double(), y.double()
    taps = torch.softmax(-(torch.arange(-5, 6).double() ** 2) / 4.5, 0)
    window = torch.outer(taps, taps).expand(3, 1, 11, 11)
    mx, my, xx, yy, xy = (torch.conv2d(v, window, padding=5, groups=3) for v in (x, y, x * x, y * y, x * y))
    ssim = (
        (2 * mx * my + 1e-4) * (2 * (xy - mx * my) + 9e-4) / (mx**2 + my**2 + 1e-4) / (xx + yy - mx**2 - my**2 + 9e-4)
    )
    return {"SSIM": ssim.mean(), "PSNR": -10 * (x - y).square().mean().log10(), "LPIPS": lpips}


def test_both_files_hold_the_originals_numbers(cli, marbles):
    for path in marbles.rglob("*.png"):  # a corner of each image keeps the reference quick
        save(path, load(path)[-75:, -98:])
    assert cli("score", "--model_paths", marbles).status == 0
    results, per_view = read(marbles / "results.json"), read(marbles / "per_view.json")
    assert set(results) == {"ours_7000", "ours_30000"}
    for method in results:
        renders, truths = marbles / "test" / method / "renders", marbles / "test" / method / "gt"
        views = {
            path.name: original(tensor(load(path)), tensor(load(truths / path.name))) for path in renders.iterdir()
        }
        assert list(results[method]) == list(TOLERANCES)
        for key, tolerance in TOLERANCES.items():
            expected = {name: values[key].item() for name, values in views.items()}
            assert per_view[method][key] == pytest.approx(expected, abs=tolerance)
            assert results[method][key] == pytest.approx(sum(expected.values()) / len(expected), abs=tolerance)
