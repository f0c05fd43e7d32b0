"""Sums over the lanes of many vectors at once, which costs a third of summing them one by one."""

from typing import Any

from splateval.backends.numba.jit import part
from splateval.backends.numba.simd import LANES, add_neighbours, load, store


@part
def totals_in_place(array: Any, at: int, count: int) -> None:
    """Replace the start of `count` vectors by the `count` sums of their lanes. `count` is a multiple of LANES."""
    length = count * LANES
    while length > count:
        length >>= 1
        for index in range(0, length, LANES):
            store(array, at + index, add_neighbours(load(array, at + 2 * index), load(array, at + 2 * index + LANES)))
