"""Holds scores against a baseline. Nothing passes for lack of data."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Literal, NamedTuple

from splateval.gate.recording import summarise_runs
from splateval.gate.tolerances import GateConfig
from splateval.metrics.metric import Metric
from splateval.scores.model import SceneResult
from splateval.scores.numbers import mean
from splateval.store.baseline import Baseline, MethodBaseline, MetricBaseline, Tolerance
from splateval.store.folder import ResultFolder
from splateval.words import listing, natural_order

_AGAIN = "If that is meant, record the baseline again."


class Change(NamedTuple):
    """Of one view, or of the mean if `view` is None. `loss` is positive where the score got worse."""

    view: str | None
    baseline: float
    current: float
    loss: float
    tolerance: float

    @property
    def regressed(self) -> bool:
        return self.loss > self.tolerance


@dataclass
class Finding:
    """`all_views` has the largest loss first."""

    scene: str
    method: str
    metric: Metric
    mean: Change
    all_views: list[Change]

    @cached_property
    def views(self) -> list[Change]:
        """Those that regressed."""
        return [view for view in self.all_views if view.regressed]

    @property
    def outcome(self) -> Literal["regressed", "improved", "passed"]:
        if self.views or self.mean.regressed:
            return "regressed"
        return "improved" if -self.mean.loss > self.mean.tolerance else "passed"


@dataclass
class Verdict:
    """`errors` say what could not be compared. `outputs` has the folder of each scene's result files."""

    findings: list[Finding] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    outputs: dict[str, ResultFolder | None] = field(default_factory=dict)

    @property
    def regressions(self) -> list[Finding]:
        """The worst first, as measured in tolerances."""

        def severity(finding: Finding) -> float:
            changes = [change for change in (finding.mean, *finding.views[:1]) if change.regressed]
            return max(change.loss / change.tolerance if change.tolerance else math.inf for change in changes)

        return sorted(
            (finding for finding in self.findings if finding.outcome == "regressed"), key=severity, reverse=True
        )

    @property
    def outcome(self) -> Literal["error", "regression", "pass"]:
        return "error" if self.errors else "regression" if self.regressions else "pass"


def judge(
    baseline: Baseline,
    current: dict[str, list[SceneResult]],
    metrics: Sequence[Metric],
    config: GateConfig,
    variant: str,
) -> Verdict:
    """Each of a scene's runs is checked on its own, so that good ones cannot hide a bad one."""
    verdict, names = Verdict(), _match_scenes(list(baseline.scenes), list(current))
    if extra := [name for name in current if name not in names.values()]:
        verdict.errors.append(
            f"the baseline has no scene {listing(extra)}. Record it again, or give --repeats for repeated runs."
        )
    for scene in natural_order(baseline.scenes):
        if scene not in names:
            verdict.errors.append(f"the scene {scene} of the baseline is missing. Give it with -m. {_AGAIN}")
        runs = current[names[scene]] if scene in names else []
        for run in runs:
            label = scene if len(runs) == 1 and scene != "." else run.name
            verdict.outputs[label] = ResultFolder(run.output, variant) if run.output else None
            limits = partial(config.limits, scene)
            _judge_run(
                verdict, label, baseline.scenes[scene], summarise_runs({scene: [run]}, metrics)[scene], metrics, limits
            )
    return verdict


def _judge_run(
    verdict: Verdict, scene: str, old: dict[str, MethodBaseline], new: dict[str, MethodBaseline],
    metrics: Sequence[Metric], limits: Callable[[Metric, Tolerance | None], tuple[float, float]],
) -> None:  # fmt: skip
    if unknown := [method for method in new if method not in old]:
        verdict.notes.append(f"{scene}: {listing(unknown)} is not in the baseline, and was not checked")
    for method in natural_order(old):
        faults = list(_faults(old[method], new[method])) if method in new else ["it has no current scores. Render it."]
        verdict.errors += [f"{scene}, method {method}: {fault}" for fault in faults]
        for metric in [] if faults else [metric for metric in metrics if metric.key in old[method].metrics]:
            before, after = old[method].metrics[metric.key], new[method].metrics[metric.key]
            changes = _changes(before, after, metric, *limits(metric, before.tolerance))
            verdict.findings.append(Finding(scene, method, metric, *changes))


def _match_scenes(old: list[str], new: list[str]) -> dict[str, str]:
    """By name, or by its end, since a name depends on which other scenes were given."""
    if old == ["."] and len(new) == 1:
        return {".": new[0]}
    names = {name: name for name in old if name in new}
    close = [
        (a, b)
        for a in set(old) - names.keys()
        for b in set(new) - names.keys()
        if a.endswith(f"/{b}") or b.endswith(f"/{a}")
    ]
    return names | {a: b for a, b in close if sum(a == c or b == d for c, d in close) == 1}


def _faults(old: MethodBaseline, new: MethodBaseline) -> Iterator[str]:
    if lost := natural_order(old.ground_truth.keys() - new.ground_truth.keys()):
        yield f"views of the baseline are missing: {listing(lost)}. Render them."
    if added := natural_order(new.ground_truth.keys() - old.ground_truth.keys()):
        yield f"there are views that the baseline lacks: {listing(added)}. {_AGAIN}"
    if changed := [view for view, truth in new.ground_truth.items() if old.ground_truth.get(view, truth) != truth]:
        yield f"the ground truth has changed: {listing(changed)}. {_AGAIN}"
    if unknown := [key for key in new.metrics if key not in old.metrics]:
        yield f"the baseline has no {listing(unknown)}. Record it again with these --metrics."
    for key, before in old.metrics.items():
        after = new.metrics.get(key)
        if after is None:
            yield f"there is no current {key}. Every metric of the baseline is checked, so leave out --metrics."
        elif after.signature != before.signature:
            yield f"the signature of {key} was {before.signature}, and is {after.signature}. Use the same options."
        elif not (lost or added) and before.views.keys() != after.views.keys():
            yield f"the baseline lacks views of {key}. Record it again."
        elif any(math.isnan(float(v)) for side in (before, after) for v in (side.mean, *side.views.values())):
            yield f"{key} holds NaN. Record the baseline again."


def _changes(
    before: MetricBaseline, after: MetricBaseline, metric: Metric, of_mean: float, of_view: float
) -> tuple[Change, list[Change]]:
    def change(view: str | None, old: float, new: float, tolerance: float) -> Change:
        loss = 0 if old == new else old - new if metric.higher_is_better else new - old
        return Change(view, old, new, loss, tolerance)

    views = [change(view, float(old), float(after.views[view]), of_view) for view, old in before.views.items()]
    whole = change(None, float(before.mean), float(after.mean), of_mean)
    # One perfect view makes the mean infinite, which must not hide what happens to the others.
    finite = [view for view in views if math.isfinite(view.baseline) and math.isfinite(view.current)]
    if finite and len(finite) < len(views):
        rest = change(None, mean([view.baseline for view in finite]), mean([view.current for view in finite]), of_mean)
        whole = rest if rest.regressed else whole
    return whole, sorted(views, key=lambda view: -view.loss)
