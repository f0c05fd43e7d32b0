"""Decides which stored scores still hold."""

import math

from msgspec.structs import replace

from splateval.scores.numbers import as_float32, mean, to_score
from splateval.scores.signature import parse_signature
from splateval.store.evaluation import MethodRecord, ViewRecord


def merged(current: MethodRecord, stored: MethodRecord | None, reading: dict[str, str]) -> MethodRecord:
    """`current`, with its gaps filled from `stored` where files, reading and signature are the same."""
    stored = stored or MethodRecord("incomplete", current.layout, current.source)
    steps = {parse_signature(metric.signature).preparation for metric in current.metrics.values()}
    valid = {
        key
        for key, old in stored.metrics.items()
        if current.metrics.get(key, old).signature == old.signature
        and steps <= {parse_signature(old.signature).preparation}
    }
    unchanged = {name for name, view in current.views.items() if _same_inputs(view, stored.views.get(name), reading)}
    views = {
        name: _with_scores_of(view, stored.views[name], valid) if name in unchanged else view
        for name, view in current.views.items()
    }
    metrics = {}
    for key in dict.fromkeys([*stored.metrics, *current.metrics]):
        # A record with no device has computed nothing yet, so the stored one says where the scores came from.
        is_stored = key not in current.metrics or (key in valid and current.metrics[key].device is None)
        metric = stored.metrics[key] if is_stored else current.metrics[key]
        if not metric.per_set:
            value = _mean_of(key, views)
            metric = replace(metric, mean=None if math.isnan(value) else to_score(as_float32(value)))
        elif is_stored and not (key in valid and unchanged == views.keys() == stored.views.keys()):
            metric = replace(metric, mean=None)
        metrics[key] = replace(metric, views=0 if metric.mean is None else len(views))
    return replace(current, metrics=metrics, views=views, outdated=dict(stored.outdated))


def _same_inputs(view: ViewRecord, old: ViewRecord | None, reading: dict[str, str]) -> bool:
    return old is not None and view.files() == old.files() and old.reading.items() <= reading.items()


def _with_scores_of(view: ViewRecord, old: ViewRecord, valid: set[str]) -> ViewRecord:
    scores = {key: score for key, score in old.scores.items() if key in valid} | view.scores
    return replace(view if view.gt_pixels else old, render=view.render, gt=view.gt, mask=view.mask, scores=scores)


def _mean_of(key: str, views: dict[str, ViewRecord]) -> float:
    return mean([float(view.scores.get(key, "nan")) for view in views.values()]) if views else math.nan
