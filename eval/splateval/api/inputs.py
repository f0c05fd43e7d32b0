"""Checks a caller's arrays or tensors, and hands them to the right backend."""

import sys
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from splateval.api import values
from splateval.backends.backend import Array, Backend
from splateval.backends.choice import backend_for
from splateval.errors import InputError
from splateval.images.formats import Samples
from splateval.images.options import MASK_POLICIES
from splateval.images.picture import mask_of
from splateval.images.prepare import mask_weights
from splateval.metrics.metric import Metric
from splateval.metrics.pairs import Pairs

_COLOURS = (1, 3, 4)
_NAMES = ("the render", "the ground truth")


class _Form(NamedTuple):
    """All that follows from the inputs' shape and types, which seldom change from call to call."""

    channels_first: bool
    ranges: tuple[float, float]
    range_given: bool
    kinds: list[str]
    kind: str  # in which both are scored


class Inputs(NamedTuple):
    """`groups` has all pairs together, or each alone with its mask. `batched` says that there was a batch axis."""

    groups: list[Pairs]
    backend: Backend
    tensors: bool
    batched: bool
    needs_grad: bool
    double: bool

    def compute(self, metric: Metric) -> Array:
        def work() -> Array:
            if len(self.groups) == 1:
                return metric.compute(self.groups[0])
            return self.backend.xp.concatenate([metric.compute(pairs) for pairs in self.groups])

        return work() if self.needs_grad else self.backend.run(work)

    def deliver(self, scores: Array) -> Any:
        if not self.tensors:
            numbers = self.backend.download(scores)()
            return numbers.astype(np.float64) if self.batched else numbers.item()
        tensor = self.backend.to_torch(scores)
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


@lru_cache(256)
def _form(shape: Any, x_type: Any, y_type: Any, tensors: bool, channels: str | None, data_range: float | None) -> _Form:
    first = _channels_come_first(shape, tensors, channels)
    kinds = [values.type_name(x_type), values.type_name(y_type)]
    ranges = values.range_of(_NAMES[0], kinds[0], data_range), values.range_of(_NAMES[1], kinds[1], data_range)
    if kinds == ["uint8", "uint8"] and ranges[1] == 255:
        return _Form(first, ranges, bool(data_range), kinds, "uint8")
    return _Form(first, ranges, bool(data_range), kinds, "float64" if "float64" in kinds else "float32")


def _check_range(image: Any, side: int, form: _Form, alone: bool, needs_grad: bool) -> None:
    """A render may have outliers, or be dark. The range is judged by the ground truth, if there is one."""
    name, kind, data_range = _NAMES[side], form.kinds[side], form.ranges[side]
    if not isinstance(image, np.ndarray):  # torch cannot reduce uint16
        image = values.on_host(image) if image.is_cpu or kind == "uint16" else image.detach()
    peak = values.check_bounds(name, image, data_range, allow_outliers=side == 0)
    if form.range_given:
        if "float" in kind:
            values.doubt_range(name, peak, data_range)
    elif kind == "uint16":
        if side == 1 or alone or form.kinds[1] != kind:
            values.check_depth(name, image, peak, data_range)
    elif (side == 1 or alone) and peak < 0.01 and not needs_grad:  # a dark patch must not end a training
        values.check_depth(name, image, peak, data_range)


def _as_floats(image: Any, side: int, form: _Form) -> Any:
    """In the ground truth's range."""
    if isinstance(image, np.ndarray):
        floats = image.astype(form.kind, copy=False)
    else:
        floats = image.double() if form.kind == "float64" else image.float()
    return floats if form.ranges[side] == form.ranges[1] else floats * form.ranges[1] / form.ranges[side]


def _images(given: Any, channels_first: bool) -> list[Any]:
    """Views of shape (height, width, channels)."""
    if isinstance(given, np.ndarray) and min(given.strides) < 0:  # torch takes no reversed axis
        given = given.copy()
    if given.ndim == 2:
        return [given[..., None]]
    if channels_first:
        given = np.moveaxis(given, -3, -1) if isinstance(given, np.ndarray) else given.movedim(-3, -1)
    return [given] if given.ndim == 3 else [given.squeeze(0)] if len(given) == 1 else list(given)


