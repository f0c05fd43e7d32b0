"""Updates one scene's result files, safely against crashes, full disks and other writers."""

import itertools
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

from splateval.errors import StorageError
from splateval.files import write_atomically
from splateval.store import results_json
from splateval.store.evaluation import Evaluation, evaluation_bytes
from splateval.store.folder import Document, ResultFolder, UnreadableError, read_json

_LOCK_SECONDS = 120
_REMEDY = "Make it writable, or write elsewhere with --output DIR."


@dataclass
class Contents:
    evaluation: Evaluation
    results: Document
    per_view: Document
    unreadable: list[Path] = field(default_factory=list)
    former_scene: str | None = None  # if results outside a scene were made for one that is no longer there

    def copy(self) -> "Contents":
        """Enough of a copy, since a change replaces a method's entries and never edits them."""
        evaluation = replace(self.evaluation, methods=dict(self.evaluation.methods))
        return replace(self, evaluation=evaluation, results=dict(self.results), per_view=dict(self.per_view))

    def rename(self, names: dict[str, str]) -> None:
        methods = self.evaluation.methods
        self.evaluation.methods = {
            names.get(n, n): replace(result, name=names.get(n, n)) for n, result in methods.items()
        }
        self.results, self.per_view = _renamed(self.results, names), _renamed(self.per_view, names)


def _renamed(document: Document, names: dict[str, str]) -> Document:
    """Where another program has an entry under the new name, its values win, to be replaced as any others are."""
    renamed = {name: values for name, values in document.items() if name not in names}
    for old, new in names.items():
        if isinstance(document.get(old), dict) and isinstance(renamed.get(new, {}), dict):
            renamed[new] = document[old] | renamed.get(new, {})
    return renamed


class Store:
    def __init__(self, folder: ResultFolder, scene: Path, split: str, protocol: str) -> None:
        self.folder = folder
        self._scene, self._split, self._protocol = scene, split, protocol

    def read(self) -> Contents:
        unreadable = []

        def unless_unreadable(path: Path, read: Callable[[], Any]) -> Any:
            try:
                return read()
            except UnreadableError:
                unreadable.append(path)
                return None

        folder = self.folder
        evaluation = unless_unreadable(folder.evaluation, folder.read_evaluation)
        results, per_view = (
            unless_unreadable(p, partial(read_json, p)) or {} for p in (folder.results, folder.per_view)
        )
        ours = self._ours(evaluation)
        former = evaluation.scene if evaluation and ours.scene not in (evaluation.scene, ".") else None
        return Contents(ours, results, per_view, unreadable, former and os.path.realpath(folder.path / former))

    def _ours(self, found: Evaluation | None) -> Evaluation:
        here, scene = (os.path.realpath(path) for path in (self.folder.path, self._scene))
        route = Path(os.path.relpath(scene, here) if Path(here).anchor == Path(scene).anchor else scene).as_posix()
        if found:
            other = os.path.realpath(Path(here, found.scene))
            if (found.split, found.protocol) != (self._split, self._protocol):
                raise StorageError(
                    f"{self.folder.evaluation} holds the split {found.split} under the protocol {found.protocol}."
                    " Rename your split or protocol file."
                )
            if other != scene and route != "." and os.path.isdir(other) and (other != here or found.methods):
                raise StorageError(
                    f"{self.folder.path} holds the results of another scene, {other}. Give --output another folder."
                )
        return Evaluation(route, self._split, self._protocol, found.methods if found else {})

    def check_writable(self) -> None:
        with self._locked():
            probe = self.folder.evaluation.with_name(f".{self.folder.evaluation.name}.tmp")
            try:
                probe.write_bytes(b"?")
            finally:
                probe.unlink(missing_ok=True)

    def update(self, change: Callable[[Contents], None]) -> list[Path]:
        """Apply `change` to what is on disk now. Returns the new names of unreadable files that were set aside."""
        with self._locked():
            contents = self.read()
            texts = self.changed_files(contents, change)
            set_aside = {_spare_name(path): path.read_bytes() for path in contents.unreadable if path in texts}
            write_atomically(set_aside | texts, locked=True)
            return list(set_aside)

    def changed_files(self, before: Contents, change: Callable[[Contents], None]) -> dict[Path, bytes]:
        """The new text of each file that `change` would alter. The evaluation goes first: the others follow from it."""
        after, texts = before.copy(), {}
        change(after)
        if after.evaluation != before.evaluation:
            texts[self.folder.evaluation] = evaluation_bytes(after.evaluation)
        if after.per_view != before.per_view:
            texts[self.folder.per_view] = results_json.as_text(after.per_view).encode()
        if after.results != before.results:
            texts[self.folder.results] = results_json.as_text(after.results).encode()
        return texts

    @contextmanager
    def _locked(self) -> Iterator[None]:
        from filelock import FileLock, Timeout

        path = self.folder.path
        try:
            path.mkdir(parents=True, exist_ok=True)
            with FileLock(path / ".splateval.lock", timeout=_LOCK_SECONDS):
                yield
        except UnicodeError as error:
            raise StorageError(
                f"a path to the images of {path} is not UTF-8, and cannot be stored. Rename it."
            ) from error
        except Timeout as error:
            raise StorageError(
                f"another process has held {error.lock_file} for minutes. End it, and run again."
            ) from error
        except OSError as error:
            raise StorageError(f"cannot write to {path}: {error.strerror}. {_REMEDY}") from error


def _spare_name(path: Path) -> Path:
    names = (path.with_name(f"{path.name}.unreadable-{number}") for number in itertools.count(1))
    return next(name for name in names if not name.exists())
