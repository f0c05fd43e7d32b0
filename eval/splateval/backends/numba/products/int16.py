"""Products of 16-bit integers, which many CPUs do at twice the rate of floats.

Each group of channels is scaled to a fixed length and rounded, inputs and weights alike. By the
Cauchy-Schwarz inequality their dot product then fits 32 bits. Channel c shares a word with c + 32.
"""

from typing import Any, NamedTuple

import numpy as np

from splateval.backends.numba.jit import part
from splateval.backends.numba.product import ROWS, accumulate, zero_sums
from splateval.backends.numba.products.groups import add_products, squares, staged, transform_columns, weight_lengths
from splateval.backends.numba.simd import (
    LANES,
    PANEL,
    aligned_zeros,
    item,
    load,
    load_panel,
    maximum,
    sqrt,
    store,
    to_floats,
    to_words,
    zeros_like,
)
from splateval.backends.numba.totals import totals_in_place
from splateval.backends.numba.transforms import GROUP, POINTS, STAGED_GAINS, STAGED_SUMS

_WORDS = GROUP // 2
_LARGEST = 32_760  # of a rounded value, and the length of a group of inputs
_WEIGHTS_LENGTH = 65_500  # times _LARGEST is under 2^31, with room for the rounding


class Int16Filters(NamedTuple):
    weights: np.ndarray
    scales: np.ndarray  # (point, panel, group, PANEL)

    @property
    def rows(self) -> int:
        return ROWS

    @classmethod
    def allocate(cls, panels: int, inputs: int) -> "Int16Filters":
        words = aligned_zeros(POINTS, panels, inputs // 2, PANEL, dtype=np.int32)
        return cls(words, aligned_zeros(POINTS, panels, inputs // GROUP, PANEL))

    @part
    def write_weights(self, values: Any, panel: int, first: int, count: int) -> None:
        largest = zeros_like(load_panel(values, 0))
        for index in range(0, GROUP * PANEL, PANEL):
            largest = maximum(largest, load_panel(values, index) * load_panel(values, index))
        scales = maximum(weight_lengths(values) / _WEIGHTS_LENGTH, sqrt(largest) / _LARGEST)
        gains, at = 1 / scales, (panel * self.scales.shape[2] + first // GROUP) * PANEL
        store(self.scales, at, scales)
        for index in range(0, _WORDS * PANEL, PANEL):
            low, high = load_panel(values, index), load_panel(values, _WORDS * PANEL + index)
            store(self.weights, at * _WORDS + index, to_words(low * gains, high * gains))

    @part
    def write_inputs(self, scratch: Any, at: int, notes: int, plane: int, count: int, position: int) -> None:
        transform_columns(scratch)
        for point in range(POINTS):
            store(scratch, STAGED_SUMS + point * LANES, squares(scratch, point))
        totals_in_place(scratch, STAGED_SUMS, POINTS * LANES, POINTS)
        # A length that varies from tile to tile lets rounding errors average out where tiles are alike.
        length = _LARGEST - position * 7919 % 2048
        for point in range(0, POINTS, LANES):
            scales = sqrt(load(scratch, STAGED_SUMS + point)) * (1 / length)
            store(scratch, STAGED_SUMS + point, scales)
            store(scratch, STAGED_GAINS + point, 1 / scales)
        for point in range(POINTS):
            values, gain = staged(point), item(scratch, STAGED_GAINS + point)
            store(scratch, notes + point * plane, item(scratch, STAGED_SUMS + point))
            for word in range(0, _WORDS, LANES):
                low, high = load(scratch, values + word), load(scratch, values + _WORDS + word)
                store(scratch, at + point * plane + word, to_words(low * gain, high * gain))

    @part
    def multiply(self, scratch: Any, block: Any) -> None:
        sums = zero_sums(self.weights)
        sums = accumulate(
            sums, scratch, block.inputs, _WORDS, self.weights, block.weights, _WORDS, block.ahead, block.pace
        )
        scales = load_panel(self.scales, block.weights // _WORDS)
        for row in range(ROWS):
            add_products(scratch, block, row, to_floats(sums[row]) * scales, item(scratch, block.notes + 2 * row))
