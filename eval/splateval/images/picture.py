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


class Picture(NamedTuple):
    """`pixels` is (height, width, channels), uint8 or float32. `choices` names those of `Reading` that mattered."""

    pixels: np.ndarray
    data_range: float
    choices: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()
    lossy: bool = False

    def halves(self) -> tuple["Picture", "Picture"]:
        """The render and the ground truth of a canvas."""
        truth, render = np.hsplit(self.pixels, 2)
        return self._replace(pixels=render), self._replace(pixels=truth)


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


def range_doubts(high: float, data_range: float, option: str) -> list[str]:
    """Too large a range gives too good a score, and looks like a dark image."""
    if data_range == 65535 and 0 < high <= PLAUSIBLE[1] * 4095:
        return [f"the values fill little of the range 65535; for 12-bit data set {option} to 4095"]
    if 0 < high <= data_range / 16 and data_range > 1:
        return [f"no value exceeds a sixteenth of the range {data_range:g}; check {option}"]
    return []


def read_samples(path: Path, expected_hash: str | None = None) -> Samples:
    with reading_errors(path):
        data = path.read_bytes()
    if expected_hash and bytes_hash(data) != expected_hash:
        raise ImageError(f"{path} has changed since it was checked. Score it again once rendering has finished.")
    return decode(path, data)


def read_picture(path: Path, reading: Reading, expected_hash: str | None = None) -> Picture:
    """Grey becomes three equal channels, so that a picture scores the same however it was saved."""
    samples = read_samples(path, expected_hash)
    values, type_range = samples.values, samples.largest or range_of_type(samples.values.dtype.name)
    choices, warnings = [], []
    if samples.rotated:
        warnings.append("a rotation tag is ignored; pixels are compared in stored order")
    if values.dtype.itemsize == 1 and type_range:
        data_range = 255.0
        pixels = values.astype(np.uint8, copy=False) if type_range == 255 else values * np.uint8(255 // type_range)
        opaque = 255.0
    else:
        data_range, pixels = _wide_range(path, values, reading.data_range or type_range), values.astype(np.float32)
        opaque = type_range or data_range
        choices.append("data_range")
        warnings += _check_wide(path, pixels[..., :-1] if samples.alpha else pixels, data_range)
    pixels, alpha = (pixels[..., :-1], pixels[..., -1:]) if samples.alpha else (pixels, None)
    if pixels.shape[2] == 1:
        pixels = pixels.repeat(3, 2)
    if alpha is not None and alpha.min() < opaque:
        cover = alpha / np.float32(opaque)
        behind = np.array(_background(path, reading), np.float32) * np.float32(data_range) * (1 - cover)
        pixels = (pixels if samples.alpha == "premultiplied" else pixels * cover) + behind
        choices.append("background")
    return Picture(np.ascontiguousarray(pixels), data_range, tuple(choices), tuple(warnings), samples.lossy)


def _wide_range(path: Path, values: np.ndarray, data_range: float | None) -> float:
    if values.dtype.kind not in "iuf":
        raise ImageError(f"{path} holds {values.dtype} values, which are not pixels. Save real numbers.")
    if data_range is None:
        raise ImageError(f"{path} holds {values.dtype} values, whose type implies no range. Give it with --data-range.")
    return float(data_range)


def _check_wide(path: Path, pixels: np.ndarray, data_range: float) -> list[str]:
    low, high = float(pixels.min()), float(pixels.max())
    check_values(str(path), low, high, data_range, "--data-range")
    if low < 0 or high > data_range:
        return [f"some values lie outside 0 to {data_range:g}; they are scored as they are"]
    return range_doubts(high, data_range, "--data-range")


def _background(path: Path, reading: Reading) -> tuple[float, ...]:
    if reading.background is None:
        raise ImageError(
            f"{path} has transparent pixels. Say what lies behind them with --background white, black or R,G,B."
        )
    return parse_colour(reading.background)


def read_mask(path: Path, expected_hash: str | None = None) -> np.ndarray:
    """(height, width) from 0 to 1, where 1 is scored. Transparency, if there is any, is the mask."""
    samples = read_samples(path, expected_hash)
    values = samples.values.astype(np.float32)
    full = samples.largest or range_of_type(samples.values.dtype.name) or 1
    if samples.alpha and values[..., -1].min() < full:
        mask = values[..., -1]
    else:
        mask = values[..., : -1 if samples.alpha else None].max(2)
    if not 0 <= mask.min() <= mask.max() <= full:
        raise ImageError(f"the mask {path} has values outside 0 to {full:g}. Save it as a black and white image.")
    if 0 < (top := mask.max()) < 0.9 * full:  # a label or a palette's colour, and no weight
        if ((mask > 0) & (mask < top)).any():
            raise ImageError(f"the mask {path} has several shades and no white. Save it as a black and white image.")
        full = top
    return mask / np.float32(full)
