"""Local means and variances that stay accurate in float32."""

from itertools import accumulate
from typing import Any

import torch
from torch.nn import functional

from splateval.backends.sliding import Taps, slide
from splateval.backends.window import Window


def padded(images: torch.Tensor, window: Window) -> torch.Tensor:
    mode = "reflect" if window.border == "reflect" else "constant"
    return functional.pad(images, (window.padding,) * 4, mode) if window.padding else images


def local_moments(values: torch.Tensor, taps: Taps) -> tuple[torch.Tensor, torch.Tensor]:
    """The mean and variance of every complete window of (images, channels, height, width) values.

    E[x²] - E[x]² loses 1e-7 of x² to rounding, which is 5e-4 of SSIM on a bright flat area. So both means
    are taken as offsets from the window's centre c, which are weighted sums of the steps between neighbours,
    and are exactly zero there. The variance is then (E[x²] - c²) - (E[x] - c)(E[x] + c).
    """
    return _LocalMoments.apply(values, taps)


class _LocalMoments(torch.autograd.Function):
    """With its gradient written out, since autograd would keep every step's image."""

    @staticmethod
    def forward(context: Any, values: torch.Tensor, taps: Taps) -> tuple[torch.Tensor, torch.Tensor]:
        middle, (height, width) = len(taps) // 2, (length - len(taps) + 1 for length in values.shape[2:])
        # The way from the centre to a pixel leads first down the centre's column, and then across.
        columns = values.narrow(3, middle, width)
        shift, square_shift = _offsets(columns, taps, -2)
        for total, across in zip((shift, square_shift), _offsets(values, taps, -1), strict=True):
            total.add_(slide(across, taps, -2))
        centre = columns.narrow(2, middle, height)
        mean = centre + shift
        context.save_for_backward(values, mean)
        context.taps = taps
        return mean, square_shift.addcmul_(shift, centre + mean, value=-1)

    @staticmethod
    def backward(context: Any, of_mean: torch.Tensor, of_variance: torch.Tensor) -> tuple[torch.Tensor, None]:
        values, mean = context.saved_tensors
        constant = _spread(torch.addcmul(of_mean, mean, of_variance, value=-2), context.taps)
        return constant.addcmul_(values, _spread(of_variance, context.taps), value=2), None


def _offsets(values: torch.Tensor, taps: Taps, axis: int) -> tuple[torch.Tensor, torch.Tensor]:
    """Along one axis, E[x] - c and E[x²] - c². A step counts for all the taps that lie beyond it."""
    before, after = (values.narrow(axis, start, values.shape[axis] - 1) for start in (0, 1))
    shares = list(accumulate(taps[:-1]))
    beyond = tuple(-share if place < len(taps) // 2 else 1 - share for place, share in enumerate(shares))
    steps = after - before
    return slide(steps, beyond, axis), slide((after + before).mul_(steps), beyond, axis)


def _spread(values: torch.Tensor, taps: Taps) -> torch.Tensor:
    """Hands each window's value back to its pixels, by their weights."""
    return slide(slide(functional.pad(values, (len(taps) - 1,) * 4), taps, -2), taps, -1)
