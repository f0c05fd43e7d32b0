"""Paired bootstrap intervals for the difference between two methods."""

from functools import cache

import numpy as np

from splateval.scores.comparability import counterparts
from splateval.scores.numbers import mean
from splateval.study.means import scores_of_runs
from splateval.study.model import Column, Method, SceneId

RESAMPLES = 10_000


@cache
def _shares(count: int, seed: int, stream: int) -> np.ndarray:
    """How much each of `count` items weighs in each resample."""
    draws = np.random.default_rng([seed, stream]).integers(count, size=(RESAMPLES, count))
    places = draws + count * np.arange(RESAMPLES)[:, None]
    return np.bincount(places.ravel(), minlength=draws.size).reshape(draws.shape) / count


def _view_gaps(method: Method, baseline: Method, scene: SceneId, column: Column) -> list[float]:
    """Empty unless every run has a value for every view."""
    first = baseline.runs[scene][0]
    sides = []
    for side in (method, baseline):
        runs = []
        for entry, scores in zip(side.runs[scene], scores_of_runs(side, scene, column), strict=True):
            names = counterparts(first.result, entry.result)
            runs.append([scores.per_view.get(names.get(name, ""), np.nan) for name in first.result.views])
        sides.append(np.mean(runs, 0))
    with np.errstate(invalid="ignore"):
        gaps = sides[0] - sides[1]
    return gaps.tolist() if np.isfinite(gaps).all() else []


def interval(method: Method, baseline: Method, column: Column, unit: str, seed: int) -> tuple[float, float] | None:
    """The central 95%. `unit` is "views", resampled within each scene, or "scenes"."""
    scenes = column.group.scenes
    if unit == "views":
        strata = [_view_gaps(method, baseline, scene, column) for scene in scenes]
    else:
        means = [
            [mean([m.mean or 0 for m in scores_of_runs(side, s, column)]) for s in scenes]
            for side in (method, baseline)
        ]
        strata = [[ours - theirs for ours, theirs in zip(*means, strict=True)]]
    if any(len(gaps) < 2 or not np.isfinite(gaps).all() for gaps in strata):
        return None
    resampled = np.mean([_shares(len(gaps), seed, place) @ gaps for place, gaps in enumerate(strata)], 0)
    low, high = np.quantile(resampled / column.quantity.info.scale, [0.025, 0.975])
    return float(low), float(high)
