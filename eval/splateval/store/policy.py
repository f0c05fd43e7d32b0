"""What a run may reuse of stored results, what it remembers, and what it must keep."""

import math
import os
from collections.abc import Collection
from dataclasses import replace
from typing import Any

from splateval.scenes.model import Method, Scene
from splateval.scores.comparability import convention_difference
from splateval.scores.model import MethodResult, Scores, ViewResult
from splateval.scores.numbers import as_float32, mean

Reading = dict[str, str]  # each reading option, as `images.options.Reading` describes it


def merged(current: MethodResult, stored: MethodResult | None, reading: Reading) -> MethodResult:
    """`current`, with its gaps filled from `stored` where files, reading and signature are the same."""
    stored = stored or MethodResult(current.name)
    unchanged = {name for name, view in current.views.items() if _same_inputs(view, stored.views.get(name), reading)}
    is_same_set = unchanged == current.views.keys() == stored.views.keys()
    views = dict(current.views)
    for name in unchanged:
        if not (view := views[name]).gt_pixels:
            views[name] = replace(stored.views[name], render=view.render, gt=view.gt, mask=view.mask)
    scores = {}
    for key in dict.fromkeys([*stored.scores, *current.scores]):
        new, old = current.scores.get(key), stored.scores.get(key)
        holds = old is not None and _still_holds(key, current, stored)
        # Scores with no device have computed nothing yet, so the stored ones say where the values came from.
        base = new if new and (new.device or not holds) else stored.scores[key]
        if base.needs_all_views:
            is_valid = base is new or (holds and is_same_set)
            per_view, value = (base.per_view, base.mean) if is_valid else ({}, None)
        else:
            known = {name: value for name, value in old.per_view.items() if name in unchanged} if old and holds else {}
            known |= new.per_view if new else {}
            per_view = {name: known[name] for name in views if name in known}
            value = scene_mean(per_view.values()) if len(per_view) == len(views) else None
        scores[key] = replace(base, mean=value, per_view=per_view, published=old.published if old else None)
    kept: dict[str, Any] = {name: dict(getattr(stored, name)) for name in ("outdated", "replaced", "stale")}
    return replace(current, scores=scores, views=views, **kept)


def is_unchanged(current: MethodResult, stored: MethodResult, reading: Reading) -> bool:
    """Whether what was found in the stored method's images is still true."""
    same_preparation = _preparations(current.scores.values()) <= _preparations(stored.scores.values())
    if current.views.keys() != stored.views.keys() or not same_preparation:
        return False
    return all(_same_inputs(view, stored.views[name], reading) for name, view in current.views.items())


def scene_mean(values: Collection[float]) -> float | None:
    """None where infinities of both signs leave no mean."""
    return as_float32(value) if values and not math.isnan(value := mean(values)) else None


def _still_holds(key: str, current: MethodResult, stored: MethodResult) -> bool:
    if key in current.scores:
        return convention_difference(current, stored, key) is None
    return _preparations(current.scores.values()) <= _preparations([stored.scores[key]])


def _preparations(all_scores: Collection[Scores]) -> set[tuple[str, ...]]:
    return {scores.signature.preparation for scores in all_scores if scores.signature}


def _same_inputs(view: ViewResult, old: ViewResult | None, reading: Reading) -> bool:
    if old is None or (view.panels, view.frame) != (old.panels, old.frame):
        return False
    return _hashes(view) == _hashes(old) and old.reading.items() <= reading.items()


def _hashes(view: ViewResult) -> list[str | None]:
    return [file.hash if file else None for file in (view.render, view.gt, view.mask)]


def to_store(current: MethodResult, stored: MethodResult | None, reading: Reading) -> MethodResult:
    """A method that could not be read keeps all that it had, marked as failed. One that was refused has no means."""
    if not current.views:
        if stored is None:
            return current
        return replace(stored, status="failed", failures=current.failures, findings=current.findings, checked=False)
    result = merged(current, stored, reading)
    # A metric that has never given a score here says nothing about a value that another program wrote.
    result.scores = {key: scores for key, scores in result.scores.items() if scores.device}
    if any(finding.refuses for finding in result.findings):
        result.scores = {key: replace(scores, mean=None) for key, scores in result.scores.items()}
    return result


def changed_views(views: dict[str, ViewResult], stored: MethodResult) -> list[str]:
    """Those whose files are not the ones of which the user spoke before."""
    return [
        name for name, view in views.items() if name not in stored.views or _hashes(view) != _hashes(stored.views[name])
    ]


def stored_name(method: Method, scene: Scene, stored: dict[str, MethodResult]) -> str:
    """Methods that could share a name keep the one that their files were first stored under."""
    if not method.exact_name or method.claims_name:
        return method.name
    renders = {view.render for view in method.views}
    for name, result in stored.items():
        first = next((view.render for view in result.views.values()), None)
        if result.source == method.source or (first and scene.folder / first.path in renders):
            return name
    return method.exact_name if method.name in stored else method.name


def renamings(method: Method, stored: dict[str, MethodResult]) -> dict[str, str]:
    """The new names of stored methods, where `method` claims a name that another resolution has."""
    holder = stored.get(method.name)
    if not method.claims_name or (holder and holder.source == method.source):
        return {}
    names = {name: method.name for name, result in stored.items() if result.source == method.source}
    if holder:
        names[holder.name] = f"{holder.name}_r{holder.source.rpartition('_')[2]}"
    return names


def is_archived(method: Method, stored: MethodResult | None, published: dict[str, Any]) -> bool:
    """Whether its renders were deleted after they had been scored. For no views at all, the original writes NaN."""
    has_values = any(isinstance(value, (int, float)) and not math.isnan(value) for value in published.values())
    return not method.has_renders and (has_values or bool(stored and stored.views))


def is_gone(stored: MethodResult, scene: Scene) -> bool:
    if not stored.views or any(method.source == stored.source for method in scene.methods):
        return False
    return not any(os.path.exists(scene.folder / view.render.path) for view in stored.views.values() if view.render)


def vanished_views(views: dict[str, ViewResult], stored: MethodResult | None) -> list[str]:
    """The stored views that are gone, if the rest still show the same ground truth."""
    old = stored.views if stored else {}
    for name, view in views.items():
        if name not in old or view.frame is not None:
            return []
        truth, old_truth = view.gt, old[name].gt
        if not view.panels and truth and old_truth and truth.bytes != old_truth.bytes:
            return []
    return [name for name in old if name not in views]


def shares_no_render(current: MethodResult, stored: MethodResult) -> bool:
    """A scene that has moved keeps its renders. One that only took its name has none of them."""
    old, new = ({view.render.hash for view in r.views.values() if view.render} for r in (stored, current))
    return bool(old and new and not old & new)
