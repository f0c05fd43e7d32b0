"""Measures how renders agree with other images of the same views."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from PIL import Image

# Bounds on a fit. Wrong cameras give about 0, a barely trained model 0.3, and a finished one more than 0.9.
FITS, FITS_WELL = 0.2, 0.8
_THUMBNAIL = 64
_REACH = 3  # in a thumbnail's pixels


def _edges(image: np.ndarray) -> np.ndarray:
    """The gradients of a thumbnail. Unlike brightness, they do not agree just because both show an object on black."""
    scale = min(1, _THUMBNAIL / math.sqrt(image.shape[0] * image.shape[1]))
    size = max(3, round(image.shape[1] * scale)), max(3, round(image.shape[0] * scale))
    small = np.asarray(Image.fromarray(image).resize(size, Image.Resampling.BOX), np.float64)
    return np.concatenate([np.diff(small, axis=0)[:, :-1], np.diff(small, axis=1)[:-1]], axis=2)


def is_flat(image: np.ndarray) -> bool:
    return not (np.abs(_edges(image)) > 1).any()


class Fit(NamedTuple):
    """The correlation of two images' edges: as they are, and if each quarter may move by a few percent."""

    in_place: float
    if_moved: float

    @property
    def is_displaced(self) -> bool:
        return self.if_moved - self.in_place > (0.13 if self.if_moved >= 0.5 else 0.35)


def fit(renders: Sequence[np.ndarray], references: Sequence[np.ndarray]) -> Fit:
    """The mean over pairs of byte images."""
    fits = []
    for render, reference in zip(renders, references, strict=True):
        ours, theirs = _edges(render), _edges(reference)
        moved = sliding_window_view(np.pad(theirs, [(_REACH, _REACH), (_REACH, _REACH), (0, 0)]), ours.shape)[:, :, 0]
        products = np.einsum("yxc,ijyxc->ijyx", ours, moved) / (np.sqrt(np.sum(ours**2) * np.sum(theirs**2)) or 1)
        for axis in (2, 3):
            products = np.add.reduceat(products, [0, products.shape[axis] // 2], axis)
        fits.append((products[_REACH, _REACH].sum(), products.max(axis=(0, 1)).sum()))
    return Fit(*np.mean(fits, axis=0).tolist())


def fits_better(challenger: float, holder: float) -> bool:
    """By more than chance would give."""
    return challenger >= FITS and 1 - challenger < 0.85 * (1 - holder)


def shows_antialiasing(plain: np.ndarray, antialiased: np.ndarray, reference: np.ndarray) -> bool | None:
    """Which of two renders the reference was made like, or trained to give. None if it does not tell.

    On the line from one render to the other, the reference must lie near one of them. A smaller error alone would
    not do: antialiasing dims and softens a model, which also helps where photos are darker, blurred or JPEG.
    So fine detail is averaged away, and what a gain or a blur can explain is taken out first.
    """
    plain, antialiased, reference = (_coarse(image) for image in (plain, antialiased, reference))
    padded = np.pad(plain, 1, "edge")
    blurred = padded[:-2, 1:-1] + padded[2:, 1:-1] + padded[1:-1, :-2] + padded[1:-1, 2:]
    causes = np.stack([plain.ravel(), blurred.ravel(), np.ones(plain.size)], axis=1)
    changes = np.stack([(antialiased - plain).ravel(), (reference - plain).ravel()], axis=1)
    step, error = (changes - causes @ np.linalg.lstsq(causes, changes, rcond=None)[0]).T
    if step @ step <= 0.02 * (error @ error) + 1e-6:
        return None
    place = (step @ error) / (step @ step)
    if abs(place) < 0.3:
        return False
    return True if abs(place - 1) < 0.3 else None


def _coarse(image: np.ndarray) -> np.ndarray:
    """In grey, which JPEG keeps sharp, and without rounding."""
    grey = Image.fromarray(image).convert("F")
    return np.asarray(grey.reduce(2), np.float64)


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
