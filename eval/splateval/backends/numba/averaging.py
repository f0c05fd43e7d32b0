"""Whether the rounding errors of 16-bit products average out over a view, so that LPIPS stays within 5e-5."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

FEWEST_PIXELS = 250_000

_LINES, _LENGTH = 32, 512  # of the rows and of the columns that are searched for a pattern
_NEIGHBOURS = 8  # frequencies on each side that a peak must stand above
_PEAK_RATIO = 3
_FAINTEST_PEAK = 0.004  # in the network's units, where one level of an 8-bit image is about 0.009
_OTHER_COLOUR = 0.1


def errors_average_out(x: np.ndarray, y: np.ndarray, gain: np.ndarray) -> bool:
    """They do not in a small view, nor where one error repeats: in a pattern, or between two flat colours."""
    height, width = x.shape[:2]
    if height * width < FEWEST_PIXELS:
        return False
    rows = [_sample(image) * gain for image in (x, y)]
    columns = [_sample(image.swapaxes(0, 1)) * gain for image in (x, y)]
    return not (_flat_and_apart(*rows) or any(_repeats(lines.mean(2)) for lines in (*rows, *columns)))


def _sample(lines: np.ndarray) -> np.ndarray:
    start = max(0, lines.shape[1] - _LENGTH) // 2
    return lines[np.linspace(0, len(lines) - 1, _LINES, dtype=int), start : start + _LENGTH]


def _flat_and_apart(x: np.ndarray, y: np.ndarray) -> bool:
    """Whether over half of the pixels are flat in both images, and of clearly different colours."""
    flat = (np.diff(x, axis=1) == 0) & (np.diff(y, axis=1) == 0)
    apart = np.abs(x - y)[:, 1:] > _OTHER_COLOUR
    return bool((flat.all(2) & apart.any(2)).mean() > 0.5)


def _repeats(grey: np.ndarray) -> bool:
    """Whether the lines' mean spectrum has a sharp peak."""
    spectrum = np.abs(np.fft.rfft(grey, _LENGTH))[:, 1:].mean(0) * 2 / grey.shape[1]
    around = sliding_window_view(np.pad(spectrum, (0, _NEIGHBOURS), "reflect"), 2 * _NEIGHBOURS + 1)
    return bool((spectrum[_NEIGHBOURS:] > _PEAK_RATIO * np.median(around, 1) + _FAINTEST_PEAK).any())
