"""Canny edges and joint histograms. They have serial steps, so they run here for every device."""

from typing import Any

import numpy as np

from splateval.backends.numba.jit import kernel, part

_TAN_22_5 = 13573  # in units of 2**-15


def canny(image: np.ndarray, low: int, high: int) -> np.ndarray:
    """Edges of an 8-bit (height, width, channels) image by OpenCV's conventions.

    Those are a 3x3 Sobel operator, |dx| + |dy| as the strength, and each pixel's strongest channel.
    """
    planes = np.pad(image.transpose(2, 0, 1), [(0, 0), (1, 1), (1, 1)], mode="edge")
    return _canny(np.ascontiguousarray(planes), low, high)[1:-1, 1:-1] == 2


@kernel
def _canny(planes: Any, low: int, high: int) -> Any:
    _, height, width = planes.shape
    gradients = np.zeros((3, height, width), np.int16)
    for row in range(1, height - 1):
        strength, dx, dy = gradients[0, row, 1:], gradients[1, row, 1:], gradients[2, row, 1:]
        for plane in planes:
            a, b, c = plane[row - 1], plane[row], plane[row + 1]
            for i in range(width - 2):
                across = np.int16(a[i + 2] + 2 * b[i + 2] + c[i + 2]) - np.int16(a[i] + 2 * b[i] + c[i])
                down = np.int16(c[i] + 2 * c[i + 1] + c[i + 2]) - np.int16(a[i] + 2 * a[i + 1] + a[i + 2])
                wins = abs(across) + abs(down) > strength[i]
                strength[i] = abs(across) + abs(down) if wins else strength[i]
                dx[i], dy[i] = (across if wins else dx[i]), (down if wins else dy[i])
    state = np.zeros(height * width, np.uint8)  # 1: a local maximum; 2: an edge
    for row in range(1, height - 1):
        _mark_peaks(
            gradients[0], gradients[1, row, 1:], gradients[2, row, 1:], row, low, high, state[row * width + 1 :]
        )
    # A strong peak is an edge. So is a weak one that touches an edge, and those are fewer.
    stack, count = np.empty(height * width, np.int32), 0
    for at in range(width + 1, (height - 1) * width - 1):
        if state[at] == 1:
            near = state[at - 1] | state[at + 1]
            for offset in range(width - 1, width + 2):
                near |= state[at - offset] | state[at + offset]
            if near & 2:
                state[at], stack[count], count = 2, at, count + 1
    while count:
        count -= 1
        centre = stack[count]
        for middle in (centre - width, centre + 0, centre + width):
            for at in range(middle - 1, middle + 2):
                if state[at] == 1:
                    state[at], stack[count], count = 2, at, count + 1
    return state.reshape(height, width)


@part
def _mark_peaks(strength: Any, dx: Any, dy: Any, row: int, low: int, high: int, state: Any) -> None:
    """Maxima along the gradient, without a branch."""
    a, b, c = strength[row - 1], strength[row], strength[row + 1]
    for i in range(len(b) - 2):
        here, across, down = b[i + 1], np.int32(abs(dx[i])), np.int32(abs(dy[i]))
        run, rise = np.int32(across * _TAN_22_5), np.int32(down << 15)
        flat, steep, opposed = rise < run, rise > np.int32(run + (across << 16)), (dx[i] < 0) != (dy[i] < 0)
        slanted = opposed & (here > a[i + 2]) & (here > c[i]) | ~opposed & (here > a[i]) & (here > c[i + 2])
        peak = flat & (here > b[i]) & (here >= b[i + 2]) | steep & (here > a[i + 1]) & (here >= c[i + 1])
        peak |= ~flat & ~steep & slanted
        state[i] = np.uint8(peak & (here > np.int16(low))) + np.uint8(peak & (here > np.int16(high)))


def joint_histogram(x: np.ndarray, y: np.ndarray, bins: int) -> np.ndarray:
    """Counts as `numpy.histogram2d` gives them: each image's own span, in equal bins."""
    inner_edges = np.array([np.linspace(float(v.min()), float(v.max()), bins + 1)[1:-1] for v in (x, y)])
    if x.dtype == y.dtype == np.uint8:
        levels = _count_levels(x.ravel(), y.ravel())
        a, b = (np.eye(bins)[np.searchsorted(edges, np.arange(256), "right")] for edges in inner_edges)
        return a.T @ levels @ b
    return _count_bins(x.ravel(), y.ravel(), inner_edges)


@kernel
def _count_levels(x: Any, y: Any) -> Any:
    counts = np.zeros((256, 256), np.int64)
    for index in range(len(x)):
        counts[x[index], y[index]] += 1
    return counts


@kernel
def _count_bins(x: Any, y: Any, inner_edges: Any) -> Any:
    counts = np.zeros((inner_edges.shape[1] + 1, inner_edges.shape[1] + 1), np.int64)
    for index in range(len(x)):
        row = column = 0
        for edge in range(inner_edges.shape[1]):
            row += x[index] >= inner_edges[0, edge]
            column += y[index] >= inner_edges[1, edge]
        counts[row, column] += 1
    return counts
