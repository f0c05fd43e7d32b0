"""Finds the views that are worth a look."""

import math
from itertools import zip_longest
from typing import NamedTuple

from splateval.metrics.table import METRICS
from splateval.scores.numbers import mean
from splateval.scores.statistics import deviation, worst_first
from splateval.study.model import Study
from splateval.study.views import SceneViews, leading_quantity

_DEVIATIONS_APART = 2


class Pick(NamedTuple):
    scene: int
    view: str
    reason: str


def disagreements(views: SceneViews, method: int) -> dict[str, str]:
    """Views that one metric puts above the scene's mean and another far below, in standard deviations."""
    standing: dict[str, list[tuple[float, str]]] = {}
    for key, measure in views.entries[method].result.scores.items():
        scores = {name: value for name, value in views.scores(method, key).items() if math.isfinite(value)}
        if measure.info.higher_is_better is not None and len(scores) > 2:
            # Where all views score alike, a view far from the mean is still close to it.
            floor = METRICS[key].tolerance if key in METRICS else 0
            centre, spread = mean(scores.values()), max(deviation(scores.values()), floor) or 1
            for name, value in scores.items():
                gain = value - centre if measure.info.higher_is_better else centre - value
                standing.setdefault(name, []).append((gain / spread, key))
    extremes = {name: (max(places), min(places)) for name, places in standing.items()}
    return {
        name: f"good {good}, bad {bad}"
        for name, ((high, good), (low, bad)) in extremes.items()
        if high >= 0 > low and high - low >= _DEVIATIONS_APART
    }


def _telling(views: SceneViews, study: Study) -> dict[str, str]:
    quantity = leading_quantity(study)
    scores = [views.scores(method, quantity.key) for method in views.entries]
    typical = {name: mean(values) for name in views.names if (values := [s[name] for s in scores if name in s])}
    ranked = worst_first(typical, bool(quantity.info.higher_is_better))
    picks = [(name, f"worst {quantity.label}") for name in ranked[:1]]
    differences = [
        (max(spreads, key=spreads.__getitem__), f"largest {other.label} difference")
        for other in (quantity, *study.quantities)
        if (spreads := views.spreads(other))
    ]
    picks += differences[:1]
    # If the median view is already taken, the next better one stands in.
    middle = [name for name in ranked[len(ranked) // 2 :] if name not in dict(picks)]
    picks += [*((name, f"typical {quantity.label}") for name in middle[:1]), *differences[1:]]
    picks += [(name, "metrics disagree") for method in views.entries for name in disagreements(views, method)][:1]
    reasons: dict[str, str] = {}
    for name, reason in picks:
        reasons.setdefault(name, reason)
    return reasons


def telling_views(scenes: list[SceneViews], study: Study, all_views: bool) -> list[Pick]:
    """The most telling first, taking the scenes in turn so that a budget is shared fairly."""
    per_scene = []
    for place, views in enumerate(scenes):
        reasons = _telling(views, study)
        names = dict.fromkeys([*reasons, *(views.names if all_views else ())])
        per_scene.append([Pick(place, name, reasons.get(name, "")) for name in names])
    return [pick for turn in zip_longest(*per_scene) for pick in turn if pick]
