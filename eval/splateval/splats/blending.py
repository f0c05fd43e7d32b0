"""The second kernel: sorts and blends the records, one row of cells at a time.

A thread does all that concerns its row, in a fixed order, so the image does not depend on the number of threads.
It holds no list of (Gaussian, cell) pairs beyond one batch, so memory does not depend on the Gaussians' sizes.
"""

from typing import Any

import numpy as np

from splateval.backends.numba.jit import kernel, part
from splateval.backends.numba.lanes import (
    half_to_the,
    less_bits,
    load8,
    load16,
    load64,
    lowest_bit,
    minimum,
    span_bits,
    sqrt,
    where_less,
)
from splateval.backends.numba.simd import claim, item, maximum, prefetch, store
from splateval.splats.projection import (
    ACROSS,
    ALPHA,
    BLOCK,
    BLUE,
    BOTTOM,
    CELL,
    DOWN,
    GREEN,
    LEFT,
    MIN_ALPHA,
    PEAK,
    REACH,
    RECORD,
    RED,
    RIGHT,
    SHEAR,
    TOP,
    U,
    V,
)

SIDE = BLOCK * CELL
_STATE = 64  # floats for a block: red, green, blue and transmittance
CELL_STATE = CELL * CELL * _STATE
_BATCH = 4096  # records that stay in the cache while every cell of the row takes its share
_MIN_TRANSMITTANCE = 1e-4
_DIGIT = 11

