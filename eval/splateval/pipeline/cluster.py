"""Scores batches on Dask workers that see the same files. Only paths go out, and only scores come back."""

import itertools
import logging
import os
import queue
import threading
import time
import uuid
from collections import deque
from collections.abc import Callable, Generator
from functools import partial
from typing import Any

from splateval import __version__
from splateval.backends.backend import Backend
from splateval.errors import DeviceError, SplatevalError
from splateval.extras import import_extra
from splateval.machine import usable_cores
from splateval.pipeline.devices import make_backends
from splateval.pipeline.loading import load_batch
from splateval.pipeline.local import HEARTBEAT_SECONDS, Readiness, load_metrics
from splateval.pipeline.scoring import score_batches
from splateval.pipeline.work import Batch, Outcome, Recipe, Task

_CONNECT_SECONDS = 5
_WORKER_WAIT_SECONDS = 600  # a batch queue may take this long to start the first worker
_CORES_PER_LOCAL_WORKER = 8

_setting_up = threading.Lock()
_idle_backends: dict[Any, queue.SimpleQueue[Backend]] = {}


def _score_on_worker(batch: Batch, recipe: Recipe) -> list[Outcome]:
    """A worker's threads decode side by side, and take turns on its backends."""
    from distributed import get_worker

    key = (recipe.devices, recipe.precision)
    with _setting_up:
        if failures := [error for error in load_metrics(recipe).values() if isinstance(error, SplatevalError)]:
            raise failures[0]
        if key not in _idle_backends:
            cores = min(get_worker().state.nthreads, usable_cores())
            backends = make_backends(recipe, cores, cores)
            _idle_backends[key] = queue.SimpleQueue()
            for backend in backends:
                _idle_backends[key].put(backend)
    loaded = load_batch(batch, recipe.preparation)
    backend = _idle_backends[key].get()
    try:
        return next(score_batches([loaded], recipe, backend))
    finally:
        _idle_backends[key].put(backend)


def _worker_check(paths: list[str]) -> Callable[[], str | None]:
    """A closure travels by value, so it runs even where splateval is missing or different."""
    version = __version__

    def find_fault() -> str | None:
        try:
            import splateval
        except ImportError:
            return f"has no splateval. Install version {version} there."
        if splateval.__version__ != version:
            return f"has splateval {splateval.__version__}, not {version}. Install the same version everywhere."
        missing = next((path for path in paths if not os.path.exists(path)), None)
        return (
            missing and f"cannot see {missing}. Workers need the scenes under the same paths, on a shared file system."
        )

    return find_fault


class ClusterExecutor:
    def __init__(self, address: str, notify: Callable[[str], None]) -> None:
        distributed = import_extra("distributed", "distributed", "--cluster")
        self._address, self._notify = address, notify
        self._cluster = None
        self._paths: list[str] = []
        self._checked: dict[str, int] = {}  # address -> threads
        if address == "local":
            cores = usable_cores()
            workers = min(cores, max(2, cores // _CORES_PER_LOCAL_WORKER))
            self._cluster = distributed.LocalCluster(
                n_workers=workers, threads_per_worker=cores // workers, host="127.0.0.1", dashboard_address=None,
                memory_limit=0, silence_logs=logging.CRITICAL, env={"OMP_NUM_THREADS": str(cores // workers)},
            )  # fmt: skip
        try:
            self._client = distributed.Client(self._cluster or address, timeout=_CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise DeviceError(
                f"no Dask scheduler answers at {address} ({error}). Start one, or check the address."
            ) from error

    def load(self, recipe: Recipe, tasks: list[Task]) -> Readiness:
        self._paths = list({task.render.path.parent: str(task.render.path) for task in tasks}.values())
        self._admit_workers()
        answers = self._client.run(load_metrics, recipe, workers=list(self._checked)).values()
        return {
            key: max((answer[key] for answer in answers), key=lambda a: isinstance(a, Exception))
            for key in recipe.metrics
        }

    def _admit_workers(self) -> None:
        """Wait until there is a worker, and check each one that is new."""
        start = time.monotonic()
        for attempt in itertools.count():
            try:
                present = self._client.nthreads()
            except Exception as error:  # Dask reports a closed connection in several ways
                raise DeviceError(f"lost the Dask scheduler at {self._address}. Run again to resume.") from error
            if present:
                break
            if attempt == 4:
                self._notify(f"waiting for a worker to join {self._address}")
            if time.monotonic() - start > _WORKER_WAIT_SECONDS:
                raise DeviceError(f"{self._address} has no workers. Start some with `dask worker`, and run again.")
            time.sleep(HEARTBEAT_SECONDS)
        if new := [worker for worker in present if worker not in self._checked]:
            for worker, fault in self._client.run(_worker_check(self._paths), workers=new, on_error="ignore").items():
                if fault:
                    raise DeviceError(f"the worker {worker} {fault}")
        self._checked = present

    def score(self, recipe: Recipe, batches: list[Batch]) -> Generator[list[Outcome], None, None]:
        """Keeps a few batches per worker in flight, so the scheduler's load does not grow with the job."""
        waiting = deque(batches)
        flying: dict[Any, Batch] = {}
        finished: queue.SimpleQueue[Any] = queue.SimpleQueue()
        admitted = time.monotonic()
        while waiting or flying:
            if time.monotonic() - admitted > 2 * HEARTBEAT_SECONDS:
                self._admit_workers()
                admitted = time.monotonic()
            while waiting and len(flying) < sum(threads + 2 for threads in self._checked.values()):
                # As one opaque callable, since Dask would search a list of tasks for futures.
                work = partial(_score_on_worker, waiting[0], recipe)
                future = self._client.submit(work, key=f"splateval-{uuid.uuid4()}")
                flying[future] = waiting.popleft()
                future.add_done_callback(finished.put)
            try:
                future = finished.get(timeout=HEARTBEAT_SECONDS)
            except queue.Empty:
                yield []
                continue
            if future.done():
                yield self._outcomes(future, flying.pop(future))
            else:  # its worker died with the result, and it is being computed again
                future.add_done_callback(finished.put)

    def _outcomes(self, future: Any, batch: Batch) -> list[Outcome]:
        try:
            return future.result()
        except SplatevalError:
            raise
        except Exception as error:
            self._admit_workers()  # names the cause, if it is a faulty newcomer or a lost scheduler
            return [
                Outcome(task.number, f"no worker could score {task.render.path} ({error!r}). See their logs.")
                for task in batch
            ]

    def close(self) -> None:
        self._client.close()
        if self._cluster:
            self._cluster.close()
