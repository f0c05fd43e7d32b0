"""The Fréchet Inception distance (Heusel et al. 2017), on torch-fidelity's Inception and resizing."""

from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import torch

from splateval.backends.backend import Array, distinct
from splateval.backends.precision import exact_convolutions
from splateval.errors import NotApplicableError
from splateval.extras import import_extra
from splateval.metrics.pairs import Pairs
from splateval.metrics.weights import FILES

_BATCH = 4


@cache
def _inception(weights: Path | None, device: torch.device) -> Any:
    library = import_extra("torch_fidelity", "torch-fidelity", "FID")
    path = str(FILES["inception"].fetch(weights))
    with torch.random.fork_rng(devices=[]):  # building it draws random numbers
        network = library.FeatureExtractorInceptionV3("inception", ["2048"], feature_extractor_weights_path=path)
    return network.to(device, memory_format=torch.channels_last)


def load(weights: Path | None) -> str:
    _inception(weights, torch.device("cpu"))
    return FILES["inception"].name


def inception_features(pairs: Pairs) -> Array:
    """(pairs, 2, 2048), for the render and the ground truth."""
    images, places = distinct(pairs.renders, pairs.truths)
    parts = []
    for start in range(0, len(images), _BATCH):
        batch = torch.stack([pairs.backend.to_torch(image) for image in images[start : start + _BATCH]])
        if batch.dtype != torch.uint8:
            batch = (batch * (255 / pairs.data_range)).round().clamp(0, 255).byte()
        with torch.no_grad(), exact_convolutions(batch.device):
            parts.append(_inception(pairs.weights, batch.device)(batch.permute(0, 3, 1, 2).expand(-1, 3, -1, -1))[0])
    features = torch.cat(parts)
    return pairs.backend.from_torch(torch.stack([torch.stack([features[a], features[b]]) for a, b in places.tolist()]))


def frechet_distance(features: list[np.ndarray]) -> float:
    """|m1 - m2|² + tr S1 + tr S2 - 2 tr sqrt(S1 S2).

    With S = R'R, the last trace is the sum of the singular values of R1 R2'. That is exact for
    the rank-deficient covariances of a test set, where a matrix root is slow and noisy.
    """
    if len(features) < 2:
        raise NotApplicableError("FID compares sets, and needs at least two views.")
    sets = np.array(features, np.float64).swapaxes(0, 1)
    means = sets.mean(1)
    a, b = np.asarray(np.linalg.qr((sets - means[:, None]) / np.sqrt(len(features) - 1), "r"))
    overlap = np.linalg.svd(a @ b.T, compute_uv=False).sum()
    return max(float(np.square(means[0] - means[1]).sum() + np.square(a).sum() + np.square(b).sum() - 2 * overlap), 0.0)
