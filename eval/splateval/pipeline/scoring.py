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
from splateval.errors import SplatevalError
from splateval.images.prepare import Pair
from splateval.metrics.metric import Metric
from splateval.metrics.pairs import Pairs
from splateval.pipeline.loading import Loaded
from splateval.pipeline.work import Outcome, Recipe

_LIBRARIES = ("numpy", "numba", "torch")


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
    alike: dict[Any, list[tuple[Outcome, Pair]]] = defaultdict(list)
    for _, outcome, pair in batch:
        if pair is not None:
            mask = None if pair.inside is None else np.packbits(pair.inside).tobytes()
            alike[pair.truth.shape, pair.truth.dtype, pair.data_range, mask].append((outcome, pair))
    downloads = []
    for members in alike.values():
        outcomes = [outcome for outcome, _ in members]
        pairs = backend.run(partial(upload_pairs, [pair for _, pair in members], recipe, backend))
        for metric in (recipe.metrics[key] for key in batch[0].task.keys):
            try:
                downloads.append((metric, outcomes, backend.download(backend.run(partial(metric.compute, pairs)))))
            except Exception as error:  # one metric's failure, even a user's own, must not cost the others
                cause = str(error) if isinstance(error, SplatevalError) else f"{metric.key} failed with {error!r}."
                for outcome in outcomes:
                    outcome.refusals[metric.key] = cause
    everything = [outcome for _, outcome, _ in batch]

    def finish() -> list[Outcome]:
        versions = _versions()
        for metric, outcomes, wait in downloads:
            for outcome, value in zip(outcomes, wait(), strict=True):
                _enter(outcome, metric, value)
                outcome.device, outcome.versions = backend.name, versions
        return everything

    return finish


def _enter(outcome: Outcome, metric: Metric, value: Any) -> None:
    if metric.reduce:
        outcome.features[metric.key] = value
    elif math.isnan(value):
        outcome.refusals[metric.key] = metric.why_undefined
    else:
        outcome.scores[metric.key] = float(value)


def _versions() -> dict[str, str]:
    loaded = {name: getattr(sys.modules.get(name), "__version__", None) for name in _LIBRARIES}
    return {"splateval": __version__, "python": platform.python_version()} | {n: str(v) for n, v in loaded.items() if v}
