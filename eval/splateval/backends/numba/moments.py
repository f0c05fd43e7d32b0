"""L2 pooling, and each channel's moments over a whole level of a network."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from splateval.backends.network import Layer
from splateval.backends.numba.jit import kernel
from splateval.backends.numba.pool import ThreadPool
from splateval.backends.numba.ring import Ring, claim_row, locate
from splateval.backends.numba.simd import claim


class L2Pooling:
    """sqrt(blur(x²) + 1e-12) at every second pixel, where the blur is [1, 2, 1] / 4 along both axes."""

    def __init__(self, layer: Layer) -> None:
        assert (layer.size, layer.stride, layer.padding) == (3, 2, 1)

    def step(self, images: int, width: int, pool: ThreadPool) -> int:
        return 1

    def __call__(self, pool: ThreadPool, source: Ring, target: Ring, start: int, stop: int) -> None:
        pool.run(_l2_pool, source, target, start, stop, scratch=(2 * target.width + 1) * source.data.shape[3])


@kernel
def _l2_pool(counter: Any, squares: Any, source: Any, target: Any, start: int, stop: int) -> None:
    channels = source.data.shape[3]
    inputs, outputs = source.data.reshape(-1), target.data.reshape(-1)
    while True:
        image, row = claim_row(counter, start, stop)
        if image >= len(source.data):
            return
        above = inputs[locate(source, image, 2 * row - 1, -1) :]
        middle = inputs[locate(source, image, 2 * row, -1) :]
        below = inputs[locate(source, image, 2 * row + 1, -1) :]
        for i in range((2 * target.width + 1) * channels):
            squares[i] = above[i] * above[i] + np.float32(2) * middle[i] * middle[i] + below[i] * below[i]
        for column in range(target.width):
            left = squares[2 * column * channels :]
            centre, right = left[channels:], left[2 * channels :]
            output = outputs[locate(target, image, row, column) :]
            for i in range(channels):
                blurred = (left[i] + np.float32(2) * centre[i] + right[i]) * np.float32(1 / 16)
                output[i] = np.sqrt(blurred + np.float32(1e-12))


def level_moments(
    pool: ThreadPool, bands: Iterable[tuple[int, Ring, int, int]], pairs: np.ndarray, channels: dict[int, int]
) -> list[np.ndarray]:
    """For each level in `channels`, (pairs, channels, 4): the means of x + y and x - y, and their variances."""
    averages = {level: np.zeros((len(pairs), 4, count)) for level, count in channels.items()}
    for level, ring, start, stop in bands:
        if level in averages:
            sums = np.zeros((stop - start, *averages[level].shape))
            pool.run(_row_sums, ring, start, pairs, sums)
            averages[level] += sums.sum(0) / (ring.height * ring.width)
    for values in averages.values():
        values[:, 2:] = (values[:, 2:] - values[:, :2] ** 2).clip(min=0)
    return [values.swapaxes(1, 2) for values in averages.values()]


@kernel
def _row_sums(counter: Any, _: Any, ring: Any, start: int, pairs: Any, sums: Any) -> None:
    """In float64, since the variance is a small difference of these sums."""
    values = ring.data.reshape(-1)
    while True:
        row, pair = divmod(claim(counter), len(pairs))
        if row >= len(sums):
            return
        pluses, minuses = sums[row, pair, 0], sums[row, pair, 1]
        plus_squares, minus_squares = sums[row, pair, 2], sums[row, pair, 3]
        for column in range(ring.width):
            x = values[locate(ring, pairs[pair, 0], start + row, column) :]
            y = values[locate(ring, pairs[pair, 1], start + row, column) :]
            for i in range(len(pluses)):
                plus, minus = np.float64(x[i]) + y[i], np.float64(x[i]) - y[i]
                pluses[i] += plus
                minuses[i] += minus
                plus_squares[i] += plus * plus
                minus_squares[i] += minus * minus
