"""Each metric as a function. `measure` describes the shapes and the keywords that all of them share."""

from __future__ import annotations

import inspect
from collections.abc import Callable
from typing import Any, Literal, TypeVar

from typing_extensions import Unpack

from splateval.api.scores import Image, Options, Values, measure

Function = TypeVar("Function", bound=Callable[..., Any])

_SHARED = [option for name, option in inspect.signature(measure).parameters.items() if name in Options.__annotations__]


def _shows_options(function: Function) -> Function:
    """Type checkers read the shared keywords from `Options`. This shows them to help() and to notebooks too."""
    signature = inspect.signature(function)
    *own, _ = signature.parameters.values()
    function.__signature__ = signature.replace(parameters=[*own, *_SHARED])  # type: ignore[attr-defined]
    return function


@_shows_options
def psnr(render: Image, gt: Image, **options: Unpack[Options]) -> Values:
    """Peak signal-to-noise ratio in dB, as in metrics.py of 3DGS. Higher is better. Differentiable.

    PSNR = -10 log10(MSE), with one MSE over all pixels and channels. Equal images give infinity.

    Takes (H, W, C) arrays or (C, H, W) tensors, or a batch of either, and gives one value for each image.

    Examples:
        >>> import numpy as np, splateval
        >>> render, gt = np.full((8, 8, 3), 0.4), np.full((8, 8, 3), 0.5)
        >>> round(splateval.psnr(render, gt), 3)
        20.0
    """
    return measure("PSNR", render, gt, **options)


@_shows_options
def ssim(
    render: Image,
    gt: Image,
    *,
    border: Literal["zero", "valid", "reflect"] = "zero",
    window: Literal["gaussian", "uniform"] = "gaussian",
    size: int = 11,
    sigma: float = 1.5,
    k1: float = 0.01,
    k2: float = 0.03,
    sample_covariance: bool = False,
    **options: Unpack[Options],
) -> Values:
    """Structural similarity, by default as in 3DGS. Higher is better. Differentiable.

    SSIM is the mean over windows and channels of (2 mx my + C1) (2 cxy + C2) / ((mx² + my² + C1) (vx + vy + C2)), with
    each window's means m, variances v and covariance c. Wang et al. 2004, Image Quality Assessment: From Error
    Visibility to Structural Similarity.

    Takes (H, W, C) arrays or (C, H, W) tensors, or a batch of either, and gives one value for each image.

    Args:
        border: Pad with zeros, mirror the image as torchmetrics does, or use only complete ("valid") windows.
        window: The window's weights.
        size: The window's side in pixels.
        sigma: The standard deviation of a Gaussian window.
        k1: C1 = (k1 * data_range)².
        k2: C2 = (k2 * data_range)².
        sample_covariance: Scale v and c by n / (n - 1), as scikit-image does.

    Examples:
        >>> import numpy as np, splateval
        >>> render, gt = np.full((16, 16, 3), 0.4), np.full((16, 16, 3), 0.5)
        >>> round(splateval.ssim(render, gt, border="valid"), 3)
        0.976
    """
    return measure(
        "SSIM",
        render,
        gt,
        border=border,
        window=window,
        size=size,
        sigma=sigma,
        k1=k1,
        k2=k2,
        sample_covariance=sample_covariance,
        **options,
    )


@_shows_options
def lpips(
    render: Image,
    gt: Image,
    *,
    net: Literal["vgg", "alex", "squeeze"] = "vgg",
    input: Literal["raw", "scaled"] = "raw",
    epsilon: Literal["outside", "inside"] = "outside",
    **options: Unpack[Options],
) -> Values:
    """Learned perceptual image patch similarity, by default as in 3DGS. Lower is better. Differentiable.

    LPIPS is the sum over a network's layers of the mean weighted squared distance between the two images' unit feature
    vectors. Zhang et al. 2018, The Unreasonable Effectiveness of Deep Features as a Perceptual Metric.

    Takes (H, W, C) arrays or (C, H, W) tensors, or a batch of either, and gives one value for each image.

    Args:
        net: The network. Its weights are downloaded once.
        input: "raw" feeds it values from 0 to 1, as 3DGS does. "scaled" feeds it -1 to 1, as its authors do.
        epsilon: Whether the norm's small constant is added outside its root, or inside it as in torchmetrics.

    Examples:
        >>> import numpy as np, splateval
        >>> gt = np.random.default_rng(0).random((32, 32, 3))
        >>> splateval.lpips(0.9 * gt, gt) < splateval.lpips(0.5 * gt, gt)
        True
    """
    return measure("LPIPS", render, gt, net=net, input=input, epsilon=epsilon, **options)


