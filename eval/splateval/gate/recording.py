"""Turns the scores of one or several runs into a baseline's."""

import math
from collections.abc import Mapping
from dataclasses import replace

from splateval.errors import InputError
from splateval.gate.tolerances import default_limits, is_cost
from splateval.scores.comparability import convention_difference, counterparts, view_difference
from splateval.scores.model import MethodResult, SceneResult
from splateval.scores.numbers import mean, printed
from splateval.scores.statistics import deviation
from splateval.store.baseline import Baseline, Recorded, Tolerance
from splateval.words import listing

_DEVIATIONS = 3
# Beyond these, runs are other experiments, and a tolerance from their spread would let everything pass.
_MOST_DEFAULTS, _MOST_SHARE = 20, 0.5


def current_methods(run: SceneResult) -> dict[str, MethodResult]:
    return {name: method for name, method in run.methods.items() if method.metrics and method.status != "archived"}


def record_scene(name: str, runs: list[SceneResult]) -> dict[str, Recorded]:
    """Each method's mean over the runs."""
    methods = [current_methods(run) for run in runs]
    for run, found in zip(runs, methods, strict=True):
        if not found:
            raise InputError(f"{run.path} has no renders, so `check` could not pass. Render it, or leave it out.")
    if partial := set().union(*methods) - set(methods[0]).intersection(*methods):
        raise InputError(f"some runs of {name} lack {listing(sorted(partial))}. Choose others with --methods.")
    return {method: _record_method(name, [found[method] for found in methods]) for method in methods[0]}


def _record_method(scene: str, runs: list[MethodResult]) -> Recorded:
    first, *others = runs
    for run in others:
        if found := view_difference(first, run):
            raise InputError(f"the runs of {scene} have {found.message}, so they are no repeats.")
        if odd := first.metrics.keys() ^ run.metrics.keys():
            raise InputError(f"some runs of {scene} lack {listing(sorted(odd))}. Leave that out, or those runs.")
    findings = {finding.name: finding for run in reversed(runs) for finding in run.findings}
    reading = {name: value for name, value in first.options.items() if name != "accept"}
    result = MethodResult(first.name, views=first.views, findings=list(findings.values()), options=reading)
    names, tolerances = [counterparts(first, run) for run in runs], {}
    for key in first.metrics:
        scores = first.scores[key]
        means = [run.metrics[key] for run in runs]
        views = {
            view: [run.scores[key].per_view[own[view]] for run, own in zip(runs, names, strict=True)]
            for view in scores.per_view
        }
        result.scores[key] = replace(scores, mean=mean(means), per_view={v: mean(of) for v, of in views.items()})
        if others:
            default, what = default_limits(key, scores), f"{key} of {first.name} on {scene}"
            of_mean, of_view = default.mean.at(mean(means)), default.view.at(mean(means))
            fixed = not is_cost(scores) and scores.info.tolerance > 0
            tolerances[key] = Tolerance(
                _tolerance(means, of_mean, fixed, what),
                max((_tolerance(of, of_view, fixed, f"{what}, view {v}") for v, of in views.items()), default=None),
            )
    return Recorded(result, len(runs), tolerances)


def _tolerance(values: list[float], default: float, fixed: bool, what: str) -> float:
    """How far one more run may lie from the mean of these. With `fixed`, the default sets the scale of the metric."""
    if min(values) == max(values):
        return default
    reach = _DEVIATIONS * deviation(values) * math.sqrt(1 + 1 / len(values))
    most = _MOST_DEFAULTS * default if fixed else _MOST_SHARE * abs(mean(values))
    if not reach <= most:
        raise InputError(
            f"the runs lie too far apart to be repeats: the {what} goes from {printed(min(values), 3)} to"
            f" {printed(max(values), 3)}, so a check would let almost anything pass. Leave out the odd run, or record"
            " one run and set the tolerances in a config."
        )
    return max(default, float(f"{reach:.3g}"))


def updated(baseline: Baseline, scenes: dict[str, dict[str, Recorded]], *, keep_methods: bool) -> Baseline:
    """With new values for these scenes. One run says nothing of the noise, so it keeps the earlier tolerances."""
    merged = dict(baseline.scenes)
    for scene, methods in scenes.items():
        earlier = baseline.scenes.get(scene, {})
        merged[scene] = dict(earlier) if keep_methods else {}
        for name, new in methods.items():
            kept = earlier[name].tolerances if name in earlier and new.runs == 1 else new.tolerances
            merged[scene][name] = new._replace(tolerances=kept)
        if lost := lost_checks(earlier, {name: recorded.result for name, recorded in merged[scene].items()}):
            raise InputError(
                f"{scene} now lacks {listing(lost)}, which would no longer be checked. To drop that, record all scenes"
                " again, without --update."
            )
    result = replace(baseline, scenes=merged)
    _check_one_convention(result)
    return result


def lost_checks(old: dict[str, Recorded], new: Mapping[str, MethodResult]) -> list[str]:
    """What new results of a scene lack. A method may give way to another, as to a later checkpoint."""
    lost = [] if new.keys() - old.keys() else [name for name in old if name not in new]
    for name in old.keys() & new.keys():
        lost += [f"the {key} of {name}" for key in old[name].result.scores if key not in new[name].scores]
    return sorted(lost)


def _check_one_convention(baseline: Baseline) -> None:
    """`check` scores all scenes with one set of options."""
    first: dict[str, MethodResult] = {}
    for result in baseline.results():
        for key in result.scores:
            if found := convention_difference(first.setdefault(key, result), result, key):
                raise InputError(
                    f"the scenes of the baseline would have {found.message}. Use the options that it was recorded"
                    " with, or record all its scenes again."
                )
