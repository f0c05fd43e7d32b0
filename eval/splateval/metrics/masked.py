"""DyCheck's masked SSIM and LPIPS (Gao et al. 2022)."""

import torch

from splateval.backends.backend import Array
from splateval.backends.window import Window
from splateval.errors import NotApplicableError
from splateval.metrics.maps import enlarged_sum
from splateval.metrics.pairs import Pairs, in_float64


def _mask(pairs: Pairs) -> torch.Tensor:
    assert pairs.inside is not None
    return pairs.backend.to_torch(pairs.backend.upload(pairs.inside))


def _slide(values: torch.Tensor, taps: tuple[float, ...], axis: int) -> torch.Tensor:
    length = values.shape[axis] - len(taps) + 1
    total = values.narrow(axis, 0, length) * taps[0]
    for position, tap in enumerate(taps[1:], start=1):
        total.add_(values.narrow(axis, position, length), alpha=tap)
    return total


def partial_ssim(pairs: Pairs, window: Window, c1: float, c2: float) -> Array:
    """SSIM from partial convolutions, rescaled by the count of masked-in taps. Empty windows score 1."""
    if window.border != "valid":
        raise NotApplicableError("the dycheck mask policy defines SSIM only with border=valid. Use --protocol dycheck.")
    size = len(window.taps)
    mask, gains = in_float64(_mask(pairs)), {}
    for axis in (-1, -2):
        count = _slide(mask, (1.0,) * size, axis)
        mask, gains[axis] = (count > 0).double(), torch.where(count > 0, size / count, 0)

    def blur(values: torch.Tensor) -> torch.Tensor:  # masked-out pixels are zero already
        for axis, gain in gains.items():
            values = _slide(values, window.taps, axis).mul_(gain)
        return values

    renders, truths = pairs.tensors()
    scores = []
    for x, y in zip(in_float64(renders).flatten(0, 1), in_float64(truths).flatten(0, 1), strict=True):
        mx, my = blur(x), blur(y)
        vx, vy = (blur(x * x) - mx * mx).clamp_min_(0), (blur(y * y) - my * my).clamp_min_(0)
        limit = (vx * vy).sqrt_()
        cxy = (blur(x * y) - mx * my).clamp_(-limit, limit)
        scores.append(((2 * mx * my + c1) * (2 * cxy + c2) / ((mx * mx + my * my + c1) * (vx + vy + c2))).mean())
    return pairs.backend.from_torch(torch.stack(scores).view(len(renders), -1).mean(1).to(renders))


def masked_distance(pairs: Pairs, distances: list[Array]) -> Array:
    mask = _mask(pairs)
    return pairs.backend.from_torch((enlarged_sum(pairs, distances) * mask).sum(2).sum(1) / mask.sum())