@_shows_options
def dists(render: Image, gt: Image, **options: Unpack[Options]) -> Values:
    """Deep image structure and texture similarity. Lower is better. Differentiable. Needs the `dists` extra.

    DISTS = 1 - sum(alpha S1 + beta S2), where S1 and S2 are SSIM's two ratios for each channel of VGG's features, taken
    over the whole image. Ding et al. 2020, Image Quality Assessment: Unifying Structure and Texture Similarity.

    Takes (H, W, C) arrays or (C, H, W) tensors, or a batch of either, and gives one value for each image.

    Examples:
        >>> import numpy as np, splateval
        >>> gt = np.random.default_rng(0).random((32, 32, 3))
        >>> splateval.dists(0.9 * gt, gt) < splateval.dists(0.5 * gt, gt)
        True
    """
    return measure("DISTS", render, gt, **options)


@_shows_options
def ms_ssim(render: Image, gt: Image, **options: Unpack[Options]) -> Values:
    """Multi-scale SSIM, as in pytorch_msssim. Higher is better. Differentiable.

    MS-SSIM is the product of powers of SSIM's contrast factor at four scales and of SSIM at the fifth. It needs 161
    pixels a side. Wang et al. 2003, Multiscale Structural Similarity for Image Quality Assessment.

    Takes (H, W, C) arrays or (C, H, W) tensors, or a batch of either, and gives one value for each image.

    Examples:
        >>> import numpy as np, splateval
        >>> render, gt = np.full((176, 176, 3), 0.4), np.full((176, 176, 3), 0.5)
        >>> round(splateval.ms_ssim(render, gt), 3)
        0.997
    """
    return measure("MS-SSIM", render, gt, **options)


@_shows_options
def dssim(
    render: Image, gt: Image, *, base: Literal["MS-SSIM", "SSIM"] = "MS-SSIM", **options: Unpack[Options]
) -> Values:
    """Structural dissimilarity. Lower is better.

    D-SSIM = (1 - MS-SSIM) / 2, as in 4DGaussians. With base="SSIM" it is (1 - SSIM) / 2.

    Takes (H, W, C) arrays or (C, H, W) tensors, or a batch of either, and gives one value for each image.

    Examples:
        >>> import numpy as np, splateval
        >>> render, gt = np.full((176, 176, 3), 0.4), np.full((176, 176, 3), 0.5)
        >>> round(splateval.dssim(render, gt), 4)
        0.0016
    """
    return measure("D-SSIM", render, gt, base=base, **options)


@_shows_options
def ssim_pyramid(render: Image, gt: Image, **options: Unpack[Options]) -> Values:
    """The mean SSIM of four scales. Higher is better.

    Each scale is half the last. The window is uniform and 11x11, and the border is mirrored.

    Takes (H, W, C) arrays or (C, H, W) tensors, or a batch of either, and gives one value for each image.

    Examples:
        >>> import numpy as np, splateval
        >>> render, gt = np.full((48, 48, 3), 0.4), np.full((48, 48, 3), 0.5)
        >>> round(splateval.ssim_pyramid(render, gt), 3)
        0.976
    """
    return measure("SSIM-pyramid", render, gt, **options)


@_shows_options
def uiq(render: Image, gt: Image, **options: Unpack[Options]) -> Values:
    """Universal image quality index. Higher is better.

    UIQ is the mean over all 8x8 windows of 4 cxy mx my / ((vx + vy) (mx² + my²)), which is SSIM without its constants.
    Wang and Bovik 2002, A Universal Image Quality Index.

    Takes (H, W, C) arrays or (C, H, W) tensors, or a batch of either, and gives one value for each image.

    Examples:
        >>> import numpy as np, splateval
        >>> gt = np.random.default_rng(0).random((32, 32, 3))
        >>> round(splateval.uiq(0.5 * gt, gt), 3)
        0.64
    """
    return measure("UIQ", render, gt, **options)


@_shows_options
def mse(render: Image, gt: Image, **options: Unpack[Options]) -> Values:
    """Mean squared error. Lower is better.

    MSE = mean((render - gt)²) / data_range², over all pixels and channels.

    Takes (H, W, C) arrays or (C, H, W) tensors, or a batch of either, and gives one value for each image.

    Examples:
        >>> import numpy as np, splateval
        >>> render, gt = np.full((8, 8, 3), 0.4), np.full((8, 8, 3), 0.5)
        >>> round(splateval.mse(render, gt), 3)
        0.01
    """
    return measure("MSE", render, gt, **options)


@_shows_options
def rmse(render: Image, gt: Image, **options: Unpack[Options]) -> Values:
    """Root mean squared error. Lower is better.

    RMSE = sqrt(mean((render - gt)²)) / data_range.

    Takes (H, W, C) arrays or (C, H, W) tensors, or a batch of either, and gives one value for each image.

    Examples:
        >>> import numpy as np, splateval
        >>> render, gt = np.full((8, 8, 3), 0.4), np.full((8, 8, 3), 0.5)
        >>> round(splateval.rmse(render, gt), 3)
        0.1
    """
    return measure("RMSE", render, gt, **options)


