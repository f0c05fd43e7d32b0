"""The number in one cell: views are averaged per scene, then runs, then scenes with equal weight."""

import math

from splateval.present.tables.model import Cell, Column
from splateval.scores.model import Scores
from splateval.scores.numbers import decimal_mean
from splateval.scores.statistics import deviation, quantile
from splateval.study.model import Method
from splateval.study.naming import SceneId


def measures(method: Method, scene: SceneId, column: Column) -> list[Scores]:
    """One for each run, or none unless every run has one."""
    found = [entry.result.scores.get(column.quantity.key) for entry in method.runs.get(scene, [])]
    fitting = [m for m in found if m and column.signature in (None, str(m.signature or ""))]
    return fitting if len(fitting) == len(found) else []


def make_cell(method: Method, column: Column, statistic: str) -> Cell:
    quantity = column.quantity
    by_scene = {scene: measures(method, scene, column) for scene in column.group.scenes}
    if missing := [scene.name for scene, runs in by_scene.items() if not runs]:
        return Cell(missing=missing)
    values = [[(measure.mean or 0) / quantity.info.scale for measure in runs] for runs in by_scene.values()]
    means, counts = [decimal_mean(runs) for runs in values], [len(runs) for runs in values]
    cell = Cell(decimal_mean(means), runs=(min(counts), max(counts)))
    if statistic == "median":
        samples = means if len(means) > 1 else _views(by_scene[column.group.scenes[0]], quantity.info.scale) or means
        cell.value = quantile(samples, 0.5)
        cell.quartiles = (quantile(samples, 0.25), quantile(samples, 0.75)) if len(samples) > 1 else None
    elif min(counts) > 1 and math.isfinite(cell.value or 0):
        cell.deviation = _deviation(values)
    if not quantity.is_cost:
        entries = [entry for scene in by_scene for entry in method.runs[scene]]
        cell.conventions = frozenset(str(e.result.scores[quantity.key].signature or e.result.origin) for e in entries)
        cell.unknown = any(entry.result.scores[quantity.key].signature is None for entry in entries)
    return cell


def _views(runs: list[Scores], scale: float) -> list[float]:
    return [value / scale for measure in runs for value in measure.per_view.values()]


def _deviation(values: list[list[float]]) -> float:
    """Of the mean over scenes, from run to run. With unequal numbers of runs, the scenes' variances add up."""
    if len({len(runs) for runs in values}) == 1:
        return deviation([decimal_mean(run) for run in zip(*values, strict=True)])
    return math.hypot(*map(deviation, values)) / len(values)