_BLOCKS, _LANES = np.mgrid[: CELL * CELL, :16]
_PIXEL_X = (_BLOCKS % CELL * BLOCK + _LANES % BLOCK).astype(np.float32)
_PIXEL_Y = (_BLOCKS // CELL * BLOCK + _LANES // BLOCK).astype(np.float32)
_ROWS = np.arange(CELL, dtype=np.float32)


@part
def _overlapping(spans: Any, count: int, position: int, found: Any) -> int:
    """Lists the places whose span (first, last) includes `position`. Reads whole multiples of 64."""
    total = 0
    for at in range(0, count, 64):
        bits = less_bits(load64(spans, at), position + 1) & ~less_bits(load64(spans, spans.shape[1] + at), position)
        while bits:
            found[np.uint64(total)] = at + lowest_bit(bits)
            bits &= bits - 1
            total += 1
    return total


@part
def _sort_by_depth(places: Any, spare: Any, count: int, depths: Any, starts: Any) -> None:
    """A stable radix sort from `places` into `spare`. Positive floats are ordered like their bits."""
    last = (1 << _DIGIT) - 1
    starts[:] = 0
    for index in range(count):
        key = np.int64(item(depths, places[index]))
        places[index] |= key << 32
        for digit in range(3):
            starts[digit, (key >> (digit * _DIGIT)) & last] += 1
    for digit in range(3):
        total = 0
        for value in range(last + 1):
            starts[digit, value], total = total, total + starts[digit, value]
        for index in range(count):
            entry = places[index]
            value = (entry >> (32 + digit * _DIGIT)) & last
            spare[starts[digit, value]] = entry
            starts[digit, value] += 1
        places, spare = spare, places


@part
def _covered_blocks(records: Any, at: int, column: int, row: int) -> int:
    """The bits of the cell's blocks that the ellipse touches: its leftmost and rightmost x in each row of blocks."""
    rows = load8(_ROWS, 0) + row * CELL
    top = rows * BLOCK - item(records, at + V)
    bottom = top + (BLOCK - 1)
    peak, shear, down = item(records, at + PEAK), item(records, at + SHEAR), item(records, at + DOWN)
    reach, stretch = item(records, at + REACH), np.float32(1) / item(records, at + ACROSS)
    left_y, right_y = minimum(maximum(top, -peak), bottom), minimum(maximum(top, peak), bottom)
    left = left_y * shear - sqrt(maximum(reach - (left_y * down) * (left_y * down), 0)) * stretch
    right = right_y * shear + sqrt(maximum(reach - (right_y * down) * (right_y * down), 0)) * stretch
    first = np.float32(column * CELL)
    centre = item(records, at + U) * np.float32(1 / BLOCK) - first
    # Pixels lie at whole coordinates, so the first that counts is up to one further right.
    starts = maximum((left + 0.99) * (1 / BLOCK) + centre, item(records, at + LEFT) - first)
    stops = minimum((right + (BLOCK + 0.01)) * (1 / BLOCK) + centre, item(records, at + RIGHT) - first)
    stops = where_less(rows, item(records, at + TOP), 0, where_less(rows, item(records, at + BOTTOM), stops, 0))
    return span_bits(minimum(maximum(starts, 0), CELL), minimum(maximum(stops, 0), CELL))


@part
def _blend_record(state: Any, origin: int, records: Any, at: int, x: Any, y: Any, blocks: int, max_alpha: Any) -> int:
    """Blends one Gaussian into some blocks of the cell at (x, y). Returns those in which every pixel has ended."""
    across, down, opacity = item(records, at + ACROSS), item(records, at + DOWN), item(records, at + ALPHA)
    red, green, blue = item(records, at + RED), item(records, at + GREEN), item(records, at + BLUE)
    dx, dy = x - item(records, at + U), y - item(records, at + V)
    shear = -across * item(records, at + SHEAR)
    across_at_corner, down_at_corner = across * dx + shear * dy, down * dy
    ended = 0
    while blocks:
        block = lowest_bit(blocks)
        blocks &= blocks - 1
        pixel_y = load16(_PIXEL_Y, 16 * block)
        a = load16(_PIXEL_X, 16 * block) * across + (pixel_y * shear + across_at_corner)
        b = pixel_y * down + down_at_corner
        alpha = half_to_the(minimum(a * a + b * b, 32)) * opacity
        here = origin + block * _STATE
        before = load16(state, here + 48)
        weight = where_less(alpha, MIN_ALPHA, 0, minimum(alpha, max_alpha)) * before
        after = before - weight
        # A pixel ends without the Gaussian that would take it below the limit.
        weight = where_less(after, _MIN_TRANSMITTANCE, 0, weight)
        store(state, here, load16(state, here) + weight * red)
        store(state, here + 16, load16(state, here + 16) + weight * green)
        store(state, here + 32, load16(state, here + 32) + weight * blue)
        store(state, here + 48, where_less(after, _MIN_TRANSMITTANCE, 0, after))
        ended |= np.int64(less_bits(after, _MIN_TRANSMITTANCE) == 0xFFFF) << block
    return ended


@part
def _start_row(state: Any, alive: Any, background: Any) -> None:
    for column in range(len(alive)):
        alive[column] = -1
    for block in range(len(alive) * CELL * CELL):
        for channel in range(4):
            value = background[channel] if channel < 3 else 1.0
            for lane in range(16):
                state[np.uint64(block * _STATE + 16 * channel + lane)] = value


@part
def _write_row(state: Any, row: int, image: Any) -> None:
    for y in range(min(SIDE, image.shape[0] - row * SIDE)):
        line = image[row * SIDE + y]
        origin = y // BLOCK * CELL * _STATE + y % BLOCK * BLOCK
        for x in range(image.shape[1]):
            at = origin + x // SIDE * CELL_STATE + x // BLOCK % CELL * _STATE + x % BLOCK
            for channel in range(3):
                line[x, channel] = item(state, at + 16 * channel)


@kernel
def blend(
    counter: Any, state: Any, records: Any, depths: Any, spans: Any, background: Any, max_alpha: Any, image: Any
) -> None:
    """`state` has CELL_STATE floats for each cell of a row. `depths` are the floats' bits."""
    columns, rows = -(-image.shape[1] // SIDE), -(-image.shape[0] // SIDE)
    places, ordered = np.empty(len(depths), np.int64), np.empty(len(depths), np.int64)
    starts = np.empty((3, 1 << _DIGIT), np.uint32)
    alive = np.empty(columns, np.int64)
    batch_spans = np.empty((2, _BATCH), np.int16)
    batch, members, masks = np.empty(_BATCH, np.int64), np.empty(_BATCH, np.int64), np.empty(_BATCH, np.int64)

    while True:
        row = claim(counter)
        if row >= rows:
            return
        count = _overlapping(spans, len(depths), row, places)
        _sort_by_depth(places, ordered, count, depths, starts)
        _start_row(state, alive, background)
        for first in range(0, count, _BATCH):
            size = min(_BATCH, count - first)
            for index in range(size):
                prefetch(records, (item(ordered, min(first + index + 24, count - 1)) & 0xFFFFFFFF) * RECORD)
                batch[index] = at = (item(ordered, first + index) & 0xFFFFFFFF) * RECORD
                batch_spans[0, index] = int(item(records, at + LEFT)) // CELL
                batch_spans[1, index] = (int(item(records, at + RIGHT)) - 1) // CELL
            for index in range(size, size + -size % 64):
                batch_spans[0, index], batch_spans[1, index] = 0, -1

            for column in range(columns):
                live = alive[column]
                if not live:
                    continue
                # Masks come first, in a loop without branches that hides the latency of their square roots.
                kept = 0
                for index in range(_overlapping(batch_spans, size, column, members)):
                    at = item(batch, members[index])
                    blocks = _covered_blocks(records, at, column, row) & live
                    members[np.uint64(kept)], masks[np.uint64(kept)] = at, blocks
                    kept += blocks != 0
                x, y, origin = np.float32(column * SIDE), np.float32(row * SIDE), column * CELL_STATE
                ended = 0
                for index in range(kept):
                    # Waiting for each Gaussian's outcome would stall the next one.
                    if index % 16 == 0:
                        live &= ~ended
                    ended |= _blend_record(state, origin, records, members[index], x, y, masks[index] & live, max_alpha)
                alive[column] = live & ~ended
        _write_row(state, row, image)
