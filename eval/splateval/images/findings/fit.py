"""How well a render fits, on grids whose values run from 0 to 1.

Errors are taken over blocks of the grid. That hides a model's noise, and keeps what a slip does.
"""

from functools import cache
from typing import NamedTuple

import numpy as np

from splateval.images.findings.preview import GRID

# Half a level of 255, squared. Differences below it are rounding.
ROUNDING = (0.5 / 255) ** 2


class Fit(NamedTuple):
    """Mean squared errors with a slip and without it, and the variance that there is to explain."""

    before: float
    after: float
    variance: float

    @property
    def is_clear(self) -> bool:
        """Enough in one view alone: 6 dB are gained, and little is left."""
        return self.before > 4 * (self.after + ROUNDING) and self.after < 0.2 * self.variance

    @property
    def is_likely(self) -> bool:
        """Enough if most views agree."""
        return self.before > 1.8 * (self.after + ROUNDING) and self.after < 0.5 * self.variance


def as_fractions(grids: np.ndarray) -> np.ndarray:
    return grids * np.float32(1 / 255) if grids.dtype == np.uint8 else grids


@cache
def _averaging(block: int, channels: int) -> np.ndarray:
    return np.kron(np.eye(GRID // block).repeat(block, 0) / block, np.eye(channels)).astype(np.float32)


def pooled(grids: np.ndarray, block: int = 3) -> np.ndarray:
    """Means over blocks of (..., GRID, GRID, channels)."""
    *leading, _, _, channels = grids.shape
    rows = _averaging(block, 1).T @ grids.reshape(*leading, GRID, -1)
    return (rows @ _averaging(block, channels)).reshape(*leading, GRID // block, GRID // block, channels)


def mean_square(values: np.ndarray) -> float:
    return float(np.vdot(values, values)) / values.size


def variance(image: np.ndarray) -> float:
    """Around each channel's own mean."""
    return float(image.reshape(-1, image.shape[-1]).var(0).mean())


def exposure_residual(render: np.ndarray, truth: np.ndarray, share: np.ndarray | None = None) -> np.ndarray:
    """What is left once each channel's gain and offset are fitted. A bad exposure or white balance is no slip.

    Where pixels were set to 0 before pooling, `share` says how much of each block is left.
    """

    def factor(image: np.ndarray, part: np.ndarray) -> np.ndarray:
        return (image * part).sum((0, 1)) / ((part * part).sum((0, 1)) + np.float32(1e-12))

    share = np.ones_like(truth) if share is None else share
    x, y = (image - factor(image, share) * share for image in (truth, render))
    return y - np.maximum(factor(y, x), 0) * x


def normalised(images: np.ndarray) -> np.ndarray:
    """Each image as a row of mean 0 and length 1, so that products of rows are correlations. Flat ones are 0."""
    rows = images.reshape(len(images), -1).astype(np.float32)
    rows -= rows.mean(1, keepdims=True)
    return rows / np.maximum(np.sqrt(np.einsum("ij,ij->i", rows, rows))[:, None], np.float32(1e-6))
