"""What is done with a level's features besides convolving them: pooling and comparing."""

from typing import Any

import numpy as np

from splateval.backends.network import Layer
from splateval.backends.numba.jit import kernel, part
from splateval.backends.numba.pool import ThreadPool
from splateval.backends.numba.ring import Ring, claim_row, locate
from splateval.backends.numba.simd import (
    LANES,
    PANEL,
    claim,
    item,
    load,
    load_panel,
    maximum,
    prefetch,
    sqrt,
    store,
    zeros_like,
)
from splateval.backends.numba.totals import totals_in_place

_COLUMNS = 8 * LANES  # pixels in one task
_SUMS = LANES * LANES  # a thread's scratch holds three such runs, each with a vector for LANES pixels


class MaxPooling:
    """Its input has been through a ReLU, so the zeros around a ring never win."""

    def __init__(self, layer: Layer) -> None:
        self._geometry = (layer.size, layer.stride)

    def step(self, images: int, width: int, pool: ThreadPool) -> int:
        return 1

    def __call__(self, pool: ThreadPool, source: Ring, target: Ring, start: int, stop: int) -> None:
        pool.run(_pool, source, target, start, stop, *self._geometry)


@kernel
def _pool(counter: Any, _: Any, source: Any, target: Any, start: int, stop: int, size: int, stride: int) -> None:
    while True:
        image, row = claim_row(counter, start, stop)
        if image >= len(source.data):
            return
        pool_row(source, target, image, row, 0, target.width, size, stride)


@part
def pool_row(source: Any, target: Any, image: int, row: int, first: int, last: int, size: int, stride: int) -> None:
    """Fill the columns from `first` up to `last` of one row of the target."""
    channels, output = source.data.shape[3], locate(target, image, row, 0)
    for line in range(size):
        pixels = locate(source, image, row * stride + line, 0)
        for column in range(first, last):
            for channel in range(0, channels, PANEL):
                at, to = pixels + column * stride * channels + channel, output + column * channels + channel
                largest = load_panel(source.data, at)
                for pixel in range(1, size):
                    largest = maximum(largest, load_panel(source.data, at + pixel * channels))
                store(target.data, to, maximum(largest, load_panel(target.data, to)) if line > 0 else largest)


def compare_features(
    pool: ThreadPool, ring: Ring, start: int, stop: int, pairs: np.ndarray, head: np.ndarray, inside_root: float,
    outside_root: float, distances: np.ndarray,
) -> None:  # fmt: skip
    """Fill rows of `distances` with the weighted squared distance between unit feature vectors."""
    guards = float(inside_root), float(outside_root)
    pool.run(_compare, ring, start, stop, pairs, head, *guards, distances, scratch=3 * _SUMS)


@kernel
def _compare(
    counter: Any, scratch: Any, ring: Any, start: int, stop: int, pairs: Any, head: Any, inside_root: float,
    outside_root: float, distances: Any,
) -> None:  # fmt: skip
    runs = -(-ring.width // _COLUMNS)
    while True:
        task = claim(counter)
        if task >= (stop - start) * runs:
            return
        row, first = start + task // runs, task % runs * _COLUMNS
        for column in range(first, min(first + _COLUMNS, ring.width), LANES):
            count = min(LANES, ring.width - column)
            for pair in range(len(pairs)):
                x, y = locate(ring, pairs[pair, 0], row, column), locate(ring, pairs[pair, 1], row, column)
                _inverse_lengths(ring.data, x, count, inside_root, outside_root, scratch, _SUMS)
                _inverse_lengths(ring.data, y, count, inside_root, outside_root, scratch, 2 * _SUMS)
                _weighted_gaps(ring.data, x, y, count, head, scratch)
                for pixel in range(count):
                    distances[pair, row, column + pixel] = scratch[pixel]


@part
def _inverse_lengths(
    data: Any, at: int, count: int, inside_root: float, outside_root: float, scratch: Any, to: int
) -> None:
    channels = data.shape[3]
    for pixel in range(count):
        squares = zeros_like(load(data, 0))
        for index in range(at + pixel * channels, at + (pixel + 1) * channels, LANES):
            prefetch(data, index + LANES * channels)
            squares += load(data, index) * load(data, index)
        store(scratch, to + pixel * LANES, squares)
    totals_in_place(scratch, to, _SUMS, LANES)
    store(scratch, to, 1 / (sqrt(load(scratch, to) + inside_root) + outside_root))


@part
def _weighted_gaps(data: Any, x: int, y: int, count: int, head: Any, scratch: Any) -> None:
    channels = data.shape[3]
    for pixel in range(count):
        x_scale, y_scale = item(scratch, _SUMS + pixel), item(scratch, 2 * _SUMS + pixel)
        weighted = zeros_like(load(data, 0))
        for channel in range(0, channels, LANES):
            at = pixel * channels + channel
            # Features are never negative. `maximum` only stops the compiler from fusing one
            # product into the subtraction, which would leave equal images a little apart.
            gap = maximum(load(data, x + at) * x_scale, 0) - maximum(load(data, y + at) * y_scale, 0)
            weighted += load(head, channel) * gap * gap
        store(scratch, pixel * LANES, weighted)
    totals_in_place(scratch, 0, _SUMS, LANES)
