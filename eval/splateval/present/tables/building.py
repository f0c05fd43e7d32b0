"""Makes the main table, or the per-scene tables, of a study."""

from collections import defaultdict
from itertools import product
from string import ascii_lowercase

from splateval.errors import InputError
from splateval.present.tables.cells import make_cell, measures
from splateval.present.tables.config import TableConfig
from splateval.present.tables.groups import choose_groups
from splateval.present.tables.legend import describe, legend
from splateval.present.tables.model import Column, Group, Row, Table
from splateval.present.tables.ranking import ANYWAY, Ranker, within_noise
from splateval.scores.numbers import decimal_mean
from splateval.study.model import Quantity, Study
from splateval.words import alternatives, listing

_MOST_COLUMNS = 9  # of a per-scene table that holds all metrics at once


class Builder:
    def __init__(self, study: Study, config: TableConfig) -> None:
        self._study, self._config = study, config
        self._ranker = Ranker(study, config.rank_anyway)
        self._groups = choose_groups(study, config)
        self._signatures = {quantity.key: self._split(quantity) for quantity in study.quantities}
        if config.bootstrap and (not config.baseline or config.statistic != "mean"):
            raise InputError("a bootstrap interval is of the difference in means from a baseline. Give --baseline.")

    def tables(self) -> list[Table]:
        """If no dataset is complete for any method, the scenes are all there is to show."""
        self.note_missing_means()
        if self._config.per_scene or not any(map(self._has_mean, self._groups)):
            return self.scene_tables()
        return [self._table(self._groups, self._study.quantities, "")]

    def scene_tables(self) -> list[Table]:
        return [table for group in self._groups for table in self._scene_tables(group)]

    def for_charts(self) -> Table:
        """Each dataset that some method has whole, and the scenes of the others."""
        groups = []
        for dataset in self._groups:
            groups += self._scenes_of(dataset) if self._config.per_scene or not self._has_mean(dataset) else [dataset]
        return self._table(groups, self._study.quantities, "")

    def note_missing_means(self) -> None:
        for group in self._groups:
            lacking = defaultdict(list)
            for method in self._study.methods:
                lacking[tuple(scene.name for scene in group.scenes if scene not in method.runs)].append(method.name)
            for scenes, names in lacking.items():
                if 0 < len(scenes) < len(group.scenes):
                    self._study.note(
                        f"no {group.title} mean for {listing(names)}, without {listing(scenes, 15)}."
                        " Add the results, or choose a subset with --scenes."
                    )

    def _has_mean(self, dataset: Group) -> bool:
        cases = product(self._columns([dataset], self._study.quantities), self._study.methods)
        return any(all(measures(method, scene, column) for scene in dataset.scenes) for column, method in cases)

    def _scenes_of(self, dataset: Group) -> list[Group]:
        return [Group(self._study.title(scene), (scene,)) for scene in dataset.scenes if scene in self._study.scenes]

    def _scene_tables(self, dataset: Group) -> list[Table]:
        groups = self._scenes_of(dataset)
        if len(dataset.scenes) > 1 and self._has_mean(dataset):
            groups.append(dataset._replace(title=self._config.statistic.capitalize()))
        quantities = self._study.quantities
        if len(groups) * len(quantities) <= _MOST_COLUMNS:
            return [self._table(groups, quantities, dataset.title)]
        return [self._table(groups, [quantity], f"{dataset.title}: {quantity.heading}") for quantity in quantities]

    def _split(self, quantity: Quantity) -> list[str | None]:
        """Numbers that are known to follow different conventions never share a column."""
        users: dict[str, dict[str, None]] = defaultdict(dict)
        for method in self._study.methods:
            for entry in method.entries():
                if measure := entry.result.scores.get(quantity.key):
                    users[str(measure.signature or "")][method.name] = None
        if self._config.rank_anyway or len(users.keys() - {""}) < 2:
            return [None]
        ways = "; ".join(f"{listing(names)} ({describe(key) or 'unknown'})" for key, names in users.items())
        self._study.fail(
            f"{quantity.key} was computed in different ways, each of which has its own column: {ways}."
            f" Score all with one protocol. {ANYWAY}"
        )
        return list(users)

    def _columns(self, groups: list[Group], quantities: list[Quantity]) -> list[Column]:
        return [
            Column(group, quantity, signature, "" if signature is None else ascii_lowercase[place % 26])
            for group in groups
            for quantity in quantities
            for place, signature in enumerate(self._signatures[quantity.key])
        ]

    def _table(self, groups: list[Group], quantities: list[Quantity], title: str) -> Table:
        columns = self._columns(groups, quantities)
        methods, statistic = self._study.methods, self._config.statistic
        cells = [[make_cell(method, column, statistic) for method in methods] for column in columns]
        # An empty column shows a gap in the results, unless it is only there for another dataset's sake.
        kept = [
            place
            for place, column in enumerate(columns)
            if any(cell.value is not None for cell in cells[place]) or column.tag in ("", "a")
        ]
        columns = [columns[place] for place in kept]
        table = Table(title, columns, [Row(m, [cells[place][row] for place in kept]) for row, m in enumerate(methods)])
        for place, column in enumerate(columns):
            self._ranker.rank(column, [(row.method, row.cells[place]) for row in table.rows])
        resampled = self._subtract(table) if self._config.baseline else None
        table.legend = legend(table, self._config, resampled)
        return table

    def _subtract(self, table: Table) -> str | None:
        """Enters the differences from the baseline's row, and returns what their intervals resampled."""
        name, unit = self._config.baseline or "", self._config.bootstrap
        base = next((row for row in table.rows if name in (row.method.name, row.method.label)), None)
        if base is None:
            names = [row.method.name for row in table.rows]
            raise InputError(f"no method is called {name}.{alternatives(name, names)}")
        if unit == "auto":
            unit = "views" if all(entry.result.views for entry in self._study.entries()) else "scenes"
        for place, column in enumerate(table.columns):
            for method, cell, other in ((row.method, row.cells[place], base.cells[place]) for row in table.rows):
                if cell is other or cell.value is None or other.value is None:
                    continue
                if not self._ranker.comparable(column, [(base.method, other), (method, cell)]):
                    continue
                cell.difference = 0 if cell.value == other.value else 2 * decimal_mean([cell.value, -other.value])
                where = (
                    f"on {column.group.title}, the {column.heading} gap between {method.label} and {base.method.label}"
                )
                if not column.quantity.is_cost and within_noise(cell, other):
                    self._study.note(f"{where} is within the noise of repeated runs.")
                if unit and not column.quantity.is_cost:
                    from splateval.present.tables.bootstrap import interval

                    cell.interval = interval(method, base.method, column, unit, self._config.seed)
                    if cell.interval is None:
                        self._study.note(f"{where} has no interval, which needs finite values of two or more {unit}.")
        return unit and ("the scenes" if unit == "scenes" else "the views within each scene")
