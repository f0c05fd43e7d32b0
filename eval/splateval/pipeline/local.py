"""Scores batches on this machine's devices."""

import queue
import threading
from collections.abc import Callable, Generator

from splateval.backends.backend import Backend
from splateval.errors import SplatevalError
from splateval.machine import usable_cores
from splateval.pipeline.devices import make_backends, resolve_devices
from splateval.pipeline.loading import Prefetcher
from splateval.pipeline.scoring import score_batches
from splateval.pipeline.work import Batch, Outcome, Recipe, Task

HEARTBEAT_SECONDS = 0.5
_MOST_DECODERS = 32

Readiness = dict[str, str | SplatevalError | None]  # for each metric: the name of its weights, or why it cannot run


def load_metrics(recipe: Recipe) -> Readiness:
    resolve_devices(recipe.devices)
    readiness: Readiness = {}
    for key, metric in recipe.metrics.items():
        try:
            readiness[key] = metric.prepare(recipe.weights)
        except SplatevalError as error:
            readiness[key] = error
    return readiness


class LocalExecutor:
    def __init__(self, notify: Callable[[str], None], devices_chosen: Callable[[list[str]], None]) -> None:
        self._notify, self._devices_chosen = notify, devices_chosen

    def load(self, recipe: Recipe, tasks: list[Task]) -> Readiness:
        return load_metrics(recipe)

    def score(self, recipe: Recipe, batches: list[Batch]) -> Generator[list[Outcome], None, None]:
        """Outcomes as they finish, and an empty list now and then. Threads do the work, so Ctrl-C acts at once."""
        cores = usable_cores()
        loaded = Prefetcher(batches, recipe.preparation, min(cores, _MOST_DECODERS))
        finished: queue.SimpleQueue[list[Outcome] | Exception | None] = queue.SimpleQueue()

        def drive(backend: Backend) -> None:
            try:
                for outcomes in score_batches(loaded, recipe, backend):
                    finished.put(outcomes)
            except Exception as error:
                finished.put(error)
            finally:
                finished.put(None)

        try:
            if not recipe.pixels:  # the images are only searched for findings, or scored as sequences
                self._devices_chosen(["cpu"])
                yield from ([outcome for _, outcome, _ in batch] for batch in loaded)
                return
            backends = make_backends(recipe, cores, len(batches), self._notify)
            self._devices_chosen(list(dict.fromkeys(backend.name for backend in backends)))
            for backend in backends:
                threading.Thread(target=drive, args=(backend,), name="splateval-score", daemon=True).start()
            running = len(backends)
            while running:
                try:
                    message = finished.get(timeout=HEARTBEAT_SECONDS)
                except queue.Empty:
                    message = []
                if isinstance(message, Exception):
                    raise message
                running -= message is None
                yield message or []
        finally:
            loaded.close()

    def close(self) -> None:
        """Nothing outlives `score`."""
