"""Whether the rounding errors of 16-bit products average out over an image, so that LPIPS stays within 5e-5."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

FEWEST_PIXELS = 250_000

_LINES, _LENGTH = 32, 512  # of the rows and of the columns that are searched for a pattern
_NEIGHBOURS = 8  # frequencies on each side that a peak must stand above
_PEAK_RATIO = 3
_FAINTEST_PEAK = 0.004  # in the network's units, where one level of an 8-bit image is about 0.009


def errors_average_out(image: np.ndarray, gain: np.ndarray) -> bool:
    """They do not in a small image, nor where a pattern such as a chequerboard repeats, and with it the error."""
    height, width = image.shape[:2]
    return height * width >= FEWEST_PIXELS and not any(_repeats(lines, gain) for lines in (image, image.swapaxes(0, 1)))


def _repeats(lines: np.ndarray, gain: np.ndarray) -> bool:
    """Whether the lines' mean spectrum has a sharp peak."""
    start = max(0, lines.shape[1] - _LENGTH) // 2
    sample = lines[np.linspace(0, len(lines) - 1, _LINES, dtype=int), start : start + _LENGTH]
    grey = (sample * gain).mean(2)
    spectrum = np.abs(np.fft.rfft(grey, _LENGTH))[:, 1:].mean(0) * 2 / grey.shape[1]
    around = sliding_window_view(np.pad(spectrum, (0, _NEIGHBOURS), "reflect"), 2 * _NEIGHBOURS + 1)
    return bool((spectrum[_NEIGHBOURS:] > _PEAK_RATIO * np.median(around, 1) + _FAINTEST_PEAK).any())
