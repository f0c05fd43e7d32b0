"""Local means and variances that stay accurate in float32."""

from collections.abc import Sequence

import torch
from torch.nn import functional

from splateval.kernels.window import Window


def padded(images: torch.Tensor, window: Window) -> torch.Tensor:
    mode = "reflect" if window.border == "reflect" else "constant"
    return functional.pad(images, (window.padding,) * 4, mode) if window.padding else images


def local_moments(values: torch.Tensor, taps: Sequence[float]) -> tuple[torch.Tensor, torch.Tensor]:
    """The mean and variance of every complete window.

    E[x²] - E[x]² loses 1e-7 of x² to rounding, which is 5e-4 of SSIM on a bright flat area.
    Offsets from the window's centre are exactly zero there. The two axes combine by the law
    of total variance.
    """
    row_means, row_variances = _moments_along(values, taps, -1)
    mean, variance = _moments_along(row_means, taps, -2)
    for position, tap in enumerate(taps):
        variance.add_(row_variances.narrow(-2, position, mean.shape[-2]), alpha=tap)
    return mean, variance


def _moments_along(values: torch.Tensor, taps: Sequence[float], axis: int) -> tuple[torch.Tensor, torch.Tensor]:
    length, middle = values.shape[axis] - len(taps) + 1, len(taps) // 2
    centre = values.narrow(axis, middle, length)
    shift, square = torch.zeros_like(centre), torch.zeros_like(centre)
    for position, tap in enumerate(taps):
        if position != middle:
            offset = values.narrow(axis, position, length) - centre
            shift.add_(offset, alpha=tap)
            square.addcmul_(offset, offset, value=tap)
    return centre + shift, square.addcmul_(shift, shift, value=-1)
