"""Local moments and their similarity in one pass, a cache-sized block at a time.

Moments are taken about each window's centre, which keeps float32 accurate.
"""

from functools import lru_cache
from typing import Any

import numpy as np

from splateval.backends import window as formulas
from splateval.backends.numba.jit import kernel, part
from splateval.backends.numba.pool import ThreadPool
from splateval.backends.numba.simd import PANEL, claim, item, load_panel, maximum, prefetch, store, zeros_like
from splateval.backends.window import Window

_ROWS = 128
_VALUES = 768  # in a row of a block

_similarity = part(formulas.similarity)
_sources = lru_cache(64)(Window.sources)
NO_MAP = np.empty((0, 0), np.float32)


def window_sums(
    pool: ThreadPool, x: np.ndarray, y: np.ndarray, window: Window, c1: float, c2: float,
    scores: np.ndarray = NO_MAP, map_variances: bool = False,
) -> np.ndarray:  # fmt: skip
    """Sums per channel. `scores` receives the map, or else the variances of x + y, with channels interleaved."""
    height, width, channels = x.shape
    block = max(_VALUES // channels, 32)
    size = len(window.taps)
    taps = np.array(window.taps, np.float32 if x.dtype == np.uint8 else np.float64 if window.needs_float64 else x.dtype)
    pitch = ((block + size) * channels // PANEL + 2) * PANEL
    # Where the taps lie in the kernel's lines. Rows take their places in turn, so those are listed twice.
    downwards, sideways = np.arange(2 * size) % size * 2 * pitch, 2 * size * pitch + np.arange(size) * channels
    sums = np.zeros((-(-window.output_length(height) // _ROWS), -(-window.output_length(width) // block), channels, 2))
    pool.run(
        _window_sums, x.reshape(height, -1), y.reshape(height, -1), _sources(window, height), _sources(window, width),
        taps, downwards, sideways, float(c1), float(c2), block, pitch, sums, scores, map_variances,
        scratch=(2 * size + 7) * pitch, dtype=taps.dtype, tasks=sums.shape[0] * sums.shape[1],
    )  # fmt: skip
    return sums.sum((0, 1))


@kernel
def _window_sums(
    counter: Any, lines: Any, x: Any, y: Any, rows: Any, columns: Any, taps: Any, downwards: Any, sideways: Any,
    c1: float, c2: float, block: int, pitch: int, sums: Any, scores: Any, map_variances: bool,
) -> None:  # fmt: skip
    size, channels = len(taps), sums.shape[2]
    # Lines of `pitch` values: `size` of x + y and x - y each, four of column moments, two of totals, one of scores.
    moments, totals = 2 * size * pitch, (2 * size + 4) * pitch
    while True:
        task = claim(counter)
        if task >= sums.shape[0] * sums.shape[1]:
            return
        down, across = divmod(task, sums.shape[1])
        top, left = down * _ROWS, across * block
        sources = columns[left : left + block + size - 1]
        count = (len(sources) - size + 1) * channels
        for index in range((2 * size + 7) * pitch):
            lines[index] = 0
        for row in range(top, min(top + _ROWS + size - 1, len(rows))):
            at = 2 * ((row - top) % size) * pitch
            _read_row(x, y, rows[row], sources, channels, lines, np.uintp(at), np.uintp(at + pitch))
            # A block's rows lie too far apart for the processor to foresee them.
            ahead = (rows[row] + 2) * x.shape[1] + left * channels
            for index in range(ahead, ahead + count, 64 // x.itemsize):
                prefetch(x, index)
                prefetch(y, index)
            if row - top < size - 1:
                continue
            oldest_first = downwards[(row - top + 1) % size :]
            for side in range(2):
                for index in range(side * pitch, side * pitch + len(sources) * channels, PANEL):
                    mean, variance = _moments(lines, index, oldest_first, taps)
                    store(lines, moments + index, mean)
                    store(lines, moments + 2 * pitch + index, variance)
            _compare(lines, sideways, taps, count, pitch, c1, c2, totals, map_variances)
            if scores.size:
                target, latest = scores[row - size + 1, left * channels :], lines[totals + 2 * pitch :]
                for index in range(count):
                    target[index] = latest[index]
        for kind in range(2):
            for pixel in range(0, count, channels):
                for channel in range(channels):
                    sums[down, across, channel, kind] += lines[totals + kind * pitch + pixel + channel]


@part
def _read_row(x: Any, y: Any, row: int, sources: Any, channels: int, lines: Any, plus: Any, minus: Any) -> None:
    real = lines.dtype.type
    column = 0
    while column < len(sources):
        # Past the left border, the sources count up to the image's edge.
        first, run = sources[column], 1
        if first >= 0 and column + 1 < len(sources) and sources[column + 1] == first + 1:
            run = min(len(sources) - column, x.shape[1] // channels - first)
        # Unsigned, so that numba adds no test for a negative index, and the loop is vectorised.
        at, start = np.uintp(column * channels), np.uintp(max(first, 0) * channels)
        if row < 0 or first < 0:
            for index in range(np.uintp(run * channels)):
                lines[plus + at + index], lines[minus + at + index] = 0, 0
        else:
            for index in range(np.uintp(run * channels)):
                a, b = real(x[np.uintp(row), start + index]), real(y[np.uintp(row), start + index])
                lines[plus + at + index], lines[minus + at + index] = a + b, a - b
        column += run


@part
def _moments(lines: Any, at: int, places: Any, taps: Any) -> Any:
    """Mean and variance along one axis. Opposite taps are equal, and an offset from the centre is zero there."""
    half = len(taps) >> 1
    centre = load_panel(lines, at + item(places, half))
    shift = square = zeros_like(centre)
    for tap in range(half):
        before = load_panel(lines, at + item(places, tap)) - centre
        after = load_panel(lines, at + item(places, len(taps) - 1 - tap)) - centre
        shift += (before + after) * item(taps, tap)
        square += (before * before + after * after) * item(taps, tap)
    return centre + shift, square - shift * shift


@part
def _window_moments(lines: Any, at: int, places: Any, taps: Any, pitch: int) -> Any:
    """The variance of a window is that of its columns' means, plus the mean of their variances."""
    mean, variance = _moments(lines, at, places, taps)
    for tap in range(len(taps)):
        variance += load_panel(lines, at + 2 * pitch + item(places, tap)) * item(taps, tap)
    return mean * mean, maximum(variance, 0)


@part
def _compare(
    lines: Any, places: Any, taps: Any, count: int, pitch: int, c1: float, c2: float, totals: int, map_variances: bool
) -> None:
    for index in range(0, count, PANEL):
        plus_square, plus_variance = _window_moments(lines, index, places, taps, pitch)
        minus_square, minus_variance = _window_moments(lines, index + pitch, places, taps, pitch)
        variances = _similarity(plus_variance, minus_variance, c2)
        both = variances * _similarity(plus_square, minus_square, c1)
        store(lines, totals + index, load_panel(lines, totals + index) + variances)
        store(lines, totals + pitch + index, load_panel(lines, totals + pitch + index) + both)
        store(lines, totals + 2 * pitch + index, plus_variance if map_variances else both)
