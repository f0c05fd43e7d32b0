"""Checks a caller's arrays or tensors, and hands them to the right backend."""

import sys
import threading
import warnings
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

from splateval.errors import InputError
from splateval.images.options import check_data_range
from splateval.images.picture import check_values, range_of_type
from splateval.kernels.backend import Backend
from splateval.kernels.choice import cpu_backend, should_compile
from splateval.machine import usable_cores
from splateval.metrics.pairs import Pairs
from splateval.run.settings import PathLike, weights_folder

_COLOURS = (1, 3, 4)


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
        from splateval.kernels.plain.backend import PlainBackend

        if str(device) not in self._made:
            self._made[str(device)] = PlainBackend(device)
        return self._made[str(device)]


_backends = _Backends()


@dataclass
class Inputs:
    """`device` is None for NumPy input. `batched` says whether the caller gave a batch axis."""

    pairs: Pairs
    device: Any
    batched: bool
    needs_grad: bool

    def deliver(self, values: Any) -> Any:
        backend = self.pairs.backend
        if self.device is None:
            numbers = backend.download(values)().astype(np.float64)
            return numbers if self.batched else float(numbers[0])
        tensor = backend.to_torch(values)
        tensor = tensor if _type_name(self.pairs.truths[0].dtype) == "float64" else tensor.float()
        return tensor if self.batched else tensor[0]


def _is_tensor(image: Any) -> bool:
    return "torch" in sys.modules and isinstance(image, sys.modules["torch"].Tensor)


def _as_batch(image: Any, channels: str | None) -> Any:
    """A view of shape (images, height, width, channels)."""
    tensor = _is_tensor(image)
    first = tensor if channels is None else channels == "first"
    expected = "(H, W), (C, H, W) or (N, C, H, W)" if first else "(H, W), (H, W, C) or (N, H, W, C)"
    if image.ndim not in (2, 3, 4) or 0 in image.shape:
        raise InputError(f"expected the shape {expected}, and got {tuple(image.shape)}.")
    if image.ndim == 2:
        return image[None, ..., None]
    taken, other = (image.shape[-3], image.shape[-1]) if first else (image.shape[-1], image.shape[-3])
    if channels is None and taken > 4 and other in _COLOURS:
        raise InputError(
            f"expected {'a tensor' if tensor else 'an array'} of shape {expected}, and {tuple(image.shape)} seems to"
            f" have its channels at the other end. Say where they are with channels='first' or channels='last'."
        )
    batch = image if image.ndim == 4 else image[None]
    return batch if not first else batch.permute(0, 2, 3, 1) if tensor else batch.transpose(0, 2, 3, 1)


@cache
def _type_name(dtype: Any) -> str:
    return str(dtype).removeprefix("torch.")


def _extremes(values: Any) -> tuple[float, float]:
    """In the usual case one pass will do: as unsigned integers, negative floats and NaN are the largest of all."""
    if isinstance(values, np.ndarray) and values.dtype == np.float32:
        top = values.view(np.uint32).max().view(np.float32)
        if top > 0:
            return 0.0, float(top)
    return float(values.min()), float(values.max())


def _range_of(name: str, image: Any, data_range: float | None) -> float:
    kind = _type_name(image.dtype)
    if "int" not in kind and "float" not in kind and kind != "bool":
        raise InputError(f"{name} holds {kind} values; expected floats or integers.")
    data_range = data_range or range_of_type(kind)
    if data_range is None:
        raise InputError(f"{name} holds {kind} values, whose type implies no range. Give data_range.")
    if (kind, data_range) != ("uint8", 255):
        on_host = _is_tensor(image) and image.device.type == "cpu" and kind != "bfloat16"
        low, high = _extremes(image.detach().numpy() if on_host else image.detach() if _is_tensor(image) else image)
        check_values(name, low, high, data_range, "data_range")
        if "float" in kind and 0 < high <= 1 and data_range >= 255:
            warnings.warn(f"{name} has no value above 1, but data_range is {data_range:g}.", stacklevel=5)
    return float(data_range)


def _as_floats(image: Any, double: bool) -> Any:
    if _is_tensor(image):
        return image.double() if double else image.float()
    return image.astype(np.float64 if double else np.float32, copy=False)


def check_inputs(
    render: Any, gt: Any, with_network: bool, data_range: float | None, channels: str | None, weights: PathLike | None
) -> Inputs:
    tensors = _is_tensor(render)
    if not all(_is_tensor(image) if tensors else isinstance(image, np.ndarray) for image in (render, gt)):
        raise InputError(
            f"expected two torch tensors or two NumPy arrays, and got {type(render).__name__} and {type(gt).__name__}."
        )
    if render.shape != gt.shape:
        raise InputError(f"the render has the shape {tuple(render.shape)}, and the ground truth {tuple(gt.shape)}.")
    if tensors and render.device != gt.device:
        raise InputError(f"the render is on {render.device}, and the ground truth on {gt.device}.")
    if channels not in (None, "first", "last"):
        raise InputError(f"channels is 'first' or 'last', not {channels!r}.")
    check_data_range(data_range)
    x, y = _as_batch(render, channels), _as_batch(gt, channels)
    x_range, y_range = _range_of("the render", render, data_range), _range_of("the ground truth", gt, data_range)
    kinds = {_type_name(x.dtype), _type_name(y.dtype)}
    if y_range != 255 or kinds != {"uint8"}:
        double = "float64" in kinds
        x, y = _as_floats(x, double), _as_floats(y, double)
        x = x if x_range == y_range else x * y_range / x_range
    needs_grad = tensors and sys.modules["torch"].is_grad_enabled() and (x.requires_grad or y.requires_grad)
    if needs_grad or (tensors and x.device.type != "cpu"):
        backend = _backends.for_torch(x.device)
    else:
        backend = _backends.for_cpu(len(x) * x.shape[1] * x.shape[2], with_network)
    convert = backend.from_torch if tensors else backend.upload
    pairs = Pairs(
        [convert(image) for image in x], [convert(image) for image in y], y_range, backend, weights_folder(weights)
    )
    return Inputs(pairs, x.device if tensors else None, render.ndim == 4, needs_grad)
