"""The rows of a comparison figure: those of the config, or the views and regions where the methods differ most."""

from pathlib import PurePosixPath
from typing import NamedTuple

import numpy as np

from splateval.errors import InputError
from splateval.images.prepare import Pair
from splateval.present.figures.config import Box, FigureConfig, RowConfig
from splateval.scores.statistics import worst_first
from splateval.study.model import Study
from splateval.study.views import SceneViews, displayable, leading_quantity
from splateval.words import alternatives, listing

_BOXES = 2
_BOXES_ACROSS, _STEPS_PER_BOX = 6, 4


class Row(NamedTuple):
    """`config` is complete. `pairs` has each method's images."""

    config: RowConfig
    views: SceneViews
    pairs: dict[int, Pair]


def pick_rows(study: Study, config: FigureConfig) -> list[Row]:
    scenes = {views.title: views for views in (SceneViews(study, scene, config.split) for scene in study.scenes)}
    rows = []
    for row in config.rows or _telling_rows(study, list(scenes.values()), config.row_count):
        if row.scene not in scenes:
            raise InputError(f"there is no scene {row.scene}.{alternatives(row.scene, scenes)}")
        views = scenes[row.scene]
        name = _view_name(views, row.view, study)
        shots = views.shots(name)
        if lost := [method.label for place, method in enumerate(study.methods) if place not in shots]:
            raise InputError(f"{row.scene}: found no images of {name} for {listing(lost)}. Choose with --methods.")
        pairs = {method: shot.load() for method, shot in shots.items()}
        (height, width), *others = {pair.truth.shape[:2] for pair in pairs.values()}
        if others:
            raise InputError(f"{row.scene}: the methods' images differ in size, so no box fits all. Use --methods.")
        boxes = _telling_boxes(list(pairs.values())) if row.boxes is None else row.boxes
        if outside := [list(box) for box in boxes if box[0] + box[2] > width or box[1] + box[3] > height]:
            raise InputError(f"{row.scene}: the box {outside[0]} leaves the {width}x{height} image. Move it.")
        rows.append(Row(RowConfig(row.scene, name, boxes, row.label), views, pairs))
    return rows


def _ranked_views(views: SceneViews, study: Study) -> list[tuple[float, str]]:
    """Those that every method has, by how far the methods lie apart. A lone method's worst come first."""
    quantity = leading_quantity(study)
    spreads = views.spreads(quantity)
    alone = views.scores(0, quantity.key) if list(views.entries) == [0] else {}
    names = sorted(spreads, key=lambda name: -spreads[name]) or worst_first(alone, bool(quantity.info.higher_is_better))
    return [(spreads.get(name, 0), name) for name in names if len(views.shots(name)) == len(study.methods)]


def _telling_rows(study: Study, scenes: list[SceneViews], count: int) -> list[RowConfig]:
    """Every scene gets a row before any gets two."""
    candidates = [
        (turn, -spread, place, name)
        for place, views in enumerate(scenes)
        for turn, (spread, name) in enumerate(_ranked_views(views, study))
    ]
    if not candidates:
        raise InputError("no view has images and scores of every method. Score the renders, or choose with --methods.")
    chosen = sorted(sorted(candidates)[:count], key=lambda candidate: candidate[2])
    return [RowConfig(scenes[place].title, name) for _, _, place, name in chosen]


def _view_name(views: SceneViews, wanted: str | int | None, study: Study) -> str:
    if wanted is None:
        return str(_telling_rows(study, [views], 1)[0].view)
    if isinstance(wanted, int):  # YAML reads 00010 as the octal number 8
        raise InputError(f"{views.title}: give the view by its file name, such as {listing(views.names, 1)}.")
    fitting = [name for name in views.names if wanted in (name, str(PurePosixPath(name).with_suffix("")))]
    if not fitting:
        raise InputError(f"{views.title} has no view {wanted}. It has: {listing(views.names)}.")
    return fitting[0]


def _telling_boxes(pairs: list[Pair]) -> list[Box]:
    """Squares that do not overlap, where the methods' errors differ most, or a lone method's is largest."""
    height, width = pairs[0].truth.shape[:2]
    step = max(min(height, width) // (_BOXES_ACROSS * _STEPS_PER_BOX), 1)
    down, across = height // step, width // step
    span = min(_STEPS_PER_BOX, down, across)
    errors = []
    for pair in pairs:
        render, truth = (displayable(image, pair.data_range)[: down * step, : across * step] for image in pair[:2])
        squares = np.square(np.subtract(render, truth, dtype=np.float32))
        blocks = squares.reshape(down, step, across, -1).sum(3).sum(1)
        errors.append(np.lib.stride_tricks.sliding_window_view(blocks, (span, span)).sum((2, 3)))
    interest = np.ptp(errors, axis=0) if len(errors) > 1 else errors[0]
    boxes = []
    for _ in range(_BOXES):
        top, left = divmod(int(interest.argmax()), interest.shape[1])
        if interest[top, left] >= 0:
            boxes.append((left * step, top * step, span * step, span * step))
        interest[max(top - 2 * span, 0) : top + 2 * span, max(left - 2 * span, 0) : left + 2 * span] = -1
    return sorted(boxes)
