"""What is done with a level's features besides convolving them: pooling and comparing."""

from typing import Any

import numpy as np

from splateval.backends.network import Layer
from splateval.backends.numba.jit import kernel
from splateval.backends.numba.pool import ThreadPool
from splateval.backends.numba.ring import Ring, claim_row, locate
from splateval.backends.numba.simd import LANES, PANEL, claim, load, load_panel, maximum, store, total, zeros_like

_COLUMNS = 64  # pixels compared at a time, so that shared ground truth stays in cache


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
    channels = source.data.shape[3]
    while True:
        image, row = claim_row(counter, start, stop)
        if image >= len(source.data):
            return
        output = locate(target, image, row, 0)
        for column in range(target.width):
            for channel in range(0, channels, PANEL):
                largest = zeros_like(load_panel(source.data, 0))
                for line in range(size):
                    at = locate(source, image, row * stride + line, column * stride) + channel
                    for pixel in range(size):
                        largest = maximum(largest, load_panel(source.data, at + pixel * channels))
                store(target.data, output + column * channels + channel, largest)


@kernel
def compare_features(
    counter: Any, _: Any, ring: Any, start: int, stop: int, pairs: Any, head: Any, inside_root: Any, outside_root: Any,
    distances: Any,
) -> None:  # fmt: skip
    """Fill rows of `distances` with the weighted squared distance between unit feature vectors."""
    data, channels = ring.data, ring.data.shape[3]
    runs = -(-ring.width // _COLUMNS)
    zero = zeros_like(load(data, 0))
    while True:
        task = claim(counter)
        if task >= (stop - start) * runs:
            return
        row, first = start + task // runs, task % runs * _COLUMNS
        for pair in range(len(pairs)):
            left, right = locate(ring, pairs[pair, 0], row, 0), locate(ring, pairs[pair, 1], row, 0)
            for column in range(first, min(first + _COLUMNS, ring.width)):
                x, y = left + column * channels, right + column * channels
                x_squares, y_squares, weighted = zero, zero, zero
                for channel in range(0, channels, LANES):
                    x_squares += load(data, x + channel) * load(data, x + channel)
                    y_squares += load(data, y + channel) * load(data, y + channel)
                x_scale = np.float32(1) / (np.sqrt(total(x_squares) + inside_root) + outside_root)
                y_scale = np.float32(1) / (np.sqrt(total(y_squares) + inside_root) + outside_root)
                for channel in range(0, channels, LANES):
                    # Features are never negative. `maximum` only stops the compiler from fusing one
                    # product into the subtraction, which would leave equal images a little apart.
                    gap = maximum(load(data, x + channel) * x_scale, 0) - maximum(load(data, y + channel) * y_scale, 0)
                    weighted += load(head, channel) * gap * gap
                distances[pair, row, column] = total(weighted)
