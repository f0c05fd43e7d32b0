"""DyCheck's masked SSIM (Gao et al. 2022)."""

import torch

from splateval.backends.backend import Array
from splateval.backends.sliding import slide
from splateval.backends.window import Window, similarity, similarity_of
from splateval.errors import NotApplicableError
from splateval.metrics.pairs import Pairs, in_float64


def partial_ssim_maps(pairs: Pairs, window: Window, c1: float, c2: float) -> Array:
    """SSIM from partial convolutions, rescaled by the count of masked-in taps. Empty windows score 1."""
    if window.border != "valid":
        raise NotApplicableError("the dycheck mask policy defines SSIM only with border=valid. Use --protocol dycheck.")
    size = len(window.taps)
    mask, gains = in_float64(pairs.backend.to_torch(pairs.mask())), {}
    for axis in (-1, -2):
        count = slide(mask, (1.0,) * size, axis)
        mask, gains[axis] = (count > 0).double(), torch.where(count > 0, size / count, 0)

    def blur(values: torch.Tensor) -> torch.Tensor:  # masked-out pixels are zero already
        for axis, gain in gains.items():
            values = slide(values, window.taps, axis).mul_(gain)
        return values

    def channel_map(x: torch.Tensor, y: torch.Tensor) -> torch.Tensor:
        mx, my = blur(x), blur(y)
        vx, vy = (blur(x * x) - mx * mx).clamp_min_(0), (blur(y * y) - my * my).clamp_min_(0)
        limit = (vx * vy).sqrt_()
        cxy = (blur(x * y) - mx * my).clamp_(-limit, limit)
        return similarity_of(mx, my, c1) * similarity(vx + vy + 2 * cxy, vx + vy - 2 * cxy, c2)

    renders, truths = pairs.tensors()
    images = zip(in_float64(renders), in_float64(truths), strict=True)
    maps = [torch.stack([*map(channel_map, x, y)]).mean(0) for x, y in images]
    return pairs.backend.from_torch(torch.stack(maps).to(renders))
