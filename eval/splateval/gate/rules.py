"""Holds scores against a baseline. Nothing passes for lack of data."""

import math
import os
from collections.abc import Collection, Iterator

from splateval.gate.matching import Matches
from splateval.gate.recording import current_methods, lost_checks
from splateval.gate.tolerances import GateConfig, Limit, Limits, default_limits, is_cost
from splateval.gate.verdict import Change, Check, Doubt, Verdict
from splateval.scenes.patterns import is_video
from splateval.scores.comparability import convention_difference, counterparts, view_difference
from splateval.scores.findings import REFUSING
from splateval.scores.model import MethodResult, SceneResult, Scores, ViewResult
from splateval.scores.numbers import mean
from splateval.store.baseline import Baseline, Recorded
from splateval.words import listing, natural_order

_MOST_GAIN = 20  # dB; no change to a trainer gains this much, and a copy of the ground truth does


def judge(baseline: Baseline, matches: Matches, config: GateConfig, accepted: Collection[str] = ()) -> Verdict:
    """Each of a scene's runs is checked on its own, so that good ones cannot hide a bad one.

    `accepted` names the findings that were accepted for this check, besides those of the baseline.
    """
    verdict, keys = Verdict(notes=list(matches.notes)), baseline.keys()
    present = [scene for scene, runs in matches.runs.items() if runs]
    if missing := [scene for scene, runs in matches.runs.items() if not runs]:
        some = f", or check only some with --scenes {present[0]}" if present else ""
        verdict.errors.append(f"the scene {listing(missing)} of the baseline is missing. Give it with -m{some}.")
    if matches.unknown:
        verdict.errors.append(f"the baseline has no scene {listing(run.name for run in matches.unknown)}.")
        verdict.changed += [run.name for run in matches.unknown]
    for scene in natural_order(present):
        for run in matches.runs[scene]:
            label = scene if len(matches.runs[scene]) == 1 and scene != "." else run.name
            verdict.scenes[label] = run
            verdict.notes += [f"{label}: {warning}" for warning in run.warnings]
            current = current_methods(run)
            if unknown := [method for method in run.methods if method not in baseline.scenes[scene]]:
                verdict.notes.append(f"{label}: {listing(unknown)} is not in the baseline, and was not checked")
            has_failed = False
            for method in natural_order(baseline.scenes[scene]):
                recorded, faults = baseline.scenes[scene][method], ["it has no current scores. Render it."]
                if new := current.get(method):
                    verdict.doubts += _doubts(label, recorded.result, new)
                    verdict.notes += [f"{label}, method {method}: {warning}" for warning in new.warnings]
                    faults = list(find_faults(recorded.result, new, keys, accepted))
                checks = [] if faults else _checks(label, scene, run, recorded, config)
                verdict.errors += [f"{label}, method {method}: {fault}" for fault in faults]
                verdict.checks += checks
                has_failed = has_failed or bool(faults) or any(check.outcome == "regressed" for check in checks)
            if has_failed and not lost_checks(baseline.scenes[scene], current):  # a lack cannot be accepted
                verdict.changed.append(scene)
    verdict.changed = list(dict.fromkeys(verdict.changed))
    return verdict


def _doubts(scene: str, old: MethodResult, new: MethodResult) -> list[Doubt]:
    """A finding that refuses a method is among the errors."""
    now = [Doubt(scene, new.name, finding) for finding in new.findings if not finding.refuses]
    names = {finding.name for finding in new.findings}
    return now + [Doubt(scene, old.name, finding, True) for finding in old.findings if finding.name not in names]


