"""Keeps results.json and per_view.json, the original script's two files, in step with the evaluation."""

import itertools
import json
import math
from collections.abc import Sequence
from typing import Any

from splateval.metrics.table import METRICS
from splateval.scores.model import MethodResult, MetricInfo, Scores
from splateval.store.folder import Document
from splateval.words import listing, natural_order

# The original's own float32 SSIM is this close to the truth, with room to spare.
_SAME_IMAGES = 2e-3
_COMMON_KEYS = ("PSNR", "SSIM", "LPIPS")


def as_text(document: Document) -> str:
    return json.dumps({name: document[name] for name in natural_order(document)}, indent=1)


def agree(ours: float, theirs: Any, floor: float = _SAME_IMAGES) -> bool:
    """Whether another program's value could come from the same images."""
    return isinstance(theirs, (int, float)) and math.isclose(ours, theirs, rel_tol=_SAME_IMAGES, abs_tol=floor)


def is_stale(result: MethodResult, key: str, value: Any) -> bool:
    """Whether a fork's own value in results.json dates from before the method's images changed."""
    return key in result.stale and result.stale[key] == _number(value)


def publish(result: MethodResult, results: Document, per_view: Document, order: Sequence[str]) -> list[str]:
    """Enters a finished method. Values that leave the files are kept in `result`. Returns warnings."""
    means, views = dict(results.get(result.name, {})), dict(per_view.get(result.name, {}))
    warnings = _retire(result, means, views)
    for key, value in result.metrics.items():
        scores, old = result.scores[key], _number(means.get(key))
        if old is not None and old != scores.published and not agree(value, old, _floor(key)):
            names = (key if number == 1 else f"{key} ({number})" for number in itertools.count(1))
            result.replaced[next(name for name in names if name not in result.replaced)] = _taken(key, means, views)
            warnings.append(
                f"another program's {key} of {old:.7g} was replaced by {value:.7g}. It may follow another convention,"
                " or come from other images. It is kept under `replaced` in the evaluation file."
            )
        result.outdated.pop(key, None)
        means[key] = scores.published = value
        if scores.per_view:
            views[key] = scores.per_view
    for document, values in ((results, means), (per_view, views)):
        if values or result.name in document:
            document[result.name] = {key: values[key] for key in dict.fromkeys([*order, *values]) if key in values}
    return warnings


def _retire(result: MethodResult, means: Document, views: Document) -> list[str]:
    """Takes out the values of earlier images. A fork's own keys stay, and are marked."""
    retired = [key for key, scores in result.scores.items() if scores.mean is None]
    others = [key for key in means | views if key not in result.scores]
    foreign = []
    if others and _scored_other_images(result, means, views):
        retired += [key for key in others if key in METRICS]
        foreign = [key for key in others if key not in METRICS]
    result.stale = {
        key: _number(means.get(key)) for key in others if key in foreign or is_stale(result, key, means.get(key))
    }
    retired = [key for key in retired if key in means or key in views]
    for key in retired:
        result.outdated[key] = _taken(key, means, views)
    warnings = []
    if retired:
        warnings.append(
            f"the stored {listing(retired)} came from other images or settings, and moved to `outdated` in the"
            " evaluation file. Name them in --metrics to score them again."
        )
    if foreign:
        warnings.append(
            f"the stored {listing(foreign)} came from another program before the images changed, and stayed in place."
        )
    return warnings


def _scored_other_images(result: MethodResult, means: Document, views: Document) -> bool:
    """Values that another program wrote have no fingerprints, but those that we also computed give a change away."""
    current = result.metrics
    for key in (key for key in (*_COMMON_KEYS, *current) if key in current):
        scores = result.scores[key]
        if scores.published is not None and scores.published == means.get(key):  # our own value, so any change counts
            return not math.isclose(current[key], scores.published, rel_tol=1e-5)
        if isinstance(old := views.get(key), dict) and scores.per_view:
            is_alike = old.keys() == scores.per_view.keys()
            return not (is_alike and all(agree(ours, old[name], _floor(key)) for name, ours in scores.per_view.items()))
        if key in means:
            return not agree(current[key], means[key], _floor(key))
    return False


def _floor(key: str) -> float:
    return _SAME_IMAGES if key in _COMMON_KEYS else 0


def _taken(key: str, means: Document, views: Document) -> Scores:
    old = views.pop(key, None)
    per_view = {view: _number(value) for view, value in old.items()} if isinstance(old, dict) else {}
    values = {view: math.nan if value is None else value for view, value in per_view.items()}
    return Scores(MetricInfo(), None, _number(means.pop(key, None)), values)


def _number(value: Any) -> float | None:
    is_number = isinstance(value, float) or (isinstance(value, int) and abs(value) < 1e300)
    return float(value) if is_number and not math.isnan(value) else None
