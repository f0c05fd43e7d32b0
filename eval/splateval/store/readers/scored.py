"""A folder with results.json, evaluation.json or both."""

import os
from pathlib import Path

from splateval.scenes.pairing import SUFFIXES, is_hidden
from splateval.scores.model import FileRecord, MethodResult
from splateval.store.folder import ResultFolder, read_json
from splateval.store.readers.entry import Entry, split_step
from splateval.store.results_json import agree

_COMPRESSED = (".png", ".jpg", ".jpeg", ".webp")


def read_scored(folder: ResultFolder) -> list[Entry]:
    evaluation, results = folder.read_evaluation(), read_json(folder.results) or {}
    records = evaluation.results() if evaluation else {}
    model = Path(os.path.normpath(folder.path.resolve() / evaluation.scene)) if evaluation else folder.path
    entries, per_view = [], None
    for name in dict.fromkeys([*records, *(name for name, values in results.items() if isinstance(values, dict))]):
        entry = Entry(
            folder.evaluation if name in records else folder.results,
            folder.path,
            MethodResult(name, origin="results.json"),
        )
        entry.family, entry.step = split_step(name)
        entry.model = model
        entries.append(entry)
        values = results[name] if isinstance(results.get(name), dict) else {}
        if name in records:
            _enter_record(entry, records[name], values)
        if not entry.problem and (others := [key for key in values if key not in entry.result.scores]):
            per_view = per_view or read_json(folder.per_view) or {}
            views = per_view[name] if isinstance(per_view.get(name), dict) else {}
            for key in others:
                entry.add(key, values[key], per_view=views.get(key))
    return entries


def _enter_record(entry: Entry, record: MethodResult, published: dict[str, float]) -> None:
    if record.status in ("failed", "incomplete"):
        cause = f"failed: {record.failures[0]}" if record.failures else "was not finished. Score it again."
        entry.problem = f"its last evaluation {cause}"
        return
    current = {key: metric for key, metric in record.scores.items() if metric.mean is not None}
    if any(key in published and not agree(float(m.mean or 0), published[key]) for key, m in current.items()):
        entry.problem = "another program has since written other values into its results. Score it again."
        return
    record.scores = current
    entry.result = record


def changed_image(entry: Entry) -> str | None:
    """An image that is not the one that was scored. Deleted images leave their scores standing."""
    for view in entry.result.views.values():
        for file in filter(None, (view.render, view.gt, view.mask)):
            if _differs(os.path.join(entry.model or "", file.path), file, entry.file):
                return file.path
    if entry.result.source and entry.model and not any(view.panels for view in entry.result.views.values()):
        renders = entry.model / entry.result.source
        found = (name for name in _names_in(renders) if name.lower().endswith(SUFFIXES) and not is_hidden(name))
        return next((f"{entry.result.source}/{name}" for name in found if name not in entry.result.views), None)
    return None


def later_checkpoint(entry: Entry) -> str | None:
    """A folder of renders beside the entry's own, with a higher step."""
    if not (entry.model and entry.step and f"/{entry.name}/" in entry.result.source):
        return None
    steps = {name: split_step(name) for name in _names_in((entry.model / entry.result.source).parent.parent)}
    return next(
        (name for name, (family, step) in steps.items() if family == entry.family and (step or 0) > entry.step), None
    )


def _names_in(folder: Path) -> list[str]:
    try:
        return os.listdir(folder)
    except OSError:
        return []


def _differs(path: str, record: FileRecord, evaluation: Path) -> bool:
    """Compressed images change their size with their content. Others are read if they are newer than their scores."""
    try:
        status = os.stat(path)
        if status.st_size != record.bytes:
            return True
        if path.lower().endswith(_COMPRESSED) or status.st_mtime_ns <= evaluation.stat().st_mtime_ns:
            return False
        from splateval.images.fingerprints import bytes_hash

        return bytes_hash(Path(path).read_bytes()) != record.hash
    except OSError:
        return False
