"""Checks a caller's arrays or tensors, and hands them to the right backend."""

import sys
import threading
import warnings
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from splateval.backends.backend import Backend
from splateval.backends.choice import cpu_backend, should_compile
from splateval.errors import InputError
from splateval.images.options import check_data_range
from splateval.images.picture import PLAUSIBLE, check_values, range_doubts, range_of_type
from splateval.machine import usable_cores
from splateval.metrics.pairs import Pairs

_COLOURS = (1, 3, 4)
_NAMES = ("the render", "the ground truth")


class _Backends(threading.local):
    """A backend serves one caller at a time, so each thread has its own."""

    def __init__(self) -> None:
        self._made: dict[Any, Backend] = {}
        self._pixels = 0

    def for_cpu(self, pixels: int, with_network: bool) -> Backend:
        """Compiles once the calls so far add up to enough work."""
        self._pixels += pixels
        key = ("compiled", with_network)
        if key not in self._made and should_compile(self._pixels, with_network):
            self._made[key] = cpu_backend(True, usable_cores())
        return self._made.get(key) or self.for_torch("cpu")

    def for_torch(self, device: Any) -> Backend:
        from splateval.backends.torch.backend import TorchBackend

        if str(device) not in self._made:
            self._made[str(device)] = TorchBackend(device)
        return self._made[str(device)]


_backends = _Backends()


class _Form(NamedTuple):
    """All that follows from the inputs' shape and types, which seldom change from call to call."""

    channels_first: bool
    ranges: tuple[float, float]
    kinds: list[str]
    kind: str  # in which both are scored


class Inputs(NamedTuple):
    """`batched` says whether the caller gave a batch axis."""

    pairs: Pairs
    tensors: bool
    batched: bool
    needs_grad: bool
    double: bool

    def deliver(self, values: Any) -> Any:
        backend = self.pairs.backend
        if not self.tensors:
            numbers = backend.download(values)()
            return numbers.astype(np.float64) if self.batched else numbers.item()
        tensor = backend.to_torch(values)
        tensor = tensor if self.double else tensor.float()
        return tensor if self.batched else tensor.squeeze(0)


def _channels_come_first(shape: tuple[int, ...], tensors: bool, channels: str | None) -> bool:
    if channels not in (None, "first", "last"):
        raise InputError(f"channels is 'first' or 'last', not {channels!r}.")
    first = tensors if channels is None else channels == "first"
    expected = "(H, W), (C, H, W) or (N, C, H, W)" if first else "(H, W), (H, W, C) or (N, H, W, C)"
    if len(shape) not in (2, 3, 4) or 0 in shape:
        raise InputError(f"expected the shape {expected}, and got {tuple(shape)}.")
    if channels is None and len(shape) > 2:
        taken, other = (shape[-3], shape[-1]) if first else (shape[-1], shape[-3])
        if taken > 4 and other in _COLOURS:
            raise InputError(
                f"expected {'a tensor' if tensors else 'an array'} of shape {expected}, and {tuple(shape)} seems to"
                f" have its channels at the other end. Say where they are with channels='first' or channels='last'."
            )
    return first


def _range_of(name: str, kind: str, data_range: float | None) -> float:
    if "int" not in kind and "float" not in kind and kind != "bool":
        raise InputError(f"{name} holds {kind} values; expected floats or integers.")
    data_range = data_range or range_of_type(kind)
    if data_range is None:
        raise InputError(f"{name} holds {kind} values, whose type implies no range. Give data_range.")
    return float(data_range)


@lru_cache(256)
def _form(shape: Any, x_type: Any, y_type: Any, tensors: bool, channels: str | None, data_range: float | None) -> _Form:
    first = _channels_come_first(shape, tensors, channels)
    check_data_range(data_range)
    kinds = [str(dtype).removeprefix("torch.") if tensors else dtype.name for dtype in (x_type, y_type)]
    ranges = _range_of(_NAMES[0], kinds[0], data_range), _range_of(_NAMES[1], kinds[1], data_range)
    is_bytes = kinds == ["uint8", "uint8"] and ranges[1] == 255
    return _Form(first, ranges, kinds, "uint8" if is_bytes else "float64" if "float64" in kinds else "float32")


