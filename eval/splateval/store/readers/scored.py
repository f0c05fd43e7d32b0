"""A folder with results.json, evaluation.json or both."""

import os
from pathlib import Path
from typing import Any

from splateval.scores.model import MethodResult
from splateval.store.folder import ResultFolder, read_json
from splateval.store.readers.entry import FEWEST_GAUSSIANS, GAUSSIANS, SIZE, TRAINING, Entry, is_number, split_step
from splateval.store.results_json import agree, is_stale


def read_scored(folder: ResultFolder, renamed: Path | None = None) -> list[Entry]:
    """With `renamed`, only that file, which is a results.json under another name."""
    evaluation, path = (None, renamed) if renamed else (folder.read_evaluation(), folder.results)
    document = read_json(path) or {}
    results = {name: values for name, values in document.items() if isinstance(values, dict)}
    records = evaluation.methods if evaluation else {}
    model = Path(os.path.normpath(folder.path.resolve() / evaluation.scene)) if evaluation else folder.path
    entries, per_view = [], None
    for name in dict.fromkeys([*records, *results]) or ([] if document or evaluation else [""]):
        file = folder.evaluation if name in records else path
        place = renamed.with_suffix("") if renamed else folder.path
        family, step = split_step(name)
        entry = Entry(file, place, MethodResult(name, origin="results.json"), step, family)
        entry.model = None if renamed else model
        entries.append(entry)
        values = results.get(name, {})
        if name in records:
            _enter_record(entry, records[name], values)
        if not entry.problem and (others := [key for key in values if key not in entry.result.scores]):
            per_view = per_view or (not renamed and read_json(folder.per_view)) or {}
            views = per_view[name] if isinstance(per_view.get(name), dict) else {}
            for key in others:
                _enter_foreign(entry, key, values[key], views.get(key))
    return entries


def _enter_foreign(entry: Entry, key: str, value: Any, per_view: Any) -> None:
    is_count = key == GAUSSIANS and is_number(value) and value >= FEWEST_GAUSSIANS
    if key in (GAUSSIANS, SIZE, TRAINING) and not is_count:
        entry.unclear[key] = (
            f"{entry.file} does not give the unit of its {key}. Declare the column in the config:"
            f' {key}: {{file: results.json, key: "{{name}}/{key}", unit: ..., scale: 1}}.'
        )
    else:
        entry.add(key, value, per_view=per_view)
        if key in entry.result.scores:
            entry.result.scores[key].stale = is_stale(entry.result, key, value)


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
