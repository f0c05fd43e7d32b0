"""Keeps results.json and per_view.json, the original script's two files, in step with the evaluation."""

import json
import math
from typing import Any

from splateval.metrics.table import METRICS
from splateval.scores.numbers import Score, to_score
from splateval.store.evaluation import MethodRecord, OutdatedRecord
from splateval.store.folder import Document
from splateval.words import listing, natural_order

# The original's own float32 SSIM is this close to the truth, with room to spare.
_SAME_IMAGES = 2e-3
_EVERYONES = ("PSNR", "SSIM", "LPIPS")


def as_text(document: Document) -> str:
    return json.dumps({name: document[name] for name in natural_order(document)}, indent=1)


def agree(ours: float, theirs: Any, floor: float = _SAME_IMAGES) -> bool:
    """Whether another program's value could come from the same images."""
    return isinstance(theirs, (int, float)) and math.isclose(ours, theirs, rel_tol=_SAME_IMAGES, abs_tol=floor)


def publish(name: str, record: MethodRecord, results: Document, per_view: Document, order: list[str]) -> list[str]:
    """Enter a finished method. Values of earlier images move to `record.outdated`. Returns warnings."""
    means, views = dict(results.get(name, {})), dict(per_view.get(name, {}))
    current = {key: metric for key, metric in record.metrics.items() if metric.mean is not None}
    stale = [key for key in record.metrics if key not in current]
    foreign = []
    if _scored_other_images(record, means, views):
        stale += [key for key in METRICS if key not in record.metrics]
        foreign = [key for key in means | views if key not in METRICS and key not in record.metrics]
    retired = [key for key in stale if key in means or key in views]
    for key in retired:
        old = views.pop(key, {})
        values = {view: _kept(value) for view, value in old.items()} if isinstance(old, dict) else {}
        record.outdated[key] = OutdatedRecord(_kept(means.pop(key, None)), values)
    for key, metric in current.items():
        record.outdated.pop(key, None)
        means[key] = float(metric.mean or 0)
        if not metric.per_set:
            views[key] = {view_name: float(view.scores[key]) for view_name, view in record.views.items()}
    for document, values in ((results, means), (per_view, views)):
        if values or name in document:
            document[name] = {key: values[key] for key in dict.fromkeys([*order, *values]) if key in values}
    fates = {
        "came from other images or settings, and moved to `outdated` in the evaluation file;"
        " name them in --metrics to score them again": retired,
        "came from another program before the images changed, and stayed in place": foreign,
    }
    return [f"the stored {listing(keys)} {fate}" for fate, keys in fates.items() if keys]


def _scored_other_images(record: MethodRecord, means: Document, views: Document) -> bool:
    """Values that another program wrote have no fingerprints, but those that we also computed give a change away."""
    for key in (*_EVERYONES, *record.metrics):
        if key in record.metrics and (mean := record.metrics[key].mean) is not None:
            floor = _SAME_IMAGES if key in _EVERYONES else 0
            if isinstance(old := views.get(key), dict) and not record.metrics[key].per_set:
                return old.keys() != record.views.keys() or not all(
                    agree(float(view.scores[key]), old[name], floor) for name, view in record.views.items()
                )
            if key in means:
                return not agree(float(mean), means[key], floor)
    return False


def _kept(value: Any) -> Score | None:
    return to_score(float(value)) if isinstance(value, (int, float)) and not math.isnan(value) else None
