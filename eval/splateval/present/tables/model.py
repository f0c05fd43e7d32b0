"""A table, before it has a format."""

from dataclasses import dataclass, field
from typing import NamedTuple

from splateval.study.model import Method, Quantity
from splateval.study.naming import SceneId

UNKNOWN, UNLIKE, MISSING = "\u2020", "\u2021", "\u2013"


class Group(NamedTuple):
    """The scenes behind a column: a dataset, a part of one, or a single scene."""

    title: str
    scenes: tuple[SceneId, ...]


class Column(NamedTuple):
    """Where a key has several signatures, each has a column with a `tag`, and "" stands for the unknown ones."""

    group: Group
    quantity: Quantity
    signature: str | None = None
    tag: str = ""

    @property
    def heading(self) -> str:
        return self.quantity.heading + (f" ({self.tag})" if self.tag else "")


@dataclass
class Cell:
    """Numbers are in the column's unit and not rounded. `conventions` holds signatures, or origins if `unknown`."""

    value: float | None = None
    deviation: float | None = None
    runs: tuple[int, int] = (0, 0)  # the fewest and the most of any scene
    quartiles: tuple[float, float] | None = None
    difference: float | None = None
    interval: tuple[float, float] | None = None
    rank: int | None = None
    missing: list[str] = field(default_factory=list)
    conventions: frozenset[str] = frozenset()
    unknown: bool = False
    unlike: bool = False

    @property
    def marks(self) -> str:
        return UNKNOWN * self.unknown + UNLIKE * self.unlike


class Row(NamedTuple):
    method: Method
    cells: list[Cell]

    @property
    def runs(self) -> str:
        counts = sorted({count for cell in self.cells for count in cell.runs if count})
        return "-".join(map(str, dict.fromkeys(counts[:1] + counts[-1:])))


@dataclass
class Table:
    """`legend` explains the numbers and marks in whole sentences."""

    title: str
    columns: list[Column]
    rows: list[Row]
    legend: list[str] = field(default_factory=list)

    @property
    def has_repeats(self) -> bool:
        return any(cell.runs[1] > 1 for row in self.rows for cell in row.cells)
