"""DISTS (Ding et al. 2020): the similarity of each VGG channel's mean and variation over the whole image.

1 - (sum alpha S1 + sum beta S2) / (sum alpha + sum beta), where S1 and S2 are SSIM's two ratios.
"""

from functools import cache
from pathlib import Path

import numpy as np

from splateval.backends.backend import Array
from splateval.backends.window import similarity
from splateval.metrics.backbones import load_l2_vgg, weights_name
from splateval.metrics.pairs import Pairs
from splateval.metrics.weights import FILES

_MEAN = np.array([0.485, 0.456, 0.406])
_DEVIATION = np.array([0.229, 0.224, 0.225])
_CONSTANT = 1e-6


@cache
def _channel_weights() -> np.ndarray:
    """Alpha and beta, which add up to 1."""
    tensors = FILES["dists"].tensors(None)
    weights = np.stack([tensors["alpha"].ravel(), tensors["beta"].ravel()])
    return weights / weights.sum()


def load(weights: Path | None) -> str:
    _channel_weights()
    load_l2_vgg(weights)
    return f"{weights_name('vgg')}, dists v0.1"


def dists(pairs: Pairs) -> Array:
    backend = pairs.backend
    gain, offset = (1 / pairs.data_range / _DEVIATION).astype(np.float32), (-_MEAN / _DEVIATION).astype(np.float32)
    stages = backend.feature_moments(pairs.renders, pairs.truths, load_l2_vgg(pairs.weights), gain, offset)
    # The first stage compares the images themselves, from 0 to 1.
    units = np.float32(pairs.data_range) ** np.array([1, 1, 2, 2], np.float32)
    moments = pairs.xp.concatenate([stages[0] / backend.upload(units), *stages[1:]], 1)
    of_means = similarity(moments[..., 0] ** 2, moments[..., 1] ** 2, _CONSTANT)
    of_variances = similarity(moments[..., 2], moments[..., 3], _CONSTANT)
    alpha, beta = backend.upload(_channel_weights())
    return (alpha * (1 - of_means) + beta * (1 - of_variances)).sum(1)
