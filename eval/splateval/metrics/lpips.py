"""LPIPS v0.1 (Zhang et al. 2018): weighted distances between unit feature vectors, summed over layers."""

from pathlib import Path
from typing import Any

import numpy as np

from splateval.backends.backend import Array
from splateval.backends.network import Comparison
from splateval.metrics.networks.backbones import load_network, weights_name
from splateval.metrics.pairs import Pairs

_SHIFT = np.array([-0.030, -0.088, -0.188])
_SCALE = np.array([0.458, 0.448, 0.450])


def load(weights: Path | None, net: str = "vgg", **_: Any) -> str:
    load_network(net, weights)
    return weights_name(net)


def layer_distances(pairs: Pairs, net: str, input: str, epsilon: str) -> list[Array]:
    span, low = (2, -1) if input == "scaled" else (1, 0)
    comparison = Comparison(
        gain=(span / pairs.data_range / _SCALE).astype(np.float32),
        offset=((low - _SHIFT) / _SCALE).astype(np.float32),
        inside_root=1e-8 if epsilon == "inside" else 0,
        outside_root=1e-10 if epsilon == "outside" else 0,
    )
    return pairs.backend.feature_distances(pairs.renders, pairs.truths, load_network(net, pairs.weights), comparison)


def lpips(pairs: Pairs, **options: str) -> Array:
    distances = layer_distances(pairs, **options)
    if pairs.mask_policy == "dycheck":
        from splateval.metrics.masked import masked_distance

        return masked_distance(pairs, distances)
    return sum(layer.mean(2).mean(1) for layer in distances)
