"""Renders whose values are right and in the wrong place: swapped channels, flips and rotations."""

from collections.abc import Callable, Iterator
from functools import cache
from itertools import permutations

import numpy as np

from splateval.images.findings.fit import Fit, exposure_residual, mean_square, pooled, variance
from splateval.images.findings.preview import sample
from splateval.images.findings.slip import Slip, decibels, psnr
from splateval.images.picture import Picture
from splateval.scores.findings import Finding

Move = Callable[[np.ndarray], np.ndarray]

_TURN = "Fix the code that saves the renders, or the cameras' axes, and render again."
TAG_REMEDY = (
    "A file has a rotation tag, and pixels are compared in stored order."
    " Save it upright, for example with `mogrify -auto-orient`."
)


def _channel_slip(order: tuple[int, ...]) -> Slip:
    stored = "".join("RGB"[order.index(place)] for place in range(3))
    return Slip(
        "channel-order",
        f"The renders fit only if they are read as {stored}, not RGB",
        "with the channels put in order",
        "Save both sides as RGB. OpenCV reads and writes BGR.",
        lambda render, truth: (render[..., [*order, *range(3, render.shape[2])]], truth),
    )


def _orientation_slip(words: str, move: Move) -> Slip:
    cause = f"The renders fit only when they are {words}"
    return Slip("orientation", cause, "once that is done", _TURN, lambda render, truth: (move(render), truth))


_KEEPING_SHAPE = [
    *(_channel_slip(order) for order in list(permutations(range(3)))[:0:-1]),
    _orientation_slip("flipped upside down", np.flipud),
    _orientation_slip("flipped upside down and read as BGR", lambda image: image[::-1, :, ::-1]),
    _orientation_slip("flipped left to right", np.fliplr),
    _orientation_slip("rotated by 180 degrees", lambda image: np.rot90(image, 2)),
]
_TRANSPOSING = [
    _orientation_slip("rotated by 90 degrees anticlockwise", np.rot90),
    _orientation_slip("rotated by 90 degrees clockwise", lambda image: np.rot90(image, -1)),
    _orientation_slip("transposed", lambda image: image.swapaxes(0, 1)),
    _orientation_slip("transposed and rotated by 180 degrees", lambda image: np.rot90(image, 2).swapaxes(0, 1)),
]
_SLIPS = _KEEPING_SHAPE + _TRANSPOSING


@cache
def _sources(shape: tuple[int, ...]) -> np.ndarray:
    """For each slip, where each value comes from when it is undone."""
    places = np.arange(np.prod(shape)).reshape(shape)
    return np.array([slip.undo(places, places)[0].ravel() for slip in _SLIPS])


def rearrangements(render: np.ndarray, truth: np.ndarray, is_square: bool) -> Iterator[tuple[Slip, Fit]]:
    """The one that fits best, on pooled grids."""
    moved = render.take(_sources(render.shape)[: None if is_square else len(_KEEPING_SHAPE)])
    best = int((moved @ truth.ravel()).argmax())
    restored = moved[best].reshape(render.shape)
    before, after = mean_square(render - truth), mean_square(restored - truth)
    if after >= before:
        return
    # A colour cast on a nearly grey scene can resemble swapped channels.
    cast, cast_after = (mean_square(exposure_residual(image, truth)) for image in (render, restored))
    if after < 0.9 * cast or cast_after < 0.6 * cast:
        yield _SLIPS[best], Fit(before, after, variance(truth))


def explain_sizes(render: Picture, truth: Picture) -> Finding | None:
    """For a pair that cannot be scored because one side's width is the other's height."""
    if render.pixels.swapaxes(0, 1).shape != truth.pixels.shape or render.pixels.shape == truth.pixels.shape:
        return None
    x, y = (pooled(sample(picture.pixels) / np.float32(picture.data_range)) for picture in (render, truth))
    errors = np.square(x.take(_sources(x.shape)[len(_KEEPING_SHAPE) :]) - y.ravel()).mean(1)
    if not Fit(float(np.median(errors)), float(errors.min()), variance(y)).is_likely and errors.min() > 0.1 * variance(
        y
    ):
        return None
    slip = _TRANSPOSING[int(errors.argmin())]
    after = psnr(*slip.undo(*(picture.pixels / np.float32(picture.data_range) for picture in (render, truth))))
    remedy = TAG_REMEDY if max(render.orientation, truth.orientation) > 1 else slip.remedy
    return Finding(slip.name, f"{slip.cause}. PSNR is {decibels([after])} {slip.undone}. {remedy}")
