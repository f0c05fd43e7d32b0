"""The table of metrics. Help, tables, the gate and the manual all read it."""

from collections.abc import Mapping
from functools import partial

from splateval.errors import InputError
from splateval.metrics.metric import Metric, Options
from splateval.metrics.plugins import load_plugins
from splateval.words import suggestion


def _window_side(options: Options) -> int:
    return {"zero": 1, "reflect": options["size"] // 2 + 1, "valid": options["size"]}[options["border"]]


def _network_side(options: Options) -> int:
    return {"vgg": 16, "alex": 31, "squeeze": 17}[options["net"]]


_similarity = partial(Metric, tolerance=0.002)
_distance = partial(Metric, higher_is_better=False, tolerance=0.002)
_error = partial(Metric, higher_is_better=False, tolerance=5e-4, decimals=4, pointwise=True)
_decibels = partial(Metric, unit="dB", tolerance=0.1, decimals=2, pointwise=True)

# A row is the key, the formula's id, the function and a summary, and then the rest of `Metric`.
# fmt: off
SSIM = _similarity(
    "SSIM", "ssim", "ssim:ssim", "Structural similarity as in 3DGS: 11x11 Gaussian window, zero padding",
    options={"border": "zero", "window": "gaussian", "size": 11, "sigma": 1.5, "k1": 0.01, "k2": 0.03,
             "sample_covariance": False},
    smallest=_window_side, handles_masks=True)
PSNR = _decibels("PSNR", "psnr", "error:psnr", "Peak signal-to-noise ratio, pooled over channels", parts=["MSE"])
LPIPS = _distance(
    "LPIPS", "lpips", "lpips:lpips", "Perceptual distance as in 3DGS: VGG, input in [0,1]",
    options={"net": "vgg", "input": "raw", "epsilon": "outside"},
    smallest=_network_side, needs_colour=True, handles_masks=True, load="lpips:load")
_SK7 = SSIM.variant(
    "SSIM-sk7", "SSIM as in scikit-image: uniform 7x7 window",
    border="valid", window="uniform", size=7, sample_covariance=True)
_DSSIM = _distance(
    "D-SSIM", "dssim", "ssim:dssim", "(1 - MS-SSIM) / 2, as in 4DGaussians",
    tolerance=0.001, decimals=4, options={"base": "MS-SSIM"},
    smallest=lambda options: METRICS[options["base"]].smallest_side, parts=lambda options: [options["base"]])

_ROWS = [
    SSIM,
    PSNR,
    LPIPS,

    _error("MSE", "mse", "error:mse", "Mean squared error", tolerance=5e-5, decimals=5),
    _error("RMSE", "rmse", "error:rmse", "Root of the mean squared error", parts=["MSE"]),
    _error("MAE", "mae", "error:mae", "Mean absolute error"),
    _decibels("PSNR-channel", "channel_psnr", "error:channel_psnr",
              "Mean of each channel's PSNR, as in the 3DGS training log"),
    _decibels("SRE", "sre", "error:sre", "Signal energy over error energy"),
    _error("SAM", "sam", "error:sam", "Mean spectral angle",
           unit="degrees", tolerance=0.05, decimals=2, undefined="every pixel is black in one of the images"),

    SSIM.variant("SSIM-valid", "SSIM over complete windows, as in pytorch_msssim", border="valid"),
    SSIM.variant("SSIM-reflect", "SSIM with a mirrored border, as in torchmetrics", border="reflect"),
    _SK7,
    _SK7.variant("SSIM_sk", "SSIM-sk7 under the key that DNGaussian uses"),
    _similarity("MS-SSIM", "ms_ssim", "ssim:ms_ssim", "SSIM over five scales, as in pytorch_msssim",
                smallest=161, parts=["SSIM"]),
    _DSSIM,
    _DSSIM.variant("D-SSIM-single", "(1 - SSIM) / 2", base="SSIM"),
    _similarity("SSIM-pyramid", "ssim_pyramid", "ssim:ssim_pyramid", "Mean SSIM over four scales, uniform 11x11 window",
                smallest=48, parts=["SSIM"]),
    _similarity("UIQ", "uiq", "ssim:uiq", "Universal image quality index, 8x8 windows",
                tolerance=0.005, smallest=8, parts=["SSIM"]),
    _similarity("FSIM", "fsim", "fsim:fsim", "Feature similarity: phase congruency and gradients",
                smallest=2, needs_colour=True),
    _similarity("FSIMc", "fsimc", "fsim:fsimc", "FSIM with its colour term", smallest=2, needs_colour=True),
    _similarity("ISSM", "issm", "issm:issm", "Information-theoretic statistic similarity (extra: issm)",
                tolerance=0.005, smallest=7, parts=["SSIM"], load="issm:load",
                undefined="one of the images has no edges"),

    LPIPS.variant("LPIPS-vgg", "LPIPS under the key that 4DGaussians uses"),
    LPIPS.variant("LPIPS-alex", "LPIPS with AlexNet, input in [0,1]", net="alex"),
    LPIPS.variant("LPIPS-squeeze", "LPIPS with SqueezeNet, input in [0,1]", net="squeeze"),
    LPIPS.variant("LPIPS-vgg-scaled", "LPIPS with VGG, official input in [-1,1]", input="scaled"),
    LPIPS.variant("LPIPS-alex-scaled", "LPIPS with AlexNet, official input in [-1,1]", net="alex", input="scaled"),
    LPIPS.variant("LPIPS-squeeze-scaled", "LPIPS with SqueezeNet, official input in [-1,1]",
                  net="squeeze", input="scaled"),
    _distance("DISTS", "dists", "dists:dists", "Deep image structure and texture similarity (extra: dists)",
              needs_colour=True, load="dists:load"),
    _distance("FLIP", "flip", "flip:flip", "NVIDIA's FLIP error (extra: flip)",
              options={"ppd": 67.0206}, needs_colour=True, load="flip:load"),

    *(metric.variant(f"{metric.key}-{tag}", f"{metric.key} after {correction} colour correction", correction=correction)
      for tag, correction in (("cc", "quadratic"), ("affine", "affine")) for metric in (SSIM, PSNR, LPIPS)),

    _distance("AVGE", "avge", "average:avge", "Geometric mean of MSE, sqrt(1 - SSIM) and LPIPS",
              tolerance=0.001, options={"ssim": "SSIM"}, smallest=16, needs_colour=True, load="lpips:load",
              parts=lambda options: ["MSE", options["ssim"], "LPIPS"]),
    _distance("NIQE", "niqe", "blind:niqe", "Distance from the statistics of pristine photographs; needs no reference",
              tolerance=0.05, decimals=2, smallest=96, needs_colour=True, needs_reference=False, load="blind:load_niqe",
              undefined="fewer than two of the image's 96x96 blocks have any texture"),
    _distance("BRISQUE", "brisque", "blind:brisque", "Predicted opinion score of distortion; needs no reference",
              tolerance=0.5, decimals=2, smallest=8, needs_colour=True, needs_reference=False,
              load="blind:load_brisque", undefined="the image has no texture"),
    _similarity("VMAF", "vmaf", "vmaf:vmaf",
                "Netflix's video quality from 0 to 100; without motion for unordered views (extra: video)",
                tolerance=0.5, decimals=2, smallest=32, needs_colour=True, load="vmaf:load",
                sequence="vmaf:vmaf_of_frames"),
    _decibels("Flicker", "flicker", "flicker:flicker", "PSNR of the frame-to-frame differences",
              pointwise=False, sequence="flicker:flicker_of_frames"),
    _distance("FID", "inception_features", "fid:inception_features",
              "Frechet Inception distance of the whole set (extra: fid)",
              tolerance=1.0, decimals=2, per_set=True, needs_colour=True, load="fid:load",
              reduce="fid:frechet_distance"),
]
# fmt: on

METRICS: dict[str, Metric] = {metric.key: metric for metric in _ROWS}
BUILT_IN_KEYS = tuple(METRICS)


def all_metrics() -> dict[str, Metric]:
    """The table, with the metrics of every installed plugin."""
    load_plugins(METRICS)
    return METRICS


def find_metric(name: str, among: Mapping[str, Metric] = METRICS) -> Metric:
    """By key, in any letter case. `KEY:option=value,...` is a variant under that whole name."""
    key, _, settings = name.partition(":")
    metric = among.get(key) or _ignoring_case(key, among)
    if metric is None:
        offered = load_plugins(METRICS, key)
        metric = _ignoring_case(key, METRICS)
        if metric is None:
            advice = suggestion(key, [*among, *offered])
            raise InputError(f"there is no metric {key!r}.{advice} `splateval metrics` lists them.")
    if not settings:
        return metric
    changes = dict(sorted(setting.partition("=")[::2] for setting in settings.lower().split(",")))
    return metric.variant(f"{metric.key}:" + ",".join(f"{name}={value}" for name, value in changes.items()), **changes)


def _ignoring_case(key: str, among: Mapping[str, Metric]) -> Metric | None:
    return next((metric for known, metric in among.items() if known.lower() == key.lower()), None)
