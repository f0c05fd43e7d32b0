"""3x3 convolution with bias and ReLU as Winograd's F(6x6, 3x3): a fifth of the multiplications.

Each 8x8 input tile becomes 64 points; each point takes one matrix product over the channels;
the 64 results become 6x6 outputs. See Lavin and Gray, "Fast Algorithms for Convolutional
Neural Networks" (2016). The interpolation points are 0, ±1, ±2, ±1/2 and infinity.
"""

from typing import Any

import numpy as np

from splateval.backends.network import Layer
from splateval.backends.numba.jit import kernel, part
from splateval.backends.numba.pool import ThreadPool
from splateval.backends.numba.product import ROWS, accumulate, pack
from splateval.backends.numba.ring import Ring, locate
from splateval.backends.numba.simd import (
    LANES,
    LINE,
    PANEL,
    aligned_zeros,
    claim,
    load,
    load_panel,
    maximum,
    prefetch,
    store,
    total,
    zeros_like,
)

TILE = 6
SPAN = TILE + 2
POINTS = SPAN * SPAN
_STAGING = POINTS * LANES  # the start of a thread's scratch holds one half-transformed tile

_NODES = np.array([0, 1, -1, 2, -2, 1 / 2, -1 / 2])
_SCALES = np.array([1, -2 / 9, -2 / 9, 1 / 90, 1 / 90, 32 / 45, 32 / 45])
_FILTER_TRANSFORM = np.vstack([_SCALES[:, None] * _NODES[:, None] ** np.arange(3), [0, 0, 1]])


