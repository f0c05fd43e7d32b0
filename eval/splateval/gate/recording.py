"""Turns the scores of one or several runs into the form of a baseline."""

import math
import os
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from splateval.errors import InputError
from splateval.metrics.metric import Metric
from splateval.scores.model import MethodResult, SceneResult
from splateval.scores.numbers import mean, to_score
from splateval.scores.statistics import deviation
from splateval.store.baseline import MethodBaseline, MetricBaseline, Scenes, Tolerance
from splateval.study.naming import without_runs

VIEW_FACTOR = 5  # one view varies more than a mean does
_DEVIATIONS = 3


def default_tolerance(metric: Metric) -> tuple[float, float]:
    return metric.tolerance, VIEW_FACTOR * metric.tolerance


def name_scenes(scenes: list[SceneResult], repeats: Sequence[str]) -> dict[str, list[SceneResult]]:
    """The runs of each scene. Runs are told by names such as seed0, or are the folders in `repeats`."""
    named = defaultdict(list)
    roots = [Path(os.path.abspath(root)) for root in repeats]
    for scene in scenes:
        folder = Path(os.path.abspath(scene.path))
        root = next((root for root in roots if folder.is_relative_to(root)), None)
        parts = folder.relative_to(root).parts if root else without_runs(Path(scene.name).parts)[0]
        own = without_runs(folder.parts)[0][-1]
        named["/".join(parts) or own].append(scene)
    # Runs that are scenes themselves go by one name, whatever their folders are called.
    if roots and all(Path(os.path.abspath(scene.path)) in roots for scene in scenes) and len(named) > 1:
        return {".": scenes}
    return named


def summarise_runs(named: dict[str, list[SceneResult]], metrics: Sequence[Metric]) -> Scenes:
    """Methods that failed, or that some run lacks, are left out."""
    scenes: Scenes = {}
    for name, runs in named.items():
        scenes[name] = {}
        for method in runs[0].methods:
            results = [run.methods[method] for run in runs if method in run.methods and run.methods[method].metrics]
            if any(result.ground_truth != results[0].ground_truth for result in results):
                raise InputError(f"the runs of {name} have different views or ground truth, so they are no repeats.")
            if len(results) == len(runs):
                scored = (metric for metric in metrics if all(metric.key in result.metrics for result in results))
                values = {metric.key: _summarise(results, metric) for metric in scored}
                scenes[name][method] = MethodBaseline(len(runs), results[0].ground_truth, values)
    return scenes


def _summarise(runs: list[MethodResult], metric: Metric) -> MetricBaseline:
    key = metric.key
    means = [run.metrics[key] for run in runs]
    views = {view: [run.per_view[key][view] for run in runs] for view in runs[0].per_view.get(key, {})}
    averages = {view: to_score(mean(values)) for view, values in views.items()}
    summary = MetricBaseline(runs[0].signatures[key], to_score(mean(means)), averages)
    if len(runs) > 1:
        of_mean, of_view = default_tolerance(metric)
        summary.tolerance = Tolerance(max(of_mean, _noise(means)), max([of_view, *map(_noise, views.values())]))
    return summary


def _noise(values: list[float]) -> float:
    """How far one more run may lie from the mean of these."""
    reach = _DEVIATIONS * deviation(values) * math.sqrt(1 + 1 / len(values))
    return float(f"{reach:.3g}") if math.isfinite(reach) else 0
