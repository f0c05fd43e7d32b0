"""Products of floats, one multiplication for each term."""

from typing import Any, NamedTuple

import numpy as np

from splateval.backends.numba.jit import part
from splateval.backends.numba.product import ROWS, accumulate, zero_sums
from splateval.backends.numba.products.groups import add_products
from splateval.backends.numba.simd import LANES, PANEL, aligned_zeros, load_panel, store
from splateval.backends.numba.transforms import GROUP, POINTS, SPAN, STAGED_ROW, input_transform


class PlainFilters(NamedTuple):
    weights: np.ndarray

    @property
    def rows(self) -> int:
        return ROWS

    @classmethod
    def allocate(cls, panels: int, inputs: int) -> "PlainFilters":
        return cls(aligned_zeros(POINTS, panels, inputs, PANEL))

    @part
    def write_weights(self, values: Any, panel: int, first: int, count: int) -> None:
        at = (panel * self.weights.shape[2] + first) * PANEL
        for index in range(0, count * PANEL, PANEL):
            store(self.weights, at + index, load_panel(values, index))

    @part
    def write_inputs(self, scratch: Any, at: int, notes: int, plane: int, count: int, position: int) -> None:
        for column in range(SPAN):
            for channel in range(0, count, LANES):
                to = at + column * plane + channel
                input_transform(scratch, column * GROUP + channel, STAGED_ROW, scratch, to, SPAN * plane)

    @part
    def multiply(self, scratch: Any, block: Any) -> None:
        sums = zero_sums(self.weights)
        sums = accumulate(
            sums, scratch, block.inputs, GROUP, self.weights, block.weights, block.depth, block.ahead, block.pace
        )
        for row in range(ROWS):
            add_products(scratch, block, row, sums[row], np.float32(1))
