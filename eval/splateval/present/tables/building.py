"""Lays a study's summary out as the main table, or as tables with a column for each scene."""

from splateval.errors import InputError
from splateval.present.tables.config import TableConfig
from splateval.present.tables.legend import legend
from splateval.present.tables.model import Row, Table
from splateval.present.tables.shortening import short_column
from splateval.study.config import Labelled, by_name
from splateval.study.model import UNKNOWN_SCENE, Column, Group, SceneId, Study
from splateval.study.summary import Summary
from splateval.words import alternatives

_MOST_COLUMNS = 9  # of a per-scene table that holds all metrics at once


class Builder:
    def __init__(self, study: Study, config: TableConfig) -> None:
        self._study, self._config = study, config
        self.summary = Summary(study, config)
        self._checks = _checks(study, config)

    def tables(self) -> list[Table]:
        """A dataset that no method has whole is shown scene by scene, so that no result vanishes."""
        summary, quantities = self.summary, self._study.quantities
        summary.note_missing_means()
        whole = [group for group in summary.datasets if UNKNOWN_SCENE not in group.scenes and summary.has_mean(group)]
        if self._config.per_scene or not whole:
            return self.scene_tables()
        columns = summary.columns(whole, [quantity for quantity in quantities if not quantity.once])
        columns += [column for quantity in quantities if quantity.once for column in summary.columns_once(quantity)]
        partial = [table for group in summary.datasets if group not in whole for table in self._scene_tables(group)]
        return [self._table(columns, ""), *partial]

    def scene_tables(self) -> list[Table]:
        return [table for group in self.summary.datasets for table in self._scene_tables(group)]

    def scene_table(self, scene: SceneId) -> Table:
        group = Group(self._study.title(scene), (scene,))
        return self._table(self.summary.columns([group], self._study.quantities), "")

    def for_charts(self) -> Table:
        """Each dataset that some method has whole, and the scenes of the others."""
        groups = []
        for dataset in self.summary.datasets:
            is_whole = not self._config.per_scene and self.summary.has_mean(dataset)
            groups += [dataset] if is_whole else self.summary.scenes_of(dataset)
        return self._table(self.summary.columns(groups, self._study.quantities), "")

    def note_missing_means(self) -> None:
        self.summary.note_missing_means()

    def _scene_tables(self, dataset: Group) -> list[Table]:
        summary, quantities = self.summary, self._study.quantities
        groups = summary.scenes_of(dataset)
        is_quoted = any(dataset.name in method.quoted for method in self._study.methods)
        if (len(dataset.scenes) > 1 or is_quoted) and summary.has_mean(dataset):
            groups.append(dataset)
        if not groups:
            return []
        if len(groups) * len(quantities) <= _MOST_COLUMNS:
            titles = {dataset.title: quantities}
        else:
            titles = {f"{dataset.title}: {quantity.heading}": [quantity] for quantity in quantities}
        tables = [self._table(summary.columns(groups, shown), title) for title, shown in titles.items()]
        mean = dataset._replace(title=self._config.statistic.capitalize(), latex=None)
        for table in tables:
            table.names_metric = table.title != dataset.title
            table.columns = [c._replace(group=mean) if c.group is dataset else c for c in table.columns]
        return tables

    def _table(self, columns: list[Column], title: str) -> Table:
        cells = self.summary.cells
        # An empty column shows a gap in the results, unless it is only there for another dataset's sake.
        columns = [c for c in columns if c.tag in ("", "a") or any(cell.value is not None for cell in cells(c))]
        by_method = zip(*map(cells, columns), strict=True)
        rows = [Row(method, list(own)) for method, own in zip(self._study.methods, by_method, strict=False)]
        table = Table(title, columns, rows, checks=self._checks)
        table.legend = legend(table, self._config, self.summary)
        if self._config.short_headings:
            table.columns = [short_column(column, with_dataset=not title) for column in columns]
        return table


def _checks(study: Study, config: TableConfig) -> dict[str, Labelled]:
    used = [key for method in study.methods for key in method.checks]
    checks = by_name(config.checks or used, Labelled())
    for key in used:
        if key not in checks:
            raise InputError(f"a method has the check {key}, which `checks` does not list.{alternatives(key, checks)}")
    return {key: Labelled(given.label or key, given.latex) for key, given in checks.items()}