def find_faults(
    old: MethodResult, new: MethodResult, keys: Collection[str], accepted: Collection[str] = ()
) -> Iterator[str]:
    """Why `new` cannot be held against `old`. `keys` are those of the whole baseline."""
    if found := view_difference(old, new):
        yield f"the baseline and this run have {found.message}."
        return
    if unknown := [key for key in new.metrics if key not in keys]:
        yield f"the baseline has no {listing(unknown)}. Record it again with these --metrics."
    known = {*accepted, *(finding.name for finding in old.findings)}
    for finding in new.findings:
        if finding.accepted and finding.name in REFUSING and finding.name not in known:
            yield f"{finding.summary}, and the baseline does not accept that. Give --accept {finding.name}."
    names, current = counterparts(old, new), new.metrics
    for key, before in old.scores.items():
        if key not in current:
            remedy = "Keep the file that it is read from" if is_cost(before) else "Leave out --metrics"
            yield f"there is no current {key}, and all that the baseline holds is checked. {remedy}."
        elif found := convention_difference(old, new, key):
            yield f"the baseline and this run have {found.message}. Use the same options."
        elif {names.get(view) for view in before.per_view} != new.scores[key].per_view.keys():
            yield f"the baseline and this run have {key} values of different views."
        elif _has_nan(before) or _has_nan(new.scores[key]):
            yield f"{key} holds NaN."
        elif is_cost(before) and current[key] <= 0 < (before.mean or 0):
            yield f"{key} is now {current[key]:g}, as if it had not been measured. Check the file that it is read from."
    if copies := _copies(old, new, names):
        yield (
            f"the renders of {listing(copies)} are too good to be true: they equal their ground truth, or gained more"
            f" than {_MOST_GAIN} dB. Were they copied from it?"
        )


def _has_nan(scores: Scores) -> bool:
    return any(map(math.isnan, (scores.mean or 0, *scores.per_view.values())))


def _copies(old: MethodResult, new: MethodResult, names: dict[str, str]) -> list[str]:
    """Views that were perfect when the baseline was recorded have gained nothing, and are not among them."""
    identical = {view for finding in new.findings if finding.name == "identical" for view in finding.views}
    found = set()
    for key in old.scores.keys() & new.metrics.keys():
        info, after = new.scores[key].info, new.scores[key].per_view
        if not identical and info.unit != "dB":
            continue
        for view, before in old.scores[key].per_view.items():
            name = names.get(view)
            gain = -_loss(before, after[name], info.higher_is_better) if name in after else 0
            if (name in identical and gain > info.tolerance) or (info.unit == "dB" and gain > _MOST_GAIN):
                found.add(names[view])
    return natural_order(found)


def _checks(label: str, scene: str, run: SceneResult, recorded: Recorded, config: GateConfig) -> list[Check]:
    old = recorded.result
    new = run.methods[old.name]
    names, checks = counterparts(old, new), []
    for key, after in new.scores.items():
        if key in old.scores:
            limits = config.limits(scene, key, default_limits(key, after), recorded.tolerances.get(key))
            changes = find_changes(old.scores[key], after, names, limits)
            check = Check(label, new.name, key, after.info, *changes, is_cost(after))
            if check.outcome == "regressed" and check.all_views:
                check.worst_image = _image_path(run, new.views[check.all_views[0].view or ""])
            checks.append(check)
    return checks


def _loss(old: float, new: float, higher_is_better: bool | None) -> float:
    if old == new:  # also where both are infinite
        return 0
    return old - new if higher_is_better else new - old


def find_changes(before: Scores, after: Scores, names: dict[str, str], limits: Limits) -> tuple[Change, list[Change]]:
    """Of the mean, and of each view with the largest loss first. `names` gives each view's current name."""

    def change(view: str | None, old: float, new: float, limit: Limit) -> Change:
        return Change(view, old, new, _loss(old, new, after.info.higher_is_better), limit.at(old))

    views = [
        change(names[view], old, after.per_view[names[view]], limits.view) for view, old in before.per_view.items()
    ]
    whole = change(None, before.mean or 0, after.mean or 0, limits.mean)
    if not math.isfinite(whole.baseline + whole.current):
        # One perfect view makes the mean infinite, which must not hide what happens to the others.
        finite = [view for view in views if math.isfinite(view.baseline + view.current)]
        if finite:
            old, new = mean([view.baseline for view in finite]), mean([view.current for view in finite])
            rest = change(None, old, new, limits.mean)
            whole = rest if rest.regressed else whole
    return whole, sorted(views, key=lambda view: -view.loss)


def _image_path(run: SceneResult, view: ViewResult) -> str | None:
    if view.render is None:
        return None
    path = os.path.normpath(os.path.join(run.path, view.render.path))
    if is_video(path):
        return f"{path}, frame {view.frame}"
    return f"{path}, member {view.render.member}" if view.render.member else path
