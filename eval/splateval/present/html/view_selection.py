"""Finds the views that are worth a look, and orders all views by their claim to the image budget."""

import math
from itertools import zip_longest
from typing import NamedTuple

from splateval.metrics.table import METRICS
from splateval.scores.numbers import mean
from splateval.scores.statistics import deviation, worst_first
from splateval.study.model import Quantity, Study
from splateval.study.views import SceneViews, leading_quantity

_DEVIATIONS_APART = 2


class SelectedView(NamedTuple):
    """`scene` and `method` are places in the study. A view with a `reason` gets a tile, which opens `method`."""

    scene: int
    view: str
    reason: str = ""
    method: int | None = None


def image_metrics(study: Study) -> list[Quantity]:
    return [q for q in study.quantities if not q.is_cost and q.info.higher_is_better is not None]


def disagreements(views: SceneViews, method: int) -> dict[str, str]:
    """Views that one metric puts above the scene's mean and another far below, in standard deviations."""
    standing: dict[str, list[tuple[float, str]]] = {}
    for key, scores in views.entries[method].result.scores.items():
        values = {name: value for name, value in views.scores(method, key).items() if math.isfinite(value)}
        if scores.info.higher_is_better is not None and len(values) > 2:
            # Where all views score alike, a view far from the mean is still close to it.
            floor = METRICS[key].tolerance if key in METRICS else 0
            centre, spread = mean(values.values()), max(deviation(values.values()), floor) or 1
            for name, value in values.items():
                gain = value - centre if scores.info.higher_is_better else centre - value
                standing.setdefault(name, []).append((gain / spread, key))
    extremes = {name: (max(places), min(places)) for name, places in standing.items()}
    return {
        name: f"good {good}, bad {bad}"
        for name, ((high, good), (low, bad)) in extremes.items()
        if high >= 0 > low and high - low >= _DEVIATIONS_APART
    }


def select_views(scenes: list[SceneViews], study: Study) -> list[SelectedView]:
    """Every view. The scenes take turns, so that they share a budget fairly."""
    per_scene = []
    for place, views in enumerate(scenes):
        reasons = _notable_views(views, study)
        names = dict.fromkeys([*reasons, *(worst.view for worst in _worst_views(place, views, study)), *views.names])
        per_scene.append([SelectedView(place, name, reasons.get(name, "")) for name in names])
    return _in_turns(per_scene)


def worst_views(scenes: list[SceneViews], study: Study) -> list[SelectedView]:
    """Those that the charts ring, each with its method. The scenes take turns."""
    return _in_turns([_worst_views(place, views, study) for place, views in enumerate(scenes)])


def _in_turns(per_scene: list[list[SelectedView]]) -> list[SelectedView]:
    return [view for turn in zip_longest(*per_scene) for view in turn if view]


def _notable_views(views: SceneViews, study: Study) -> dict[str, str]:
    """The reason for each, the most important first."""
    leading = leading_quantity(study)
    scores = [views.scores(method, leading.key) for method in views.entries]
    means = {name: mean(values) for name in views.names if (values := [s[name] for s in scores if name in s])}
    ranked = worst_first(means, bool(leading.info.higher_is_better))
    reasons = {ranked[0]: f"worst {leading.label}"} if ranked else {}
    for quantity in [leading, *(other for other in image_metrics(study) if other is not leading)]:
        if spreads := views.spreads(quantity):
            reasons.setdefault(max(spreads, key=spreads.__getitem__), f"largest {quantity.label} difference")
        # If the median view is already taken, the next better one stands in.
        typical = [name for name in ranked[len(ranked) // 2 :] if name not in reasons]
        if quantity is leading and typical:
            reasons[typical[0]] = f"typical {leading.label}"
    if flagged := [name for method in views.entries for name in disagreements(views, method)]:
        reasons.setdefault(flagged[0], "metrics disagree")
    return reasons


def _worst_views(place: int, views: SceneViews, study: Study) -> list[SelectedView]:
    worst = (
        SelectedView(place, name, method=method)
        for quantity in image_metrics(study)
        for method in views.entries
        for name in worst_first(views.scores(method, quantity.key), bool(quantity.info.higher_is_better))[:1]
    )
    return list(dict.fromkeys(worst))
