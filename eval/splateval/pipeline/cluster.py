"""Scores batches on Dask workers that see the same files. Only paths go out, and only scores come back."""

import itertools
import logging
import math
import os
import queue
import time
import uuid
from collections import Counter, deque
from collections.abc import Callable, Generator, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import Any

from splateval import __version__
from splateval.errors import DeviceError, SplatevalError
from splateval.extras import import_extra
from splateval.machine import usable_cores
from splateval.pipeline.devices import resolve_devices
from splateval.pipeline.local import HEARTBEAT_SECONDS, Readiness
from splateval.pipeline.work import Batch, Outcome, Recipe, Task
from splateval.pipeline.worker import load_on_worker, score_on_worker

_CONNECT_SECONDS = 5
_WORKER_WAIT_SECONDS = 600  # a batch queue may take this long to start the first worker
_CORES_PER_LOCAL_WORKER = 8
_THREAD_VARIABLES = ("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS")
# Dask sets these in the process that starts the workers.
_DASK_VARIABLES = (*_THREAD_VARIABLES, "MALLOC_TRIM_THRESHOLD_", "PYTHONHASHSEED", "__DASK_PARENT_PID")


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
        for path in paths:
            if not os.path.exists(path):
                return f"cannot see {path}. Workers need the scenes under the same paths, on a shared file system."
        return None

    return find_fault


@contextmanager
def _environment_restored() -> Iterator[None]:
    before = {name: os.environ[name] for name in _DASK_VARIABLES if name in os.environ}
    try:
        yield
    finally:
        for name in _DASK_VARIABLES:
            os.environ.pop(name, None)
        os.environ.update(before)


def local_devices(names: tuple[str, ...], precision: str, cores: int, notify: Callable[[str], None]) -> list[str]:
    """The device of each worker of a local cluster. The default takes every GPU."""
    devices = resolve_devices(tuple("all" if name == "auto" else name for name in names), precision, notify)
    return devices * min(cores, max(2, cores // _CORES_PER_LOCAL_WORKER)) if devices == ["cpu"] else devices


class ClusterExecutor:
    def __init__(self, address: str, notify: Callable[[str], None]) -> None:
        self._distributed = import_extra("distributed", "distributed", "--cluster")
        self._address, self._notify = address, notify
        self._resources = ExitStack()
        self._own_devices: list[str] = []  # of a local cluster's workers
        self._paths: list[str] = []
        self._checked: dict[str, int] = {}  # address -> threads
        self._told: set[str] = set()
        self._client: Any = None if address == "local" else self._connect(address)

    def _connect(self, scheduler: Any) -> Any:
        try:
            client = self._distributed.Client(scheduler, timeout=_CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise DeviceError(
                f"no Dask scheduler answers at {self._address} ({error}). Start one, or check the address."
            ) from error
        self._resources.callback(client.close)
        return client

    def _start_local_cluster(self, recipe: Recipe) -> Any:
        import dask.config

        cores = usable_cores()
        self._own_devices = local_devices(recipe.devices, recipe.precision, cores, self._notify)
        threads = math.ceil(cores / len(self._own_devices))
        variables = dict.fromkeys(_THREAD_VARIABLES, str(threads))
        self._resources.enter_context(_environment_restored())  # a worker that is restarted sets them again
        with _environment_restored(), dask.config.set({"distributed.nanny.pre-spawn-environ": variables}):
            cluster = self._distributed.LocalCluster(
                n_workers=len(self._own_devices), threads_per_worker=threads, host="127.0.0.1",
                dashboard_address=None, memory_limit=0, silence_logs=logging.CRITICAL,
            )  # fmt: skip
        self._resources.callback(cluster.close)
        return cluster

    def load(self, recipe: Recipe, tasks: list[Task]) -> Readiness:
        self._client = self._client or self._connect(self._start_local_cluster(recipe))
        self._paths = list({task.path.parent: str(task.path) for task in tasks}.values())
        self._admit_workers()
        answers = self._client.run(load_on_worker, recipe, self._own_devices, workers=list(self._checked)).values()
        devices = Counter(name for answer in answers for name in answer.devices)
        notes = [note for answer in answers for note in answer.notes]
        notes.append("the workers use " + ", ".join(f"{count} x {name}" for name, count in devices.items()))
        for note in notes:
            if note not in self._told:
                self._told.add(note)
                self._notify(note)
        return {
            key: max((answer.readiness[key] for answer in answers), key=lambda ready: isinstance(ready, Exception))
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
                work = partial(score_on_worker, waiting[0], recipe, self._own_devices)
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
                Outcome(task.number, f"no worker could score {task.path} ({error!r}). See their logs.")
                for task in batch
            ]

    def close(self) -> None:
        self._resources.close()
