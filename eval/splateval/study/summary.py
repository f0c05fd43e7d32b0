"""The means, ranks, differences and marks that every table, figure and page shows."""

from collections import defaultdict
from string import ascii_lowercase

from splateval.errors import InputError
from splateval.scores.numbers import decimal_mean
from splateval.scores.signature import Signature
from splateval.study.config import StudyConfig
from splateval.study.conventions import describe
from splateval.study.groups import choose_groups, group_for_once
from splateval.study.marks import Mark
from splateval.study.means import make_cell
from splateval.study.model import Cell, Column, Group, Method, Quantity, Study
from splateval.study.ranking import ANYWAY, Ranker
from splateval.words import alternatives, listing


class Summary:
    """Works out a column when it is first asked for, and adds what it finds to the study's notes and errors."""

    def __init__(self, study: Study, config: StudyConfig) -> None:
        if config.bootstrap and (not config.baseline or config.statistic != "mean"):
            raise InputError("a bootstrap interval is of the difference in means from a baseline. Give --baseline.")
        self.study, self.config = study, config
        self.datasets = choose_groups(study, config)
        self.baseline = self._find_baseline(config.baseline) if config.baseline else None
        self.resampled = config.bootstrap
        if config.bootstrap == "auto":
            measured = (entry for entry in study.entries() if not entry.quoted)
            self.resampled = "views" if all(entry.result.views for entry in measured) else "scenes"
        self._ranker = Ranker(study, config.rank_anyway)
        self._signatures = {quantity.key: self._split(quantity) for quantity in study.quantities}
        self._cells: dict[tuple[Group, str, str], list[Cell]] = {}

    def scenes_of(self, dataset: Group) -> list[Group]:
        """A group for each of its scenes that has results."""
        present = set(self.study.scenes)
        return [Group(self.study.title(scene), (scene,)) for scene in dataset.scenes if scene in present]

    def columns(self, groups: list[Group], quantities: list[Quantity]) -> list[Column]:
        """Each quantity in each group; more than once if it was computed in several ways."""
        return [
            Column(group, quantity, signature, tag)
            for group in groups
            for quantity in quantities
            for signature, tag in self._signatures[quantity.key].items()
        ]

    def columns_once(self, quantity: Quantity) -> list[Column]:
        return self.columns([group_for_once(quantity, self.datasets)], [quantity])

    def cells(self, column: Column) -> list[Cell]:
        """One for each method of the study, in its order."""
        key = column.group, column.quantity.key, column.tag
        if key not in self._cells:
            cells = [(method, make_cell(method, column, self.config.statistic)) for method in self.study.methods]
            self._ranker.rank(column, cells)
            if self.baseline:
                self._subtract(column, cells)
            self._cells[key] = [cell for _, cell in cells]
        return self._cells[key]

    def has_mean(self, dataset: Group) -> bool:
        """Whether any method has a number for the whole of it."""
        columns = self.columns([dataset], self.study.quantities)
        cells = (
            make_cell(method, column, self.config.statistic) for column in columns for method in self.study.methods
        )
        return any(cell.value is not None for cell in cells)

    def note_missing_means(self) -> None:
        for group in self.datasets:
            lacking = defaultdict(list)
            for method in self.study.methods:
                if group.name not in method.quoted:
                    lacking[tuple(scene.name for scene in group.scenes if scene not in method.runs)].append(method.name)
            partial = {scenes: names for scenes, names in lacking.items() if 0 < len(scenes) < len(group.scenes)}
            for scenes, names in partial.items():
                self.study.note(
                    f"no {group.title} mean for {listing(names)}, without {listing(scenes, 15)}."
                    " Add the results, or choose a subset with --scenes."
                )

    def _find_baseline(self, name: str) -> Method:
        for method in self.study.methods:
            if name in (method.name, method.label):
                return method
        raise InputError(f"no method is called {name}.{alternatives(name, [m.name for m in self.study.methods])}")

    def _split(self, quantity: Quantity) -> dict[Signature | None, str]:
        """Numbers that are known to follow different conventions never share a column. Gives each column's tag."""
        users: dict[Signature | None, dict[str, None]] = defaultdict(dict)
        for method in self.study.methods:
            for entry in method.entries():
                if scores := entry.result.scores.get(quantity.key):
                    users[scores.signature][method.name] = None
        if self.config.rank_anyway or len(users.keys() - {None}) < 2:
            return {None: ""}
        ways = "; ".join(f"{listing(names)} ({describe(way) if way else 'unknown'})" for way, names in users.items())
        self.study.fail(
            f"{quantity.key} was computed in different ways, each of which has its own column: {ways}."
            f" Score all with one protocol. {ANYWAY}"
        )
        return {signature: ascii_lowercase[place % 26] for place, signature in enumerate(users)}

    def _subtract(self, column: Column, cells: list[tuple[Method, Cell]]) -> None:
        baseline, other = next(pair for pair in cells if pair[0] is self.baseline)
        for method, cell in cells:
            if cell is other or cell.value is None or other.value is None:
                continue
            if not self._ranker.comparable(column, [(baseline, other), (method, cell)]):
                continue
            cell.difference = 0 if cell.value == other.value else 2 * decimal_mean([cell.value, -other.value])
            self._ranker.note_noise(column, (method, cell), (baseline, other))
            is_quoted = any(Mark.QUOTED in side.reasons for side in (cell, other))
            if self.resampled and not column.quantity.is_cost and not is_quoted:
                from splateval.study.bootstrap import interval

                cell.interval = interval(method, baseline, column, self.resampled, self.config.seed)
                if cell.interval is None:
                    self.study.note(
                        f"on {column.group.title}, the {column.heading} gap between {method.label} and {baseline.label}"
                        f" has no interval, which needs finite values of two or more {self.resampled}."
                    )
