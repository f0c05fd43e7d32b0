"""A slip that was found, and the message that states it with PSNRs of the full images."""

import math
from collections.abc import Callable, Sequence
from statistics import fmean
from typing import NamedTuple

import numpy as np

from splateval.images.findings.preview import centre
from splateval.images.picture import Picture
from splateval.scores.findings import Finding
from splateval.words import listing

Reader = Callable[[str], tuple[Picture, Picture]]
Images = tuple[np.ndarray, np.ndarray]
Undo = Callable[[np.ndarray, np.ndarray], Images]

_MOST_VIEWS, _MOST_VALUES = 8, 50_000_000


class Slip(NamedTuple):
    """`cause` is a clause, `undone` ends "and 30 dB ...", and `remedy` is whole sentences.

    `undo` takes a render and its ground truth, with values from 0 to 1, and returns them without the slip.
    """

    name: str
    cause: str
    undone: str
    remedy: str
    undo: Undo = lambda render, truth: (render, truth)


def fractions(render: Picture, truth: Picture) -> Images:
    """With values from 0 to 1, and cropped to one size."""
    size = min(len(render.pixels), len(truth.pixels)), min(render.pixels.shape[1], truth.pixels.shape[1])
    x, y = (centre(picture.pixels, size) / np.float32(picture.data_range) for picture in (render, truth))
    return x, y


def psnr(render: np.ndarray, truth: np.ndarray) -> float:
    error = np.square(render - truth).mean(dtype=np.float64)
    return -10 * math.log10(error) if error else math.inf


def describe(slip: Slip, views: Sequence[str], read: Reader, partners: dict[str, str] | None = None) -> Finding:
    """`partners` names the view whose ground truth each render really shows."""
    before, after, values = [], [], 0
    for name in views[:: math.ceil(len(views) / _MOST_VIEWS)]:
        pictures = read(name)
        images = fractions(*pictures)
        before.append(psnr(*images))
        if partners:
            images = fractions(pictures[0], read(partners[name])[1])
        after.append(psnr(*slip.undo(*images)))
        values += images[0].size
        if values > _MOST_VALUES:
            break
    subject = "PSNR is" if len(before) == len(views) else f"Over {len(before)} of these views, PSNR is"
    numbers = f"{subject} {decibels(before)} as the files are, and {decibels(after)} {slip.undone}."
    return Finding(slip.name, f"{slip.cause} ({listing(views, 3)}). {numbers} {slip.remedy}", tuple(views))


def decibels(values: Sequence[float]) -> str:
    mean = fmean(values)
    return f"{mean:.2f} dB" if math.isfinite(mean) else "infinite"
