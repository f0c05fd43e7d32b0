"""Sliding windows, and the two ratios by which two images' local moments are compared."""

from typing import Any, NamedTuple

import numpy as np


class Window(NamedTuple):
    """A separable, symmetric window. `border` is "zero", "reflect" or "valid" (complete windows only).

    `needs_float64` asks for float64 on float images, where no constant hides the rounding of x + y.
    """

    taps: tuple[float, ...]
    border: str
    needs_float64: bool = False

    @property
    def padding(self) -> int:
        return 0 if self.border == "valid" else len(self.taps) // 2

    def output_length(self, length: int) -> int:
        return length + 2 * self.padding - len(self.taps) + 1

    def sources(self, length: int) -> np.ndarray:
        """For each position of a padded axis, the index that it shows, or -1 for a zero."""
        if self.border == "reflect":
            return np.pad(np.arange(length), self.padding, mode="reflect")
        return np.pad(np.arange(length), self.padding, constant_values=-1)


def similarity(of_sum: Any, of_difference: Any, constant: float) -> Any:
    """(2ab + c) / (a² + b² + c), from the same second moment of a + b and of a - b.

    In this form equal inputs give exactly 1, and nothing gives more.
    """
    return 1 - of_difference / ((of_sum + of_difference) * 0.5 + constant)


def similarity_of(a: Any, b: Any, constant: float) -> Any:
    """(2ab + c) / (a² + b² + c)."""
    return similarity((a + b) ** 2, (a - b) ** 2, constant)
