"""Fits each render's colours to its ground truth, as multinerf and gsplat do before scoring."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import torch

from splateval.errors import NotApplicableError
from splateval.metrics.pairs import Pairs, in_float64

_MARGIN = 0.5 / 255
_ROUNDS = 5
_CPU_CHUNK = 16384  # pixels whose features stay in cache


def _correct(pairs: Pairs, fit: Callable[[torch.Tensor, torch.Tensor], torch.Tensor]) -> Pairs:
    """`fit` maps a render's (channels, pixels) to corrected ones."""
    renders = []
    for render, truth in zip(pairs.renders, pairs.truths, strict=True):
        source = pairs.backend.to_torch(render)
        x, y = (
            in_float64(pairs.backend.to_torch(image).flatten(0, 1).T.contiguous()) / pairs.data_range
            for image in (render, truth)
        )
        corrected = (fit(x, y) * pairs.data_range).float().to(source.device)
        renders.append(pairs.backend.from_torch(corrected.T.contiguous().view(source.shape)))
    return replace(pairs, renders=renders)


def affine(pairs: Pairs) -> Pairs:
    return _correct(pairs, _fit_affine)


def quadratic(pairs: Pairs) -> Pairs:
    if (channels := pairs.truths[0].shape[2]) > 4:
        raise NotApplicableError(f"quadratic colour correction takes up to 4 bands, and the images have {channels}.")
    return _correct(pairs, _fit_quadratic)


def _fit_affine(x: torch.Tensor, y: torch.Tensor) -> torch.Tensor:
    """Regress the render on the ground truth, and invert."""
    x_mean, y_mean = x.mean(1, keepdim=True), y.mean(1, keepdim=True)
    centred = y - y_mean
    slope = ((x - x_mean) * centred).mean(1, keepdim=True) / centred.square().mean(1, keepdim=True).clamp_min(1e-8)
    offset = x_mean - slope * y_mean
    return ((x - offset) / torch.where(slope.abs() < 1e-8, 1, slope)).clamp(0, 1)


def _unsaturated(values: torch.Tensor) -> torch.Tensor:
    return (values >= _MARGIN) & (values <= 1 - _MARGIN)


def _features(z: torch.Tensor) -> torch.Tensor:
    return torch.cat([*(z[channel] * z[channel:] for channel in range(len(z))), z, torch.ones_like(z[:1])])


def _fit_quadratic(x: torch.Tensor, y: torch.Tensor) -> torch.Tensor:
    """Least squares on all products of two channels, over the pixels where nothing is clipped."""
    chunk = _CPU_CHUNK if x.device.type == "cpu" else 1 << 20
    usable, targets, parts = (values.split(chunk, 1) for values in (_unsaturated(x) & _unsaturated(y), y, x))
    for _ in range(_ROUNDS):
        gram: Any = 0
        moments: Any = 0
        for z, target, allowed in zip(parts, targets, usable, strict=True):
            features = _features(z)
            selected = features * (allowed & _unsaturated(z)).double()[:, None]
            gram, moments = gram + selected @ features.T, moments + selected @ target[..., None]
        fits = (torch.linalg.pinv(gram, rtol=1e-14, hermitian=True) @ moments)[..., 0]
        parts = tuple((fits @ _features(z)).clamp(0, 1) for z in parts)
    return torch.cat(parts, 1)
