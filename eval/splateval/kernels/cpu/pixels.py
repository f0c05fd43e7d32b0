"""Kernels that look at each pixel once. They take flat images with interleaved channels."""

from typing import Any

import numpy as np

from splateval.kernels.cpu.jit import kernel
from splateval.kernels.cpu.simd import claim
from splateval.kernels.cpu.team import Team

_RUN = 256  # pixels whose running sums stay in the first-level cache
_TASK = 256 * _RUN


def error_sums(team: Team, x: np.ndarray, y: np.ndarray) -> np.ndarray:
    channels = x.shape[2]
    sums = np.zeros((-(-x.size // (channels * _TASK)), channels, 3))
    team.run(_error_sums, x.ravel(), y.ravel(), sums, scratch=6 * _RUN * channels, tasks=len(sums) // 4)
    return sums.sum(0)


@kernel
def _error_sums(counter: Any, scratch: Any, x: Any, y: Any, sums: Any) -> None:
    channels = sums.shape[1]
    run = _RUN * channels
    running = scratch.view(np.float64)
    squares, magnitudes, signal = running[:run], running[run : 2 * run], running[2 * run : 3 * run]
    while True:
        task = claim(counter)
        if task >= len(sums):
            return
        for index in range(3 * run):
            running[index] = 0
        for start in range(task * _TASK * channels, min((task + 1) * _TASK * channels, len(x)), run):
            left, right = x[start : start + run], y[start : start + run]
            for index in range(len(left)):
                value = np.float64(right[index])
                error = left[index] - value
                squares[index] += error * error
                magnitudes[index] += abs(error)
                signal[index] += value * value
        for kind in range(3):
            for pixel in range(_RUN):
                for channel in range(channels):
                    sums[task, channel, kind] += running[kind * run + pixel * channels + channel]


@kernel
def pixel_products(counter: Any, scratch: Any, x: Any, y: Any, cross: Any, dot: Any) -> None:
    """`x` and `y` are (height, width, channels), in any memory order."""
    height, width, channels = x.shape
    sums = scratch.view(np.float64)
    xx, yy, xy = sums[:width], sums[width : 2 * width], sums[2 * width : 3 * width]
    while True:
        row = claim(counter)
        if row >= height:
            return
        for index in range(3 * width):
            sums[index] = 0
        for channel in range(channels):
            for column in range(width):
                a, b = np.float64(x[row, column, channel]), np.float64(y[row, column, channel])
                xx[column] += a * a
                yy[column] += b * b
                xy[column] += a * b
        for column in range(width):
            # The outer `max` absorbs rounding; the inner ones keep both products rounded alike.
            cross[row, column] = np.sqrt(max(max(xx[column] * yy[column], 0) - max(xy[column] * xy[column], 0), 0))
            dot[row, column] = xy[column]


@kernel
def halve(counter: Any, scratch: Any, image: Any, top: int, left: int, halved: Any) -> None:
    """`top` and `left` are the numbers of zero rows and columns in front of `image`."""
    channels = image.shape[2]
    rows = image.reshape(len(image), -1)
    margin = left * channels
    inside = scratch[margin : margin + rows.shape[1]]
    while True:
        row = claim(counter)
        if row >= len(halved):
            return
        upper, lower = rows[max(2 * row - top, 0)], rows[2 * row - top + 1]
        share = np.float32(2 * row >= top)
        for index in range(margin):
            scratch[index] = 0
        for index in range(len(inside)):
            inside[index] = share * np.float32(upper[index]) + np.float32(lower[index])
        for channel in range(channels):
            values, output = scratch[channel::channels], halved[row, :, channel]
            for column in range(len(output)):
                output[column] = (values[2 * column] + values[2 * column + 1]) * np.float32(0.25)
