"""What runs on a Dask worker. Its threads decode side by side, and take turns on its backends."""

import queue
import sys
import threading
from typing import Any, NamedTuple

from splateval.backends.backend import Backend
from splateval.errors import SplatevalError
from splateval.machine import machine_cores
from splateval.pipeline.devices import make_backends
from splateval.pipeline.loading import load_batch
from splateval.pipeline.local import Readiness, load_metrics
from splateval.pipeline.scoring import score_batches
from splateval.pipeline.work import Batch, Outcome, Recipe

_JOBS_KEPT = 2


class Report(NamedTuple):
    """What a worker tells the client before a job. `notes` say why it passed over a device."""

    readiness: Readiness
    devices: list[str]
    notes: list[str]


class _Job(NamedTuple):
    cores: int
    idle_backends: queue.SimpleQueue[Backend]
    devices: list[str]
    notes: list[str]


_setting_up = threading.Lock()
_jobs: dict[Any, _Job] = {}


def _set_up(worker: Any, recipe: Recipe, own_devices: list[str]) -> tuple[Readiness, _Job]:
    """Each job chooses its backends anew, since the best one depends on its size."""
    if own_devices:  # a local cluster numbers its workers
        recipe = recipe._replace(devices=(own_devices[int(worker.name)],))
    key = (worker.address, tuple(recipe.metrics), recipe.devices, recipe.precision, recipe.pixels)
    with _setting_up:
        if key not in _jobs:
            _jobs[key] = _new_job(recipe, worker.state.nthreads)
        if len(_jobs) > _JOBS_KEPT:
            del _jobs[next(iter(_jobs))]
        return load_metrics(recipe), _jobs[key]


def _new_job(recipe: Recipe, threads: int) -> _Job:
    # Not by OMP_NUM_THREADS, which Dask sets to 1 since it expects each thread to run a task of its own.
    job = _Job(min(threads, machine_cores()), queue.SimpleQueue(), [], [])
    for backend in make_backends(recipe, job.cores, job.cores, job.notes.append):
        job.idle_backends.put(backend)
        if backend.name not in job.devices:
            job.devices.append(backend.name)
    return job


def load_on_worker(recipe: Recipe, own_devices: list[str], dask_worker: Any) -> Report:
    """Dask passes the last argument, by its name."""
    readiness, job = _set_up(dask_worker, recipe, own_devices)
    return Report(readiness, job.devices, job.notes)


def score_on_worker(batch: Batch, recipe: Recipe, own_devices: list[str]) -> list[Outcome]:
    from distributed import get_worker

    readiness, job = _set_up(get_worker(), recipe, own_devices)
    for ready in readiness.values():
        if isinstance(ready, SplatevalError):
            raise ready
    if "torch" in sys.modules:
        sys.modules["torch"].set_num_threads(job.cores)
    loaded = load_batch(batch, recipe.preparation)
    backend = job.idle_backends.get()
    try:
        return next(score_batches([loaded], recipe, backend))
    finally:
        job.idle_backends.put(backend)