@_shows_options
def mae(render: Image, gt: Image, **options: Unpack[Options]) -> Values:
    """Mean absolute error, or L1. Lower is better.

    MAE = mean(|render - gt|) / data_range.

    Takes (H, W, C) arrays or (C, H, W) tensors, or a batch of either, and gives one value for each image.

    Examples:
        >>> import numpy as np, splateval
        >>> render, gt = np.full((8, 8, 3), 0.4), np.full((8, 8, 3), 0.5)
        >>> round(splateval.mae(render, gt), 3)
        0.1
    """
    return measure("MAE", render, gt, **options)


@_shows_options
def channel_psnr(render: Image, gt: Image, **options: Unpack[Options]) -> Values:
    """The mean of each channel's PSNR in dB, as in the training log of 3DGS. Higher is better.

    It is the mean over the channels of -10 log10(MSE), which is never below `psnr`.

    Takes (H, W, C) arrays or (C, H, W) tensors, or a batch of either, and gives one value for each image.

    Examples:
        >>> import numpy as np, splateval
        >>> render, gt = np.full((8, 8, 3), [0.1, 0.01, 0.001]), np.zeros((8, 8, 3))
        >>> round(splateval.channel_psnr(render, gt), 3)
        40.0
    """
    return measure("PSNR-channel", render, gt, **options)


@_shows_options
def sre(render: Image, gt: Image, **options: Unpack[Options]) -> Values:
    """Signal-to-reconstruction error ratio in dB. Higher is better.

    SRE = 10 log10(sum(gt²) / sum((render - gt)²)).

    Takes (H, W, C) arrays or (C, H, W) tensors, or a batch of either, and gives one value for each image.

    Examples:
        >>> import numpy as np, splateval
        >>> render, gt = np.full((8, 8, 3), 0.4), np.full((8, 8, 3), 0.5)
        >>> round(splateval.sre(render, gt), 3)
        13.979
    """
    return measure("SRE", render, gt, **options)


@_shows_options
def sam(render: Image, gt: Image, **options: Unpack[Options]) -> Values:
    """Spectral angle mapper, in degrees. Lower is better.

    SAM is the mean of arccos(x · y / (|x| |y|)) over the pixels where neither vector of bands is zero. Kruse et al.
    1993, The Spectral Image Processing System.

    Takes (H, W, C) arrays or (C, H, W) tensors, or a batch of either, and gives one value for each image.

    Examples:
        >>> import numpy as np, splateval
        >>> red, yellow = np.full((8, 8, 3), [1.0, 0, 0]), np.full((8, 8, 3), [1.0, 1, 0])
        >>> round(splateval.sam(red, yellow), 3)
        45.0
    """
    return measure("SAM", render, gt, **options)


@_shows_options
def fsim(render: Image, gt: Image, **options: Unpack[Options]) -> Values:
    """Feature similarity of the luma. Higher is better.

    FSIM = sum(S_PC S_G PC) / sum(PC), where S_PC and S_G compare phase congruency and gradients, and PC is the larger
    phase congruency. Zhang et al. 2011, FSIM: A Feature Similarity Index for Image Quality Assessment.

    Takes (H, W, C) arrays or (C, H, W) tensors, or a batch of either, and gives one value for each image.

    Examples:
        >>> import numpy as np, splateval
        >>> gt = np.random.default_rng(0).random((32, 32, 3))
        >>> splateval.fsim(0.9 * gt, gt) > splateval.fsim(0.5 * gt, gt)
        True
    """
    return measure("FSIM", render, gt, **options)


@_shows_options
def fsimc(render: Image, gt: Image, **options: Unpack[Options]) -> Values:
    """Feature similarity with colour. Higher is better.

    It is `fsim` with each pixel's term multiplied by |S_I S_Q|^0.03, the similarity of the chroma (Zhang et al. 2011).

    Takes (H, W, C) arrays or (C, H, W) tensors, or a batch of either, and gives one value for each image.

    Examples:
        >>> import numpy as np, splateval
        >>> gt = np.random.default_rng(0).random((32, 32, 3))
        >>> splateval.fsimc(0.9 * gt, gt) > splateval.fsimc(0.5 * gt, gt)
        True
    """
    return measure("FSIMc", render, gt, **options)


