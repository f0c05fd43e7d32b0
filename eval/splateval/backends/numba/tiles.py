"""Moves Winograd's tiles between the rings and a thread's scratch. `size` is the side of an output tile."""

import math
from typing import Any

import numpy as np

from splateval.backends.numba.jit import kernel, part
from splateval.backends.numba.ring import Ring, locate
from splateval.backends.numba.simd import LANES, PANEL, load, load_panel, maximum, prefetch, store, total
from splateval.backends.numba.transforms import GROUP, SPAN, STAGED_ROW, input_transform, output_transform

_LARGEST_SIZE = 6


def list_tiles(source: Ring, start: int, stop: int, size: int) -> np.ndarray:
    """(image, row, column, copies) for each tile that must be computed.

    A tile whose input equals its left neighbour's has the same output, so a flat background is
    computed once per run of tiles.
    """
    most = len(source.data) * math.ceil((stop - start) / size) * math.ceil(source.width / size)
    tiles = np.empty((most, 4), np.int64)
    return tiles[: _list_tiles(source, start, stop, size, tiles)]


@kernel
def _list_tiles(source: Any, start: int, stop: int, size: int, tiles: Any) -> int:
    count = 0
    for image in range(len(source.data)):
        for row in range(start, stop, size):
            for column in range(0, source.width, size):
                if column > 0 and _repeats_neighbour(source, image, row, column, size):
                    tiles[count - 1, 3] += 1
                else:
                    tiles[count, 0], tiles[count, 1], tiles[count, 2], tiles[count, 3] = image, row, column, 1
                    count += 1
    return count


@part
def _repeats_neighbour(source: Any, image: int, row: int, column: int, size: int) -> bool:
    channels = source.data.shape[3]
    # One vector usually tells tiles apart, and that of the neighbour is still in cache.
    at = locate(source, image, row, column)
    prefetch(source.data, at + 8 * size * channels)
    first = load(source.data, at) - load(source.data, at - size * channels)
    if total(first * first) != 0:
        return False
    for line in range(SPAN):
        at = locate(source, image, row - source.margin + line, column - source.margin)
        for index in range(at, at + SPAN * channels, PANEL):
            difference = load_panel(source.data, index) - load_panel(source.data, index - size * channels)
            if total(difference * difference) != 0:
                return False
    return True


@part
def read_tile(source: Any, image: int, row: int, column: int, size: int, first: int, count: int, scratch: Any) -> None:
    """Stage `count` channels from `first` on, transformed along the rows, and prefetch the next tile."""
    channels = source.data.shape[3]
    for line in range(SPAN):
        pixels = locate(source, image, row - source.margin + line, column - source.margin)
        for channel in range(0, count, LANES):
            for ahead in range(_LARGEST_SIZE):
                prefetch(source.data, pixels + SPAN * channels + (first + channel) * size + ahead * LANES)
            to = line * STAGED_ROW + channel
            input_transform(source.data, pixels + first + channel, channels, scratch, to, GROUP)


@part
def read_points(scratch: Any, at: int, plane: int, size: int, count: int) -> None:
    """Stage the products of `count` channels, transformed back along the columns."""
    for column in range(SPAN):
        for channel in range(0, count, LANES):
            points = at + column * plane + channel
            for line in range(SPAN):  # 64 streams at once are more than the hardware's prefetcher follows
                prefetch(scratch, points + line * SPAN * plane + GROUP)
            values = output_transform(scratch, points, SPAN * plane, size)
            for line in range(_LARGEST_SIZE):
                store(scratch, line * STAGED_ROW + column * GROUP + channel, values[line])


@part
def write_tile(
    target: Any, image: int, row: int, column: int, size: int, first: int, count: int, scratch: Any, bias: Any
) -> None:
    """Transform the staged channels back along the rows, add the bias and apply the ReLU."""
    outputs, columns = len(bias), min(size, target.width - column)
    for line in range(min(size, target.height - row)):
        pixels = locate(target, image, row + line, column)
        for channel in range(0, count, LANES):
            values = output_transform(scratch, line * STAGED_ROW + channel, GROUP, size)
            offset = load(bias, first + channel)
            for index in range(_LARGEST_SIZE):
                prefetch(target.data, pixels + (outputs + first + channel) * size + index * LANES)
                if index < columns:
                    store(target.data, pixels + index * outputs + first + channel, maximum(values[index] + offset, 0))


@part
def copy_tile(target: Any, image: int, row: int, column: int, size: int, stop: int) -> None:
    """Repeat a tile to its right, up to the column `stop`."""
    if stop <= column + size:
        return
    channels = target.data.shape[3]
    for line in range(min(size, target.height - row)):
        at = locate(target, image, row + line, column)
        for index in range(at + size * channels, at + (stop - column) * channels, PANEL):
            store(target.data, index, load_panel(target.data, index - size * channels))
