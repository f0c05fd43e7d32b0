"""A table, before it has a format."""

from dataclasses import dataclass, field
from typing import NamedTuple

from splateval.study.config import Labelled
from splateval.study.model import Cell, Column, Method

MISSING = "\u2013"


class Row(NamedTuple):
    method: Method
    cells: list[Cell]

    @property
    def is_empty(self) -> bool:
        return all(cell.value is None for cell in self.cells)

    @property
    def runs(self) -> str:
        counts = sorted({count for cell in self.cells for count in cell.runs if count})
        return "-".join(map(str, dict.fromkeys(counts[:1] + counts[-1:])))


@dataclass
class Table:
    """`legend` explains the numbers and marks in whole sentences. `checks` are the check-mark columns, by key."""

    title: str
    columns: list[Column]
    rows: list[Row]
    legend: list[str] = field(default_factory=list)
    checks: dict[str, Labelled] = field(default_factory=dict)
    names_metric: bool = False  # in its title

    @property
    def has_repeats(self) -> bool:
        return any(cell.runs[1] > 1 for row in self.rows for cell in row.cells)