def _bounds(values: Any, data_range: float) -> tuple[float, float]:
    """In the usual case one pass will do: as unsigned integers, negative floats and NaN are the largest of all."""
    if isinstance(values, np.ndarray) and values.dtype == np.float32:
        top = values.view(np.uint32).max().view(np.float32)
        if 0 < top <= PLAUSIBLE[1] * data_range:
            return 0.0, float(top)
    return float(values.min()), float(values.max())


def _as_floats(image: Any, side: int, form: _Form) -> Any:
    """Checked, and in the ground truth's range."""
    name, kind, data_range = _NAMES[side], form.kinds[side], form.ranges[side]
    if isinstance(image, np.ndarray):
        values, floats = image, image.astype(form.kind, copy=False)
    else:
        values = image.detach().numpy() if image.is_cpu and kind != "bfloat16" else image.detach()
        floats = image.double() if form.kind == "float64" else image.float()
    low, high = _bounds(values, data_range)
    check_values(name, low, high, data_range, "data_range")
    for doubt in range_doubts(high, data_range, "data_range") if kind != "uint8" else ():
        warnings.warn(f"in {name}, {doubt}.", stacklevel=5)
    return floats if data_range == form.ranges[1] else floats * form.ranges[1] / data_range


def _images(given: Any, channels_first: bool) -> list[Any]:
    """Views of shape (height, width, channels)."""
    if isinstance(given, np.ndarray) and min(given.strides) < 0:  # torch takes no reversed axis
        given = given.copy()
    if given.ndim == 2:
        return [given[..., None]]
    if channels_first:
        given = np.moveaxis(given, -3, -1) if isinstance(given, np.ndarray) else given.movedim(-3, -1)
    return [given] if given.ndim == 3 else [given.squeeze(0)] if len(given) == 1 else list(given)


def check_inputs(
    render: Any, gt: Any, with_network: bool, data_range: float | None, channels: str | None, weights: Path | None
) -> Inputs:
    tensors = not (isinstance(render, np.ndarray) and isinstance(gt, np.ndarray))
    torch: Any = sys.modules.get("torch")
    if tensors and not (torch and isinstance(render, torch.Tensor) and isinstance(gt, torch.Tensor)):
        raise InputError(
            f"expected two torch tensors or two NumPy arrays, and got {type(render).__name__} and {type(gt).__name__}."
        )
    if render.shape != gt.shape:
        raise InputError(f"the render has the shape {tuple(render.shape)}, and the ground truth {tuple(gt.shape)}.")
    if tensors and render.device != gt.device:
        raise InputError(f"the render is on {render.device}, and the ground truth on {gt.device}.")
    form = _form(render.shape, render.dtype, gt.dtype, tensors, channels, data_range and float(data_range))
    if form.kind != "uint8":
        render, gt = _as_floats(render, 0, form), _as_floats(gt, 1, form)
    x, y = _images(render, form.channels_first), _images(gt, form.channels_first)
    needs_grad = tensors and torch.is_grad_enabled() and (render.requires_grad or gt.requires_grad)
    if needs_grad or (tensors and not render.is_cpu):
        backend = _backends.for_torch(render.device)
    else:
        backend = _backends.for_cpu(len(x) * x[0].shape[0] * x[0].shape[1], with_network)
    convert = backend.from_torch if tensors else backend.upload
    pairs = Pairs([*map(convert, x)], [*map(convert, y)], form.ranges[1], backend, weights)
    return Inputs(pairs, tensors, render.ndim == 4, needs_grad, form.kind == "float64")
