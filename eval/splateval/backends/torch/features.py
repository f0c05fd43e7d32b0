"""Compares two images' features, a band at a time. Each pass over a band costs as much as a fast convolution."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache

import numpy as np
import torch

from splateval.backends.network import Comparison, Layer

# A layer (None for the images themselves), and a band of it in batches, through which the pairs' indices count.
Band = tuple[Layer | None, Sequence[torch.Tensor]]


def _each(batches: Iterable[torch.Tensor]) -> list[torch.Tensor]:
    """Indexing with a tensor would need an upload, and with it a wait for the device."""
    return [image for batch in batches for image in (batch.split(1) if len(batch) > 1 else [batch])]


def sum_pixels(values: torch.Tensor) -> torch.Tensor:
    """Row by row, which keeps a float32 sum accurate in any memory order."""
    return values.sum(-1).sum(-1)


@cache
def _root_of_head(layer: Layer, device: torch.device) -> torch.Tensor:
    with torch.inference_mode(False):
        return torch.tensor(layer.head, dtype=torch.float32).sqrt().to(device)[:, None, None]


def _lengths(features: torch.Tensor, comparison: Comparison) -> torch.Tensor:
    dtype = torch.promote_types(features.dtype, torch.float32)
    norm = torch.linalg.vector_norm(features, dim=1, keepdim=True, dtype=dtype)
    if comparison.inside_root:
        norm = (norm.square() + comparison.inside_root).sqrt()
    return norm + comparison.outside_root


def distances(bands: Iterable[Band], pairs: np.ndarray, comparison: Comparison) -> list[torch.Tensor]:
    """x / |x| - y / |y| is (x - y |x| / |y|) / |x|, which takes one pass instead of three."""
    maps = defaultdict(list)
    for layer, batches in bands:
        features, lengths = _each(batches), _each(_lengths(batch, comparison) for batch in batches)
        rows = []
        for a, b in pairs.tolist():
            gap = torch.addcmul(features[a], features[b], lengths[a] / lengths[b], value=-1)
            gap.mul_(_root_of_head(layer, gap.device))
            rows.append((torch.linalg.vector_norm(gap, dim=1) / lengths[a][:, 0]).square())
        maps[layer].append(torch.cat(rows))
        del batches, features, gap
    return [torch.cat(parts, 1) for parts in maps.values()]


def moments(bands: Iterable[Band], pairs: np.ndarray) -> list[torch.Tensor]:
    found = defaultdict(list)
    for layer, batches in bands:
        features = _each(batches)
        sides = [side(features[a], features[b]) for a, b in pairs.tolist() for side in (torch.add, torch.sub)]
        found[layer].append((batches[0].shape[2], torch.stack([_band_moments(values) for values in sides], 1)))
        del batches, features, sides
    return [_joined(parts).unflatten(1, (-1, 2)).permute(1, 3, 0, 2).flatten(2) for parts in found.values()]


def _band_moments(values: torch.Tensor) -> torch.Tensor:
    """(2, channels): means and variances."""
    count = values.shape[2] * values.shape[3]
    mean = sum_pixels(values) / count
    return torch.cat([mean, sum_pixels((values - mean[..., None, None]).square()) / count])


def _joined(parts: list[tuple[int, torch.Tensor]]) -> torch.Tensor:
    """The moments of all bands together, by the law of total variance."""
    height = sum(rows for rows, _ in parts)
    mean = torch.stack([band[0] * (rows / height) for rows, band in parts]).sum(0)
    variance = torch.stack([(band[1] + (band[0] - mean) ** 2) * (rows / height) for rows, band in parts]).sum(0)
    return torch.stack([mean, variance])
