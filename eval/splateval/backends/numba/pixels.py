"""Kernels that look at each pixel once. They take flat images with interleaved channels."""

import math
from typing import Any

import numpy as np

from splateval.backends.numba.jit import kernel, summing_kernel
from splateval.backends.numba.pool import ThreadPool
from splateval.backends.numba.simd import claim, item

_RUN = 4096  # values whose sum stays exact in int32, and accurate in float32
_TASK = 64 * _RUN
_TASKS_PER_THREAD = 6  # with fewer, a helper wakes up too late to help
_ZEROS = {"B": np.zeros(1, np.int32), "f": np.zeros(1, np.float32), "d": np.zeros(1)}  # in the type of a run's sum
_PIXELS = 256  # whose running sums stay in the first-level cache


def power_means(pool: ThreadPool, x: np.ndarray, y: np.ndarray, power: int, with_signal: bool) -> list[float]:
    """Of |x - y| to the power 1 or 2, and of y² if that is wanted."""
    tasks = -(-x.size // _TASK)
    sums = np.zeros((2, tasks))
    pool.run(_power_sums, x, y, power, with_signal, _ZEROS[x.dtype.char], sums, tasks=tasks // _TASKS_PER_THREAD)
    return [math.fsum(shares) / x.size for shares in sums.tolist()]


@summing_kernel
def _power_sums(counter: Any, _: Any, x: Any, y: Any, power: int, with_signal: bool, zero: Any, sums: Any) -> None:
    wide = zero.dtype.type  # without these casts, numba would add in 64 bits
    while True:
        task = claim(counter)
        if task >= sums.shape[1]:
            return
        for start in range(task * _TASK, min((task + 1) * _TASK, len(x)), _RUN):
            total, signal, stop = zero[0], zero[0], min(start + _RUN, len(x))
            for index in range(start, stop):
                error = wide(wide(item(x, index)) - wide(item(y, index)))
                total = wide(total + (abs(error) if power == 1 else wide(error * error)))
            for index in range(start, stop if with_signal else start):
                signal = wide(signal + wide(item(y, index)) * wide(item(y, index)))
            sums[0, task] += total
            sums[1, task] += signal


def channel_sums(pool: ThreadPool, x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Of (x - y)²."""
    channels = x.shape[2]
    sums = np.zeros((-(-x.size // (channels * _PIXELS**2)), channels))
    dtype = np.promote_types(x.dtype, np.float32)
    pool.run(_channel_sums, x.ravel(), y.ravel(), sums, scratch=_PIXELS * channels, dtype=dtype, tasks=len(sums) // 4)
    return sums.sum(0)


@kernel
def _channel_sums(counter: Any, running: Any, x: Any, y: Any, sums: Any) -> None:
    """Each float32 lane adds 256 squares, which is exact for 8-bit images."""
    channels, real = sums.shape[1], running.dtype.type
    run = _PIXELS * channels
    while True:
        task = claim(counter)
        if task >= len(sums):
            return
        for index in range(run):
            running[index] = 0
        for start in range(task * _PIXELS * run, min((task + 1) * _PIXELS * run, len(x)), run):
            left, right = x[start : start + run], y[start : start + run]
            for index in range(len(left)):
                error = real(left[index]) - real(right[index])
                running[index] += error * error
        for pixel in range(_PIXELS):
            for channel in range(channels):
                sums[task, channel] += running[pixel * channels + channel]


@kernel
def pixel_products(counter: Any, sums: Any, x: Any, y: Any, cross: Any, dot: Any) -> None:
    """`x` and `y` are (height, width, channels), in any memory order."""
    height, width, channels = x.shape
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
