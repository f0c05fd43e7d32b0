"""Checks of the values in a caller's arrays or tensors: their range, their alpha and their masks."""

import math
import warnings
from functools import cache
from numbers import Real
from typing import Any

import numpy as np

from splateval.errors import ImageError, InputError
from splateval.images.findings.depth import depths_holding
from splateval.images.picture import NO_DATA, PLAUSIBLE, check_values, range_of_type, unmarked_alpha

# Beyond these, the constants of SSIM leave float32.
_SMALLEST_RANGE, _LARGEST_RANGE = 1e-6, 1e12
# An unclamped render has outliers. When more of its values than this lie far outside, the range is wrong.
_OUTLIERS = 0.05


def on_host(values: Any) -> np.ndarray:
    if isinstance(values, np.ndarray):
        return values
    return (values.float() if type_name(values.dtype) == "bfloat16" else values).numpy(force=True)


@cache
def type_name(dtype: Any) -> str:
    return dtype.name if isinstance(dtype, np.dtype) else str(dtype).removeprefix("torch.")


def checked_range(data_range: Any) -> float:
    """A range that the caller gave, perhaps as a tensor with one value."""
    number = data_range.item() if getattr(data_range, "ndim", None) == 0 else data_range
    if (
        isinstance(number, bool)
        or not isinstance(number, Real)
        or not _SMALLEST_RANGE <= float(number) <= _LARGEST_RANGE
    ):
        raise InputError(
            f"data_range must be a number from {_SMALLEST_RANGE:g} to {_LARGEST_RANGE:g}, not {data_range!r}. Give the"
            " value of white, such as 1, 255 or 4095. It is never taken from the pixels, since the score would change."
        )
    return float(number)


def range_of(name: str, kind: str, data_range: float | None) -> float:
    if "int" not in kind and "float" not in kind and kind != "bool":
        raise InputError(f"{name} holds {kind} values; expected floats or integers.")
    data_range = data_range or range_of_type(kind)
    if data_range is None:
        raise InputError(f"{name} holds {kind} values, whose type implies no range. Give data_range.")
    return data_range


def check_bounds(name: str, values: Any, data_range: float, allow_outliers: bool) -> float:
    """Returns the largest value, apart from a sensor's mark for no data."""
    if isinstance(values, np.ndarray) and values.dtype == np.float32:
        # In the usual case one pass will do: as unsigned integers, negative floats and NaN are the largest of all.
        high = float(values.view(np.uint32).max().view(np.float32))
        if 0 < high <= PLAUSIBLE[1] * data_range:
            return high
    low, high = float(values.min()), float(values.max())
    if high == NO_DATA and type_name(values.dtype) == "uint16":
        high = float(values.max(initial=0, where=values != NO_DATA))
    floor, ceiling = PLAUSIBLE[0] * data_range, PLAUSIBLE[1] * data_range
    if allow_outliers and math.isfinite(low + high) and (low < floor or high > ceiling):
        one_pixel = 3
        if ((values < floor) | (values > ceiling)).sum() <= max(_OUTLIERS * math.prod(values.shape), one_pixel):
            return high
    try:
        check_values(name, low, high, data_range, "data_range")
    except ImageError as error:
        raise ImageError(f"{error} check_range=False turns this check off.") from None
    return high


def check_depth(name: str, values: Any, peak: float, type_range: float) -> None:
    """Refuse values that fill so little of their type's range that it is probably not theirs."""
    if not (depths := depths_holding(peak, type_range)):
        return
    if type_range == 1 and not ((values > 0) & (values < peak)).any():  # the darkest level of an 8-bit image
        return
    raise ImageError(
        f"{name} has no value above {peak:g}, as in {depths[0].words.replace('files', 'integers')}, and too large a"
        f" range gives too good a score. Give data_range={depths[0].true_range:.6g}, or data_range={type_range:g} if"
        " the image really is this dark."
    )


def doubt_range(name: str, peak: float, data_range: float) -> None:
    """For floats from 0 to 1 that come with the range of integers."""
    if 0 < peak <= 1 and data_range >= 255:
        warnings.warn(f"{name} has no value above 1, and data_range is {data_range:g}. Check it.", stacklevel=6)


def without_alpha(images: dict[str, Any], axis: int, data_range: float | None) -> list[Any]:
    """Opaque alpha is dropped, as in files. Four measured bands stay."""
    bands = {}
    for name, image in images.items():
        if image.ndim > 2 and image.shape[axis] == 4 and 0 not in image.shape:
            kind = type_name(image.dtype)
            pixels = np.moveaxis(on_host(image), axis, -1).reshape(-1, 1, 4)
            white = range_of(name, kind, data_range)
            bands[name] = pixels, NO_DATA if kind == "uint16" and pixels[..., 3].max() > white else white
    if not any(unmarked_alpha(pixels, opaque) for pixels, opaque in bands.values()):
        return list(images.values())
    for name, (pixels, opaque) in bands.items():
        if pixels[..., 3].min() < opaque * (1 - 0.5 / 255):
            raise ImageError(
                f"{name} is RGBA with transparent pixels. Put it on its background first, as"
                " rgb * alpha + background * (1 - alpha), or pass only its first three channels."
            )
    colours = (..., slice(3), *[slice(None)] * (-1 - axis))
    return [image[colours] if name in bands else image for name, image in images.items()]
