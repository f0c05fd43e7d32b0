"""Adds to scored scenes what their models cost, so that costs are gated like metrics."""

import re
from collections.abc import Iterable
from pathlib import Path

from splateval.errors import InputError
from splateval.scores.model import MethodResult, SceneResult, Scores
from splateval.store.readers.costs import add_costs, add_from_file
from splateval.store.readers.entry import Entry
from splateval.study.config import ColumnConfig


def read_costs(model: Path, name: str, columns: dict[str, ColumnConfig]) -> dict[str, Scores]:
    step = re.search(r"\d+$", name)
    entry = Entry(model, model, MethodResult(name), int(step[0]) if step else None, model=model)
    add_costs(entry)
    for key, column in columns.items():
        if column.file:
            add_from_file(entry, key, column.file, column.key)
    return entry.result.scores


def attach_costs(runs: Iterable[SceneResult], columns: dict[str, ColumnConfig]) -> None:
    """Those that `columns` names, where a model has them."""
    for run in runs:
        for method in run.methods.values():
            for key, scores in read_costs(Path(run.path), method.name, columns).items():
                if key not in columns or key in method.scores:
                    continue
                if scores.info.higher_is_better is None:
                    raise InputError(f"the cost {key} has no direction. Give it `better: lower` or `better: higher`.")
                method.scores[key] = scores
