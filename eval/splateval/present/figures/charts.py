"""Bars, curves over the views, distributions, and quality against size."""

import math
from collections.abc import Callable, Sequence

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from splateval.present.escaping import one_line
from splateval.present.figures.style import INK, MARKERS, colour
from splateval.present.tables.formats import ARROWS, cell_text
from splateval.present.tables.model import Cell, Column, Table
from splateval.scores.statistics import worst_first
from splateval.study.model import Method, Quantity
from splateval.study.views import SceneViews

_MOST_MARKED_VIEWS = 60


def axis_label(quantity: Quantity, tag: str = "") -> str:
    parts = (quantity.label, quantity.info.unit and f"({quantity.info.unit})", tag and f"({tag})")
    return one_line(" ".join(filter(None, (*parts, ARROWS[quantity.info.higher_is_better]))))


def _finite(value: float | None, otherwise: float = math.nan) -> float:
    return value if value is not None and math.isfinite(value) else otherwise


def by_heading(table: Table) -> list[list[tuple[Column, list[Cell]]]]:
    """For each metric, its columns with their cells."""
    found: dict[str, list[tuple[Column, list[Cell]]]] = {}
    for place, column in enumerate(table.columns):
        found.setdefault(column.heading, []).append((column, [row.cells[place] for row in table.rows]))
    return list(found.values())


def draw_bars(axes: Axes, columns: list[tuple[Column, list[Cell]]]) -> None:
    """From zero, with each value in figures, since the gaps between methods are small."""
    methods = len(columns[0][1])
    for place in range(methods):
        cells = [(column, cells[place]) for column, cells in columns]
        positions = [group * (methods + 0.8) + place for group in range(len(cells))]
        lengths = [_finite(cell.value, 0) for _, cell in cells]
        errors = [cell.deviation or 0 for _, cell in cells]
        bars = axes.barh(
            positions, lengths, 0.86, xerr=errors if any(errors) else None, color=colour(place), ecolor=INK
        )
        axes.bar_label(
            bars, [cell_text(cell, column)[0] + cell.marks for column, cell in cells], padding=2, size="small"
        )
    centres = [group * (methods + 0.8) + (methods - 1) / 2 for group in range(len(columns))]
    axes.set_yticks(centres, [one_line(column.group.title) for column, _ in columns])
    axes.set_ylim(len(columns) * (methods + 0.8) - 1, -0.8)
    axes.tick_params(axis="y", length=0)
    axes.margins(x=0.3)
    axes.xaxis.set_major_locator(MaxNLocator(3))
    axes.set_title(axis_label(columns[0][0].quantity, columns[0][0].tag))


def draw_curves(
    axes: Axes, views: SceneViews, quantity: Quantity, link: Callable[[int, int], str] | None = None
) -> None:
    """A ring marks each method's worst view. `link(method, view)` makes it clickable."""
    for method in views.entries:
        if scores := views.scores(method, quantity.key):
            values = [_finite(scores.get(name)) for name in views.names]
            marker = MARKERS[method % len(MARKERS)] if len(values) <= _MOST_MARKED_VIEWS else ""
            axes.plot(values, color=colour(method), marker=marker, markersize=2.6)
            worst = views.names.index(worst_first(scores, quantity.info.higher_is_better is not False)[0])
            ring = {"markerfacecolor": (1, 1, 1, 0.01), "markeredgecolor": colour(method), "markersize": 9}
            axes.plot([worst], [values[worst]], "o", url=link and link(method, worst), clip_on=False, **ring)  # type: ignore[arg-type]
    axes.xaxis.set_major_locator(MaxNLocator("auto", integer=True, min_n_ticks=1))
    axes.set(xlabel="View", ylabel=axis_label(quantity))
    axes.margins(y=0.1)
    axes.grid(axis="y")


def draw_distributions(axes: Axes, views: SceneViews, quantity: Quantity) -> None:
    """Boxes span the quartiles, and whiskers all views."""
    for position, method in enumerate(views.entries):
        if values := list(filter(math.isfinite, views.scores(method, quantity.key).values())):
            line = {"color": colour(method), "linewidth": 1.1}
            axes.boxplot(
                values, positions=[position], widths=0.6, whis=(0, 100), patch_artist=True, manage_ticks=False,
                boxprops={"facecolor": colour(method) + "55", "edgecolor": colour(method)}, showfliers=False,
                medianprops=line | {"linewidth": 2}, whiskerprops=line, capprops=line,
            )  # fmt: skip
    axes.set(xticks=[], xlabel="Distribution", xlim=(-0.7, len(views.entries) - 0.3))
    axes.tick_params(axis="y", labelleft=False, length=0)
    axes.spines["left"].set_visible(False)
    axes.grid(axis="y")


def draw_against_size(axes: Axes, quality: tuple[Column, list[Cell]], size: tuple[Column, list[Cell]]) -> None:
    sizes = [_finite(cell.value) for cell in size[1]]
    for place, (x, cell) in enumerate(zip(sizes, quality[1], strict=True)):
        marker = MARKERS[place % len(MARKERS)]
        axes.errorbar(x, _finite(cell.value), cell.deviation, color=colour(place), marker=marker, markersize=5)
    known = [value for value in sizes if value > 0]
    if known and max(known) > 20 * min(known):
        axes.set_xscale("log")
        axes.xaxis.set_major_formatter("{x:g}")
    axes.set(xlabel=axis_label(size[0].quantity), ylabel=axis_label(quality[0].quantity, quality[0].tag))
    axes.set_title(one_line(quality[0].group.title))
    axes.margins(0.15)
    axes.grid()


def add_legend(figure: Figure, methods: Sequence[Method], bars: bool) -> float:
    """Above the charts. Returns its height in inches."""
    labels = [one_line(method.label) for method in methods]
    handles = [
        Line2D([], [], color=colour(place), marker="s" if bars else MARKERS[place % len(MARKERS)], linestyle="")
        for place in range(len(methods))
    ]
    columns = max(1, int(figure.get_figwidth() / (0.45 + 0.06 * max(map(len, labels)))))
    legend = figure.legend(handles, ["?"] * len(labels), loc="outside upper center", ncols=columns, handletextpad=0.1)
    for text, label in zip(legend.get_texts(), labels, strict=True):  # matplotlib hides labels that start with _
        text.set_text(label)
    return 0.1 + 0.15 * math.ceil(len(labels) / columns)
