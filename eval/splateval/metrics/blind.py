"""Metrics that need no reference: NIQE (Mittal et al. 2013) and BRISQUE (Mittal et al. 2012), with the authors' models.

Both fit generalised Gaussians to an image's MSCN coefficients and to the products of neighbouring ones.
"""

import math
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from splateval.backends.backend import Array
from splateval.metrics.pairs import Pairs
from splateval.metrics.weights import FILES

_BLOCK = 96
# Shares of an image that are flat: too little to move BRISQUE by 0.01, and more than photographs tend to have.
_TRACE, _LARGE_AREA = 2e-4, 0.03

# The shapes that a fit may choose, and for each, mean(|x|)² / mean(x²) and the scale of unit variance.
_SHAPES = np.arange(200, 10001) / 1000
_GAMMA_1, _GAMMA_2, _GAMMA_3 = (np.vectorize(math.gamma)(order / _SHAPES) for order in (1, 2, 3))
_RATIOS, _SCALES = _GAMMA_2**2 / (_GAMMA_1 * _GAMMA_3), np.sqrt(_GAMMA_1 / _GAMMA_3)
_RATIO_BORDERS = (_RATIOS[1:] + _RATIOS[:-1]) / 2
_SYMMETRIC_BORDERS = 2 / (1 / _RATIOS[1:] + 1 / _RATIOS[:-1])  # that fit seeks the nearest reciprocal


class _Regression(NamedTuple):
    """score = sum(weights * exp(-gamma * |vectors - features|²)) - rho, with features scaled from low..high."""

    low: np.ndarray
    high: np.ndarray
    vectors: np.ndarray
    squares: np.ndarray
    weights: np.ndarray
    gamma: float
    rho: float


@cache
def _pristine_model(folder: Path | None) -> tuple[np.ndarray, np.ndarray]:
    from scipy.io import loadmat

    model = loadmat(FILES["niqe"].fetch(folder))
    return model["mu_prisparam"][0], model["cov_prisparam"]


@cache
def _regression(folder: Path | None) -> _Regression:
    """From the text files of libsvm, in which a vector leaves out its zeros."""
    _, low, high = np.loadtxt(FILES["brisque-range"].fetch(folder), skiprows=2).T
    header, rows = (part.strip().splitlines() for part in FILES["brisque-model"].fetch(folder).read_text().split("SV"))
    settings = dict(line.split() for line in header)
    weights, vectors = np.zeros(len(rows)), np.zeros((len(rows), len(low)))
    for row, line in enumerate(rows):
        weights[row], *entries = line.split()
        for index, value in (entry.split(":") for entry in entries):
            vectors[row, int(index) - 1] = float(value)
    squares = np.square(vectors).sum(1)
    return _Regression(low, high, vectors, squares, weights, float(settings["gamma"]), float(settings["rho"]))


def load_niqe(weights: Path | None) -> str:
    _pristine_model(weights)
    return "utlive/niqe"


def load_brisque(weights: Path | None) -> str:
    _regression(weights)
    return "utlive/BRISQUE"


def _sums(pairs: Pairs, image: Array, border: str, block: int | None, residues: bool = False) -> np.ndarray:
    sums = pairs.backend.mscn_sums(image, pairs.data_range, border, block, residues)
    return np.asarray(pairs.backend.download(sums)(), np.float64)


def _asymmetric_fit(sums: np.ndarray, count: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """The index of the shape, the mean, and the RMS of each side. An empty side gives NaN, and the first shape."""
    left, right = np.sqrt(sums[..., 2] / sums[..., 0]), np.sqrt(sums[..., 3] / sums[..., 1])
    g = left / right
    ratio = sums[..., 4] ** 2 / (count * (sums[..., 2] + sums[..., 3])) * (g * g * g + 1) * (g + 1) / (g * g + 1) ** 2
    shape = _RATIO_BORDERS.searchsorted(np.fmax(ratio, 0))
    return shape, (right - left) * np.sqrt(_RATIOS[shape]), left, right


def niqe(pairs: Pairs) -> Array:
    with np.errstate(invalid="ignore", divide="ignore"):
        return pairs.backend.upload(np.array([_niqe(pairs, image) for image in pairs.renders], np.float32))


def _niqe(pairs: Pairs, image: Array) -> float:
    """How far the features of the image's blocks lie from those of pristine photographs."""
    count = np.array([_BLOCK**2, _BLOCK**2 / 4])[:, None, None]
    shape, mean, left, right = _asymmetric_fit(_sums(pairs, image, "replicate", _BLOCK), count)
    fits = np.stack([_SHAPES[shape], mean, left * _SCALES[shape], right * _SCALES[shape]], -1)
    fits[:, :, 0, 1] = (fits[:, :, 0, 2] + fits[:, :, 0, 3]) / 2  # the coefficients have just this and their shape
    fits = fits.reshape(2, -1, 20)
    features = np.hstack([fits[0, :, :2], fits[0, :, 4:], fits[1, :, :2], fits[1, :, 4:]])
    known = ~np.isnan(features)
    complete = features[known.all(1)]
    if len(complete) < 2:
        return math.nan
    pristine_mean, pristine_covariance = _pristine_model(pairs.weights)
    gap = features.sum(0, where=known) / known.sum(0) - pristine_mean
    centred = complete - complete.mean(0)
    # Not through BLAS, whose threads would then spin beside ours.
    covariance = np.einsum("bi,bj->ij", centred, centred) / (len(complete) - 1)
    # The model's covariance is positive definite, so the paper's pseudo-inverse is the inverse.
    return math.sqrt(gap @ np.linalg.solve((covariance + pristine_covariance) / 2, gap))


def brisque(pairs: Pairs) -> Array:
    with np.errstate(invalid="ignore", divide="ignore"):
        return pairs.backend.upload(np.array([_brisque(pairs, image) for image in pairs.renders], np.float32))


def _brisque(pairs: Pairs, image: Array) -> float:
    """A support-vector regression from the whole image's features to opinion scores."""
    height, width = image.shape[:2]
    count = np.array([height * width, ((height + 1) // 2) * ((width + 1) // 2)])
    sums = _sums(pairs, image, "zero", None)[:, 0]
    # The original counts the float64 rounding residue of flat areas as coefficients. We follow it for the small ones
    # of photographs. A large one, such as a render's background, stays zero, or that noise would decide the score.
    if _TRACE < 1 - (sums[0, 0, 0] + sums[0, 0, 1]) / count[0] < _LARGE_AREA:
        sums = _sums(pairs, image, "zero", None, residues=True)[:, 0]
    variance = (sums[:, 0, 2] + sums[:, 0, 3]) / count
    shape, mean, left, right = _asymmetric_fit(sums[:, 1:], count[:, None])
    features = np.empty((2, 18))
    features[:, 0] = _SHAPES[_SYMMETRIC_BORDERS.searchsorted((sums[:, 0, 4] / count) ** 2 / variance)]
    features[:, 1] = variance
    features[:, 2::4], features[:, 3::4], features[:, 4::4], features[:, 5::4] = _SHAPES[shape], mean, left**2, right**2
    model = _regression(pairs.weights)
    scaled = 2 * (features.ravel() - model.low) / (model.high - model.low) - 1
    distances = model.squares - 2 * np.einsum("vf,f->v", model.vectors, scaled) + scaled @ scaled
    return model.weights @ np.exp(-model.gamma * distances) - model.rho
