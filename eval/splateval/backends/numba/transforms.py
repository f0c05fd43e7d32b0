"""The three transforms of Winograd's F(6, 3) and F(4, 5), along one axis.

Both interpolate at 0, ±1, ±2, ±1/2 and infinity, so they share the transform of the input. See
Lavin and Gray, "Fast Algorithms for Convolutional Neural Networks" (2016).
"""

from typing import Any

import numpy as np

from splateval.backends.numba.jit import part
from splateval.backends.numba.simd import LANES, LINE, load, store

SPAN = 8  # the side of an input tile
POINTS = SPAN * SPAN

# A tile is transformed a group of channels at a time, staged at the start of a thread's scratch.
GROUP = 64
STAGED_ROW = SPAN * GROUP + LINE  # the extra line keeps the rows out of each other's cache sets
STAGED_SUMS = SPAN * STAGED_ROW  # a vector for each point
STAGED_GAINS = STAGED_SUMS + POINTS * LANES
STAGED_ZEROS = STAGED_GAINS + 2 * POINTS  # rows of products to start from
STAGING = STAGED_ZEROS + SPAN * GROUP

_NODES = np.array([0, 1, -1, 2, -2, 1 / 2, -1 / 2])
_SCALES = np.array([1, -2 / 9, -2 / 9, 1 / 180, 1 / 180, 16 / 45, 16 / 45])


def filter_transform(size: int) -> np.ndarray:
    """The matrix (SPAN, size) that takes a filter's taps to points."""
    return np.vstack([_SCALES[:, None] * _NODES[:, None] ** np.arange(size), np.eye(size)[-1]])


@part
def _load_eight(array: Any, at: int, stride: int) -> Any:
    return (
        load(array, at), load(array, at + stride), load(array, at + 2 * stride), load(array, at + 3 * stride),
        load(array, at + 4 * stride), load(array, at + 5 * stride), load(array, at + 6 * stride),
        load(array, at + 7 * stride),
    )  # fmt: skip


@part
def input_transform(source: Any, at: int, stride: int, target: Any, to: int, target_stride: int) -> None:
    """Eight pixels to eight points."""
    d0, d1, d2, d3, d4, d5, d6, d7 = _load_eight(source, at, stride)
    even_1, odd_1 = d2 + d6 - 4.25 * d4, d1 + d5 - 4.25 * d3
    even_2, odd_2 = d6 + 0.25 * d2 - 1.25 * d4, d1 + 4.0 * d5 - 5.0 * d3
    even_half, odd_half = d6 + 4.0 * d2 - 5.0 * d4, d5 + 4.0 * d1 - 5.0 * d3
    points = (
        d0 - d6 + 5.25 * (d4 - d2), even_1 + odd_1, even_1 - odd_1, 2.0 * even_2 + odd_2, 2.0 * even_2 - odd_2,
        2.0 * even_half + odd_half, 2.0 * even_half - odd_half, d7 - d1 + 5.25 * (d3 - d5),
    )  # fmt: skip
    for index in range(SPAN):
        store(target, to + index * target_stride, points[index])


@part
def output_transform(source: Any, at: int, stride: int, tile: int) -> Any:
    """Eight points to `tile` pixels. Six values are returned even where `tile` is 4."""
    m0, m1, m2, m3, m4, m5, m6, m7 = _load_eight(source, at, stride)
    even_1, odd_1, even_2, odd_2, even_half, odd_half = m1 + m2, m1 - m2, m3 + m4, m3 - m4, m5 + m6, m5 - m6
    fourth = odd_1 + 8.0 * odd_2 + 0.125 * odd_half
    return (
        m0 + even_1 + even_2 + even_half,
        odd_1 + 2.0 * odd_2 + 0.5 * odd_half,
        even_1 + 4.0 * even_2 + 0.25 * even_half,
        fourth + m7 if tile == 4 else fourth,
        even_1 + 16.0 * even_2 + 0.0625 * even_half,
        odd_1 + 32.0 * odd_2 + 0.03125 * odd_half + m7,
    )
