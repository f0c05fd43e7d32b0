import numpy as np
import pytest

from splateval.images.prepare import Pair
from splateval.metrics.pairs import Pairs
from splateval.metrics.table import LPIPS, METRICS, SSIM, find_metric
from splateval.pipeline.maps import KINDS, MapMaker, scored_maps
from splateval.present import heatmaps
from splateval.scores.signature import parse_signature
from support import formulas
from support.networks import reference_model, tensor
from support.scenes import pair

RENDER, TRUTH = pair(40, 52)


def stored(*names, preparation=()):
    return [None, *(parse_signature(str(find_metric(name).signature(preparation))) for name in names)]


@pytest.mark.parametrize(
    ("scored", "mode", "margin"),
    [
        (["PSNR"], "constant", 0),
        (["SSIM-reflect", "SSIM"], "mirror", 0),
        (["SSIM-affine", "SSIM-valid"], "constant", 5),
    ],
)
def test_the_ssim_map_has_the_scored_options(scored, mode, margin):
    found = MapMaker(["ssim"]).maps(Pair(RENDER, TRUTH, 255), stored(*scored))
    expected = formulas.ssim_map(RENDER, TRUTH, mode=mode).mean(2)
    np.testing.assert_allclose(found["ssim"], expected[margin : 40 - margin, margin : 52 - margin], atol=1e-5)
    assert heatmaps.levels(found["ssim"], "ssim", (40, 52)).shape == (40, 52)


def test_the_lpips_map_has_the_scored_network_and_input(seeded_weights):
    found = MapMaker(["lpips"], seeded_weights).maps(Pair(RENDER, TRUTH, 255), stored("LPIPS-alex-scaled"))
    expected = reference_model("alex", spatial=True)(tensor(RENDER), tensor(TRUTH), normalize=True)[0, 0]
    np.testing.assert_allclose(found["lpips"], expected, atol=1e-5)


@pytest.mark.parametrize("scored", ["SSIM-valid", "PSNR"])
def test_dychecks_map_averages_to_its_score(scored):
    inside = np.indices((40, 52)).sum(0) > 30
    masked = Pair(*(np.float32(image * inside[..., None]) for image in (RENDER, TRUTH)), 255, inside)
    found = MapMaker(["ssim"]).maps(masked, stored(scored, preparation=["mask-dycheck"]))
    assert found["ssim"].mean() == pytest.approx(formulas.dycheck_ssim(RENDER, TRUTH, inside), abs=1e-6)


def test_the_factors_are_those_of_the_paper(backend):
    x, y = (np.lib.stride_tricks.sliding_window_view(image / 255, (7, 7), (0, 1)) for image in (RENDER, TRUTH))
    mx, my, sx, sy = x.mean((3, 4)), y.mean((3, 4)), x.std((3, 4)), y.std((3, 4))
    expected = {
        "luminance": (2 * mx * my + 1e-4) / (mx**2 + my**2 + 1e-4),
        "contrast": (2 * sx * sy + 9e-4) / (sx**2 + sy**2 + 9e-4),
        "structure": ((x * y).mean((3, 4)) - mx * my + 4.5e-4) / (sx * sy + 4.5e-4),
    }
    pairs = Pairs([backend.upload(RENDER)], [backend.upload(TRUTH)], 255, backend)
    (found,) = scored_maps(pairs, stored("SSIM-sk7:sample_covariance=false")[1:])
    assert "lpips" not in found
    for kind, values in expected.items():
        np.testing.assert_allclose(found[kind], values.mean(2), atol=1e-5)


@pytest.mark.parametrize("metric", [LPIPS, METRICS["LPIPS-affine"]])
def test_maps_of_scored_pairs_do_not_run_the_network_again(backend, monkeypatch, metric):
    render, truth = backend.upload(RENDER), backend.upload(TRUTH)
    pairs = Pairs([render, truth], [truth, truth], 255, backend)
    backend.run(lambda: metric.compute(pairs))
    monkeypatch.setattr(backend, "feature_distances", None)
    noisy, equal = scored_maps(pairs, [SSIM.signature(), metric.signature()])
    assert list(noisy) == list(KINDS) == list(heatmaps.SCALES)
    assert noisy["lpips"].min() > 1e-3 and equal["lpips"].max() < 1e-6