@_shows_options
def issm(render: Image, gt: Image, **options: Unpack[Options]) -> Values:
    """Information-theoretic statistic similarity (Aljanabi et al. 2019). Higher is better.

    ISSM = (0.8 C E + e) / (0.3 C E + 0.5 E + 0.7 S + e), as in the image-similarity-measures toolkit. C is the
    correlation of the Canny edges, E the entropy of the joint histogram, and S the SSIM of scikit-image.

    Takes (H, W, C) arrays or (C, H, W) tensors, or a batch of either, and gives one value for each image.

    Examples:
        >>> import numpy as np, splateval
        >>> gt = np.random.default_rng(0).random((32, 32, 3))
        >>> splateval.issm(0.9 * gt, gt) > splateval.issm(0.5 * gt, gt)
        True
    """
    return measure("ISSM", render, gt, **options)


@_shows_options
def flip(render: Image, gt: Image, *, ppd: float = 67.0206, **options: Unpack[Options]) -> Values:
    """NVIDIA's FLIP error. Lower is better. Needs the `flip` extra.

    FLIP is the mean of (colour difference)^(1 - feature difference), as seen with `ppd` pixels per degree. Andersson et
    al. 2020, FLIP: A Difference Evaluator for Alternating Images.

    Takes (H, W, C) arrays or (C, H, W) tensors, or a batch of either, and gives one value for each image.

    Examples:
        >>> import numpy as np, splateval
        >>> gt = np.random.default_rng(0).random((32, 32, 3))
        >>> splateval.flip(0.9 * gt, gt) < splateval.flip(0.5 * gt, gt)
        True
    """
    return measure("FLIP", render, gt, ppd=ppd, **options)


@_shows_options
def avge(render: Image, gt: Image, *, ssim: Literal["SSIM", "SSIM-sk7"] = "SSIM", **options: Unpack[Options]) -> Values:
    """The average error of sparse-view papers. Lower is better.

    AVGE = (MSE sqrt(1 - SSIM) LPIPS)^(1/3), where `ssim` is the key of the SSIM to use. Barron et al. 2021, Mip-NeRF.

    Takes (H, W, C) arrays or (C, H, W) tensors, or a batch of either, and gives one value for each image.

    Examples:
        >>> import numpy as np, splateval
        >>> gt = np.random.default_rng(0).random((32, 32, 3))
        >>> splateval.avge(0.9 * gt, gt) < splateval.avge(0.5 * gt, gt)
        True
    """
    return measure("AVGE", render, gt, ssim=ssim, **options)


@_shows_options
def fid(renders: Image, gts: Image, **options: Unpack[Options]) -> float:
    """Fréchet Inception distance between two sets of images. Lower is better. Needs the `fid` extra.

    FID = |m1 - m2|² + tr(S1 + S2 - 2 sqrt(S1 S2)), with the mean m and the covariance S of each set's Inception
    features. Heusel et al. 2017, GANs Trained by a Two Time-Scale Update Rule Converge to a Local Nash Equilibrium.

    Takes two (N, H, W, C) arrays or two (N, C, H, W) tensors, and gives one float.

    Examples:
        >>> import numpy as np, splateval
        >>> gts = np.random.default_rng(0).random((2, 32, 32, 3))
        >>> splateval.fid(0.5 * gts, gts) > 0
        True
    """
    return measure("FID", renders, gts, **options)


@_shows_options
def niqe(image: Image, **options: Unpack[Options]) -> Values:
    """Natural image quality evaluator, which needs no reference. Lower is better.

    NIQE = sqrt(d' ((C + C0) / 2)^-1 d), where d is the gap between the mean features of the image's 96x96 blocks and
    those of pristine photographs, and C and C0 are their covariances. Mittal et al. 2013, Making a "Completely Blind"
    Image Quality Analyzer. The authors' model is downloaded once.

    Takes (H, W, C) arrays or (C, H, W) tensors, or a batch of either, and gives one value for each image.

    Examples:
        >>> import numpy as np, splateval
        >>> noise = np.random.default_rng(0).random((192, 192, 3))
        >>> splateval.niqe(noise) > 10
        True
    """
    return measure("NIQE", image, **options)


@_shows_options
def brisque(image: Image, **options: Unpack[Options]) -> Values:
    """Blind image spatial quality evaluator, which needs no reference. Lower is better.

    BRISQUE is a support-vector regression from 36 statistics of (I - mu) / (sigma + 1) to opinion scores, from about 0
    to 100. Mittal et al. 2012, No-Reference Image Quality Assessment in the Spatial Domain. The authors' model is
    downloaded once.

    Takes (H, W, C) arrays or (C, H, W) tensors, or a batch of either, and gives one value for each image.

    Examples:
        >>> import numpy as np, splateval
        >>> noise = np.random.default_rng(0).random((192, 192, 3))
        >>> splateval.brisque(noise) > 40
        True
    """
    return measure("BRISQUE", image, **options)
