"""Products of floats that trade multiplications for additions, for CPUs whose adders would stand idle.

For two terms, a w + b v = (a + v)(b + w) - a b - w v. The sum of all a b depends on the inputs alone,
and that of all w v on the weights alone (Winograd, "A New Algorithm for Inner Product", 1968). Two
terms in three are paired, which keeps as many adders busy as multipliers.

The sums a + v lose no accuracy only if both are of one size, so each group of channels is scaled to
unit length. Summing group by group also rounds less than one long sum does.
"""

from typing import Any, NamedTuple

import numpy as np

from splateval.backends.numba.jit import part
from splateval.backends.numba.products.groups import add_products, squares, staged, transform_columns, weight_lengths
from splateval.backends.numba.simd import (
    LANES,
    LINE,
    PANEL,
    add_neighbours,
    aligned_zeros,
    item,
    load,
    load_panel,
    multiply_add,
    prefetch,
    sqrt,
    store,
    zeros_like,
)
from splateval.backends.numba.totals import totals_in_place
from splateval.backends.numba.transforms import GROUP, POINTS, STAGED_GAINS, STAGED_SUMS

_ROWS = 5  # with the weights of a pair, they fill 32 registers
# Channel c of a group is paired with c + _PAIRS, while c + 2 _PAIRS and the last are multiplied plainly.
_PAIRS = GROUP // 3
_IS_FIRST = np.float32(np.arange(GROUP) < _PAIRS)
_READING_ORDER = np.append(GROUP - 1, np.arange(3 * _PAIRS).reshape(3, _PAIRS).T)


class PairedFilters(NamedTuple):
    weights: np.ndarray
    notes: np.ndarray  # (point, panel, group, 2, PANEL): the scales, and minus the sums of w v

    @property
    def rows(self) -> int:
        return _ROWS

    @classmethod
    def allocate(cls, panels: int, inputs: int) -> "PairedFilters":
        weights = aligned_zeros(POINTS, panels, inputs, PANEL)
        return cls(weights, aligned_zeros(POINTS, panels, inputs // GROUP, 2, PANEL))

    @part
    def write_weights(self, values: Any, panel: int, first: int, count: int) -> None:
        scales, at = weight_lengths(values), (panel * self.weights.shape[2] + first) * PANEL
        gains, offsets = 1 / scales, zeros_like(scales)
        for step in range(GROUP):
            store(self.weights, at + step * PANEL, load_panel(values, _READING_ORDER[step] * PANEL) * gains)
        for pair in range(at + PANEL, at + GROUP * PANEL, 3 * PANEL):
            offsets = offsets - load_panel(self.weights, pair) * load_panel(self.weights, pair + PANEL)
        store(self.notes, 2 * at // GROUP, scales)
        store(self.notes, 2 * at // GROUP + PANEL, offsets)

    @part
    def write_inputs(self, scratch: Any, at: int, notes: int, plane: int, count: int, position: int) -> None:
        transform_columns(scratch)
        for point in range(POINTS):
            values, pairs = staged(point), zeros_like(load(scratch, 0))
            for channel in range(0, _PAIRS, LANES):
                first = load(scratch, values + channel) * load(_IS_FIRST, channel)
                pairs = multiply_add(pairs, first, load(scratch, values + _PAIRS + channel))
            store(scratch, STAGED_SUMS + point * LANES, add_neighbours(squares(scratch, point), pairs))
        # From here on, each point has its squared length and its sum of a b side by side.
        totals_in_place(scratch, STAGED_SUMS, POINTS * LANES, 2 * POINTS)
        for index in range(0, 2 * POINTS, LANES):
            store(scratch, STAGED_GAINS + index, 1 / sqrt(load(scratch, STAGED_SUMS + index)))
        for point in range(POINTS):
            gain = item(scratch, STAGED_GAINS + 2 * point)
            store(scratch, notes + point * plane, np.float32(1) / gain)
            store(scratch, notes + point * plane + 1, item(scratch, STAGED_SUMS + 2 * point + 1) * gain * gain)
            for channel in range(0, GROUP, LANES):
                store(scratch, at + point * plane + channel, load(scratch, staged(point) + channel) * gain)

    @part
    def multiply(self, scratch: Any, block: Any) -> None:
        notes, at = block.weights // (GROUP // 2), block.notes + 1
        start = load_panel(self.notes, notes + PANEL)
        sums = (
            start - item(scratch, at), start - item(scratch, at + 2), start - item(scratch, at + 4),
            start - item(scratch, at + 6), start - item(scratch, at + 8),
        )  # fmt: skip
        sums = _add_term(sums, scratch, block.inputs + GROUP - 1, load_panel(self.weights, block.weights))
        for pair in range(_PAIRS):
            for step in range(3):
                prefetch(self.weights, block.ahead + (3 * pair + step) * block.pace)
            prefetch(scratch, block.inputs + _ROWS * GROUP + pair * LINE)
            at, here = block.inputs + pair, block.weights + (3 * pair + 1) * PANEL
            sums = _add_pair(sums, scratch, at, load_panel(self.weights, here), load_panel(self.weights, here + PANEL))
            sums = _add_term(sums, scratch, at + 2 * _PAIRS, load_panel(self.weights, here + 2 * PANEL))
        scales = load_panel(self.notes, notes)
        for row in range(_ROWS):
            add_products(scratch, block, row, sums[row] * scales, item(scratch, block.notes + 2 * row))


@part
def _add_pair(sums: Any, rows: Any, at: int, w: Any, v: Any) -> Any:
    return (
        multiply_add(sums[0], v + item(rows, at), w + item(rows, at + _PAIRS)),
        multiply_add(sums[1], v + item(rows, at + GROUP), w + item(rows, at + GROUP + _PAIRS)),
        multiply_add(sums[2], v + item(rows, at + 2 * GROUP), w + item(rows, at + 2 * GROUP + _PAIRS)),
        multiply_add(sums[3], v + item(rows, at + 3 * GROUP), w + item(rows, at + 3 * GROUP + _PAIRS)),
        multiply_add(sums[4], v + item(rows, at + 4 * GROUP), w + item(rows, at + 4 * GROUP + _PAIRS)),
    )


@part
def _add_term(sums: Any, rows: Any, at: int, w: Any) -> Any:
    return (
        multiply_add(sums[0], w, item(rows, at)),
        multiply_add(sums[1], w, item(rows, at + GROUP)),
        multiply_add(sums[2], w, item(rows, at + 2 * GROUP)),
        multiply_add(sums[3], w, item(rows, at + 3 * GROUP)),
        multiply_add(sums[4], w, item(rows, at + 4 * GROUP)),
    )
