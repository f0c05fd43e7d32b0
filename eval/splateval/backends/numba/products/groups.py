"""For the kinds of product that scale each group of channels to a fixed length, and scale its products back."""

from typing import Any

from splateval.backends.numba.jit import part
from splateval.backends.numba.simd import (
    LANES,
    PANEL,
    load,
    load_panel,
    multiply_add,
    sqrt,
    store,
    zeros_like,
)
from splateval.backends.numba.transforms import GROUP, SPAN, STAGED_ROW, input_transform

_TINY = 1e-30  # added to squared lengths, so that one can divide by them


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
def transform_columns(scratch: Any) -> None:
    """Turn the staged rows into points, in place."""
    for column in range(SPAN):
        for channel in range(0, GROUP, LANES):
            index = column * GROUP + channel
            input_transform(scratch, index, STAGED_ROW, scratch, index, STAGED_ROW)


@part
def squares(scratch: Any, point: int) -> Any:
    """A vector whose lanes add up to the squared length of a staged point's group."""
    sums = zeros_like(load(scratch, 0)) + _TINY
    for channel in range(0, GROUP, LANES):
        values = load(scratch, staged(point) + channel)
        sums = multiply_add(sums, values, values)
    return sums


@part
def add_products(scratch: Any, block: Any, row: int, sums: Any, scale: Any) -> None:
    """Add one row's sums over a group, times `scale`, to the products of the groups before it."""
    before = load_panel(scratch, block.before + row * GROUP)
    store(scratch, block.products + row * GROUP, multiply_add(before, sums, scale))
