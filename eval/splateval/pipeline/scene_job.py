"""One scene during a run: its methods, and when and what to store."""

import time
from collections import defaultdict

from splateval.errors import StorageError
from splateval.pipeline.method_job import MethodJob
from splateval.pipeline.settings import Settings
from splateval.scenes.model import Method, Scene
from splateval.scores.model import MethodResult, SceneResult
from splateval.store import results_json
from splateval.store.evaluation import MethodRecord, to_result
from splateval.store.folder import ResultFolder
from splateval.store.store import Contents, Store
from splateval.words import listing

_CHECKPOINT_SECONDS = 2.0
_WORK_PER_SAVE = 10  # a huge scene is saved less often, to keep saving a small share of the time


class SceneJob:
    def __init__(self, scene: Scene, settings: Settings, *, stored: bool = True) -> None:
        self.methods: list[MethodJob] = []
        self.unsaved = False
        self._scene, self._settings = scene, settings
        self._next_save = time.monotonic() + _CHECKPOINT_SECONDS
        self._archived: list[str] = []
        self._notices: dict[str, list[str]] = defaultdict(list)
        self._store: Store | None = None
        self._result = SceneResult(scene.label, scene.name.as_posix(), None, failures=list(scene.problems))
        if stored and scene.folder.is_dir():
            self._store = open_store(scene, settings)
            self._result.output = self._store.folder.path
        try:
            self._plan(self._store.read() if self._store else None)
        except StorageError as error:
            self._result.failures.append(str(error))
            self.methods, self._store = [], None

    def _plan(self, contents: Contents | None) -> None:
        records = contents.evaluation.methods if contents else {}
        for method in self._scene.methods:
            method.name = stored_name(method, records)
            if contents and not all(
                isinstance(d.get(method.name, {}), dict) for d in (contents.results, contents.per_view)
            ):
                raise StorageError(
                    f"the result files have an entry {method.name} that holds no metrics. Remove that entry."
                )
            if is_archived(method, contents):
                self._archived.append(method.name)
            else:
                self.methods.append(MethodJob(self._scene, method, self._settings, records.get(method.name)))
        self._archived += [
            name for name, record in records.items() if name not in self._archived and self._is_gone(record)
        ]
        if self._archived:
            self._result.warnings.append(
                f"the renders of {listing(self._archived)} are gone; the stored values are kept"
            )
        if self._store and contents and contents.former_scene and not self._settings.force:
            self._refuse_a_stranger(contents.former_scene, records)
        if self._store and not self.done:
            self._store.check_writable()

    def _refuse_a_stranger(self, former: str, records: dict[str, MethodRecord]) -> None:
        """A scene that has moved keeps its renders. One that only took its name must not replace its results."""
        for job in (job for job in self.methods if job.name in records and records[job.name].views):
            old, new = ({view.render.hash for view in r.views.values()} for r in (records[job.name], job.record))
            if new and not old & new:
                raise StorageError(
                    f"{self._result.output} holds the results of another scene, {former}."
                    " Write to another folder, or replace them with --force."
                )

    def _is_gone(self, record: MethodRecord) -> bool:
        found = any(method.source == record.source for method in self._scene.methods)
        files = (self._scene.folder / view.render.path for view in record.views.values())
        return not found and bool(record.views) and not any(file.exists() for file in files)

    @property
    def done(self) -> bool:
        return not any(method.needs for method in self.methods)

    def checkpoint(self) -> None:
        if self.unsaved and time.monotonic() >= self._next_save:
            self.save()

    def save(self) -> None:
        if self._store is None:
            return
        start = time.monotonic()
        try:
            if self.unsaved or self._store.would_change(self._apply):
                for path in self._store.update(self._apply):
                    self._result.warnings.append(f"an unreadable file was set aside as {path}")
        except StorageError as error:
            if self.done:  # an earlier failure may pass, when room is made on the disk
                self._result.failures.append(str(error))
        self.unsaved = False
        self._next_save = time.monotonic() + max(_CHECKPOINT_SECONDS, _WORK_PER_SAVE * (time.monotonic() - start))

    def _apply(self, contents: Contents) -> None:
        records = contents.evaluation.methods
        for name in self._archived:
            if name in records and records[name].status == "complete":
                records[name].status = "archived"
        for job in self.methods:
            record = records[job.name] = job.merged_with(records.get(job.name))
            if record.status == "complete":
                order = list(self._settings.key_order)
                self._notices[job.name] += results_json.publish(
                    job.name, record, contents.results, contents.per_view, order
                )

    def finish(self) -> SceneResult:
        self.save()
        self._result.methods = {job.name: self._method_result(job) for job in self.methods}
        self.methods = []
        return self._result

    def _method_result(self, job: MethodJob) -> MethodResult:
        result = to_result(job.name, job.merged_with(None))
        result.warnings += dict.fromkeys(self._notices[job.name])
        return result


def is_archived(method: Method, contents: Contents | None) -> bool:
    """Whether its renders were deleted after they had been scored."""
    if method.has_renders or contents is None:
        return False
    record = contents.evaluation.methods.get(method.name)
    return method.name in contents.results or bool(record and record.views)


def open_store(scene: Scene, settings: Settings) -> Store:
    folder = settings.output / scene.name if settings.output else scene.folder
    return Store(ResultFolder(folder, settings.variant), scene.folder, settings.split, settings.protocol)


def stored_name(method: Method, records: dict[str, MethodRecord]) -> str:
    """Mip-Splatting's resolutions share a folder. Each keeps the name under which it was first stored."""
    if not method.exact_name:
        return method.name
    known = next((name for name, record in records.items() if record.source == method.source), None)
    return known or (method.exact_name if method.name in records else method.name)
