"""Brings one method's folder up to date with its Gaussian file."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec
import numpy as np

from splateval.errors import StorageError
from splateval.pipeline import rendering_images as images
from splateval.pipeline.evaluate import Listener
from splateval.pipeline.rendering_folders import ModelFolder, Target, foreign_renders
from splateval.scenes.cameras.dataset import DatasetView
from splateval.scores.findings import Finding
from splateval.splats.files import check_file, read_gaussians, size_and_hash
from splateval.splats.record import ModelFile, RenderRecord, read_record, recorded_path, write_record
from splateval.splats.stamps import key_of

if TYPE_CHECKING:
    from splateval.pipeline.rendering_evidence import Witnesses
    from splateval.splats.rasterizer import Rasterizer


@dataclass
class RenderResult:
    """One Gaussian file of one model. `folder` is the method's, or the model's if it failed before that was known.

    `written` counts the views that this run wrote. With `kept`, the folder holds another program's renders.
    """

    folder: Path
    views: int = 0
    written: int = 0
    gaussians: int = 0
    kept: bool = False
    notes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    failure: str | None = None


@dataclass
class RenderJob:
    """The model is read, and numba is loaded, only if something must be rendered."""

    model: ModelFolder
    target: Target
    folder: Path
    witnesses: Callable[[], "Witnesses"]
    listener: Listener
    force: bool = False

    def run(self) -> RenderResult:
        check_file(self.target.path)
        views = self.model.views
        truths = [images.truth_key(view) for view in views]
        self._record = record = self._current_record(truths)
        result = RenderResult(self.folder, len(views), gaussians=record.model.gaussians, findings=record.findings)
        result.notes, result.warnings = list(record.notes), list(record.warnings)
        result.kept = foreign_renders(self.folder, self.model.dataset.setup.resolution) is not None
        if not result.kept:
            result.written = self._write(truths)
        saved = self.model.saved_renders(self.target.path).get(self.model.split)
        if saved := saved or (foreign_renders(self.folder) if result.kept else None):
            sentence, agrees = images.compare_with_saved(saved, views, self._render, self.listener)
            (result.notes if agrees else result.warnings).append(sentence)
        return result

    def _current_record(self, truths: list[str]) -> RenderRecord:
        """With the stored settings, if all that they were settled from is unchanged."""
        model, target = self.model, self.target
        size, digest = size_and_hash(target.path)
        source = model.checkpoint if target.is_export else None
        saved = model.saved_renders(source or target.path).values()
        inputs = key_of(
            digest,
            source and size_and_hash(source),
            replace(model.dataset.setup, source=None),
            model.choices.antialiasing,
            [images.camera_key(view) for view in model.views],
            truths,
            [sorted((path.name, path.stat().st_size) for path in folder.iterdir()) for folder in saved],
        )
        path, choices = recorded_path(target.path, self.folder), model.choices
        if choices.source:
            choices = msgspec.structs.replace(choices, source=recorded_path(model.dataset.folder, self.folder))
        stored = read_record(self.folder)
        # A finding is looked at again, since its remedy may lie in other files.
        if stored and stored.inputs == inputs and not stored.findings and not self.force:
            return msgspec.structs.replace(
                stored, choices=choices, model=msgspec.structs.replace(stored.model, path=path)
            )

        witnesses = self.witnesses()
        if target.is_export:
            known = witnesses.source(source) if source else None
            settled = witnesses.settle_export(target.path, self._rasterizer, known)
        else:
            settled = witnesses.settle_checkpoint(target.path, self._rasterizer)
        return RenderRecord(
            model=ModelFile(path, size, digest, len(self._rasterizer.gaussians)),
            choices=choices,
            settings=settled.settings,
            notes=settled.notes,
            warnings=settled.warnings,
            findings=settled.findings,
            inputs=inputs,
            views={view.name: view.camera.name for view in model.views},
        )

    def _write(self, truths: list[str]) -> int:
        views, record = self.model.views, self._record
        missing_work = partial(images.missing_work, self.folder, views, truths, record, self.force)
        finished = msgspec.structs.replace(record, complete=True)
        if not missing_work() and read_record(self.folder) == finished:
            return 0
        with self._locked():
            work = missing_work()  # another run may have written since
            write_record(self.folder, msgspec.structs.replace(record, complete=False))
            images.remove_outdated(self.folder, views, work)
            images.write_images(self.folder, work, self._render, self.listener)
            write_record(self.folder, finished)
        return len(work)

    @contextmanager
    def _locked(self) -> Iterator[None]:
        from filelock import FileLock, Timeout

        self.folder.mkdir(parents=True, exist_ok=True)
        try:
            with FileLock(self.folder / ".splateval.lock", timeout=0):
                yield
        except Timeout as error:
            raise StorageError("another splateval is rendering into this folder. Wait until it ends.") from error

    @cached_property
    def _rasterizer(self) -> "Rasterizer":
        gaussians = read_gaussians(self.target.path)
        from splateval.splats.rasterizer import Rasterizer

        return Rasterizer(gaussians)

    def _render(self, view: DatasetView) -> np.ndarray:
        return self._rasterizer.render_view(view, self._record.settings)
