"""One scene during a run: its methods, and when to store them."""

import time
from collections import defaultdict
from dataclasses import replace

from splateval.errors import StorageError
from splateval.pipeline.method_job import MethodJob
from splateval.pipeline.plan import ScenePlan, rename_claimed
from splateval.pipeline.settings import Settings
from splateval.scores.model import SceneResult
from splateval.store import policy
from splateval.store.results_json import publish
from splateval.store.store import Contents
from splateval.words import listing

_CHECKPOINT_SECONDS = 2.0
_WORK_PER_SAVE = 10  # a huge scene is saved less often, to keep saving a small share of the time


class SceneJob:
    def __init__(self, plan: ScenePlan, settings: Settings) -> None:
        scene, self._store = plan.scene, plan.store
        self.notes, self.unsaved = plan.notes, False
        self.methods = [MethodJob(method, scene.folder, settings) for method in plan.methods]
        self._archived, self._key_order = plan.archived, settings.key_order
        self._next_save = time.monotonic() + _CHECKPOINT_SECONDS
        self._notices: dict[str, list[str]] = defaultdict(list)
        self._result = SceneResult(scene.label, scene.name.as_posix(), None, failures=plan.failures)
        if self._archived:
            self._result.warnings.append(
                f"the renders of {listing(self._archived)} are gone; the stored values are kept"
            )
        # A finished scene may be read-only, even if its images have yet to be searched for findings.
        self._must_write = any(method.sequences or any(method.needs.values()) for method in plan.methods)
        self._is_stored = False
        if self._store and plan.contents:
            self._result.output = self._store.folder.path
            self._is_stored = self.done and not self._store.changed_files(plan.contents, self._apply)
            self._must_write |= self.done
            self._check_writable()

    def _check_writable(self) -> None:
        try:
            if self._store and self._must_write and not self.done:
                self._store.check_writable()
        except StorageError as error:
            self._result.failures.append(str(error))
            self.methods, self._store = [], None

    @property
    def done(self) -> bool:
        return all(method.done for method in self.methods)

    def checkpoint(self) -> None:
        if self.unsaved and self._must_write and time.monotonic() >= self._next_save:
            self.save()

    def save(self) -> None:
        if self._store is None or self._is_stored or not (self._must_write or self.done):
            return
        start = time.monotonic()
        try:
            for path in self._store.update(self._apply):
                self._result.warnings.append(f"an unreadable file was set aside as {path}")
        except StorageError as error:
            if self.done and self._must_write:  # an earlier failure may pass, when room is made on the disk
                self._result.failures.append(str(error))
        self.unsaved = False
        self._next_save = time.monotonic() + max(_CHECKPOINT_SECONDS, _WORK_PER_SAVE * (time.monotonic() - start))

    def _apply(self, contents: Contents) -> None:
        rename_claimed(contents, [job.plan.method for job in self.methods])
        stored = contents.evaluation.methods
        for name in self._archived:
            if name in stored and stored[name].status == "complete":
                stored[name] = replace(stored[name], status="archived")
        for job in self.methods:
            name = job.result.name
            result = stored[name] = policy.to_store(job.result, stored.get(name), job.plan.reading.describe())
            if result.status == "complete":
                self._notices[name] += publish(result, contents.results, contents.per_view, self._key_order)

    def finish(self) -> SceneResult:
        self.save()
        for job in self.methods:
            result = policy.to_store(job.result, None, job.plan.reading.describe())
            warnings = [*result.warnings, *dict.fromkeys(self._notices[result.name])]
            self._result.methods[result.name] = replace(result, warnings=warnings)
        self.methods = []
        return self._result
