"""For the kinds of product that scale each group of channels to a fixed length, and scale its products back."""

from typing import Any

from splateval.backends.numba.jit import part
from splateval.backends.numba.simd import (
    LANES,
    LINE,
    PANEL,
    load,
    load_panel,
    multiply_add,
    prefetch,
    sqrt,
    store,
    zeros_like,
)
from splateval.backends.numba.totals import totals_in_place
from splateval.backends.numba.transforms import GROUP, POINTS, SPAN, STAGED_NOTES, STAGED_ROW, input_transform

_TINY = 1e-30  # added to squared lengths, so that one can divide by them
SCALES, GAINS, SPARE = (STAGED_NOTES + place * POINTS * LANES for place in range(3))


@part
def weight_lengths(values: Any) -> Any:
    """Of a group of weights, for each output of the panel."""
    squares = zeros_like(load_panel(values, 0)) + _TINY
    for index in range(0, GROUP * PANEL, PANEL):
        squares += load_panel(values, index) * load_panel(values, index)
    return sqrt(squares)


@part
def staged(point: int) -> int:
    return (point >> 3) * STAGED_ROW + (point & 7) * GROUP


@part
def stage_points(scratch: Any, length: float, at: int, plane: int, width: int) -> None:
    """Transform the staged columns in place, and find the GAINS that give each point's group this length.

    Meanwhile fetch the `width` floats from `at` on in each plane, which are written next.
    """
    for column in range(SPAN):
        for channel in range(0, GROUP, LANES):
            index = column * GROUP + channel
            input_transform(scratch, index, STAGED_ROW, scratch, index, STAGED_ROW)
    for point in range(POINTS):
        for line in range(0, width, LINE):
            prefetch(scratch, at + point * plane + line)
        squares = zeros_like(load(scratch, 0))
        for channel in range(0, GROUP, LANES):
            values = load(scratch, staged(point) + channel)
            squares = multiply_add(squares, values, values)
        store(scratch, SCALES + point * LANES, squares)
    totals_in_place(scratch, SCALES, POINTS)
    for point in range(0, POINTS, LANES):
        scales = sqrt(load(scratch, SCALES + point) + _TINY) * (1 / length)
        store(scratch, SCALES + point, scales)
        store(scratch, GAINS + point, 1 / scales)


@part
def add_products(scratch: Any, block: Any, row: int, sums: Any, scale: Any) -> None:
    """Add one row's sums over a group, times `scale`, to the products of the groups before it."""
    before = load_panel(scratch, block.before + row * GROUP)
    store(scratch, block.products + row * GROUP, multiply_add(before, sums, scale))
