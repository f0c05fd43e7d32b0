"""Finds result files of every kind below the paths that a user gives."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from splateval.errors import InputError, SplatevalError
from splateval.scenes.pairing import is_hidden
from splateval.scenes.walker import expand, subfolders
from splateval.store.folder import ResultFolder, UnreadableError, read_json
from splateval.store.readers.entry import Entry
from splateval.store.readers.scored import read_scored
from splateval.store.readers.sheets import read_sheet
from splateval.store.readers.trainers import read_trainer_file
from splateval.words import listing, natural_order

_LARGEST = 1 << 20  # bytes; a larger file is a log or a list of cameras
_OURS = ("results", "evaluation", "per_view")


@dataclass
class Search:
    """`variant` picks among splateval's files. `unscored` are model folders without results."""

    split: str = "test"
    variant: str = ""
    entries: list[Entry] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)
    unscored: list[Path] = field(default_factory=list)
    roots: list[Path] = field(default_factory=list)
    _other_variants: set[str] = field(default_factory=set)

    def add(self, paths: Iterable[str | os.PathLike[str]]) -> None:
        found: dict[tuple[str | None, ...], Entry] = {}
        given = expand(paths)
        for label in given:
            path = Path(os.path.abspath(label))
            if not path.exists():
                raise InputError(f"{label} does not exist. Check the path.")
            known = len(self.errors)
            entries = list(self._below(path, set()) if path.is_dir() else self._named_file(path))
            if not entries and len(self.errors) == known and (len(given) == 1 or path.is_dir()):
                self.errors.append(f"found no results in {label}. {self._remedy()}")
            if entries:
                self.roots.append(path)
            files = {file: os.path.realpath(file) for file in {entry.file for entry in entries}}
            for entry in entries:
                first = found.setdefault((files[entry.file], entry.name, entry.dataset, entry.scene, entry.run), entry)
                if first.result.scores != entry.result.scores:
                    self.errors.append(
                        f"{entry.file} has two different rows for {entry.name} {entry.scene or ''}. Keep one."
                    )
                    first.result.scores = {}
        self.entries = list(found.values())
        if not self.entries:
            raise InputError("\n".join(self.errors) or f"found no results in {listing(given)}.")

    def _remedy(self) -> str:
        if self._other_variants:
            return f"Choose with --variant among: {listing(natural_order(self._other_variants), 10)}."
        return "Run `splateval score` first, or give another path."

    def _named_file(self, path: Path) -> list[Entry]:
        kind, _, variant = path.stem.replace("per_view", "results").partition("_")
        if path.suffix == ".json" and kind in _OURS:
            return self._read(path) or self._scored(ResultFolder(path.parent, variant))
        return self._read(path)

    def _below(self, folder: Path, seen: set[str]) -> Iterator[Entry]:
        try:
            names = natural_order(name for name in os.listdir(folder) if not is_hidden(name))
            ours = ResultFolder(folder, self.variant)
            if {ours.results.name, ours.evaluation.name} & set(names):
                own = (ours.evaluation.name not in names and self._read(ours.results)) or self._scored(ours)
                if own:
                    yield from own
                    return
            self._other_variants |= {name[11:-5] for name in names if name.startswith("evaluation_")}
            entries = [
                entry for name in names if not name.startswith("per_view") for entry in self._read(folder / name)
            ]
            yield from entries
            if "cfg_args" not in names:
                for child in subfolders(folder, seen):
                    yield from self._below(child, seen)
            elif not entries:
                self.unscored.append(folder)
        except OSError as error:
            self.errors.append(f"cannot read {error.filename}: {error.strerror}. Check its permissions.")

    def _scored(self, folder: ResultFolder) -> list[Entry]:
        try:
            return read_scored(folder)
        except SplatevalError as error:
            self.errors.append(str(error))
            return []

    def _read(self, path: Path) -> list[Entry]:
        suffix = path.suffix.lower()
        if suffix not in (".json", ".csv", ".tsv") or not path.is_file() or path.stat().st_size > _LARGEST:
            return []
        try:
            return read_trainer_file(path, read_json(path) or {}, self.split) if suffix == ".json" else read_sheet(path)
        except UnreadableError as error:  # most JSON files in a model's folder are none of our business
            if path.name.startswith(("val_step", "results-", "output.")):
                self.errors.append(str(error))
        except SplatevalError as error:
            self.errors.append(str(error))
        return []
