"""Where in the image a score comes from. Each map is (height, width), for the first pair."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from splateval.backends.backend import Array
from splateval.metrics.lpips import layer_distances
from splateval.metrics.metric import Metric
from splateval.metrics.pairs import Pairs
from splateval.metrics.ssim import ssim_settings
from splateval.metrics.table import LPIPS, SSIM

if TYPE_CHECKING:
    import torch

BLOCK = 8


def _channel_mean(values: np.ndarray) -> np.ndarray:
    return np.einsum("hwc->hw", values) / values.shape[2]


def absolute_error(render: np.ndarray, truth: np.ndarray, data_range: float) -> np.ndarray:
    """Averaged over channels."""
    return _channel_mean(np.abs(np.subtract(render, truth, dtype=np.float32))) / np.float32(data_range)


def block_psnr_map(pairs: Pairs) -> np.ndarray:
    """The PSNR of the 8x8 block that each pixel lies in."""
    errors = _channel_mean(np.square(np.subtract(*pairs.arrays()[0], dtype=np.float32))) / pairs.data_range**2
    rows, columns = (np.arange(length) // BLOCK for length in errors.shape)
    for axis, blocks in enumerate((rows, columns)):
        sums = np.add.reduceat(errors, np.arange(0, len(blocks), BLOCK), axis)
        errors = sums / np.expand_dims(np.bincount(blocks), 1 - axis)
    with np.errstate(divide="ignore"):
        return (-10 * np.log10(errors)).astype(np.float32)[rows][:, columns]


def ssim_map(pairs: Pairs, metric: Metric = SSIM) -> np.ndarray:
    settings = ssim_settings(pairs.data_range, **metric.options)
    scores = pairs.backend.window_map(pairs.renders[0], pairs.truths[0], *settings)
    return _channel_mean(pairs.backend.download(scores)())


def ssim_part_maps(pairs: Pairs, metric: Metric) -> dict[str, np.ndarray]:
    """In each channel, SSIM is the product of these three."""
    from splateval.backends.torch.windows import local_moments, padded

    window, c1, c2 = ssim_settings(1, **metric.options)
    x, y = (side[:1] for side in pairs.tensors())
    (mx, vx), (my, vy), (_, vd) = (local_moments(padded(image, window), window.taps) for image in (x, y, x - y))
    spread = (vx * vy).clamp_min(0).sqrt()
    parts = {
        "luminance": (2 * mx * my + c1) / (mx * mx + my * my + c1),
        "contrast": (2 * spread + c2) / (vx + vy + c2),
        "structure": (vx + vy - vd + c2) / (2 * spread + c2),
    }
    return {name: part[0].mean(0).cpu().numpy() for name, part in parts.items()}


def enlarged_sum(pairs: Pairs, distances: list[Array]) -> torch.Tensor:
    """LPIPS per pixel: each layer's distances, enlarged to the image, and summed."""
    import torch

    size = tuple(pairs.truths[0].shape[:2])
    layers = (pairs.backend.to_torch(layer)[:, None] for layer in distances)
    return torch.cat([torch.nn.functional.interpolate(layer, size, mode="bilinear") for layer in layers], 1).sum(1)


def lpips_map(pairs: Pairs, metric: Metric = LPIPS) -> np.ndarray:
    metric.check(pairs)
    return enlarged_sum(pairs, layer_distances(pairs, **metric.options))[0].cpu().numpy()
