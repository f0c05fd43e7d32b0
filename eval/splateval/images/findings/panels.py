"""Canvases that were split in halves, but have more panels or a gap between them."""

from collections.abc import Iterator
from itertools import combinations, product
from typing import NamedTuple

import numpy as np

from splateval.images.findings.fit import Fit, mean_square, pooled, variance
from splateval.images.findings.preview import grid_places, sample
from splateval.images.findings.slip import Images, Slip

_MOST_PANELS, _WIDEST_GAP, _NARROWEST_PANEL = 6, 32, 16


class _Split(NamedTuple):
    parts: int
    gap: int

    def panels(self, canvas: np.ndarray) -> list[np.ndarray]:
        step = (canvas.shape[1] + self.gap) // self.parts
        return [canvas[:, place * step : (place + 1) * step - self.gap] for place in range(self.parts)]


def panel_slip(render: np.ndarray, truth: np.ndarray, data_range: float) -> Slip | None:
    """From the two halves of one canvas, at full size."""
    rows = grid_places(len(truth))
    canvas = np.hstack([truth[rows], render[rows]]) / np.float32(data_range)
    left, right = (pooled(sample(half)) for half in np.hsplit(canvas, 2))
    before, found = mean_square(left - right), []
    for split, is_visible in _splits(canvas, len(truth)):
        panels = [pooled(sample(panel)) for panel in split.panels(canvas)]
        variances = [variance(panel) for panel in panels]
        # On a flat background a border is invisible, but such images are usually square.
        is_evident = is_visible or split.panels(canvas)[0].shape[1] == len(truth)
        for first, second in combinations(range(split.parts), 2):
            fit = Fit(before, mean_square(panels[first] - panels[second]), variances[first])
            if fit.variance < 0.05 * max(variances):
                continue  # two empty strips always fit
            if 2 * (second - first) == split.parts > 2:  # the same part of both halves, which fits in any true pair
                fits = fit.is_clear and is_evident and split.parts == 4
            elif split.gap and is_visible:  # a gap shifts the halves so little that nothing may be gained
                fits = fit.after < 0.5 * fit.variance
            else:
                fits = fit.is_likely if is_evident else fit.is_clear
            if fits:
                found.append((first, fit.after, split, second))
    if not found:
        return None
    first, _, split, second = min(found)
    return _slip(split, first, second)


def _splits(canvas: np.ndarray, height: int) -> Iterator[tuple[_Split, bool]]:
    """Those that the canvas's columns allow, and whether their borders are visible."""
    width = canvas.shape[1]
    steps = np.abs(np.diff(canvas, axis=1)).mean((0, 2))
    is_flat = np.ptp(canvas, axis=0).max(1) < 0.02

    def is_edge(column: int) -> bool:
        return bool(steps[column - 1] > 1.5 * np.median(steps[column - 5 : column + 4]) + 1e-3)

    for count, gap in product(range(2, _MOST_PANELS + 1), range(_WIDEST_GAP + 1)):
        panel, rest = divmod(width - (count - 1) * gap, count)
        if rest or panel < _NARROWEST_PANEL or (count, gap) == (2, 0):
            continue
        borders = range(panel, width, panel + gap)
        if gap == 0:
            is_visible = all(map(is_edge, borders))
            if is_visible or panel == height or all(is_edge(x) or is_flat[x - 1 : x + 1].any() for x in borders):
                yield _Split(count, gap), is_visible
        elif all(is_flat[x : x + gap].all() and not (steps[x : x + gap - 1] > 0.02).any() for x in borders):
            # Two images that each have a frame also meet in a strip.
            is_framed = np.abs(canvas[:, 0] - canvas[:, panel]).max() < 0.02
            has_edges = is_edge(panel) and is_edge(panel + gap)
            if has_edges or panel == height:
                yield _Split(count, gap), has_edges and not is_framed


def _slip(split: _Split, truth_place: int, render_place: int) -> Slip:
    def undo(render: np.ndarray, truth: np.ndarray) -> Images:
        panels = split.panels(np.hstack([truth, render]))
        return panels[render_place], panels[truth_place]

    roles = ",".join({truth_place: "gt", render_place: "render"}.get(place, "-") for place in range(split.parts))
    gap_words, gap_option = (f" and gaps of {split.gap} pixels", f" --panel-gap {split.gap}") if split.gap else ("", "")
    return Slip(
        "panels",
        f"The canvases were split in halves, but have {split.parts} panels{gap_words}",
        f"between panels {truth_place + 1} and {render_place + 1}",
        f"Say which panel is which, for example with --panels={roles}{gap_option}.",
        undo,
    )
