"""Values that fill only a small part of their type's range, such as 12-bit data in 16-bit files."""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

import numpy as np

from splateval.images.findings.fit import Fit, mean_square, pooled, variance
from splateval.images.findings.preview import Preview
from splateval.images.findings.slip import Images, Slip
from splateval.images.picture import NO_DATA


class Depth(NamedTuple):
    words: str
    type_range: float
    true_range: float

    def rescaled(self, image: np.ndarray) -> np.ndarray:
        return image * np.float32(self.type_range / self.true_range)


_DEPTHS = [
    *(Depth(f"{bits}-bit data in 16-bit files", NO_DATA, 2**bits - 1) for bits in (8, 10, 12, 14)),
    Depth("floats that were divided by 255 twice", 1, 1 / 255),
]


def depths_holding(peak: float | None, type_range: float) -> list[Depth]:
    """The smallest first. Floats overshoot a little."""
    if not peak:
        return []
    allowance = 1.5 if type_range == 1 else 1
    return [depth for depth in _DEPTHS if depth.type_range == type_range and peak <= allowance * depth.true_range]


@cache
def _slip(depth: Depth, sides: tuple[int, ...], other_is_wide: bool = False) -> Slip:
    def undo(*images: np.ndarray) -> Images:
        render, truth = (depth.rescaled(image) if side in sides else image for side, image in enumerate(images))
        if len(sides) == 1:  # no-data pixels would outweigh the rest
            return render.clip(max=1), truth.clip(max=1)
        return render, truth

    who = {(0,): "The renders look", (1,): "The ground truth looks", (0, 1): "Both sides look"}[sides]
    option = f"--data-range {depth.true_range:.6g}"
    remedy = f"Give {option} if that is so, or --data-range {depth.type_range:g} if the images really are this dark."
    if depth.true_range == 2**14 - 1:
        remedy += " Data from a 12-bit sensor that exceeds its nominal range needs --data-range 4095."
    if other_is_wide:
        remedy = "Save both sides with the same range, and give it with --data-range."
    return Slip("bit-depth", f"{who} like {depth.words}", f"with a range of {depth.true_range:.6g}", remedy, undo)


def one_sided_depths(preview: Preview, grids: np.ndarray, error: np.ndarray) -> Iterator[tuple[Slip, Fit]]:
    """Where scaling one side up makes it fit the other. A dark render that does not fit then is a bad model."""
    for side, other in ((0, 1), (1, 0)):
        for depth in depths_holding(preview.peaks[side], preview.ranges[side]):
            after = mean_square(pooled(depth.rescaled(grids[side]).clip(max=1) - grids[other]))
            slip = _slip(depth, (side,), preview.peaks[other] is not None)
            yield slip, Fit(mean_square(error), after, variance(pooled(grids[other])))


class DarkTruths:
    """Ground truth that is dark in every view. Only the user knows its range, and too large a one flatters."""

    def __init__(self) -> None:
        self._peaks: dict[float, dict[str, float]] = {}
        self._render_is_alike = True

    def add(self, name: str, preview: Preview) -> None:
        (render_peak, peak), type_range = preview.peaks, preview.ranges[1]
        if not peak:
            return
        if render_peak is None or preview.ranges[0] != type_range:
            self._render_is_alike = False
            render, truth = preview.saved.mean((1, 2, 3))
            if render < 2 * truth:
                peak = type_range  # a render of known range is as dark, so the scene really is
        self._peaks.setdefault(type_range, {})[name] = peak

    def find(self) -> tuple[Slip, set[str]] | None:
        for type_range, peaks in self._peaks.items():
            dark = peaks
            if not depths_holding(max(peaks.values()), type_range):
                # Among bright views a dark one is normal, unless it is too dark to show anything.
                dark = {name: peak for name, peak in peaks.items() if 1 / 1000 < peak / type_range < 1 / 64}
            if dark and (depths := depths_holding(max(dark.values()), type_range)):
                return _slip(depths[0], (0, 1) if self._render_is_alike else (1,), dark is not peaks), set(dark)
        return None
