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


def _correct(pairs: Pairs, fit: Callable[[torch.Tensor, torch.Tensor, float], torch.Tensor]) -> Pairs:
    """`fit` gets two (channels, height, width) images and their range, and corrects the first."""
    renders = []
    for pair in zip(pairs.renders, pairs.truths, strict=True):
        x, y = (pairs.backend.to_torch(image).permute(2, 0, 1) for image in pair)
        corrected = fit(x.contiguous(), y.contiguous(), pairs.data_range).float().to(x.device)
        # In the render's own memory order, which the ground truth shares.
        arranged = corrected.permute(1, 2, 0)
        renders.append(pairs.backend.from_torch(arranged if x.is_contiguous() else arranged.contiguous()))
    return replace(pairs, renders=renders)


def affine(pairs: Pairs) -> Pairs:
    return _correct(pairs, _fit_affine)


def quadratic(pairs: Pairs) -> Pairs:
    if (channels := pairs.truths[0].shape[2]) > 4:
        raise NotApplicableError(f"quadratic colour correction takes up to 4 bands, and the images have {channels}.")
    return _correct(pairs, _fit_quadratic)


def _channel_mean(row_sums: torch.Tensor, width: int) -> torch.Tensor:
    return row_sums.mean(1)[:, None, None] / width


def _fit_affine(x: torch.Tensor, y: torch.Tensor, data_range: float) -> torch.Tensor:
    """Regress the render on the ground truth, and invert. Centred values and sums by row keep float32 accurate."""
    width = x.shape[2]
    x_mean, y_mean = (_channel_mean(image.sum(2, dtype=torch.float32), width) for image in (x, y))
    x, y = x - x_mean, y - y_mean
    variance = _channel_mean(torch.linalg.vector_norm(y, dim=2).square(), width).clamp_min(1e-8 * data_range**2)
    slope = _channel_mean(y.mul_(x).sum(2), width) / variance
    return x.div_(torch.where(slope.abs() < 1e-8, 1, slope)).add_(y_mean).clamp_(0, data_range)


def _unsaturated(values: torch.Tensor) -> torch.Tensor:
    return (values >= _MARGIN) & (values <= 1 - _MARGIN)


def _features(z: torch.Tensor) -> torch.Tensor:
    return torch.cat([*(z[channel] * z[channel:] for channel in range(len(z))), z, torch.ones_like(z[:1])])


def _fit_quadratic(render: torch.Tensor, truth: torch.Tensor, data_range: float) -> torch.Tensor:
    """Least squares on all products of two channels, over the pixels where nothing is clipped."""
    x, y = (in_float64(image.flatten(1)) / data_range for image in (render, truth))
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
    return torch.cat(parts, 1).mul_(data_range).view(render.shape)
