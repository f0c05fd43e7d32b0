"""ISSM (Aljanabi et al. 2019), in the form that the image-similarity-measures toolkit made common.

(0.8 C E + e) / (0.3 C E + 0.5 E + 0.7 S + e), where C is the correlation of the Canny edge maps,
E is -sum(h log2 h) over the counts of a 10x10 joint histogram, and S is scikit-image's SSIM.
"""

import math
from pathlib import Path
from typing import Any

import numpy as np

from splateval.backends.backend import Array
from splateval.extras import import_extra
from splateval.metrics.pairs import Pairs
from splateval.metrics.table import METRICS

_BINS = 10


def _opencv() -> Any:
    return import_extra("cv2", '"opencv-python-headless<4.12"', "ISSM")  # later ones would replace NumPy 1


def load(weights: Path | None) -> None:
    _opencv()


def _eight_bits(image: np.ndarray, data_range: float) -> np.ndarray:
    if image.dtype == np.uint8:
        return image
    # A range that counts levels drops its low bits. Levels past the range wrap, as in the published value.
    if data_range > 255:
        return (image * np.float32(256 / (data_range + 1))).astype(np.int32).astype(np.uint8)
    return np.rint(image * np.float32(255 / data_range)).clip(0, 255).astype(np.uint8)


def _edge_correlation(x: np.ndarray, y: np.ndarray, data_range: float) -> float:
    a, b = (_opencv().Canny(np.ascontiguousarray(_eight_bits(image, data_range)), 100, 200) for image in (x, y))
    in_a, in_b, in_both = (np.count_nonzero(edges) / a.size for edges in (a, b, a & b))
    spread = math.sqrt(in_a * (1 - in_a) * in_b * (1 - in_b))
    return (in_both - in_a * in_b) / spread if spread else math.nan


def _bins(image: np.ndarray) -> np.ndarray:
    """Each value's bin, by the rule of `numpy.histogram2d`, which is too slow: equal parts of the image's own span."""
    values = np.ascontiguousarray(image).reshape(len(image), -1)
    edges = np.linspace(float(values.min()), float(values.max()), _BINS + 1)[1:-1]
    if values.dtype == np.uint8:
        return _opencv().LUT(values, np.searchsorted(edges, np.arange(256), "right").astype(np.uint8))
    # Edges that are rounded up to the image's own type sort it alike, without a conversion of every value.
    rounded, bins = edges.astype(values.dtype), np.zeros(values.shape, np.uint8)
    for edge in np.where(rounded < edges, np.nextafter(rounded, np.inf), rounded):
        bins += (values >= edge).view(np.uint8)
    return bins


def _entropy(x: np.ndarray, y: np.ndarray) -> float:
    counts = _opencv().calcHist([_bins(x), _bins(y)], [0, 1], None, [_BINS] * 2, [0, _BINS] * 2)
    counts = counts[counts > 0].astype(np.float64)
    return -float((counts * np.log2(counts)).sum())


def issm(pairs: Pairs) -> Array:
    terms = [(_edge_correlation(x, y, pairs.data_range), _entropy(x, y)) for x, y in pairs.arrays()]
    edges, entropy = pairs.backend.upload(np.array(terms, np.float32)).T
    similarity = METRICS["SSIM-sk7"].compute(pairs)
    return (0.8 * edges * entropy + math.e) / (0.3 * edges * entropy + 0.5 * entropy + 0.7 * similarity + math.e)
