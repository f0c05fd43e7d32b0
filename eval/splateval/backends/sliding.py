"""Weighted sums along one axis of a tensor, for the torch backend and for metrics that are written in torch."""

from functools import lru_cache

import torch
from torch.nn import functional

from splateval.backends.precision import exact_convolutions

Taps = tuple[float, ...]


def slide(values: torch.Tensor, taps: Taps, axis: int) -> torch.Tensor:
    """The weighted sum of each complete run of values. `axis` is -1 or -2."""
    # A pass for each tap is faster in a CPU's cache. On a GPU, each pass goes through memory.
    return _tap_by_tap(values, taps, axis) if values.is_cpu else _convolved(values, taps, axis)


def _tap_by_tap(values: torch.Tensor, taps: Taps, axis: int) -> torch.Tensor:
    length = values.shape[axis] - len(taps) + 1
    total = values.narrow(axis, 0, length) * taps[0]
    for position, tap in enumerate(taps[1:], start=1):
        total.add_(values.narrow(axis, position, length), alpha=tap)
    return total


@lru_cache(64)
def _filters(taps: Taps, count: int, device: torch.device, dtype: torch.dtype) -> torch.Tensor:
    with torch.inference_mode(False):
        return torch.tensor([[taps]] * count, dtype=dtype).to(device)


def _convolved(values: torch.Tensor, taps: Taps, axis: int) -> torch.Tensor:
    planes = values.reshape(1, -1, *values.shape[-2:])
    filters = _filters(taps, planes.shape[1], values.device, values.dtype).unsqueeze(-1 if axis == -2 else -2)
    with exact_convolutions(values.device):
        sums = functional.conv2d(planes, filters, groups=len(filters))
    return sums.reshape(*values.shape[:-2], *sums.shape[-2:])
