"""The structural similarity family (Wang et al. 2002, 2003 and 2004).

SSIM is the mean of two factors, (2 mx my + C1) / (mx² + my² + C1) and (2 cxy + C2) / (vx + vy + C2),
over the positions of a window and over the channels.
"""

import math
from dataclasses import replace
from functools import lru_cache, reduce
from operator import mul
from typing import Any

from splateval.backends.array import Array, add_up
from splateval.backends.window import Window, similarity_of
from splateval.metrics.pairs import Pairs
from splateval.metrics.table import METRICS

SSIM_FACTORS = ("luminance", "contrast", "structure")
_SCALE_EXPONENTS = (0.0448, 0.2856, 0.3001, 0.2363, 0.1333)
_CONTRAST, _WHOLE = 0, 1


@lru_cache(64)
def ssim_settings(
    data_range: float, *, border: str = "zero", window: str = "gaussian", size: int = 11, sigma: float = 1.5,
    k1: float = 0.01, k2: float = 0.03, sample_covariance: bool = False,
) -> tuple[Window, float, float]:  # fmt: skip
    """The window, C1 and C2. Scaling all variances up is the same as scaling C2 down."""
    offsets = [(position - (size - 1) / 2) / sigma if window == "gaussian" else 0 for position in range(size)]
    taps = [math.exp((offsets[size // 2] ** 2 - offset**2) / 2) for offset in offsets]
    correction = 1 - 1 / size**2 if sample_covariance else 1
    return (
        Window(tuple(tap / sum(taps) for tap in taps), border, needs_float64=k2 < 1e-3),
        (k1 * data_range) ** 2,
        (k2 * data_range) ** 2 * correction,
    )


def _means(pairs: Pairs, window: Window, c1: float, c2: float) -> Array:
    return pairs.backend.window_means(pairs.renders, pairs.truths, window, c1, c2)


def _halved(pairs: Pairs, pad_odd: bool) -> Pairs:
    x, y = ([pairs.backend.halve(image, pad_odd) for image in side] for side in (pairs.renders, pairs.truths))
    return replace(pairs, renders=x, truths=y)


def _scales(pairs: Pairs, count: int, pad_odd: bool) -> list[Pairs]:
    scales = [pairs]
    while len(scales) < count:
        scales.append(scales[-1].shared(_halved, pad_odd))
    return scales


def ssim(pairs: Pairs, **options: Any) -> Array:
    if pairs.mask_policy == "dycheck":
        return pairs.shared(ssim_maps, **options).mean(2).mean(1)
    return pairs.shared(_means, *ssim_settings(pairs.data_range, **options))[..., _WHOLE].mean(1)


def _channel_mean(values: Array) -> Array:
    return add_up(values[..., channel] for channel in range(values.shape[2])) / values.shape[2]


def ssim_maps(pairs: Pairs, **options: Any) -> Array:
    """(pairs, height, width), averaged over the channels. With border=valid it is smaller than the images."""
    if pairs.mask_policy == "dycheck":
        from splateval.metrics.masked import partial_ssim_maps  # which imports torch

        return partial_ssim_maps(pairs, *ssim_settings(1, **options))
    settings = ssim_settings(pairs.data_range, **options)
    images = zip(pairs.renders, pairs.truths, strict=True)
    return pairs.xp.stack([_channel_mean(pairs.backend.window_map(x, y, *settings)) for x, y in images])


def ssim_factor_maps(pairs: Pairs, **options: Any) -> Array:
    """(3, pairs, height, width): the means of `SSIM_FACTORS`, whose product is SSIM in each channel."""
    backend, (window, c1, c2) = pairs.backend, ssim_settings(pairs.data_range, **options)
    maps = []
    for x, y in zip(pairs.renders, pairs.truths, strict=True):
        x_deviation, y_deviation = (backend.window_variances(image, window).clip(min=0) ** 0.5 for image in (x, y))
        luminance = backend.window_map(x, y, window, c1, math.inf)
        contrast = similarity_of(x_deviation, y_deviation, c2)
        structure = backend.window_map(x, y, window, math.inf, c2) / contrast
        maps.append(pairs.xp.stack([_channel_mean(factor) for factor in (luminance, contrast, structure)]))
    return pairs.xp.stack(maps, 1)


def ms_ssim(pairs: Pairs) -> Array:
    """Per channel, the product of powers of the contrast factor at four scales and of SSIM at the fifth."""
    settings = ssim_settings(pairs.data_range, border="valid")
    factors = []
    for level, scale in enumerate(_scales(pairs, len(_SCALE_EXPONENTS), pad_odd=True)):
        term = scale.shared(_means, *settings)[..., _WHOLE if level == 4 else _CONTRAST]
        # Masking instead of clipping to zero keeps the gradient finite.
        factors.append(term.clip(min=1e-30) ** _SCALE_EXPONENTS[level] * (term > 0))
    return reduce(mul, factors).mean(1)


def dssim(pairs: Pairs, base: str) -> Array:
    return (1 - METRICS[base].compute(pairs)) / 2


def ssim_pyramid(pairs: Pairs) -> Array:
    return add_up(ssim(scale, border="reflect", window="uniform") for scale in _scales(pairs, 4, pad_odd=False)) / 4


def uiq(pairs: Pairs) -> Array:
    """SSIM without its constants. Vanishing ones make a factor 1 where it would be 0/0."""
    return ssim(pairs, border="valid", window="uniform", size=8, k1=1e-15, k2=1e-15)
