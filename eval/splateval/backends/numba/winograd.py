"""3x3 and 5x5 convolution with bias and ReLU by Winograd's method, with a fifth of the multiplications or fewer.

Each 8x8 input tile becomes 64 points. Each point takes one matrix product over the channels, in
floats or in 16-bit integers. The 64 results become 6x6 outputs, or 4x4 for the larger filter.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from splateval.backends.network import Layer
from splateval.backends.numba.filters import pack_filters
from splateval.backends.numba.jit import kernel, part
from splateval.backends.numba.pool import ThreadPool
from splateval.backends.numba.product import pack
from splateval.backends.numba.products.interface import Block, multiply, write_inputs
from splateval.backends.numba.ring import Ring, locate
from splateval.backends.numba.simd import LANES, LINE, PANEL, claim, load, load_panel, maximum, prefetch, store, total
from splateval.backends.numba.transforms import (
    GROUP,
    POINTS,
    SPAN,
    STAGED_ROW,
    STAGED_ZEROS,
    STAGING,
    input_transform,
    output_transform,
)


class _Batching(NamedTuple):
    """After the staged tile, a thread's scratch holds a plane for each point and a spare one.

    Point p is read from plane p + 1, and its products are written to plane p, which is still in cache.
    """

    tiles: int  # in a batch
    rows: int  # tiles that are multiplied at once
    width: int  # floats that a group of inputs takes
    plane: int  # its length
    notes: int  # where they start in a plane


class WinogradConvolution:
    @staticmethod
    def fits(layer: Layer) -> bool:
        shape = (layer.size, layer.stride, layer.padding)
        return layer.weight is not None and shape in ((3, 1, 1), (5, 1, 2)) and layer.weight.shape[1] % LINE == 0

    def __init__(self, layer: Layer, pool: ThreadPool, fast: bool) -> None:
        assert layer.weight is not None and layer.bias is not None
        self._inputs, self._tile = layer.weight.shape[1], SPAN + 1 - layer.size
        self._filters = pack_filters(pool, layer.weight, fast)
        self._bias = pack(layer.bias[None]).ravel()
        self._pitch = GROUP * math.ceil(max(self._inputs, len(self._bias)) / GROUP)
        # Narrow layers keep a batch in the second-level cache. Wide ones cannot, and take
        # more tiles to pay for streaming their weights.
        self._batch = min(self._pitch * 3 // 8, 96)
        # Enough batches in one call that waking the pool costs little.
        self._rounds = max(1, (256 // self._pitch) ** 2)

    def step(self, images: int, width: int, pool: ThreadPool) -> int:
        """Rows that give every thread full batches of tiles."""
        tiles_per_row = images * -(-width // self._tile)
        return self._tile * max(1, round(self._batch * self._rounds * pool.size / tiles_per_row))

    def __call__(self, pool: ThreadPool, source: Ring, target: Ring, start: int, stop: int) -> None:
        tile = self._tile
        tiles = np.empty((len(source.data) * -(-(stop - start) // tile) * -(-target.width // tile), 4), np.int64)
        count = _list_tiles(source, start, stop, tile, tiles)
        batches = pool.size * max(1, round(count / (self._batch * pool.size)))
        rows = self._filters.rows
        batch = rows * math.ceil(count / (batches * rows))
        lines = math.ceil(batch * (self._pitch + 2 * self._pitch / GROUP) / LINE)
        # An odd number of lines keeps the planes out of each other's cache sets.
        batching = _Batching(
            batch,
            rows,
            GROUP * self._filters.weights.shape[2] // self._inputs,
            plane=(lines | 1) * LINE,
            notes=batch * self._pitch,
        )
        pool.run(
            _convolve, source, target, tiles[:count], tile, batching, self._inputs, self._filters, self._bias,
            scratch=STAGING + (POINTS + 1) * batching.plane,
        )  # fmt: skip


@kernel
def _list_tiles(source: Any, start: int, stop: int, tile: int, tiles: Any) -> int:
    """Fill `tiles` with (image, row, column, copies) and return their number.

    A tile whose input equals its left neighbour's has the same output, so a flat background is
    computed once per run of tiles.
    """
    count = 0
    for image in range(len(source.data)):
        for row in range(start, stop, tile):
            for column in range(0, source.width, tile):
                if column and _repeats_neighbour(source, image, row, column, tile):
                    tiles[count - 1, 3] += 1
                else:
                    tiles[count, 0], tiles[count, 1], tiles[count, 2], tiles[count, 3] = image, row, column, 1
                    count += 1
    return count


@part
def _repeats_neighbour(source: Any, image: int, row: int, column: int, tile: int) -> bool:
    channels = source.data.shape[3]
    for line in range(SPAN - 1, -1, -1):  # the newest row is the likeliest to be in cache
        at = locate(source, image, row - source.margin + line, column - source.margin)
        for pixel in range(at, at + SPAN * channels, PANEL):
            difference = load_panel(source.data, pixel) - load_panel(source.data, pixel - tile * channels)
            if total(difference * difference) != 0:
                return False
    return True


@kernel
def _convolve(
    counter: Any, scratch: Any, source: Any, target: Any, tiles: Any, tile: int, batching: Any, inputs: int,
    filters: Any, bias: Any,
) -> None:  # fmt: skip
    outputs, plane = len(bias), batching.plane
    while True:
        first = claim(counter) * batching.tiles
        if first >= len(tiles):
            return
        count = min(batching.tiles, len(tiles) - first)
        for index in range(count):
            image, row, column = tiles[first + index, 0], tiles[first + index, 1], tiles[first + index, 2]
            for channel in range(0, inputs, GROUP):
                group = min(GROUP, inputs - channel)
                _read_tile(source, image, row, column, channel, group, tile, scratch)
                place = channel // GROUP * batching.tiles + index
                at, notes = STAGING + plane + place * batching.width, STAGING + plane + batching.notes + 2 * place
                write_inputs(filters, scratch, at, notes, plane, group)
        _multiply(scratch, batching, count, filters)
        for index in range(count):
            image, row, column = tiles[first + index, 0], tiles[first + index, 1], tiles[first + index, 2]
            for channel in range(0, outputs, GROUP):
                group = min(GROUP, outputs - channel)
                _read_points(scratch, STAGING + channel * batching.tiles + index * GROUP, plane, group, tile)
                _write_tile(target, image, row, column, channel, group, tile, scratch, bias)
            _copy_tile(target, image, row, column, tile, tiles[first + index, 3])


@part
def _read_tile(source: Any, image: int, row: int, column: int, first: int, group: int, tile: int, scratch: Any) -> None:
    """Transform along the rows."""
    channels = source.data.shape[3]
    for line in range(SPAN):
        pixels = locate(source, image, row - source.margin + line, column - source.margin)
        for channel in range(0, group, LANES):
            for ahead in range(6):
                prefetch(source.data, pixels + SPAN * channels + (first + channel) * tile + ahead * LANES)
            input_transform(
                source.data, pixels + first + channel, channels, scratch, line * STAGED_ROW + channel, GROUP
            )


@part
def _multiply(scratch: Any, batching: Any, count: int, filters: Any) -> None:
    _, panels, depth, _ = filters.weights.shape
    tiles, rows, width, plane, _ = batching
    for index in range(STAGED_ZEROS, STAGING):
        store(scratch, index, np.float32(0))
    blocks = (count + rows - 1) // rows
    pace = (PANEL + blocks - 1) // blocks  # while the blocks meet some weights, each fetches its share of later ones
    for point in range(POINTS):
        points = STAGING + (point + 1) * plane
        for channel in range(0, panels * PANEL, PANEL):
            products = points - plane + channel // GROUP * GROUP * tiles + channel % GROUP
            for first in range(0, depth, width):
                weights = (point * panels * PANEL + channel) * depth + first * PANEL
                steps, place = min(width, depth - first), first // width * tiles
                for block in range(blocks):
                    index, ahead = block * rows, weights + steps * (2 * PANEL + block * pace)
                    inputs, notes = points + (place + index) * width, points + batching.notes + 2 * (place + index)
                    to = products + index * GROUP
                    multiply(
                        filters,
                        scratch,
                        Block(inputs, notes, to, to if first else STAGED_ZEROS, weights, steps, ahead, pace),
                    )


@part
def _read_points(scratch: Any, at: int, plane: int, group: int, tile: int) -> None:
    """Transform back along the columns."""
    for line in range(SPAN):
        for channel in range(0, group, LANES):
            points = at + line * plane + channel
            for index in range(SPAN):  # 64 streams at once are more than the hardware's prefetcher follows
                prefetch(scratch, points + index * SPAN * plane + GROUP)
            values = output_transform(scratch, points, SPAN * plane, tile)
            for index in range(len(values)):
                store(scratch, index * STAGED_ROW + line * GROUP + channel, values[index])


@part
def _write_tile(
    target: Any, image: int, row: int, column: int, first: int, group: int, tile: int, scratch: Any, bias: Any
) -> None:
    """Transform back along the rows, add the bias and apply the ReLU."""
    outputs, columns = len(bias), min(tile, target.width - column)
    for line in range(min(tile, target.height - row)):
        pixels = locate(target, image, row + line, column)
        for channel in range(0, group, LANES):
            values = output_transform(scratch, line * STAGED_ROW + channel, GROUP, tile)
            offset = load(bias, first + channel)
            for index in range(len(values)):
                prefetch(target.data, pixels + (outputs + first + channel) * tile + index * LANES)
                if index < columns:
                    store(target.data, pixels + index * outputs + first + channel, maximum(values[index] + offset, 0))


@part
def _copy_tile(target: Any, image: int, row: int, column: int, tile: int, copies: int) -> None:
    if copies > 1:
        channels = target.data.shape[3]
        for line in range(min(tile, target.height - row)):
            at = locate(target, image, row + line, column)
            for index in range(at + tile * channels, at + min(copies * tile, target.width - column) * channels, LANES):
                store(target.data, index, load(target.data, index - tile * channels))
