"""Every metric against published values or another implementation, on both backends."""

from functools import cache

import flip_evaluator
import numpy as np
import piq
import pytest
import pytorch_msssim
import tifffile
import torch
from skimage import metrics as skimage
from torchmetrics.functional import image as torchmetrics

from splateval.metrics.table import METRICS, SSIM, find_metric
from support import formulas, networks
from support.networks import compute, reference_lpips, tensor
from support.scenes import pair, published_pair

# Each value is the formula in float64. The code named beside it was run on the same pair in float32, and agreed
# within 3e-7 for SSIM and 3e-6 dB for PSNR.
PUBLISHED = {
    "SSIM": 0.9143808,  # graphdeco-inria/gaussian-splatting at f7a116f, utils/loss_utils.py
    "SSIM-valid": 0.9106066,  # pytorch_msssim 1.0.0; nerfbaselines at cde53bd
    "SSIM-reflect": 0.9079612,  # torchmetrics 1.9.0
    "SSIM-sk7": 0.9399249,  # scikit-image 0.26.0, data_range=1
    "SSIM-sk7:k1=0.02,k2=0.06": 0.9463451,  # the same with data_range=2, as in RegNeRF
    "SSIM-valid:sample_covariance=true": 0.9105591,  # the same with gaussian_weights=True
    "MS-SSIM": 0.9867870,  # pytorch_msssim 1.0.0
    "D-SSIM": (1 - 0.9867870) / 2,  # from that, as in hustvl/4DGaussians at 843d5ac
    "D-SSIM-single": (1 - 0.9143808) / 2,  # from the first
    "PSNR": 24.3737849,  # gaussian-splatting, utils/image_utils.py, as metrics.py calls it
    "PSNR-channel": 24.6185025,  # the same, as train.py calls it
    "PSNR-cc": 36.2104257,  # nerfstudio-project/gsplat at 90d7b4b3, gsplat/color_correct.py, in float64
    "PSNR-affine": 26.6970844,  # the affine fit of that file
}


@pytest.mark.parametrize(("key", "expected"), PUBLISHED.items())
def test_published_vectors(backend, key, expected):
    assert compute(find_metric(key), backend, published_pair()) == pytest.approx(
        expected, abs=2e-5 if "PSNR" in key else 1e-6
    )


def flat(level, shape=(45, 52, 3)):
    return np.full(shape, level, np.uint8)


def on_background(truth_level, render_level):
    render, truth = published_pair()
    i, j = np.mgrid[:177, :203]
    outside = (abs(i - 88) > 40) | (abs(j - 101) > 40)
    render[outside], truth[outside] = render_level, truth_level
    return render, truth


HARD_PAIRS = {
    "odd": pair(67, 131),
    "portrait": pair(203, 37),
    "smallest": pair(16, 16),
    "white-black": (flat(255), flat(0)),
    "white-grey": (flat(255), flat(128)),
    "nearly-white": (flat(254), flat(255)),
    "nearly-black": (flat(1), flat(0)),
    "speckled-white": (255 - (pair(45, 52)[0] % 10 == 0).astype(np.uint8) * 9, flat(255)),
    "white-background": on_background(255, 254),
    "noise": tuple(np.random.default_rng(0).integers(0, 256, (2, 50, 61, 3), np.uint8)),
}


@pytest.mark.parametrize("name", HARD_PAIRS)
def test_default_metrics_on_hard_pairs(backend, name):
    images = HARD_PAIRS[name]
    assert compute(SSIM, backend, images) == pytest.approx(formulas.ssim(*images), abs=1e-6)
    assert compute(METRICS["PSNR"], backend, images) == pytest.approx(formulas.psnr(*images), abs=2e-5)
    assert compute(METRICS["LPIPS"], backend, images) == pytest.approx(reference_lpips(*images), abs=5e-6)
    assert compute(METRICS["UIQ"], backend, images) == pytest.approx(formulas.uiq(*images), abs=1e-5)


def as_floats(function, **options):
    return lambda x, y: function(y / 255, x / 255, **options)


def as_tensors(function, **options):
    return lambda x, y: function(tensor(x).double(), tensor(y).double(), **options).item()


def flip(x, y):
    return flip_evaluator.evaluate(np.float32(y / 255), np.float32(x / 255), "LDR")[1]


def avge(x, y):
    return np.cbrt(10 ** (-formulas.psnr(x, y) / 10) * np.sqrt(1 - formulas.ssim(x, y)) * reference_lpips(x, y))


SKIMAGE = {"data_range": 1, "channel_axis": 2}
ORACLES = {
    "MSE": as_floats(skimage.mean_squared_error),
    "RMSE": lambda x, y: np.sqrt(skimage.mean_squared_error(x / 255, y / 255)),
    "MAE": lambda x, y: abs(x / 255 - y / 255).mean(),
    "PSNR": as_floats(skimage.peak_signal_noise_ratio, data_range=1),
    "SRE": lambda x, y: -20 * np.log10(skimage.normalized_root_mse(y, x)),
    "SAM": formulas.sam,
    "SSIM-sk7": as_floats(skimage.structural_similarity, **SKIMAGE),
    "SSIM-sk7:size=13,k1=0.03,sample_covariance=false": as_floats(
        skimage.structural_similarity, win_size=13, K1=0.03, use_sample_covariance=False, **SKIMAGE
    ),
    "SSIM-reflect": as_tensors(torchmetrics.structural_similarity_index_measure, data_range=1.0),
    "SSIM-reflect:sigma=2,size=15": as_tensors(
        torchmetrics.structural_similarity_index_measure, data_range=1.0, sigma=2.0
    ),
    "SSIM-valid:size=7,sigma=1": as_tensors(pytorch_msssim.ssim, data_range=1, win_size=7, win_sigma=1),
    "MS-SSIM": as_tensors(pytorch_msssim.ms_ssim, data_range=1),
    "SSIM-pyramid": formulas.ssim_pyramid,
    "UIQ": formulas.uiq,
    "FSIM": as_tensors(piq.fsim, chromatic=False),
    "FSIMc": as_tensors(piq.fsim),
    "FLIP": flip,
}


