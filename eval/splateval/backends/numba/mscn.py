"""Statistics of MSCN coefficients, as backends/mscn.py defines them, a band of rows at a time."""

from functools import lru_cache
from typing import Any

import numpy as np

from splateval.backends.mscn import GREY, HALVING, NOISE, REACH, RESIDUES, TAPS, mirrored, whole_blocks
from splateval.backends.numba.jit import kernel, part, summing_kernel
from splateval.backends.numba.pool import ThreadPool
from splateval.backends.numba.simd import claim

_BAND = 24  # rows; it divides NIQE's blocks at both scales
_PIXELS_PER_THREAD = 150_000  # with fewer, waking a thread costs more than it saves
_TAPS = tuple(np.float32(tap) for tap in TAPS)
_HALVING = tuple(np.float32(tap) for tap in HALVING)
_mirrored = lru_cache(16)(mirrored)


def mscn_sums(
    pool: ThreadPool, image: np.ndarray, data_range: float, border: str, block: int | None, residues: bool
) -> np.ndarray:
    """Both planes are kept with a margin of REACH pixels, so that no kernel has to test for the border."""
    height, width = whole_blocks(image.shape[0], image.shape[1], block)
    tasks = height * width // _PIXELS_PER_THREAD
    grey = np.empty((height + 2 * REACH, width + 2 * REACH), np.uint8)
    half = np.empty(((height + 1) // 2 + 2 * REACH, (width + 1) // 2 + 2 * REACH), np.float32)
    planar = image.strides[2] > image.strides[1] or image.shape[2] == 1
    values = (image.transpose(2, 0, 1) if planar else image).ravel()
    values.setflags(write=False)
    channel_step = values.size // 3 if image.shape[2] == 3 else 0
    gain = (np.float64 if image.dtype == np.float64 else np.float32)(255 / data_range)
    pool.run(_grey, values, image.shape[1], planar, channel_step, gain, grey, tasks=tasks)
    pool.run(_halve, grey, _mirrored(height), _mirrored(width), half, scratch=width + 8, tasks=tasks)
    scales = []
    for plane, side in ((grey, block), (half, block and block // 2)):
        _fill_margin(plane, border == "zero")
        rows, columns = plane.shape[0] - 2 * REACH, plane.shape[1] - 2 * REACH
        sums = np.empty((-(-rows // _BAND), columns // (side or columns), 5, 5))
        scratch = (2 * _BAND + 7) * plane.shape[1]
        pool.run(_band_sums, plane, side or rows, residues, sums, scratch=scratch, tasks=tasks)
        scales.append(sums.reshape(rows // (side or rows), -1, *sums.shape[1:]).sum(1).reshape(-1, 5, 5))
    return np.array(scales)


@kernel
def _grey(counter: Any, _: Any, values: Any, pitch: int, planar: bool, channel_step: int, gain: Any, grey: Any) -> None:
    height = len(grey) - 2 * REACH
    while True:
        top = claim(counter) * _BAND
        if top >= height:
            return
        for row in range(top, min(top + _BAND, height)):
            target = grey[row + REACH, REACH : grey.shape[1] - REACH]
            if planar:
                at = row * pitch
                red, green, blue = values[at:], values[at + channel_step :], values[at + 2 * channel_step :]
                for x in range(len(target)):
                    target[x] = _grey_level(red[x], green[x], blue[x], gain)
            else:
                pixels = values[3 * row * pitch :]
                for x in range(len(target)):
                    target[x] = _grey_level(pixels[3 * x], pixels[3 * x + 1], pixels[3 * x + 2], gain)


@part
def _grey_level(red: Any, green: Any, blue: Any, gain: Any) -> Any:
    total = GREY[0] * _level(red, gain) + GREY[1] * _level(green, gain) + GREY[2] * _level(blue, gain)
    return np.int32(total + 0.5)


@part
def _level(value: Any, gain: Any) -> Any:
    if isinstance(value, (np.float32, np.float64)):
        return np.int32(min(max(value * gain + np.float32(0.5), np.float32(0)), np.float32(255)))
    return np.int32(value)


@kernel
def _halve(counter: Any, line: Any, grey: Any, rows: Any, columns: Any, half: Any) -> None:
    height, width = len(half) - 2 * REACH, grey.shape[1] - 2 * REACH
    inner = line[REACH:]
    while True:
        top = claim(counter) * _BAND
        if top >= height:
            return
        for row in range(top, min(top + _BAND, height)):
            at = 2 * row
            sources = (
                _row(grey, rows[at]), _row(grey, rows[at + 1]), _row(grey, rows[at + 2]), _row(grey, rows[at + 3]),
                _row(grey, rows[at + 4]), _row(grey, rows[at + 5]), _row(grey, rows[at + 6]), _row(grey, rows[at + 7]),
            )  # fmt: skip
            for x in range(width):
                total = np.float32(0)
                for tap in range(8):
                    total += _HALVING[tap] * np.float32(sources[tap][x])
                inner[x] = total
            for x in range(REACH):
                line[x] = inner[columns[x]]
            for x in range(REACH + width, len(columns)):
                line[x] = inner[columns[x]]
            target = _row(half, row)
            for x in range((width + 1) // 2):
                total = np.float32(0)
                for tap in range(8):
                    total += _HALVING[tap] * line[2 * x + tap]
                target[x] = total


@part
def _row(plane: Any, row: int) -> Any:
    return plane[row + REACH, REACH:]


@kernel
def _fill_margin(plane: Any, with_zeros: bool) -> None:
    height, width = plane.shape
    for y in range(height):
        source = plane[min(max(y, REACH), height - REACH - 1)]
        if y < REACH or y >= height - REACH:
            for x in range(REACH, width - REACH):
                plane[y, x] = 0 if with_zeros else source[x]
        for x in range(REACH):
            plane[y, x] = 0 if with_zeros else source[REACH]
            plane[y, width - 1 - x] = 0 if with_zeros else source[width - REACH - 1]


@kernel
def _band_sums(counter: Any, scratch: Any, plane: Any, block_rows: int, residues: bool, sums: Any) -> None:
    """A band and the row above it are laid out block by block, twice: as they are, and rotated by one column.

    Each product is then one between two contiguous runs.
    """
    pitch = plane.shape[1]
    height, blocks = len(plane) - 2 * REACH, sums.shape[1]
    side = (pitch - 2 * REACH) // blocks
    size = (_BAND + 1) * side
    line, own, left = scratch[4 * pitch :], scratch[5 * pitch :], scratch[5 * pitch + blocks * size :]
    while True:
        band = claim(counter)
        if band >= len(sums):
            return
        top = band * _BAND
        rows = min(_BAND, height - top)
        above = top - 1 if top % block_rows else top + block_rows - 1
        for place in range(rows + 1):
            _coefficients(plane, top + place - 1 if place else above, residues, scratch, line)
            for block in range(blocks):
                at = block * size + place * side
                source, target, rotated = line[block * side :], own[at:], left[at + 1 :]
                for x in range(side):
                    target[x] = source[x]
                for x in range(side - 1):
                    rotated[x] = source[x]
                left[at] = source[side - 1]
        for block in range(blocks):
            upper, upper_left = own[block * size :], left[block * size :]
            lower, lower_left = upper[side : (rows + 1) * side], upper_left[side : (rows + 1) * side]
            _series_sums(lower, None, sums[band, block, 0])
            _series_sums(lower, lower_left, sums[band, block, 1])
            _series_sums(lower, upper, sums[band, block, 2])
            _series_sums(lower, upper_left, sums[band, block, 3])
            _series_sums(lower_left, upper, sums[band, block, 4])


@part
def _coefficients(plane: Any, row: int, residues: bool, scratch: Any, line: Any) -> None:
    """Moments are taken about each window's centre, which makes them exactly zero in flat areas."""
    pitch = plane.shape[1]
    centres, shifts, variances, sigmas = scratch[:pitch], scratch[pitch:], scratch[2 * pitch :], scratch[3 * pitch :]
    window = plane[row], plane[row + 1], plane[row + 2], plane[row + 3], plane[row + 4], plane[row + 5], plane[row + 6]
    for x in range(pitch):
        centre = np.float32(window[REACH][x])
        shift = square = np.float32(0)
        for tap in range(REACH):
            before, after = np.float32(window[tap][x]) - centre, np.float32(window[6 - tap][x]) - centre
            shift += _TAPS[tap] * (before + after)
            square += _TAPS[tap] * (before * before + after * after)
        centres[x], shifts[x], variances[x] = centre, shift, square - shift * shift
    for x in range(pitch - 2 * REACH):
        shift = square = np.float32(0)
        for tap in range(2 * REACH + 1):
            gap = centres[x + tap] - centres[x + REACH] + shifts[x + tap]
            shift += _TAPS[tap] * gap
            square += _TAPS[tap] * (gap * gap + variances[x + tap])
        sigma = np.sqrt(abs(square - shift * shift))
        coefficient = -shift / (sigma + np.float32(1))
        line[x] = coefficient if abs(shift) > np.float32(NOISE) * sigma else np.float32(0)
        sigmas[x] = sigma
    if residues:
        for x in range(pitch - 2 * REACH):
            if sigmas[x] == 0:
                line[x] = RESIDUES[min(max(int(centres[x + REACH]), 0), 255)]


@summing_kernel
def _series_sums(values: Any, factors: Any, sums: Any) -> None:
    zero, one = np.float32(0), np.float32(1)
    negatives = positives = low_squares = high_squares = lengths = zero
    for index in range(len(values)):
        value = values[index] if factors is None else values[index] * factors[index]
        low, high = (value if value < 0 else zero), (value if value > 0 else zero)
        negatives += one if value < 0 else zero
        positives += one if value > 0 else zero
        low_squares += low * low
        high_squares += high * high
        lengths += abs(value)
    sums[0], sums[1], sums[2], sums[3], sums[4] = negatives, positives, low_squares, high_squares, lengths
