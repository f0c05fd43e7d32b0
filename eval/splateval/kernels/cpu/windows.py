"""Local moments and their closeness in one pass, in float64, a cache-sized block at a time."""

from typing import Any

import numpy as np

from splateval.kernels import window as formulas
from splateval.kernels.cpu.jit import kernel, part
from splateval.kernels.cpu.simd import LANES, LINE, claim, item, load, maximum, store, zeros_like
from splateval.kernels.cpu.team import Team
from splateval.kernels.window import Window

_ROWS = 96
_VALUES = 768  # in a row of a block

_closeness = part(formulas.closeness)
NO_MAP = np.empty((0, 0), np.float32)


def window_sums(
    team: Team, x: np.ndarray, y: np.ndarray, window: Window, c1: float, c2: float, scores: np.ndarray = NO_MAP
) -> np.ndarray:
    """Sums per channel. `scores`, if given, receives the map with its channels interleaved."""
    height, width, channels = x.shape
    block = max(_VALUES // channels, 32)
    size = len(window.taps)
    pitch = ((block + size) * channels // LINE + 2) * LINE
    sums = np.zeros((-(-window.output_length(height) // _ROWS), -(-window.output_length(width) // block), channels, 2))
    team.run(
        _window_sums, x.reshape(height, -1), y.reshape(height, -1), window.sources(height), window.sources(width),
        np.array(window.taps), float(c1), float(c2), block, pitch, sums, scores,
        scratch=2 * (2 * size + 7) * pitch, tasks=sums.shape[0] * sums.shape[1],
    )  # fmt: skip
    return sums.sum((0, 1))


@kernel
def _window_sums(
    counter: Any, scratch: Any, x: Any, y: Any, rows: Any, columns: Any, taps: Any, c1: float, c2: float, block: int,
    pitch: int, sums: Any, scores: Any,
) -> None:  # fmt: skip
    size, channels = len(taps), sums.shape[2]
    # Lines of `pitch` values: `size` of x + y and x - y each, four of column moments, two of totals, one of scores.
    lines = scratch.view(np.float64)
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
            _read_row(x, y, rows[row], sources, channels, lines[at : at + pitch], lines[at + pitch : at + 2 * pitch])
            if row - top < size - 1:
                continue
            _column_moments(lines, (row - top + 1) % size, taps, len(sources) * channels, pitch, moments)
            _compare(lines, moments, taps, channels, count, pitch, c1, c2, totals)
            if scores.size:
                target, latest = scores[row - size + 1, left * channels :], lines[totals + 2 * pitch :]
                for index in range(count):
                    target[index] = latest[index]
        for kind in range(2):
            for pixel in range(0, count, channels):
                for channel in range(channels):
                    sums[down, across, channel, kind] += lines[totals + kind * pitch + pixel + channel]


@part
def _read_row(x: Any, y: Any, row: int, sources: Any, channels: int, plus: Any, minus: Any) -> None:
    column = 0
    while column < len(sources):
        # Past the left border, the sources count up to the image's edge.
        first, run = sources[column], 1
        if first >= 0 and column + 1 < len(sources) and sources[column + 1] == first + 1:
            run = min(len(sources) - column, x.shape[1] // channels - first)
        sums, differences = plus[column * channels :], minus[column * channels :]
        if row < 0 or first < 0:
            for index in range(run * channels):
                sums[index], differences[index] = 0, 0
        else:
            a, b = x[row, first * channels :], y[row, first * channels :]
            for index in range(run * channels):
                sums[index] = np.float64(a[index]) + np.float64(b[index])
                differences[index] = np.float64(a[index]) - np.float64(b[index])
        column += run


@part
def _column_moments(lines: Any, oldest: int, taps: Any, count: int, pitch: int, moments: int) -> None:
    zero = zeros_like(load(lines, 0))
    for index in range(0, count, LANES):
        plus, minus, plus_square, minus_square = zero, zero, zero, zero
        slot = oldest
        for tap in range(len(taps)):
            a, b = load(lines, 2 * slot * pitch + index), load(lines, (2 * slot + 1) * pitch + index)
            weighted_a, weighted_b = a * item(taps, tap), b * item(taps, tap)
            plus, minus = plus + weighted_a, minus + weighted_b
            plus_square, minus_square = plus_square + weighted_a * a, minus_square + weighted_b * b
            slot = slot + 1 if slot + 1 < len(taps) else 0
        store(lines, moments + index, plus)
        store(lines, moments + pitch + index, minus)
        store(lines, moments + 2 * pitch + index, plus_square)
        store(lines, moments + 3 * pitch + index, minus_square)


@part
def _compare(
    lines: Any, moments: int, taps: Any, channels: int, count: int, pitch: int, c1: float, c2: float, totals: int
) -> None:
    zero = zeros_like(load(lines, 0))
    for index in range(0, count, LANES):
        plus, minus, plus_square, minus_square = zero, zero, zero, zero
        for tap in range(len(taps)):
            at, weight = moments + index + tap * channels, item(taps, tap)
            plus += load(lines, at) * weight
            minus += load(lines, at + pitch) * weight
            plus_square += load(lines, at + 2 * pitch) * weight
            minus_square += load(lines, at + 3 * pitch) * weight
        variances = _closeness(maximum(plus_square - plus * plus, 0), maximum(minus_square - minus * minus, 0), c2)
        both = variances * _closeness(plus * plus, minus * minus, c1)
        store(lines, totals + index, load(lines, totals + index) + variances)
        store(lines, totals + pitch + index, load(lines, totals + pitch + index) + both)
        store(lines, totals + 2 * pitch + index, both)
