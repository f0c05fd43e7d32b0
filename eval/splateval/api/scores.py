"""`measure`, and the options that every metric function takes."""

from __future__ import annotations

from functools import lru_cache
from typing import TYPE_CHECKING, Any, Literal, TypeAlias, TypedDict, Union

import numpy as np

from splateval.api.inputs import check_inputs
from splateval.errors import InputError, NotApplicableError
from splateval.images.options import MaskPolicy
from splateval.metrics.metric import Metric
from splateval.metrics.table import find_metric
from splateval.pipeline.settings import PathLike, weights_folder

if TYPE_CHECKING:
    import torch

Image: TypeAlias = Union[np.ndarray, "torch.Tensor"]
Values: TypeAlias = Any  # a tensor for tensors, and a float or an array for arrays
Channels: TypeAlias = Literal["first", "last"]
Correction: TypeAlias = Literal["none", "quadratic", "affine"]


class Options(TypedDict, total=False):
    """The keywords of `measure` that every metric function passes on."""

    data_range: float | None
    channels: Channels | None
    mask: Image | None
    mask_policy: MaskPolicy | None
    check_range: bool
    correction: Correction | None
    weights: PathLike | None


def measure(
    key: str,
    render: Image,
    gt: Image | None = None,
    *,
    data_range: float | None = None,
    channels: Channels | None = None,
    mask: Image | None = None,
    mask_policy: MaskPolicy | None = None,
    check_range: bool = True,
    correction: Correction | None = None,
    weights: PathLike | None = None,
    **options: str | float | bool,
) -> Values:
    """Any metric by its key, such as "SSIM-sk7". `splateval metrics` lists the keys.

    Tensors are (C, H, W) or (N, C, H, W), and NumPy arrays are (H, W, C) or (N, H, W, C). Grey images may be (H, W).
    The result has one value for each image: a tensor on the images' device for tensors, and a float or an array for
    arrays. Every metric function takes the following keywords too.

    Args:
        data_range: The value of white. By default it is 1 for floats, 255 for uint8 and 65535 for uint16.
        channels: Where the channels are, if not as above: "first" or "last".
        mask: Booleans or weights, where 1 is scored, as (H, W), (N, H, W), or the images' shape with one channel.
        mask_policy: What the mask means. "black" and "white" fill the outside with that colour, and score the whole
            frame. "dtu" fills with white, and takes PSNR and the other pixel errors over the inside alone.
            "dycheck" counts only the inside, for SSIM (with border="valid") and LPIPS too.
        check_range: Whether to refuse NaN, and values that do not fit the data range. A few outliers in the render
            are always allowed. On a GPU, this check waits for the device.
        correction: Fit the render's colours to the ground truth first.
        weights: A folder with the weights that `splateval weights` fetched.
        **options: The metric's own, as `splateval metrics --signatures` shows them.

    Examples:
        >>> import numpy as np, splateval
        >>> gt, render = np.zeros((8, 8, 3)), np.full((8, 8, 3), 0.1)
        >>> render[:, 4:] = 1
        >>> left = np.broadcast_to(np.arange(8) < 4, (8, 8))
        >>> round(splateval.measure("PSNR", render, gt, mask=left, mask_policy="dtu"), 3)
        20.0
    """
    metric = find_metric(key)
    if correction:
        options["correction"] = correction
    if options and not options.items() <= metric.options.items():
        changes = [(name, str(value)) for name, value in options.items() if (name, value) not in metric.options.items()]
        metric = _variant(key, metric.function, *changes)
    if gt is None:
        check_blind(metric)
    folder = weights_folder(weights) if metric.load else None
    inputs = check_inputs(render, gt, metric.uses_network, folder, data_range, channels, mask, mask_policy, check_range)
    scores = inputs.compute(metric)
    if metric.reduce:
        return metric.combine(list(inputs.backend.download(scores)()))
    check_defined(metric, scores)
    return inputs.deliver(scores)


@lru_cache(64)
def _variant(key: str, function: object, *changes: tuple[str, str]) -> Metric:
    """Checking the options takes as long as scoring a patch. `function` changes if a user registers the key again."""
    metric = find_metric(key)
    return metric.variant(metric.key, **dict(changes))


def check_blind(metric: Metric) -> None:
    if metric.needs_reference:
        raise InputError(f"{metric.key} needs a ground truth. Pass it after the render.")


def check_defined(metric: Metric, scores: Any) -> None:
    if metric.undefined and bool((scores != scores).any()):
        raise NotApplicableError(metric.why_undefined)
