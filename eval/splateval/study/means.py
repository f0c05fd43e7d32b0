"""The number in one cell: views are averaged per scene, then runs, then scenes with equal weight."""

import math

from splateval.scores.model import Scores
from splateval.scores.numbers import decimal_mean
from splateval.scores.statistics import deviation, quantile
from splateval.store.readers.entry import Entry
from splateval.study.marks import Mark, marks_of
from splateval.study.model import Cell, Column, Method, SceneId


def _belongs(entry: Entry, column: Column) -> bool:
    scores = entry.result.scores.get(column.quantity.key)
    return scores is not None and (not column.tag or scores.signature == column.signature)


def scores_of_runs(method: Method, scene: SceneId, column: Column) -> list[Scores]:
    """One for each run, or none unless every run has one."""
    runs = method.runs.get(scene, [])
    if not all(_belongs(entry, column) for entry in runs):
        return []
    return [entry.result.scores[column.quantity.key] for entry in runs]


def make_cell(method: Method, column: Column, statistic: str) -> Cell:
    """With its marks, but without what needs other rows. A quoted mean never stands for a single scene."""
    quantity, cell = column.quantity, Cell()
    by_scene: list[list[Scores]] = []
    for dataset in column.group.parts or [column.group]:
        found = {scene: scores_of_runs(method, scene, column) for scene in dataset.scenes}
        quoted = method.quoted.get(dataset.name) if statistic == "mean" else None
        if found and all(found.values()) and dataset.has_mean:
            by_scene += found.values()
            for scene in found:
                _add_sources(cell, column, method.runs[scene], scene.name)
        elif quoted and _belongs(quoted, column):
            by_scene += [[quoted.result.scores[quantity.key]]] * max(len(found), 1)  # its weight among datasets
            _add_sources(cell, column, [quoted], dataset.title)
        else:
            return Cell(missing=[scene.name for scene, runs in found.items() if not runs])
    values = [[(scores.mean or 0) / quantity.info.scale for scores in runs] for runs in by_scene]
    means, counts = [decimal_mean(runs) for runs in values], [len(runs) for runs in values]
    cell.value = decimal_mean(means)
    if math.isnan(cell.value):  # the mean of both infinities
        return Cell()
    if Mark.QUOTED not in cell.reasons:
        cell.runs = min(counts), max(counts)
    if statistic == "median":
        views = [value / quantity.info.scale for scores in by_scene[0] for value in scores.per_view.values()]
        samples = views if views and len(means) == 1 else means
        cell.value = quantile(samples, 0.5)
        cell.quartiles = (quantile(samples, 0.25), quantile(samples, 0.75)) if len(samples) > 1 else None
    elif min(counts) > 1 and math.isfinite(cell.value):
        cell.deviation = _deviation(values)
    return cell


def _add_sources(cell: Cell, column: Column, entries: list[Entry], where: str) -> None:
    cell.sources += entries
    for entry in entries:
        for mark, causes in marks_of(entry, column.quantity.key, column.quantity.is_cost).items():
            is_local = mark in (Mark.CHECKPOINT, Mark.FEWER_VIEWS) and entry.odd_step != "method"
            cell.mark(mark, *(f"{cause} on {where}" if is_local else cause for cause in causes))


def _deviation(values: list[list[float]]) -> float:
    """Of the mean over scenes, from run to run. With unequal numbers of runs, the scenes' variances add up."""
    if len({len(runs) for runs in values}) == 1:
        return deviation([decimal_mean(run) for run in zip(*values, strict=True)])
    return math.hypot(*map(deviation, values)) / len(values)
