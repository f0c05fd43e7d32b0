"""Notices pairs that can be scored but are probably not what the user meant."""

import numpy as np

from splateval.images.picture import Picture


def pair_warnings(render: Picture, truth: Picture) -> list[str]:
    warnings = list(dict.fromkeys(render.warnings + truth.warnings))
    if render.lossy:
        warnings.append("the render was saved with lossy compression, which changes its scores")
    if render.pixels.shape == truth.pixels.shape and _equal(render.pixels, truth.pixels):
        warnings.append("the render equals its ground truth, so PSNR is infinite")
    if _equal(truth.pixels, np.broadcast_to(truth.pixels[0, 0], truth.pixels.shape)):
        warnings.append("the ground truth is blank")
    elif _backgrounds_differ(render, truth):
        warnings.append("the backgrounds differ between render and ground truth")
    return warnings


def _backgrounds_differ(render: Picture, truth: Picture) -> bool:
    if (expected := _border_colour(truth)) is None or (found := _border_colour(render)) is None:
        return False
    return bool(np.abs(expected - found).max() > 0.25)


def _equal(a: np.ndarray, b: np.ndarray) -> bool:
    # A sparse sample settles nearly every case.
    return np.array_equal(a[::37, ::37], b[::37, ::37]) and np.array_equal(a, b)


def _border_colour(picture: Picture) -> np.ndarray | None:
    """The colour of a flat frame around the picture, if it has one."""
    pixels = picture.pixels
    frame = np.concatenate([pixels[0], pixels[-1], pixels[:, 0], pixels[:, -1]]) / picture.data_range
    colour = np.partition(frame, len(frame) // 2, axis=0)[len(frame) // 2]
    return colour if (np.abs(frame - colour).max(1) < 0.03).mean() > 0.75 else None
