"""Reads one file as pixels with a known range and no transparency."""

import math
from pathlib import Path
from typing import NamedTuple

import numpy as np

from splateval.errors import ImageError
from splateval.images.fingerprints import bytes_hash
from splateval.images.formats import Samples, decode, reading_errors
from splateval.images.options import Reading, parse_colour

# Renders overshoot a little, and sensors exceed their nominal range. Beyond this, the range is wrong.
PLAUSIBLE = (-0.5, 2.5)
# What sensors write into a 16-bit file where they measured nothing.
NO_DATA = 65535


class Picture(NamedTuple):
    """`pixels` is (height, width, channels), uint8 or float32. `choices` names those of `Reading` that mattered.

    `orientation` is the file's rotation tag, which is not applied. `range_assumed` says that nothing but a type of
    more than 8 bits speaks for the data range.
    """

    pixels: np.ndarray
    data_range: float
    choices: tuple[str, ...] = ()
    lossy: bool = False
    orientation: int = 1
    range_assumed: bool = False
    out_of_range: bool = False


def range_of_type(type_name: str) -> float | None:
    return 1.0 if "float" in type_name else {"bool": 1.0, "uint8": 255.0, "uint16": 65535.0}.get(type_name)


def check_values(name: str, low: float, high: float, data_range: float, option: str) -> None:
    if not math.isfinite(low) or not math.isfinite(high):
        raise ImageError(f"{name} holds NaN or infinite values. Fix what produced it.")
    if low < PLAUSIBLE[0] * data_range or high > PLAUSIBLE[1] * data_range:
        raise ImageError(
            f"{name} holds values from {low:g} to {high:g}, far outside the range 0 to {data_range:g}."
            f" Give the true range with {option}, or rescale the values."
        )


def read_samples(path: Path, expected_hash: str | None = None) -> Samples:
    with reading_errors(path):
        data = path.read_bytes()
    if expected_hash and bytes_hash(data) != expected_hash:
        raise ImageError(f"{path} has changed since it was checked. Score it again once rendering has finished.")
    return decode(path, data)


def read_picture(path: Path, reading: Reading, expected_hash: str | None = None) -> Picture:
    return picture_of(read_samples(path, expected_hash), path, reading)


def picture_of(samples: Samples, name: Path | str, reading: Reading) -> Picture:
    """Grey becomes three equal channels, so that a picture scores the same however it was saved."""
    values = samples.values
    type_range = samples.largest or range_of_type(values.dtype.name)
    is_wide = values.dtype.itemsize > 1 or type_range is None
    if is_wide:
        data_range, pixels = _wide_range(name, values, reading.data_range or type_range), values.astype(np.float32)
        choices = ["data_range"]
    else:
        data_range, pixels, choices = 255.0, _eight_bit(values, int(type_range or 255)), []
    opaque = data_range
    if is_wide and type_range and type_range != data_range and pixels.shape[2] in (2, 4):
        opaque = _opaque_value(pixels[..., -1], type_range, data_range)
    alpha_kind = samples.alpha or unmarked_alpha(pixels, opaque)
    colours = pixels[..., :-1] if alpha_kind else pixels
    out_of_range = is_wide and _check_wide(name, colours, data_range, values.dtype.name)
    if colours.shape[2] == 1:
        colours = colours.repeat(3, 2)
    if alpha_kind and pixels[..., -1].min() < opaque:
        cover = pixels[..., -1:] / np.float32(opaque)
        behind = np.array(_background(name, reading), np.float32) * np.float32(data_range) * (1 - cover)
        colours = (colours if alpha_kind == "premultiplied" else colours * cover) + behind
        choices.append("background")
    return Picture(
        np.ascontiguousarray(colours),
        data_range,
        tuple(choices),
        lossy=samples.lossy,
        orientation=samples.orientation,
        range_assumed=is_wide and reading.data_range is None and data_range in (1, 65535),
        out_of_range=out_of_range,
    )


def unmarked_alpha(values: np.ndarray, opaque: float) -> str | None:
    """The kind of alpha that the last of four bands is, where the file cannot say, or None for a measured band.

    Alpha is opaque or clear nearly everywhere, and measurements are not.
    """
    if values.shape[2] != 4:
        return None
    band = values[..., 3]
    solid, clear = (band >= 0.98 * opaque).mean(), (band <= 0.02 * opaque).mean()
    if band.max() > 1.001 * opaque or solid < 0.01 or solid + clear < 0.75:
        return None
    # Straight colours exceed their alpha somewhere along an edge, and premultiplied ones never do.
    return "straight" if (values[..., :3] > values[..., 3:] + opaque / 255).any() else "premultiplied"


def _opaque_value(alpha: np.ndarray, type_range: float, data_range: float) -> float:
    """Alpha may be scaled like the colours, or keep the range of its type."""
    smaller, larger = sorted((type_range, data_range))
    return smaller if alpha.max() <= smaller else larger


def _eight_bit(values: np.ndarray, largest: int) -> np.ndarray:
    if largest == 255:
        return values.astype(np.uint8, copy=False)
    if 255 % largest == 0:
        return values * np.uint8(255 // largest)
    return values * np.float32(255) / np.float32(largest)


def _wide_range(name: Path | str, values: np.ndarray, data_range: float | None) -> float:
    if values.dtype.kind not in "iuf":
        raise ImageError(f"{name} holds {values.dtype} values, which are not pixels. Save real numbers.")
    if data_range is None:
        raise ImageError(f"{name} holds {values.dtype} values, whose type implies no range. Give it with --data-range.")
    return float(data_range)


def _check_wide(name: Path | str, pixels: np.ndarray, data_range: float, type_name: str) -> bool:
    """Whether any value lies outside the range. Some pixels without data do not make the range wrong."""
    low, high = float(pixels.min()), float(pixels.max())
    highest_measured = high
    if type_name == "uint16" and data_range < high == NO_DATA and (pixels == NO_DATA).mean() < 0.5:
        highest_measured = float(pixels.max(where=pixels != NO_DATA, initial=0))
    check_values(str(name), low, highest_measured, data_range, "--data-range")
    return low < 0 or high > data_range


def _background(name: Path | str, reading: Reading) -> tuple[float, ...]:
    if reading.background is None:
        raise ImageError(
            f"{name} has transparent pixels. Say what lies behind them with --background white, black or R,G,B."
        )
    return parse_colour(reading.background)


def read_mask(path: Path, expected_hash: str | None = None) -> np.ndarray:
    return mask_of(read_samples(path, expected_hash), path)


def mask_of(samples: Samples, name: Path | str) -> np.ndarray:
    """(height, width) from 0 to 1, where 1 is scored. Transparency, if there is any, is the mask."""
    values = samples.values.astype(np.float32)
    full = samples.largest or range_of_type(samples.values.dtype.name) or 1
    has_alpha = samples.alpha or unmarked_alpha(values, full)
    if has_alpha and values[..., -1].min() < full:
        mask = values[..., -1]
    else:
        mask = values[..., : -1 if has_alpha else None].max(2)
    if not 0 <= mask.min() <= mask.max() <= full:
        raise ImageError(f"the mask {name} has values outside 0 to {full:g}. Save it as a black and white image.")
    if 0 < (top := mask.max()) < 0.9 * full:  # a label or a palette's colour, and no weight
        if ((mask > 0) & (mask < top)).any():
            raise ImageError(f"the mask {name} has several shades and no white. Save it as a black and white image.")
        full = top
    return mask / np.float32(full)
