"""Each metric as a function of two images.

Tensors are (C, H, W) or (N, C, H, W), NumPy arrays (H, W, C) or (N, H, W, C), and grey images may be
(H, W). Floats run from 0 to 1, uint8 to 255 and uint16 to 65535. All functions take `data_range`
and `channels` ("first" or "last") to say otherwise. They return one value per image: a tensor on
the images' device for tensors, and a float or an array for arrays.
"""

from functools import partial
from typing import Any, Literal

from splateval.api.inputs import check_inputs
from splateval.errors import NotApplicableError
from splateval.metrics.table import find_metric
from splateval.pipeline.settings import PathLike, weights_folder

Image = Any  # a torch tensor or a NumPy array


def measure(
    key: str,
    render: Image,
    gt: Image,
    *,
    data_range: float | None = None,
    channels: Literal["first", "last"] | None = None,
    weights: PathLike | None = None,
    **options: Any,
) -> Any:
    """Any metric by its key, such as "SSIM-sk7". `options` are those in its signature, and `correction`."""
    metric = find_metric(key)
    metric = metric.variant(metric.key, **options) if options else metric
    folder = weights_folder(weights) if metric.load else None
    inputs = check_inputs(render, gt, metric.uses_lpips, data_range, channels, folder)
    backend, work = inputs.pairs.backend, partial(metric.compute, inputs.pairs)
    values = work() if inputs.needs_grad else backend.run(work)
    if metric.reduce:
        return metric.combine(list(backend.download(values)()))
    if metric.undefined and bool((values != values).any()):
        raise NotApplicableError(metric.why_undefined)
    return inputs.deliver(values)


def psnr(render: Image, gt: Image, **options: Any) -> Any:
    """-10 log10 of the mean squared error over all pixels and channels, in dB. Differentiable."""
    return measure("PSNR", render, gt, **options)


def ssim(render: Image, gt: Image, **options: Any) -> Any:
    """SSIM as in 3DGS. Options: border, window, size, sigma, k1, k2, sample_covariance. Differentiable."""
    return measure("SSIM", render, gt, **options)


def ms_ssim(render: Image, gt: Image, **options: Any) -> Any:
    """SSIM over five scales, as in pytorch_msssim; needs 161 pixels a side. Differentiable."""
    return measure("MS-SSIM", render, gt, **options)


def lpips(render: Image, gt: Image, **options: Any) -> Any:
    """LPIPS as in 3DGS. Options: net ("vgg", "alex", "squeeze"), input ("raw", "scaled"), epsilon. Differentiable."""
    return measure("LPIPS", render, gt, **options)


def mse(render: Image, gt: Image, **options: Any) -> Any:
    """The mean squared error, with the data range as 1."""
    return measure("MSE", render, gt, **options)


def rmse(render: Image, gt: Image, **options: Any) -> Any:
    """The root of `mse`."""
    return measure("RMSE", render, gt, **options)


def mae(render: Image, gt: Image, **options: Any) -> Any:
    """The mean absolute error, with the data range as 1."""
    return measure("MAE", render, gt, **options)


def channel_psnr(render: Image, gt: Image, **options: Any) -> Any:
    """The mean of each channel's PSNR, as in the 3DGS training log."""
    return measure("PSNR-channel", render, gt, **options)


def sre(render: Image, gt: Image, **options: Any) -> Any:
    """The ground truth's energy over the error's, in dB."""
    return measure("SRE", render, gt, **options)


def sam(render: Image, gt: Image, **options: Any) -> Any:
    """The mean angle between the pixels' band vectors, in degrees."""
    return measure("SAM", render, gt, **options)


def dssim(render: Image, gt: Image, **options: Any) -> Any:
    """(1 - MS-SSIM) / 2, or with base="SSIM", (1 - SSIM) / 2."""
    return measure("D-SSIM", render, gt, **options)


def ssim_pyramid(render: Image, gt: Image, **options: Any) -> Any:
    """The mean SSIM over four scales."""
    return measure("SSIM-pyramid", render, gt, **options)


def uiq(render: Image, gt: Image, **options: Any) -> Any:
    """The universal image quality index."""
    return measure("UIQ", render, gt, **options)


def fsim(render: Image, gt: Image, **options: Any) -> Any:
    """Feature similarity of the luma."""
    return measure("FSIM", render, gt, **options)


def fsimc(render: Image, gt: Image, **options: Any) -> Any:
    """Feature similarity with its colour term."""
    return measure("FSIMc", render, gt, **options)


def issm(render: Image, gt: Image, **options: Any) -> Any:
    """Information-theoretic statistic similarity."""
    return measure("ISSM", render, gt, **options)


def flip(render: Image, gt: Image, **options: Any) -> Any:
    """NVIDIA's FLIP error. Option: ppd. Needs the `flip` extra."""
    return measure("FLIP", render, gt, **options)


def avge(render: Image, gt: Image, **options: Any) -> Any:
    """The geometric mean of MSE, sqrt(1 - SSIM) and LPIPS."""
    return measure("AVGE", render, gt, **options)


def fid(renders: Image, gts: Image, **options: Any) -> float:
    """The Fréchet Inception distance between two batches, as one float. Needs the `fid` extra."""
    return measure("FID", renders, gts, **options)
