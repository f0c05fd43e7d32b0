"""Finds result files of every kind below the paths that a user gives. What is not read is named."""

import os
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from splateval.errors import InputError, SplatevalError
from splateval.scenes.patterns import is_hidden
from splateval.scenes.walker import expand, subfolders
from splateval.scores.model import MethodResult
from splateval.store.folder import ResultFolder, UnreadableError, read_json
from splateval.store.readers import cells, trainers
from splateval.store.readers.entry import Entry, split_step
from splateval.store.readers.scored import read_scored
from splateval.store.readers.sheets import read_results_sheet
from splateval.words import listing, natural_order

_OUR_FILE = re.compile(r"(results|evaluation|per_view)(?:_(.+))?\.json")
_RENDERS = re.compile(r"renders|test_preds_-?\d+")
_NO_RESULTS = re.compile(r"gt(_-?\d+)?|gt-color|point_cloud|node_modules|site-packages")  # folders
_HEAD_BYTES = 1 << 20  # a file that names no metric this early is a log or a list of cameras


@dataclass
class Search:
    """`variant` picks among splateval's files. `declared` are keys that make a sheet one of results."""

    split: str = "test"
    variant: str = ""
    declared: Collection[str] = ()
    ignored: Collection[Path] = ()
    entries: list[Entry] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    roots: list[Path] = field(default_factory=list)
    _variants: set[str] = field(default_factory=set)
    _unread: list[Path] = field(default_factory=list)

    def add(self, paths: Iterable[str | os.PathLike[str]]) -> None:
        found: dict[tuple[object, ...], Entry] = {}
        given = expand(paths)
        for label in given:
            entries = self._at(label, is_alone=len(given) == 1)
            files = {file: os.path.realpath(file) for file in {entry.file for entry in entries}}
            for entry in entries:
                names = entry.name, entry.family, entry.step, entry.dataset, entry.scene, entry.run
                worksheet = entry.place.name if entry.place.parent == entry.file.with_suffix("") else ""
                first = found.setdefault((files[entry.file], worksheet, *names), entry)
                if first.result.scores != entry.result.scores:
                    where = entry.scene or entry.dataset or entry.place.name
                    first.problem = f"{entry.file} has two different rows for it on {where}. Keep one."
        self.entries = self._preferred(list(found.values()))
        if self._variants:
            self.notes.append(f"not shown are the results of other settings. {self._remedy()}")
        if self._unread:
            self.notes.append(f"not read: {listing(map(str, self._unread))}. To use such a file, give its path.")

    def _at(self, label: str, is_alone: bool) -> list[Entry]:
        path = Path(os.path.abspath(label))
        if not path.exists():
            raise InputError(f"{label} does not exist. Check the path.")
        known = len(self.errors)
        entries = list(self._below(path, set())) if path.is_dir() else self._read(path, is_named=True)
        if entries:
            self.roots.append(path)
        if len(self.errors) > known or any(not entry.pending for entry in entries):
            return entries
        if path.suffix.lower() in (*cells.SUFFIXES, ".xls", ".ods") and path.is_file():
            self.errors.append(
                f"found no results in {label}. A sheet is a CSV or .xlsx file with headings such as"
                " Method, Scene or Dataset, and PSNR."
            )
        elif is_alone or (path.is_dir() and not entries):  # a wildcard sweeps up other files too
            self.errors.append(f"found no results in {label}. {self._remedy()}")
        return entries

    def _remedy(self) -> str:
        if self._variants:
            return f"Choose with --variant among: {listing(natural_order(self._variants), 10)}."
        return "Run `splateval score` first, or give another path."

    def _preferred(self, entries: list[Entry]) -> list[Entry]:
        """Scores of a model's saved images go before the trainer's own, and both before a mere folder of renders."""
        real = {model: model and os.path.realpath(model) for model in {entry.model for entry in entries}}
        by_model = defaultdict(list)
        for entry in entries:
            by_model[real[entry.model]].append(entry)
        kept, passed_over = [], []
        for entry in entries:
            others = [other for other in by_model[real[entry.model]] if other is not entry] if entry.model else []
            own = [other for other in others if not other.pending and not _is_trainers(other)]
            if entry.pending and entry.name:
                scored = own or [other for other in others if not other.pending]
                if not any(other.name.startswith(entry.name) or _is_trainers(other) for other in scored):
                    kept.append(entry)
            elif entry.pending:
                if not any(other.name or not other.pending for other in others):
                    kept.append(entry)
            elif own and _is_trainers(entry):
                passed_over.append(str(entry.file))
            else:
                kept.append(entry)
        if passed_over:
            self.notes.append(f"results.json goes before the trainer's own {listing(dict.fromkeys(passed_over), 3)}.")
        return kept

    def _below(self, folder: Path, seen: set[str]) -> Iterator[Entry]:
        try:
            names = natural_order(name for name in os.listdir(folder) if not is_hidden(name))
            if "cfg_args" in names or {"renders", "cfg.yml"} <= set(names):
                yield _pending(folder, "")
            for name in names:
                if name.lower().endswith((".json", ".txt", *cells.SUFFIXES)) and not name.startswith("~$"):
                    yield from self._found(folder / name, names)
            for child in subfolders(folder, seen):
                if _RENDERS.fullmatch(child.name) and folder.parent.name == self.split:
                    if any(name.startswith("gt") for name in names):
                        yield _pending(folder.parent.parent, folder.name)
                elif not _NO_RESULTS.fullmatch(child.name) and not (child.name == "renders" and "gt" in names):
                    yield from self._below(child, seen)
        except OSError as error:
            self.errors.append(f"cannot read {error.filename}: {error.strerror}. Check its permissions.")

    def _found(self, path: Path, beside: list[str]) -> list[Entry]:
        ours = _OUR_FILE.fullmatch(path.name)
        if not ours:
            return self._read(path, is_named=False)
        files = ResultFolder(path.parent, ours[2] or "")
        if path.name != (files.evaluation.name if files.evaluation.name in beside else files.results.name):
            return []  # the three files are read together
        # street_gaussians names the split that others leave out.
        is_default = files.variant == "test" and not self.variant and "results.json" not in beside
        if files.variant == self.variant or is_default:
            return self._read(path, is_named=False)
        if files.variant.isdecimal() and (entries := self._read(path, is_named=False)):
            return entries
        self._variants.add(files.variant or "''")
        return []

    def _read(self, path: Path, is_named: bool) -> list[Entry]:
        if self.ignored and path.resolve() in self.ignored:
            return []
        try:
            entries = self._by_kind(path, is_named) if path.is_file() else []
        except SplatevalError as error:
            self.errors.append(str(error))
            if isinstance(error, UnreadableError) and _OUR_FILE.fullmatch(path.name):
                return [_pending(path.parent, "")]  # so that its scene is known to be missing
            return []
        for entry in entries:
            if not (entry.result.scores or entry.unclear or entry.problem):
                entry.problem = "it holds no numbers. Render and score it again."
        return entries

    def _by_kind(self, path: Path, is_named: bool) -> list[Entry]:
        if match := trainers.MULTINERF_FILE.fullmatch(path.name):
            return trainers.read_multinerf(path, int(match[1]))
        match = trainers.GSPLAT_FILE.fullmatch(path.name) or trainers.LIGHTNING_FILE.fullmatch(path.name)
        if match and not (is_named or trainers.is_split(match[1], self.split)):
            return []
        if match and not is_named and match[1] != self.split and path.with_name(self.split + path.name[3:]).exists():
            return []  # `val` stands for the test split only where there is no other
        suffix = path.suffix.lower()
        if match and suffix == ".csv":
            return trainers.read_lightning(path, int(match[2]))
        if suffix == ".json":
            is_expected = bool(match) or path.name.startswith(("results-", "output."))
            return self._json(path, is_named, is_expected)
        if suffix not in cells.SUFFIXES:
            return []
        is_large = suffix in (".csv", ".tsv") and path.stat().st_size > _HEAD_BYTES
        if is_named or not is_large or _names_a_metric(path):
            if entries := read_results_sheet(path, self.declared, self.notes, is_named):
                return entries
            if not is_named and _names_a_metric(path) and not any(str(path) in note for note in self.notes):
                self._unread.append(path)
        return []

    def _json(self, path: Path, is_named: bool, is_expected: bool) -> list[Entry]:
        if ours := _OUR_FILE.fullmatch(path.name):
            files = ResultFolder(path.parent, ours[2] or "")
            document = {} if files.results.is_file() and files.evaluation.is_file() else read_json(path) or {}
            entries = trainers.read_trainer_file(path, document, is_named) or read_scored(files)
            if not entries and not is_named and document:
                self._unread.append(path)
            return entries
        if not (is_expected or _names_a_metric(path)):
            return []  # most JSON files in a model's folder are none of our business
        try:
            document = read_json(path) or {}
        except UnreadableError:
            if is_named or is_expected:
                raise
            self._unread.append(path)
            return []
        entries = trainers.read_trainer_file(path, document, is_named)
        by_method = any(isinstance(values, dict) and "PSNR" in values for values in document.values())
        if not entries and by_method and is_named:
            return read_scored(ResultFolder(path.parent), path)
        has_scores = by_method or {"psnr", "PSNR"} & document.keys()
        if not entries and has_scores and "format_version" not in document:  # which a baseline has
            self._unread.append(path)
        return entries


def _names_a_metric(path: Path) -> bool:
    with path.open("rb") as file:
        return b"psnr" in file.read(_HEAD_BYTES).lower()


def _is_trainers(entry: Entry) -> bool:
    return entry.result.origin not in ("splateval", "results.json")


def _pending(model: Path, name: str) -> Entry:
    family, step = split_step(name)
    entry = Entry(model, model, MethodResult(name), step, family, model=model, pending=True)
    entry.problem = "it is not scored yet"
    return entry
