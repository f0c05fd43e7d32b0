"""Computes the metrics of loaded batches on one backend."""

import math
import platform
import sys
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any

import numpy as np

from splateval import __version__
from splateval.backends.backend import Backend
from splateval.errors import DeviceError, NotApplicableError, SplatevalError
from splateval.images.prepare import Pair
from splateval.metrics.metric import Metric
from splateval.metrics.pairs import Pairs
from splateval.pipeline.loading import Loaded
from splateval.pipeline.work import Outcome, Recipe

_LIBRARIES = ("numpy", "numba", "torch", "av")

_Download = tuple[Metric, list[Outcome], Callable[[], np.ndarray]]


def score_batches(batches: Iterable[list[Loaded]], recipe: Recipe, backend: Backend) -> Iterator[list[Outcome]]:
    """A device that works on its own is given the next batch before we wait for the last one's scores."""
    pending = []
    for batch in batches:
        pending.append(_start(batch, recipe, backend))
        del batch
        if len(pending) > backend.batches_ahead:
            yield pending.pop(0)()
    yield from (finish() for finish in pending)


def upload_pairs(pairs: list[Pair], recipe: Recipe, backend: Backend) -> Pairs:
    images = {id(image): image for pair in pairs for image in pair[:2]}
    uploaded = {identity: backend.upload(image) for identity, image in images.items()}
    renders, truths = ([uploaded[id(pair[side])] for pair in pairs] for side in (0, 1))
    first = pairs[0]
    return Pairs(
        renders, truths, first.data_range, backend, recipe.weights, first.inside, recipe.preparation.mask_policy
    )


def _start(batch: list[Loaded], recipe: Recipe, backend: Backend) -> Callable[[], list[Outcome]]:
    alike: dict[Any, list[Loaded]] = defaultdict(list)
    for loaded in batch:
        if (pair := loaded.pair) is not None and loaded.task.keys:
            mask = None if pair.inside is None else np.packbits(pair.inside).tobytes()
            alike[pair.truth.shape, pair.truth.dtype, pair.data_range, mask].append(loaded)
    downloads = [download for members in alike.values() for download in _compute(members, recipe, backend)]
    everything = [outcome for _, outcome, _ in batch]

    def finish() -> list[Outcome]:
        versions = library_versions()
        for metric, outcomes, wait in downloads:
            for outcome, value in zip(outcomes, wait(), strict=True):
                _enter(outcome, metric, value)
                outcome.device, outcome.versions = backend.name, versions
        return everything

    return finish


def _compute(members: list[Loaded], recipe: Recipe, backend: Backend) -> list[_Download]:
    """One metric's failure, even a user's own, must not cost the others."""
    outcomes, downloads = [outcome for _, outcome, _ in members], []
    pairs = backend.run(partial(upload_pairs, [pair for _, _, pair in members if pair], recipe, backend))
    for metric in (recipe.metrics[key] for key in members[0].task.keys):
        try:
            downloads.append((metric, outcomes, backend.download(backend.run(partial(metric.compute, pairs)))))
        except NotApplicableError as error:
            for outcome in outcomes:
                outcome.refusals[metric.key] = str(error)
        except Exception as error:
            if isinstance(error, DeviceError) and "out of memory" not in str(error):  # nothing more will run on it
                raise
            for outcome in outcomes:
                outcome.crashes[metric.key] = crash_message(metric, error)
    if recipe.save_maps and downloads:
        from splateval.pipeline.maps import scored_maps

        maps = scored_maps(pairs, [metric.signature() for metric, _, _ in downloads])
        for (task, _, _), of_view in zip(members, maps, strict=True):
            recipe.save_maps(task.name, of_view)
    return downloads


def crash_message(metric: Metric, error: Exception) -> str:
    return str(error) if isinstance(error, SplatevalError) else f"{metric.key} failed with {error!r}."


def _enter(outcome: Outcome, metric: Metric, value: Any) -> None:
    if metric.reduce:
        outcome.features[metric.key] = value
    elif math.isnan(value):
        outcome.refusals[metric.key] = metric.why_undefined
    else:
        outcome.scores[metric.key] = float(value)


def library_versions() -> dict[str, str]:
    loaded = {name: getattr(sys.modules.get(name), "__version__", None) for name in _LIBRARIES}
    return {"splateval": __version__, "python": platform.python_version()} | {n: str(v) for n, v in loaded.items() if v}
