"""Local means and variances that stay accurate in float32."""

from collections.abc import Sequence
from typing import Any

import torch
from torch.nn import functional

from splateval.backends.window import Window


def padded(images: torch.Tensor, window: Window) -> torch.Tensor:
    mode = "reflect" if window.border == "reflect" else "constant"
    return functional.pad(images, (window.padding,) * 4, mode) if window.padding else images


def local_moments(values: torch.Tensor, taps: Sequence[float]) -> tuple[torch.Tensor, torch.Tensor]:
    """The mean and variance of every complete window.

    E[x²] - E[x]² loses 1e-7 of x² to rounding, which is 5e-4 of SSIM on a bright flat area.
    Offsets from the window's centre are exactly zero there. The two axes combine by the law
    of total variance.
    """
    return _LocalMoments.apply(values, taps)


class _LocalMoments(torch.autograd.Function):
    """With its gradient written out, since autograd would keep and pad an image for every tap."""

    @staticmethod
    def forward(context: Any, values: torch.Tensor, taps: Sequence[float]) -> tuple[torch.Tensor, torch.Tensor]:
        row_means, row_variances = _moments_along(values, taps, -1)
        mean, variance = _moments_along(row_means, taps, -2)
        for position, tap in enumerate(taps):
            variance.add_(row_variances.narrow(-2, position, mean.shape[-2]), alpha=tap)
        context.save_for_backward(values, mean)
        context.taps = taps
        return mean, variance

    @staticmethod
    def backward(context: Any, of_mean: torch.Tensor, of_variance: torch.Tensor) -> tuple[torch.Tensor, None]:
        values, mean = context.saved_tensors
        constant = _spread(torch.addcmul(of_mean, mean, of_variance, value=-2), context.taps)
        return constant.addcmul_(values, _spread(of_variance, context.taps), value=2), None


def _spread(values: torch.Tensor, taps: Sequence[float]) -> torch.Tensor:
    """Hands each window's value back to its pixels, by their weights."""
    for axis in (-2, -1):
        shape = list(values.shape)
        shape[axis] += len(taps) - 1
        spread = values.new_zeros(shape)
        for position, tap in enumerate(taps):
            spread.narrow(axis, position, values.shape[axis]).add_(values, alpha=tap)
        values = spread
    return values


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
