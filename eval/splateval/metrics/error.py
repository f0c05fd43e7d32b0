"""Metrics of the difference at each pixel. Errors are in units of the data range."""

import math

import numpy as np

from splateval.backends.backend import Array
from splateval.metrics.pairs import Pairs


def _mean_error(pairs: Pairs, power: int) -> Array:
    return pairs.backend.error_means(pairs.renders, pairs.truths, power) / pairs.data_range**power


def _decibels(pairs: Pairs, power: Array) -> Array:
    with np.errstate(divide="ignore"):
        return 10 * pairs.xp.log10(power)


def mse(pairs: Pairs) -> Array:
    return pairs.shared(_mean_error, 2)


def rmse(pairs: Pairs) -> Array:
    return mse(pairs) ** 0.5


def mae(pairs: Pairs) -> Array:
    return _mean_error(pairs, 1)


def psnr(pairs: Pairs) -> Array:
    """-10 log10(MSE), with no cap: equal images give infinity."""
    return 0.0 - _decibels(pairs, mse(pairs))  # a plain minus would give -0.0 for white against black


def channel_psnr(pairs: Pairs) -> Array:
    errors = pairs.backend.channel_errors(pairs.renders, pairs.truths) / pairs.data_range**2
    return 0.0 - _decibels(pairs, errors).mean(1)


def sre(pairs: Pairs) -> Array:
    """10 log10(sum gt² / sum (gt - render)²). Equal images give infinity, even if black."""
    error, signal = pairs.backend.error_and_signal(pairs.renders, pairs.truths).T
    return _decibels(pairs, pairs.xp.where(error == 0, 1, signal)) - _decibels(pairs, error)


def sam(pairs: Pairs) -> Array:
    """The mean angle between two pixels' band vectors, over the pixels where neither is zero."""
    xp, angles = pairs.xp, []
    for render, truth in zip(pairs.renders, pairs.truths, strict=True):
        cross, dot = pairs.backend.pixel_products(render, truth)
        counted = (cross != 0) | (dot != 0)
        with np.errstate(invalid="ignore"):
            angles.append((xp.arctan2(cross, dot) * counted).sum(1).sum() / xp.count_nonzero(counted))
    return xp.stack(angles) * (180 / math.pi)
