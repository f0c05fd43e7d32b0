"""Flicker: the PSNR of the render's frame-to-frame differences against those of the ground truth."""

import math
from collections.abc import Iterable
from typing import NoReturn

import numpy as np

from splateval.errors import NotApplicableError
from splateval.images.prepare import Pair
from splateval.metrics.pairs import Pairs


def flicker(pairs: Pairs) -> NoReturn:
    raise NotApplicableError(
        "Flicker needs consecutive frames. Give videos, or --ordered if the views are such frames."
    )


def flicker_of_frames(frames: Iterable[Pair]) -> list[float | None]:
    """The first frame has no value. An error that stays the same from frame to frame is no flicker."""
    values: list[float | None] = []
    earlier: tuple[np.ndarray, Pair] | None = None
    for pair in frames:
        error = np.subtract(pair.render, pair.truth, dtype=np.float32)
        values.append(_psnr_of_change(error, pair, *earlier) if earlier else None)
        earlier = error, pair
    if len(values) < 2:
        raise NotApplicableError("Flicker needs at least two frames.")
    return values


def _psnr_of_change(error: np.ndarray, pair: Pair, earlier_error: np.ndarray, earlier: Pair) -> float:
    if (error.shape, pair.data_range) != (earlier_error.shape, earlier.data_range):
        raise NotApplicableError("Flicker needs frames of one size and depth.")
    change = np.subtract(error, earlier_error, out=earlier_error)
    if pair.inside is not None and earlier.inside is not None:
        change = change[pair.inside & earlier.inside]
    if not change.size:
        raise NotApplicableError("Flicker needs masks that overlap from one frame to the next.")
    rows = change.reshape(len(change), -1)
    mse = np.einsum("ij,ij->i", rows, rows).sum(dtype=np.float64) / (change.size * pair.data_range**2)
    return -10 * math.log10(mse) if mse else math.inf
