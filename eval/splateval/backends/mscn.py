"""Mean-subtracted, contrast-normalised (MSCN) coefficients: what every backend's `mscn_sums` computes.

The image is rounded to 8 bits and turned to grey, as by MATLAB's rgb2gray. The second scale is that grey image halved,
as by MATLAB's imresize. At each scale the coefficients are (I - mu) / (sigma + 1), over a 7x7 Gaussian window whose
`border` is "zero" or "replicate". With a `block`, the image is first cut to whole blocks of that side; without one,
it is a single block. Flat areas are exactly zero, or with `residues`, what plain float64 arithmetic leaves of zero.

Each block has five series: the coefficients, and their products with the neighbour to the left, above, above left and
above right, wrapping round inside the block. Each series has five sums: the counts of its negative and of its positive
values, the squares of its negative and of its positive values, and its absolute values.
"""

import math

import numpy as np

GREY = (0.298936021293775, 0.587043074451121, 0.114020904255103)
HALVING = tuple(tap / 256 for tap in (-3, -9, 29, 111, 111, 29, -9, -3))  # bicubic and antialiased

REACH = 3
_BELL = np.array([math.exp(-0.5 * (offset / (7 / 6)) ** 2) for offset in range(-REACH, REACH + 1)])
TAPS = tuple(float(tap) for tap in _BELL / _BELL.sum())

# I - mu counts as zero below this share of sigma. Otherwise rounding would decide the sign of a true zero.
NOISE = 1e-6

# For each grey level, I - mu of a flat window when its 49 terms are added one by one.
_WINDOW, _LEVELS = np.outer(_BELL, _BELL).ravel(), np.arange(256.0)
RESIDUES = (_LEVELS - np.outer(_WINDOW / math.fsum(_WINDOW), _LEVELS).cumsum(0)[-1]).astype(np.float32)


def whole_blocks(height: int, width: int, block: int | None) -> tuple[int, int]:
    return (height - height % block, width - width % block) if block else (height, width)


def mirrored(length: int) -> np.ndarray:
    """The indices that halving reads along one axis. Output i takes the eight from place 2i on."""
    return np.pad(np.arange(length), (3, 3 + length % 2), "symmetric")