@cache  # each backend asks for the same values
def case_of(key, size):
    render, truth = pair(*size)
    render[:30, :30] = truth[10:50, :40] = 0
    return (render, truth), ORACLES[key](render, truth)


# The larger size is split into bands, and FSIM shrinks it. Other options of a window add nothing there.
@pytest.mark.parametrize(
    ("key", "size"), [(key, (161, 175)) for key in ORACLES] + [(key, (402, 391)) for key in ORACLES if ":" not in key]
)
def test_other_implementations(backend, key, size):
    images, expected = case_of(key, size)
    assert compute(find_metric(key), backend, images) == pytest.approx(expected, abs=1e-5)


def test_avge(backend):
    assert compute(METRICS["AVGE"], backend, pair()) == pytest.approx(avge(*pair()), abs=1e-6)


@cache
def lpips_of(size, net, scaled):
    return reference_lpips(*pair(*size), net, scaled)


@pytest.mark.parametrize("scaled", [False, True])
@pytest.mark.parametrize("net", ["vgg", "alex", "squeeze"])
def test_lpips_networks(backend, seeded_weights, net, scaled):
    metric = METRICS[f"LPIPS-{net}" + "-scaled" * scaled]
    for size in [(metric.smallest_side,) * 2, (97, 130), (132, 75)]:
        expected = lpips_of(size, net, scaled)
        assert compute(metric, backend, pair(*size), weights=seeded_weights) == pytest.approx(expected, abs=2e-6)


def test_lpips_with_epsilon_inside_matches_torchmetrics(backend, seeded_weights):
    from torchmetrics.functional.image.lpips import _NoTrainLpips

    model, images = networks.with_backbone(_NoTrainLpips(net="alex", pnet_rand=True), "alex"), pair(64, 80)
    metric = find_metric("LPIPS-alex-scaled:epsilon=inside")
    expected = model(*map(tensor, images), normalize=True).item()
    assert compute(metric, backend, images, weights=seeded_weights) == pytest.approx(expected, abs=2e-6)


def test_multiband_published_values(backend, data):
    """The pair and the values of the tests of nekhtiari/image-similarity-measures at 221c66d."""
    images = tuple(
        tifffile.imread(data / f"multiband/singapore_{name}.tif").astype(np.float32) for name in ("pred", "org")
    )
    for key, expected in {"PSNR": 23.879423, "SSIM-sk7": 0.654328, "ISSM": 0.133648}.items():
        assert compute(METRICS[key], backend, images, data_range=4095) == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize(("kind", "channels"), [(np.uint8, 3), (np.uint8, 1), (np.float32, 3)])
def test_issm_on_eight_bits(backend, kind, channels):
    import cv2

    render, truth = pair(90, 120, channels=channels)
    edges = np.corrcoef(*(cv2.Canny(image, 100, 200).ravel() for image in (render, truth)))[0, 1]
    counts = np.histogram2d(render.ravel(), truth.ravel())[0]
    entropy = -(counts * np.log2(counts.clip(1))).sum()
    expected = (0.8 * edges * entropy + np.e) / (
        0.3 * edges * entropy + 0.5 * entropy + 0.7 * ORACLES["SSIM-sk7"](render, truth) + np.e
    )
    assert compute(METRICS["ISSM"], backend, (kind(render), kind(truth))) == pytest.approx(expected, abs=1e-5)


def test_fid_matches_torch_fidelity(backend, seeded_weights):
    """Its features, and its distance on the few axes that they span, since a root of 2048x2048 takes seconds."""
    from torch_fidelity import FeatureExtractorInceptionV3
    from torch_fidelity.metric_fid import fid_features_to_statistics, fid_statistics_to_metric

    pairs, metric = [pair(seed=seed) for seed in range(3)], METRICS["FID"]
    path = str(next(seeded_weights.glob("inception*")))
    network = FeatureExtractorInceptionV3("inception", ["2048"], feature_extractor_weights_path=path).eval()
    with torch.no_grad():
        features = network(torch.tensor(np.concatenate(list(zip(*pairs, strict=True)))).permute(0, 3, 1, 2))[0].double()
    sets = (features @ torch.linalg.qr(features.T)[0]).chunk(2)
    expected = fid_statistics_to_metric(*map(fid_features_to_statistics, sets), False)["frechet_inception_distance"]
    assert metric.combine(list(compute(metric, backend, *pairs, weights=seeded_weights))) == pytest.approx(
        expected, rel=1e-4
    )


def test_frechet_distance_at_full_rank():
    from scipy.linalg import sqrtm

    random = np.random.default_rng(0)
    a, b = random.normal(size=(50, 6)), random.normal(1, 2, (50, 6)) @ random.normal(size=(6, 6))
    first, second = np.cov(a.T), np.cov(b.T)
    expected = ((a.mean(0) - b.mean(0)) ** 2).sum() + np.trace(first + second - 2 * sqrtm(first @ second))
    assert METRICS["FID"].combine(list(np.stack([a, b], 1))) == pytest.approx(expected, abs=1e-9)