def _masks(mask: Any, shape: tuple[int, ...], channels_first: bool, pairs: Pairs) -> list[np.ndarray]:
    """One (height, width) mask for each pair."""
    if not hasattr(mask, "shape"):
        raise InputError(f"the mask must be a torch tensor or a NumPy array, not {type(mask).__name__}.")
    mask = values.on_host(mask)
    count, (height, width, channels) = len(pairs.renders), pairs.renders[0].shape
    if mask.ndim == 3 and mask.shape[1:] == (height, width) and (len(shape) == 4 or len(mask) == 1):
        planes = list(mask[..., None])
    else:
        planes = _images(mask, channels_first) if 2 <= mask.ndim <= 4 else []
    if len(planes) not in (1, count) or planes[0].shape not in ((height, width, 1), (height, width, channels)):
        raise InputError(
            f"the mask has the shape {mask.shape}, and the images {tuple(shape)}. Give it as ({height}, {width}),"
            " as one such plane for each image, or in the images' own shape with one channel."
        )
    return [mask_of(Samples(plane), "given as mask=") for plane in planes] * (count // len(planes))


def _masked(pairs: Pairs, masks: list[np.ndarray], policy: str | None) -> list[Pairs]:
    if policy not in MASK_POLICIES:
        raise InputError(f"a mask needs a policy, since papers differ. Give mask_policy, one of {MASK_POLICIES}.")
    groups = []
    for render, truth, mask in zip(pairs.renders, pairs.truths, masks, strict=True):
        weights, inside, fill = mask_weights(mask, policy)
        kept = pairs.backend.upload(weights[..., None])
        x, y = (image * kept + (1 - kept) * (fill * pairs.data_range) for image in (render, truth))
        groups.append(replace(pairs, renders=[x], truths=[y], inside=inside, mask_policy=policy))
    return groups


def check_inputs(
    render: Any,
    gt: Any,
    with_network: bool,
    weights: Path | None,
    data_range: float | None = None,
    channels: str | None = None,
    mask: Any = None,
    mask_policy: str | None = None,
    check_range: bool = True,
) -> Inputs:
    """Without ground truth, the renders stand in for it."""
    alone = gt is None
    gt = render if alone else gt
    tensors = not (isinstance(render, np.ndarray) and isinstance(gt, np.ndarray))
    torch: Any = sys.modules.get("torch")
    if tensors and not (torch and isinstance(render, torch.Tensor) and isinstance(gt, torch.Tensor)):
        raise InputError(
            f"expected two torch tensors or two NumPy arrays, and got {type(render).__name__} and {type(gt).__name__}."
        )
    if data_range is not None:
        data_range = values.checked_range(data_range)
    shape, gt_shape = render.shape, gt.shape
    if 4 in shape or 4 in gt_shape:
        axis = -3 if _channels_come_first(shape, tensors, channels) else -1
        render, gt = values.without_alpha(dict(zip(_NAMES, (render, gt), strict=True)), axis, data_range)
        shape, gt_shape = render.shape, gt.shape
    if shape != gt_shape:
        raise InputError(f"the render has the shape {tuple(shape)}, and the ground truth {tuple(gt_shape)}.")
    if tensors and render.device != gt.device:
        raise InputError(f"the render is on {render.device}, and the ground truth on {gt.device}.")
    form = _form(shape, render.dtype, gt.dtype, tensors, channels, data_range)
    needs_grad = tensors and (render.requires_grad or gt.requires_grad) and torch.is_grad_enabled()
    if form.kind != "uint8":
        if check_range:
            _check_range(render, 0, form, alone, needs_grad)
            if not alone:
                _check_range(gt, 1, form, alone, needs_grad)
        render = _as_floats(render, 0, form)
        gt = render if alone else _as_floats(gt, 1, form)
    x, y = _images(render, form.channels_first), _images(gt, form.channels_first)
    device = str(render.device) if needs_grad or (tensors and not render.is_cpu) else None
    backend = backend_for(device, len(x) * x[0].shape[0] * x[0].shape[1], with_network)
    convert = backend.from_torch if tensors else backend.upload
    pairs = Pairs([*map(convert, x)], [*map(convert, y)], form.ranges[1], backend, weights)
    groups = [pairs] if mask is None else _masked(pairs, _masks(mask, shape, form.channels_first, pairs), mask_policy)
    return Inputs(groups, backend, tensors, len(shape) == 4, needs_grad, form.kind == "float64")
