"""3x3 and 5x5 convolution with bias and ReLU by Winograd's method, with a fifth of the multiplications or fewer.

Each 8x8 input tile becomes 64 points, and each point takes one matrix product over the channels.
The 64 results become 6x6 outputs, or 4x4 for the larger filter.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from splateval.backends.network import Layer
from splateval.backends.numba.features import pool_row
from splateval.backends.numba.filters import pack_filters
from splateval.backends.numba.jit import kernel, part
from splateval.backends.numba.pool import ThreadPool
from splateval.backends.numba.product import pack
from splateval.backends.numba.products.interface import Block, multiply, write_inputs
from splateval.backends.numba.ring import Ring
from splateval.backends.numba.simd import LINE, PANEL, claim, store
from splateval.backends.numba.tiles import copy_tile, list_tiles, read_points, read_tile, write_tile
from splateval.backends.numba.transforms import GROUP, POINTS, SPAN, STAGED_ZEROS, STAGING


class _Batching(NamedTuple):
    """After the staged tile, a thread's scratch holds a plane for each point and a spare one.

    A plane is (group of channels, tile, channel), followed by notes. Point p is read from plane
    p + 1, and its products are written to plane p, which is still in cache.
    """

    tiles: int  # in a batch
    rows: int  # tiles that are multiplied at once
    width: int  # floats that a group of inputs takes
    plane: int  # floats in a plane
    notes: int  # where they start in a plane


class WinogradConvolution:
    @staticmethod
    def fits(layer: Layer) -> bool:
        shape = (layer.size, layer.stride, layer.padding)
        return layer.weight is not None and shape in ((3, 1, 1), (5, 1, 2)) and layer.weight.shape[1] % LINE == 0

    def __init__(self, layer: Layer, pool: ThreadPool, int16: bool) -> None:
        assert layer.weight is not None and layer.bias is not None
        self._inputs, self._size = layer.weight.shape[1], SPAN + 1 - layer.size
        self._filters = pack_filters(pool, layer.weight, int16)
        self._bias = pack(layer.bias[None]).ravel()
        self._groups = math.ceil(max(self._inputs, len(self._bias)) / GROUP)
        # Narrow layers keep a batch in cache. Wide ones cannot, and take more tiles to pay for streaming their weights.
        self._batch = 60 if self._groups <= 2 else 96

    def step(self, images: int, width: int, pool: ThreadPool) -> int:
        """Rows that give every thread full batches of tiles."""
        tiles_per_row = images * math.ceil(width / self._size)
        batches = max(pool.size, 24 // self._groups**2)  # more would save calls, but make all rings taller
        return self._size * max(1, round(self._batch * batches / tiles_per_row))

    def __call__(
        self, pool: ThreadPool, source: Ring, target: Ring, start: int, stop: int, pooled: Ring | None = None
    ) -> None:
        """Also fills `pooled` with the maxima of 2x2 blocks, while they are in cache."""
        tiles = list_tiles(source, start, stop, self._size)
        batches = pool.size * max(1, round(len(tiles) / (self._batch * pool.size)))
        rows, width = self._filters.rows, GROUP * self._filters.weights.shape[2] // self._inputs
        batch = rows * math.ceil(len(tiles) / (batches * rows))
        # An odd number of lines keeps the planes out of each other's cache sets.
        plane = LINE * (math.ceil(batch * self._groups * (GROUP + 2) / LINE) | 1)
        batching = _Batching(batch, rows, width, plane, notes=batch * self._groups * GROUP)
        if pooled is None:
            pooled = target._replace(height=0)  # of the same type, so that one compiled kernel serves
        pool.run(
            _convolve, source, target, pooled, tiles, self._size, batching, self._inputs,
            self._filters, self._bias, scratch=STAGING + (POINTS + 1) * plane,
        )  # fmt: skip


@kernel
def _convolve(
    counter: Any, scratch: Any, source: Any, target: Any, pooled: Any, tiles: Any, size: int, batching: Any,
    inputs: int, filters: Any, bias: Any,
) -> None:  # fmt: skip
    plane = batching.plane
    for index in range(STAGED_ZEROS, STAGING):
        store(scratch, index, np.float32(0))
    while True:
        first = claim(counter) * batching.tiles
        if first >= len(tiles):
            return
        count = min(batching.tiles, len(tiles) - first)
        for index in range(count):
            image, row, column = tiles[first + index, 0], tiles[first + index, 1], tiles[first + index, 2]
            for channel in range(0, inputs, GROUP):
                channels, place = min(GROUP, inputs - channel), channel // GROUP * batching.tiles + index
                read_tile(source, image, row, column, size, channel, channels, scratch)
                at, notes = STAGING + plane + place * batching.width, STAGING + plane + batching.notes + 2 * place
                write_inputs(filters, scratch, at, notes, plane, channels, row * source.width + column)
        _multiply(scratch, batching, count, filters)
        for index in range(count):
            image, row, column = tiles[first + index, 0], tiles[first + index, 1], tiles[first + index, 2]
            for channel in range(0, len(bias), GROUP):
                channels = min(GROUP, len(bias) - channel)
                read_points(scratch, STAGING + channel * batching.tiles + index * GROUP, plane, size, channels)
                write_tile(target, image, row, column, size, channel, channels, scratch, bias)
            stop = min(column + tiles[first + index, 3] * size, target.width)
            copy_tile(target, image, row, column, size, stop)
            for line in range(row // 2, min((row + size) // 2, pooled.height)):
                pool_row(target, pooled, image, line, column // 2, stop // 2, 2, 2)


@part
def _multiply(scratch: Any, batching: Any, count: int, filters: Any) -> None:
    """One group of one panel of weights stays in the first-level cache while all blocks of tiles meet it."""
    _, panels, depth, _ = filters.weights.shape
    tiles, rows, width, plane, _ = batching
    blocks = (count + rows - 1) // rows
    pace = (PANEL + blocks - 1) // blocks  # each block fetches its share of the weights that come later
    for point in range(POINTS):
        points = STAGING + (point + 1) * plane
        for channel in range(0, panels * PANEL, PANEL):
            products = points - plane + channel // GROUP * GROUP * tiles + channel % GROUP
            for first in range(0, depth, width):
                weights = (point * panels * PANEL + channel) * depth + first * PANEL
                steps = min(width, depth - first)
                for block in range(blocks):
                    place, to = first // width * tiles + block * rows, products + block * rows * GROUP
                    inputs, notes = points + place * width, points + batching.notes + 2 * place
                    before, ahead = to if first > 0 else STAGED_ZEROS, weights + steps * (2 * PANEL + block * pace)
                    multiply(filters, scratch, Block(inputs, notes, to, before, weights, steps, ahead, pace))
