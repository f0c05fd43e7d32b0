"""The innermost matrix product: six rows times one panel of packed weights, in registers."""

from typing import Any

import numpy as np

from splateval.backends.numba.jit import part
from splateval.backends.numba.simd import PANEL, item, load_panel, multiply_add, prefetch, zeros_like

ROWS = 6


def whole_panels(channels: int) -> int:
    return channels + -channels % PANEL


def pack(matrix: np.ndarray) -> np.ndarray:
    """Rearrange (..., depth, outputs) as (..., panel, depth, PANEL), the order in which it is read."""
    *leading, outputs = matrix.shape
    padded = np.zeros((*leading, whole_panels(outputs)), np.float32)
    padded[..., :outputs] = matrix
    return np.ascontiguousarray(padded.reshape(*leading, -1, PANEL).swapaxes(-2, -3))


@part
def zero_sums(weights: Any) -> Any:
    zero = zeros_like(load_panel(weights, 0))
    return zero, zero, zero, zero, zero, zero


@part
def accumulate(
    sums: Any, rows: Any, at: int, stride: int, weights: Any, panel: int, depth: int, ahead: int, pace: int
) -> Any:
    """Add six rows, `stride` apart, times a panel to `sums`. Each step prefetches `pace` weights, from `ahead` on."""
    s0, s1, s2, s3, s4, s5 = sums
    for step in range(depth):
        prefetch(weights, ahead + step * pace)
        weight = load_panel(weights, panel + step * PANEL)
        s0 = multiply_add(s0, weight, item(rows, at + step))
        s1 = multiply_add(s1, weight, item(rows, at + stride + step))
        s2 = multiply_add(s2, weight, item(rows, at + 2 * stride + step))
        s3 = multiply_add(s3, weight, item(rows, at + 3 * stride + step))
        s4 = multiply_add(s4, weight, item(rows, at + 4 * stride + step))
        s5 = multiply_add(s5, weight, item(rows, at + 5 * stride + step))
    return s0, s1, s2, s3, s4, s5
