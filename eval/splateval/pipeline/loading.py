"""Decodes batches in threads, ahead of whatever scores them."""

import threading
from collections import deque
from collections.abc import Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from typing import NamedTuple

import msgspec
import numpy as np

from splateval.errors import ImageError
from splateval.images.findings.preview import preview_of
from splateval.images.fingerprints import pixels_hash
from splateval.images.options import Preparation
from splateval.images.prepare import Pair, prepare
from splateval.images.views import ViewReader
from splateval.pipeline.work import Batch, Outcome, Task
from splateval.scores.model import Panels, fingerprint

_PIXELS_AHEAD = 24_000_000


class Loaded(NamedTuple):
    """`pair` is None if the outcome has an error."""

    task: Task
    outcome: Outcome
    pair: Pair | None


class Loader:
    """Reads the tasks of one batch. Equal ground truth becomes one object."""

    def __init__(self, batch: Batch, preparation: Preparation) -> None:
        self._batch, self._preparation = batch, preparation
        self._reader = ViewReader()
        self._truths: dict[object, np.ndarray] = {}
        for task in batch:
            self._reader.request_frames(task.scene, task.view)

    def load(self) -> list[Loaded]:
        loaded = []
        for task in self._batch:
            try:
                loaded.append(self._load(task))
            except ImageError as error:
                loaded.append(Loaded(task, Outcome(task.number, str(error)), None))
            except MemoryError:
                loaded.append(
                    Loaded(task, Outcome(task.number, f"{task.path} does not fit in memory. Free some."), None)
                )
        return loaded

    def _load(self, task: Task) -> Loaded:
        view = task.view
        render, truth = self._reader.pictures(task.scene, view, task.reading, task.stored_luma)
        mask = self._reader.mask(task.scene, view)
        preparation = msgspec.structs.replace(self._preparation, luma=None) if task.stored_luma else self._preparation
        try:
            pair = prepare(render, truth, mask, preparation)
        except ImageError as error:
            with_mask = f" with {task.scene / view.mask.path}" if view.mask else ""
            raise ImageError(f"{task.path}{with_mask}: {error}") from error
        gt_pixels = self._reader.gt_hash(view, truth) if view.gt else None
        choices = task.reading.describe()
        view = replace(
            view,
            gt_pixels=gt_pixels,
            fingerprint=fingerprint(gt_pixels, view.mask.hash if view.mask else None),
            reading={name: choices[name] for name in sorted({*render.choices, *truth.choices})},
            shift=pair.shift,
            coverage=pair.coverage,
        )
        preview = preview_of(render, truth, pair, view.panels == Panels()) if task.wants_preview else None
        if gt_pixels and len(self._batch) > 1:
            content = gt_pixels if pair.truth is truth.pixels else pixels_hash(pair.truth, pair.data_range)
            identity = content, pair.truth.shape, pair.data_range  # a frame's planes may be read in several ways
            pair = pair._replace(truth=self._truths.setdefault(identity, pair.truth))
        return Loaded(
            task, Outcome(task.number, None, view, preview), pair if view.gt else pair._replace(truth=pair.render)
        )


def load_batch(batch: Batch, preparation: Preparation) -> list[Loaded]:
    return Loader(batch, preparation).load()


class Prefetcher:
    """Loaded batches, in order, for any number of threads. It holds a bounded number of pixels."""

    def __init__(self, batches: Iterable[Batch], preparation: Preparation, threads: int) -> None:
        self._waiting = deque(batches)
        self._preparation, self._threads = preparation, threads
        self._pool = ThreadPoolExecutor(threads, "splateval-decode")
        self._ahead: deque[tuple[int, Future[list[Loaded]]]] = deque()
        self._lock = threading.Lock()
        self._refill()

    def _refill(self) -> None:
        budget = _PIXELS_AHEAD * max(self._threads // 4, 1)
        while self._waiting and len(self._ahead) <= self._threads:
            pixels = sum(task.pixels for task in self._waiting[0])
            if self._ahead and pixels + sum(held for held, _ in self._ahead) > budget:
                return
            self._ahead.append((pixels, self._pool.submit(Loader(self._waiting.popleft(), self._preparation).load)))

    def __iter__(self) -> "Prefetcher":
        return self

    def __next__(self) -> list[Loaded]:
        with self._lock:
            if not self._ahead:
                raise StopIteration
            _, loading = self._ahead.popleft()
            self._refill()
        return loading.result()

    def close(self) -> None:
        with self._lock:
            self._waiting.clear()
            self._ahead.clear()
        self._pool.shutdown(wait=False, cancel_futures=True)
