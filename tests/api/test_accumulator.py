import pickle
import runpy

import numpy as np
import pytest
import torch

import splateval
from support import formulas
from support.networks import reference_lpips, tensor
from support.scenes import ROOT, pair, texture

PAIRS = [pair(seed=0), pair(seed=1), pair(33, 20, seed=2)]


def test_the_mean_is_over_views_however_they_were_batched():
    scores = splateval.Accumulator()
    scores.update(*(torch.cat([tensor(a), tensor(b)]).requires_grad_() for a, b in zip(*PAIRS[:2], strict=True)))
    scores = pickle.loads(pickle.dumps(scores))
    scores.update(*PAIRS[2])
    references = {"SSIM": formulas.ssim, "PSNR": formulas.psnr, "LPIPS": reference_lpips}
    expected = {key: [function(*images) for images in PAIRS] for key, function in references.items()}
    assert scores.count == 3 and scores.per_view["PSNR"] == pytest.approx(expected["PSNR"], abs=1e-4)
    assert scores.compute() == pytest.approx({key: np.mean(values) for key, values in expected.items()}, abs=1e-5)


def test_reset_masks_and_options():
    scores, mask = splateval.Accumulator("psnr ssim:border=valid", mask_policy="dycheck"), texture()[..., 0] > 100
    scores.update(*PAIRS[1])
    scores.reset()
    with pytest.raises(ValueError, match="no view has been scored"):
        scores.compute()
    scores.update(*PAIRS[0], mask=mask)
    assert scores.compute() == pytest.approx(
        {
            "PSNR": formulas.psnr(*(image[mask] for image in PAIRS[0])),
            "SSIM:border=valid": formulas.dycheck_ssim(*PAIRS[0], mask),
        }
    )


def test_a_failed_update_adds_nothing():
    scores = splateval.Accumulator(["PSNR", "SAM"])
    with pytest.raises(ValueError, match="SAM is undefined"):
        scores.update(PAIRS[0][0] * 0, PAIRS[0][1])
    with pytest.raises(ValueError, match="PSNR needs a ground truth"):
        scores.update(PAIRS[0][0])
    assert scores.per_view == {"PSNR": [], "SAM": []}


def test_the_training_example_logs_to_tensorboard(tmp_path, monkeypatch):
    from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

    monkeypatch.setattr("sys.argv", ["training_loop.py", str(tmp_path)])
    example = runpy.run_path(ROOT / "examples/training_loop.py")
    logged = EventAccumulator(str(tmp_path)).Reload().Scalars("validation/PSNR")
    renders, photos = (example[name].detach().clamp(0, 1).numpy()[:, :, 8:] for name in ("model", "photos"))
    expected = np.mean([formulas.psnr(render, photo, 1) for render, photo in zip(renders, photos, strict=True)])
    assert [event.step for event in logged] == [10, 20, 30]
    assert logged[0].value < logged[1].value < logged[2].value == pytest.approx(expected, abs=1e-4)
