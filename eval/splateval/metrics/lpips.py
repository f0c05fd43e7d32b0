"""LPIPS v0.1 (Zhang et al. 2018): weighted distances between unit feature vectors, summed over layers."""

from pathlib import Path
from typing import Any

import numpy as np

from splateval.backends.array import Array, add_up
from splateval.backends.network import Comparison
from splateval.metrics.backbones import load_network, weights_name
from splateval.metrics.pairs import Pairs

_SHIFT = np.array([-0.030, -0.088, -0.188])
_SCALE = np.array([0.458, 0.448, 0.450])


def load(weights: Path | None, net: str = "vgg", **_: Any) -> str:
    load_network(net, weights)
    return f"{weights_name(net)}, lpips v0.1"


def _layer_distances(pairs: Pairs, net: str, input: str, epsilon: str) -> list[Array]:
    span, low = (2, -1) if input == "scaled" else (1, 0)
    comparison = Comparison(
        gain=(span / pairs.data_range / _SCALE).astype(np.float32),
        offset=((low - _SHIFT) / _SCALE).astype(np.float32),
        inside_root=1e-8 if epsilon == "inside" else 0,
        outside_root=1e-10 if epsilon == "outside" else 0,
    )
    return pairs.backend.feature_distances(pairs.renders, pairs.truths, load_network(net, pairs.weights), comparison)


def lpips_maps(pairs: Pairs, **options: str) -> Array:
    """(pairs, height, width): each layer's distances, enlarged to the image, and summed."""
    height, width, _ = pairs.truths[0].shape
    return add_up(pairs.backend.enlarge(layer, height, width) for layer in pairs.shared(_layer_distances, **options))


def lpips(pairs: Pairs, **options: str) -> Array:
    if pairs.mask_policy == "dycheck":
        mask = pairs.mask()
        return (lpips_maps(pairs, **options) * mask).sum(2).sum(1) / mask.sum()
    return add_up(layer.mean(2).mean(1) for layer in pairs.shared(_layer_distances, **options))
