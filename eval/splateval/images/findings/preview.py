"""The little that is kept of each view for the search: a grid of its pixels, and a few facts."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from splateval.images.picture import NO_DATA, Picture
from splateval.images.prepare import Pair

GRID = 48


class Preview(NamedTuple):
    """`saved` and `scored` are (2, GRID, GRID, 3), the render first: uint8, or float32 where 1 is white.

    `scored` is None unless a crop or mask has changed the pair. `facts` names the informing findings of this view.
    `peaks` has each side's brightest value where its range is a mere assumption, and `ranges` their data ranges.
    """

    saved: np.ndarray
    scored: np.ndarray | None
    size: tuple[int, int]
    canvas: bool
    facts: tuple[str, ...]
    peaks: tuple[float | None, float | None]
    ranges: tuple[float, float]


def preview_of(render: Picture, truth: Picture, pair: Pair, canvas: bool) -> Preview:
    size = min(len(render.pixels), len(truth.pixels)), min(render.pixels.shape[1], truth.pixels.shape[1])
    grids = [sample(centre(picture.pixels, size)) for picture in (render, truth)]
    saved, scored = _stacked(grids, render.data_range, truth.data_range), None
    if pair.coverage is not None or pair.truth.shape[:2] != size:
        scored = _stacked([sample(pair.render), sample(pair.truth)], pair.data_range, pair.data_range)
    compared = saved if scored is None else scored
    facts = {
        "lossy": render.lossy,
        "identical": compared[0].tobytes() == compared[1].tobytes() and np.array_equal(pair.render, pair.truth),
        "blank-renders": _is_flat(grids[0]) and _is_flat(render.pixels),
        "blank-gt": _is_flat(grids[1]) and _is_flat(truth.pixels),
        "rotation-tag": render.orientation > 1 or truth.orientation > 1,
        "out-of-range": render.out_of_range or truth.out_of_range,
    }
    found = tuple(name for name, holds in facts.items() if holds)
    peaks = _peak(render, grids[0]), _peak(truth, grids[1])
    return Preview(saved, scored, size, canvas, found, peaks, (render.data_range, truth.data_range))


def centre(pixels: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    top, left = (len(pixels) - size[0]) // 2, (pixels.shape[1] - size[1]) // 2
    return pixels[top : top + size[0], left : left + size[1]]


def sample(pixels: np.ndarray) -> np.ndarray:
    """Single pixels of the first three bands. Unlike an average, they cost the same for every size of image."""
    height, width, bands = pixels.shape
    grid = pixels[grid_places(height)].take(grid_places(width), 1)
    return grid[..., :3] if bands >= 3 else grid[..., :1].repeat(3, 2)


@lru_cache(256)
def grid_places(length: int) -> np.ndarray:
    """Symmetric, so that the grid of a flipped image is the flipped grid."""
    half = (2 * np.arange(GRID // 2) + 1) * length // (2 * GRID)
    return np.concatenate([half, length - 1 - half[::-1]])


def _stacked(grids: list[np.ndarray], render_range: float, truth_range: float) -> np.ndarray:
    if grids[0].dtype == grids[1].dtype == np.uint8:
        return np.array(grids)
    return np.array([grids[0] / np.float32(render_range), grids[1] / np.float32(truth_range)], np.float32)


def _is_flat(pixels: np.ndarray) -> bool:
    first = pixels[0, 0].tobytes() * pixels.shape[1]
    return pixels[len(pixels) // 2].tobytes() == first and all(row.tobytes() == first for row in pixels)


def _peak(picture: Picture, grid: np.ndarray) -> float | None:
    """Without no-data pixels. Only a picture whose grid is dark is read whole."""
    if not picture.range_assumed:
        return None
    peak = float(grid.max(where=grid != NO_DATA, initial=0))
    if peak > picture.data_range / 4:
        return peak
    if picture.data_range == NO_DATA and peak > 0 and not (grid % 257).any():
        return None  # eight bits, properly scaled up
    return float(picture.pixels.max(where=picture.pixels != NO_DATA, initial=0))
