"""What all kinds of figure share: the numbers to draw, their labels and marks, and a grid of panels."""

import math
import textwrap
from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from functools import cached_property

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from splateval.present.figures.config import FigureConfig
from splateval.present.figures.style import WIDTHS, colour, marker
from splateval.present.figures.sweeps import Series
from splateval.present.figures.text import choose_font, plain, typeset
from splateval.present.tables.formats import ARROWS
from splateval.present.tables.legend import caveats
from splateval.present.tables.model import Table
from splateval.study.marks import Mark
from splateval.study.model import Cell, Column, SceneId, Study
from splateval.study.views import SceneViews

LINE = 0.11  # inches, of a line of small text
_LETTERS_PER_INCH = 22


@dataclass
class Page:
    """`table` has a row for each method of the study."""

    study: Study
    table: Table
    config: FigureConfig

    @property
    def width(self) -> float:
        return WIDTHS[self.config.width or "double"]

    @cached_property
    def views(self) -> dict[SceneId, SceneViews]:
        """Of the scenes that have columns."""
        scenes = dict.fromkeys(scene for column in self.table.columns for scene in column.group.scenes)
        return {scene: SceneViews(self.study, scene, self.config.split) for scene in scenes}

    def cells(self, column: Column) -> list[Cell]:
        place = self.table.columns.index(column)
        return [row.cells[place] for row in self.table.rows]

    def filled_columns(self) -> list[Column]:
        return [column for column in self.table.columns if any(cell.value is not None for cell in self.cells(column))]

    def only(self, columns: Collection[Column]) -> "Page":
        """So that marks are about what is drawn."""
        kept = [place for place, column in enumerate(self.table.columns) if column in columns]
        rows = [row._replace(cells=[row.cells[place] for place in kept]) for row in self.table.rows]
        return replace(self, table=replace(self.table, columns=[self.table.columns[p] for p in kept], rows=rows))

    def of_scenes(self, scenes: Collection[SceneId]) -> "Page":
        """The metrics of these scenes, in a table that has a column for each scene."""
        return self.only([c for c in self.table.columns if c.group.scenes[0] in scenes and not c.quantity.is_cost])

    def label(self, text: str, latex: str | None = None) -> str:
        return typeset(text, latex, self.study.note)

    def axis_label(self, column: Column) -> str:
        quantity = column.quantity
        details = [f"({plain(detail)})" for detail in (quantity.info.unit, column.tag) if detail]
        name = self.label(quantity.label, quantity.latex)
        return " ".join([name, *details, ARROWS[quantity.info.higher_is_better]]).strip()

    def methods(self) -> list[Series]:
        return [Series(method.label, method.latex, [row]) for row, method in enumerate(self.study.methods)]

    def marks(self, rows: Iterable[int]) -> str:
        found = {mark for row in rows for cell in self.table.rows[row].cells for mark in cell.reasons}
        return "".join(mark.symbol for mark in Mark if mark in found)

    def footnote(self, *sentences: str) -> list[str]:
        """Its lines, which also explain the marks."""
        text = " ".join([*sentences, *caveats(self.table, self.config)])
        return [plain(line) for line in textwrap.wrap(text, int(self.width * _LETTERS_PER_INCH))]

    def panels(
        self, count: int, height: float, legend: list[Series], *sentences: str, across: int = 3
    ) -> tuple[Figure, list[Axes]]:
        """Under a legend, and above the footnote. `height` is a panel's, in inches."""
        columns = 1 if self.config.width == "single" else min(count, across)
        rows = math.ceil(count / columns)
        figure = Figure((self.width, 1), layout="constrained")
        if lines := self.footnote(*sentences):
            figure.supxlabel("\n".join(lines), size="small")
        figure.set_figheight(rows * height + self._add_legend(figure, legend) + LINE * len(lines))
        panels = [figure.add_subplot(rows, columns, place + 1) for place in range(count)]
        figure.align_ylabels()
        return figure, panels

    def _add_legend(self, figure: Figure, entries: list[Series]) -> float:
        """In as few lines as fit. Returns its height in inches."""
        handles = [
            Line2D(
                [], [], color=colour(place), marker="s" if self.config.kind == "bars" else marker(place), markersize=4,
                linestyle="-" if len(series.rows) > 1 else "",
            )
            for place, series in enumerate(entries)
        ]  # fmt: skip
        labels = [self.label(series.label, series.latex) + self.marks(series.rows) for series in entries]
        for lines in range(1, len(entries) + 1):
            legend = figure.legend(
                handles, ["?"] * len(labels), loc="outside upper center", ncols=math.ceil(len(entries) / lines),
                handletextpad=0.4, handlelength=1.6, columnspacing=1.4,
            )  # fmt: skip
            for text, label in zip(legend.get_texts(), labels, strict=True):  # matplotlib hides labels such as _a
                text.set_text(label)
                choose_font(text)
            extent = legend.get_window_extent()
            if extent.width <= self.width * figure.dpi or lines == len(entries):
                break
            legend.remove()
        return extent.height / figure.dpi + 0.08
