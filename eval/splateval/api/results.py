"""Stored results as records and as tables, for notebooks and scripts."""

import html
import os
import warnings
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, Literal

from splateval.errors import InputError
from splateval.present.tables.building import Builder
from splateval.present.tables.config import TableConfig
from splateval.present.tables.configuring import make_config
from splateval.present.tables.data import cell_object
from splateval.present.tables.writing import write
from splateval.store.readers.entry import Entry
from splateval.study.loading import load_study
from splateval.study.marks import marks_of
from splateval.study.model import Quantity, Study
from splateval.study.summary import Summary

PathLike = str | os.PathLike[str]
Checkpoint = int | Literal["last", "all"]
Record = dict[str, Any]


class Tables:
    """What `splateval table` prints. A notebook shows it as HTML.

    `errors` say what was left out or not ranked, and `notes` what is missing.
    """

    def __init__(self, study: Study, config: TableConfig) -> None:
        self._study, self._config = study, config
        self._tables = Builder(study, config).tables()
        self.notes, self.errors = study.notes, study.errors

    def to_latex(self) -> str:
        return self._write("latex")

    def to_markdown(self) -> str:
        return self._write("markdown")

    def to_csv(self) -> str:
        return self._write("csv")

    def to_json(self) -> str:
        return self._write("json")

    def to_html(self) -> str:
        return self._write("html")

    def records(self) -> list[Record]:
        """One for each cell, with the fields of `--format json`. Values are not rounded."""
        return [
            {"method": row.method.name, **cell_object(cell, column)}
            for table in self._tables
            for row in table.rows
            for cell, column in zip(row.cells, table.columns, strict=True)
        ]

    def __repr__(self) -> str:
        return self._write("text") + "".join(f"{remark}\n" for remark in self._remarks())

    def _repr_html_(self) -> str:
        return self.to_html() + "".join(f"<p><small>{html.escape(remark)}</small></p>" for remark in self._remarks())

    def _remarks(self) -> list[str]:
        return [*(f"note: {note}" for note in self.notes), *(f"error: {error}" for error in self.errors)]

    def _write(self, form: str) -> str:
        return write(self._tables, self._config, form, self._study)


def table(
    paths: PathLike | Iterable[PathLike] = (),
    *,
    config: PathLike | None = None,
    pattern: str | list[str] | None = None,
    repeats: bool | None = None,
    methods: Sequence[str] | None = None,
    datasets: Sequence[str] | None = None,
    scenes: Sequence[str] | None = None,
    metrics: Sequence[str] | None = None,
    checkpoint: Checkpoint | None = None,
    split: str | None = None,
    protocol: str | None = None,
    variant: str | None = None,
    convention: str | None = None,
    per_scene: bool | None = None,
    groups: bool | None = None,
    costs: bool | None = None,
    costs_once: bool | None = None,
    baseline: str | None = None,
    bootstrap: Literal["auto", "views", "scenes"] | None = None,
    seed: int | None = None,
    statistic: Literal["mean", "median"] | None = None,
    rank_anyway: bool | None = None,
    highlight: Literal["bold", "colour", "color", "none"] | None = None,
    short_headings: bool | None = None,
    legend: Literal["full", "marks"] | None = None,
    caption: str | None = None,
    width: Literal["single", "double"] | None = None,
    tabular_only: bool | None = None,
) -> Tables:
    """The table of the results under `paths`. Each option is that of `splateval table`, and overrides `config`.

    Views are averaged per scene, then runs, then scenes with equal weight. What the command reports as an error
    is a warning here.

    Examples:
        >>> result = splateval.table("output", metrics=["PSNR"], per_scene=True)
        >>> print(result.to_markdown())
    """
    settings = _config(dict(locals()))
    tables = Tables(load_study(settings), settings)
    _warn(tables.errors)
    return tables


def load(
    paths: PathLike | Iterable[PathLike] = (),
    *,
    per: Literal["scene", "view"] = "scene",
    config: PathLike | None = None,
    pattern: str | list[str] | None = None,
    repeats: bool | None = None,
    methods: Sequence[str] | None = None,
    scenes: Sequence[str] | None = None,
    metrics: Sequence[str] | None = None,
    checkpoint: Checkpoint | None = None,
    split: str | None = None,
    protocol: str | None = None,
    variant: str | None = None,
    convention: str | None = None,
    costs: bool | None = None,
) -> list[Record]:
    """The unrounded results under `paths`: a dict for each run on each scene, or with `per="view"` for each view.

    A record has `method`, `dataset`, `scene`, `run`, `checkpoint`, then `views` (a count) or `view` (a name), a key for
    each stored metric, `marks` and `path`. What is not known is None; so is the scene of a mean quoted for a whole
    dataset. Size is in bytes, and Training in seconds. A result that is left out is named in a warning.

    Examples:
        >>> frame = pandas.DataFrame(splateval.load("output", per="view"))
        >>> frame.groupby(["method", "scene"])["PSNR"].min()
    """
    settings = _config(dict(locals()))
    if per not in ("scene", "view"):
        raise InputError(f"per is {per!r}. Give 'scene' or 'view'.")
    if not settings.metrics:
        settings.metrics = ["all"]
    study = load_study(settings)
    Summary(study, settings)  # finds the keys that were computed in different ways
    _warn([*study.errors, *(note for note in study.notes if note.startswith("not "))])
    runs = {placement.entry: placement.run for placement in study.placements}
    records = []
    for method in study.methods:
        found = [(scene.dataset, scene.name, entry) for scene, own in method.runs.items() for entry in own]
        for dataset, scene, entry in [*found, *((dataset, None, entry) for dataset, entry in method.quoted.items())]:
            names: Record = {"method": method.base, "dataset": dataset, "scene": scene, "run": runs[entry] or None}
            names["checkpoint"] = entry.step
            records += [names | values for values in _values(entry, study.quantities, per)]
    return records


def _values(entry: Entry, quantities: list[Quantity], per: str) -> Iterator[Record]:
    scores = entry.result.scores
    marks = {mark.name.lower() for q in quantities if q.key in scores for mark in marks_of(entry, q.key, q.is_cost)}
    ending = {"marks": ", ".join(sorted(marks)), "path": str(entry.place if entry.model else entry.file)}
    if per == "scene":
        means = {q.key: scores[q.key].mean if q.key in scores else None for q in quantities}
        yield {"views": len(entry.result.views) or None, **means, **ending}
        return
    keys = [quantity.key for quantity in quantities if not quantity.is_cost and not quantity.info.per_set]
    for view in entry.result.views:
        yield {
            "view": view,
            **{key: scores[key].per_view.get(view) if key in scores else None for key in keys},
            **ending,
        }


def _config(options: dict[str, Any]) -> TableConfig:
    given = {name: value for name, value in options.items() if value is not None}
    for name in ("paths", "methods", "datasets", "scenes", "metrics"):
        if name in given:
            is_single = isinstance(given[name], (str, os.PathLike))
            given[name] = list(map(os.fspath, [given[name]] if is_single else given[name]))
    return make_config(TableConfig, Path(given["config"]) if "config" in given else None, None, given, {})


def _warn(messages: list[str]) -> None:
    for message in messages:
        warnings.warn(message, stacklevel=3)
