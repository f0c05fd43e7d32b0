"""Sums over the lanes of many vectors at once, which costs a third of summing them one by one."""

from typing import Any

from splateval.backends.numba.jit import part
from splateval.backends.numba.simd import LANES, add_neighbours, load, store


@part
def totals_in_place(array: Any, at: int, length: int, count: int) -> None:
    """Split `length` values into `count` equal runs, and put the runs' sums at their start.

    Both are multiples of LANES, and their ratio is a power of two.
    """
    while length > count:
        length >>= 1
        for index in range(0, length, LANES):
            store(array, at + index, add_neighbours(load(array, at + 2 * index), load(array, at + 2 * index + LANES)))
