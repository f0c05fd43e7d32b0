"""Measures how renders agree with other images of the same views."""

import math
from collections.abc import Sequence

import numpy as np
from PIL import Image

# Bounds on `fit`. Wrong cameras give about 0, a barely trained model 0.3, and a finished one more than 0.9.
FITS, FITS_WELL = 0.2, 0.8
_THUMBNAIL = 64


def _edges(image: np.ndarray) -> np.ndarray:
    """The gradients of a thumbnail. Unlike brightness, they do not agree just because both show an object on black."""
    scale = min(1, _THUMBNAIL / math.sqrt(image.shape[0] * image.shape[1]))
    size = max(1, round(image.shape[1] * scale)), max(1, round(image.shape[0] * scale))
    small = np.asarray(Image.fromarray(image).resize(size, Image.Resampling.BOX), np.float64)
    down, across = np.diff(small, axis=0), np.diff(small, axis=1)
    return np.concatenate([down.ravel(), across.ravel()])


def is_flat(image: np.ndarray) -> bool:
    return not (np.abs(_edges(image)) > 1).any()


def fit(renders: Sequence[np.ndarray], references: Sequence[np.ndarray]) -> float:
    """The mean correlation of their edges, from -1 to 1. Images are bytes."""
    correlations = []
    for render, reference in zip(renders, references, strict=True):
        ours, theirs = _edges(render), _edges(reference)
        correlations.append(ours @ theirs / (math.sqrt((ours @ ours) * (theirs @ theirs)) or 1))
    return float(np.mean(correlations))


def fits_better(challenger: float, holder: float) -> bool:
    """By more than chance would give."""
    return challenger >= FITS and 1 - challenger < 0.85 * (1 - holder)


def shows_antialiasing(plain: np.ndarray, antialiased: np.ndarray, reference: np.ndarray) -> bool | None:
    """Which of two renders the reference was made like, or trained to give. None if it does not tell.

    On the line from one render to the other, the reference must lie near one of them. A smaller error alone
    would not do: antialiasing dims a model, which helps any that is too bright.
    """
    step, error = (np.subtract(image, plain, dtype=np.float32).ravel() for image in (antialiased, reference))
    length, along, total = (float(np.einsum("i,i", a, b)) for a, b in ((step, step), (step, error), (error, error)))
    if length <= 0.02 * total:
        return None
    if abs(along / length) < 0.4:
        return False
    return True if abs(along / length - 1) < 0.4 else None


class Agreement:
    """Adds up the differences between pairs of byte images."""

    def __init__(self) -> None:
        self.views = self.worst = self._values = self._squares = 0

    def add(self, ours: np.ndarray, theirs: np.ndarray) -> None:
        counts = np.bincount((np.maximum(ours, theirs) - np.minimum(ours, theirs)).ravel())
        self.views += 1
        self.worst = max(self.worst, len(counts) - 1)
        self._values += ours.size
        self._squares += int(counts @ np.arange(len(counts)) ** 2)

    @property
    def psnr(self) -> float:
        return 10 * math.log10(255**2 * self._values / self._squares) if self._squares else math.inf
