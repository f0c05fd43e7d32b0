"""The same object on two flat backgrounds of different colours."""

from collections.abc import Iterator
from functools import cache

import numpy as np

from splateval.images.findings.fit import Fit, exposure_residual, mean_square, pooled
from splateval.images.findings.preview import GRID
from splateval.images.findings.slip import Images, Slip

# How far a pixel may be from the background's colour. A model's background has noise and haze.
_TRUTH_TOLERANCE, _RENDER_TOLERANCE = 0.015, 0.1
_LEAST_CONTRAST = 0.3
_USUAL_COLOURS = ("black", "white")

_FRAME = np.pad(np.zeros((GRID - 2, GRID - 2), bool), 1, constant_values=True)


def background_slips(render: np.ndarray, truth: np.ndarray, error: np.ndarray) -> Iterator[tuple[Slip, Fit]]:
    """`error` is the pooled difference of the two grids."""
    if np.abs(error).max() < _LEAST_CONTRAST or not (colours := _backgrounds(render[_FRAME], truth[_FRAME])):
        return
    found, expected = colours
    empty = _is_near(truth, expected, _TRUTH_TOLERANCE)
    if _colour_name(expected) not in _USUAL_COLOURS:
        # A wall or a sky is nearly flat too, but only a background is exactly so.
        is_exact = _is_near(truth, expected, 0.002).sum() > 0.8 * empty.sum()
        if not (is_exact and _colour_name(found) in _USUAL_COLOURS):
            return
    swapped = empty & _is_near(render, found, _RENDER_TOLERANCE)
    # Floaters cover a background in part, and fade out. The object may have the background's colour, too.
    hazy = empty & ~swapped & ~_is_near(render, expected, _RENDER_TOLERANCE)
    if swapped.mean() < 0.02 or hazy.sum() > 0.3 * swapped.sum() or swapped[_FRAME].sum() < 0.85 * empty[_FRAME].sum():
        return
    lost = _is_near(render, found, _RENDER_TOLERANCE) & ~_is_near(truth, found, _LEAST_CONTRAST)
    if swapped.sum() < 0.7 * lost.sum():
        return  # the render's background also hides much that is not background
    if empty.all() or np.abs(render - truth)[~empty].mean() > 0.6 * np.abs(found - truth)[~empty].mean():
        return  # the render does not show the object
    after = mean_square(pooled(np.where(swapped[..., None], 0, render - truth)))
    # A wrong exposure also changes the background, but together with the object.
    if after < mean_square(exposure_residual(pooled(render), pooled(truth))):
        yield _slip(_colour_name(found), _colour_name(expected)), Fit(mean_square(error), after, mean_square(error))


def _backgrounds(render: np.ndarray, truth: np.ndarray) -> Images | None:
    """The two usual colours among those pixels of the frame that differ."""
    differs = np.abs(render - truth).max(1) > _LEAST_CONTRAST
    if differs.mean() < 0.1:
        return None
    return np.median(render[differs], 0), np.median(truth[differs], 0)


def _is_near(image: np.ndarray, colour: np.ndarray, tolerance: float) -> np.ndarray:
    return (np.abs(image[..., : len(colour)] - colour[: image.shape[2]]) <= tolerance).all(2)


def _colour_name(colour: np.ndarray) -> str:
    if colour.min() > 0.95:
        return "white"
    if colour.max() < 0.05:
        return "black"
    return ",".join(str(round(value * 51) * 5) for value in colour.tolist())


@cache
def _slip(found: str, expected: str) -> Slip:
    return Slip(
        "background",
        f"The renders lie on {found}, and the ground truth on {expected}",
        "with the ground truth's background in both",
        "Render on the background of the ground truth (in 3DGS, see --white_background)."
        " For files with transparency, give --background.",
        _same_background,
    )


def _same_background(render: np.ndarray, truth: np.ndarray) -> Images:
    """Soft edges mix object and background, so the pixels next to the background are replaced too."""
    colours = _backgrounds(*(np.concatenate([x[0], x[-1], x[:, 0], x[:, -1]]) for x in (render, truth)))
    if colours is None:
        return render, truth
    found, expected = colours
    empty = _is_near(truth, expected, _TRUTH_TOLERANCE) & ~_is_near(render, expected, _RENDER_TOLERANCE)
    edge = empty.copy()
    for axis in (0, 1):
        edge |= np.roll(edge, 1, axis) | np.roll(edge, -1, axis)
    step = found - expected
    showing = ((render - truth) @ step / max(float(step @ step), 1e-6)).clip(0, 1) * edge
    return render - showing[..., None] * step, truth