class WinogradConvolution:
    @staticmethod
    def fits(layer: Layer) -> bool:
        shape = (layer.size, layer.stride, layer.padding)
        return layer.weight is not None and shape == (3, 1, 1) and layer.weight.shape[1] % LINE == 0

    def __init__(self, layer: Layer) -> None:
        assert layer.weight is not None and layer.bias is not None
        outputs, inputs = layer.weight.shape[:2]
        filters = pack(layer.weight.reshape(outputs, inputs, 9).T)
        self._weights = aligned_zeros(POINTS, *filters.shape[1:])
        transform = np.kron(_FILTER_TRANSFORM, _FILTER_TRANSFORM).astype(np.float32)
        np.matmul(transform, filters.reshape(9, -1), out=self._weights.reshape(POINTS, -1))
        self._bias = pack(layer.bias[None]).ravel()
        self._pitch = max(inputs, len(self._bias))
        # Narrow layers keep a batch in the second-level cache. Wide ones cannot, and take
        # more tiles to pay for streaming their weights.
        self._batch = min(self._pitch * 3 // 8, 96)
        # Enough batches in one call that waking the pool costs little.
        self._rounds = max(1, (256 // self._pitch) ** 2)

    def step(self, images: int, width: int, pool: ThreadPool) -> int:
        """Rows that give every thread full batches of tiles."""
        tiles_per_row = images * -(-width // TILE)
        return TILE * max(1, round(self._batch * self._rounds * pool.size / tiles_per_row))

    def __call__(self, pool: ThreadPool, source: Ring, target: Ring, start: int, stop: int) -> None:
        tiles = np.empty((len(source.data) * -(-(stop - start) // TILE) * -(-target.width // TILE), 4), np.int64)
        count = _list_tiles(source, start, stop, tiles)
        batches = pool.size * max(1, round(count / (self._batch * pool.size)))
        batch = ROWS * -(-count // (batches * ROWS))
        scratch = _STAGING + (POINTS + 1) * (batch * self._pitch + LINE)
        pool.run(_convolve, source, target, tiles[:count], batch, self._weights, self._bias, scratch=scratch)


@kernel
def _list_tiles(source: Any, start: int, stop: int, tiles: Any) -> int:
    """Fill `tiles` with (image, row, column, copies) and return their number.

    A tile whose input equals its left neighbour's has the same output, so a flat background is
    computed once per run of tiles.
    """
    count = 0
    for image in range(len(source.data)):
        for row in range(start, stop, TILE):
            for column in range(0, source.width, TILE):
                if column and _repeats_neighbour(source, image, row, column):
                    tiles[count - 1, 3] += 1
                else:
                    tiles[count, 0], tiles[count, 1], tiles[count, 2], tiles[count, 3] = image, row, column, 1
                    count += 1
    return count


@part
def _repeats_neighbour(source: Any, image: int, row: int, column: int) -> bool:
    channels = source.data.shape[3]
    for line in range(SPAN):
        at = locate(source, image, row - 1 + line, column - 1)
        change = zeros_like(load(source.data, at))
        for index in range(at, at + SPAN * channels, LANES):
            difference = load(source.data, index) - load(source.data, index - TILE * channels)
            change += difference * difference
        if total(change) != 0:
            return False
    return True


@kernel
def _convolve(
    counter: Any, scratch: Any, source: Any, target: Any, tiles: Any, batch: int, weights: Any, bias: Any
) -> None:
    inputs, outputs = weights.shape[2], len(bias)
    # Point p is read from plane p + 1 and its product written to plane p, which is still in cache.
    # The extra line keeps the planes out of each other's cache sets.
    plane = batch * max(inputs, outputs) + LINE
    while True:
        first = claim(counter) * batch
        if first >= len(tiles):
            return
        count = min(batch, len(tiles) - first)
        for tile in range(count):
            image, row, column = tiles[first + tile, 0], tiles[first + tile, 1], tiles[first + tile, 2]
            _spread_tile(source, image, row, column, inputs, scratch, _STAGING + plane + tile * inputs, plane)
        _multiply(scratch, plane, count, inputs, outputs, weights)
        for tile in range(count):
            image, row, column = tiles[first + tile, 0], tiles[first + tile, 1], tiles[first + tile, 2]
            _gather_tile(target, image, row, column, bias, scratch, _STAGING + tile * outputs, plane)
            _copy_tile(target, image, row, column, tiles[first + tile, 3])


@part
def _multiply(scratch: Any, plane: int, count: int, inputs: int, outputs: int, weights: Any) -> None:
    zero = zeros_like(load_panel(weights, 0))
    for point in range(POINTS):
        products = _STAGING + point * plane
        for channel in range(0, outputs, PANEL):
            panel = (point * outputs + channel) * inputs
            for tile in range(0, count, ROWS):
                # The first few blocks each fetch a part of the next panel.
                ahead = panel + inputs * (PANEL + min(tile // ROWS * LINE, PANEL - LINE))
                sums = (zero, zero, zero, zero, zero, zero)
                sums = accumulate(
                    sums, scratch, products + plane + tile * inputs, inputs, weights, panel, inputs, ahead
                )
                for line in range(ROWS):
                    store(scratch, products + (tile + line) * outputs + channel, sums[line])


@part
def _spread_tile(
    source: Any, image: int, row: int, column: int, inputs: int, scratch: Any, at: int, plane: int
) -> None:
    channels = source.data.shape[3]
    for channel in range(0, inputs, LANES):
        for line in range(SPAN):
            pixels = locate(source, image, row - 1 + line, column - 1) + channel
            for pixel in range(SPAN, SPAN + TILE):
                prefetch(source.data, pixels + pixel * channels)
            _spread(source.data, pixels, channels, scratch, line * SPAN * LANES, LANES)
        for line in range(SPAN):
            _prefetch_points(scratch, at + channel, plane, line)
            _spread(scratch, line * LANES, SPAN * LANES, scratch, at + line * plane + channel, SPAN * plane)


@part
def _gather_tile(target: Any, image: int, row: int, column: int, bias: Any, scratch: Any, at: int, plane: int) -> None:
    outputs = len(bias)
    for channel in range(0, outputs, LANES):
        for line in range(SPAN):
            _prefetch_points(scratch, at + channel, plane, line)
            values = _gather(scratch, at + line * plane + channel, SPAN * plane)
            for index in range(TILE):
                store(scratch, (index * SPAN + line) * LANES, values[index])
        offset = load(bias, channel)
        for line in range(min(TILE, target.height - row)):
            values = _gather(scratch, line * SPAN * LANES, LANES)
            pixels = locate(target, image, row + line, column) + channel
            for index in range(TILE):
                prefetch(target.data, pixels + (index + TILE) * outputs)
                if column + index < target.width:
                    store(target.data, pixels + index * outputs, maximum(values[index] + offset, 0))


@part
def _prefetch_points(scratch: Any, at: int, plane: int, line: int) -> None:
    """64 streams at once are more than the hardware's prefetcher follows."""
    for point in range(line * SPAN, (line + 1) * SPAN):
        prefetch(scratch, at + point * plane + 2 * LINE)


@part
def _copy_tile(target: Any, image: int, row: int, column: int, copies: int) -> None:
    if copies > 1:
        channels = target.data.shape[3]
        for line in range(min(TILE, target.height - row)):
            at = locate(target, image, row + line, column)
            for index in range(at + TILE * channels, at + min(copies * TILE, target.width - column) * channels, LANES):
                store(target.data, index, load(target.data, index - TILE * channels))


@part
def _load_eight(array: Any, at: int, stride: int) -> Any:
    return (
        load(array, at), load(array, at + stride), load(array, at + 2 * stride), load(array, at + 3 * stride),
        load(array, at + 4 * stride), load(array, at + 5 * stride), load(array, at + 6 * stride),
        load(array, at + 7 * stride),
    )  # fmt: skip


@part
def _spread(source: Any, at: int, stride: int, target: Any, to: int, target_stride: int) -> None:
    """The input transform along one axis: eight pixels to eight points."""
    d0, d1, d2, d3, d4, d5, d6, d7 = _load_eight(source, at, stride)
    even_1, odd_1 = d2 + d6 - 4.25 * d4, d1 + d5 - 4.25 * d3
    even_2, odd_2 = d6 + 0.25 * d2 - 1.25 * d4, 0.5 * d1 - 2.5 * d3 + 2.0 * d5
    even_half, odd_half = d6 + 4.0 * d2 - 5.0 * d4, 2.0 * d1 - 2.5 * d3 + 0.5 * d5
    points = (
        d0 - d6 + 5.25 * (d4 - d2), even_1 + odd_1, even_1 - odd_1, even_2 + odd_2, even_2 - odd_2,
        even_half + odd_half, even_half - odd_half, d7 - d1 + 5.25 * (d3 - d5),
    )  # fmt: skip
    for index in range(SPAN):
        store(target, to + index * target_stride, points[index])


@part
def _gather(source: Any, at: int, stride: int) -> Any:
    """The output transform along one axis: eight points to six pixels."""
    m0, m1, m2, m3, m4, m5, m6, m7 = _load_eight(source, at, stride)
    even_1, odd_1, even_2, odd_2, even_half, odd_half = m1 + m2, m1 - m2, m3 + m4, m3 - m4, m5 + m6, m5 - m6
    return (
        m0 + even_1 + even_2 + even_half,
        odd_1 + 2.0 * odd_2 + 0.5 * odd_half,
        even_1 + 4.0 * even_2 + 0.25 * even_half,
        odd_1 + 8.0 * odd_2 + 0.125 * odd_half,
        even_1 + 16.0 * even_2 + 0.0625 * even_half,
        odd_1 + 32.0 * odd_2 + 0.03125 * odd_half + m7,
    )
