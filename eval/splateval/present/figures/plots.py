"""Bars, curves over the views, rate-distortion curves and training curves."""

import math
from collections import defaultdict

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullFormatter

from splateval.errors import InputError
from splateval.present.figures.page import Page
from splateval.present.figures.style import INK, colour, marker
from splateval.present.figures.sweeps import Series, find_sweeps
from splateval.present.tables.formats import cell_text
from splateval.scores.statistics import worst_first
from splateval.store.readers.entry import GAUSSIANS, SIZE
from splateval.study.model import Cell, Column, Method
from splateval.study.views import SceneViews
from splateval.words import listing

_MOST_MARKED_POINTS = 60
_LOG_RATIO = 10  # of the largest value to the smallest, from which a log axis helps


def _value(cell: Cell) -> float:
    """NaN for what cannot be drawn."""
    return cell.value if cell.value is not None and math.isfinite(cell.value) else math.nan


def _across(columns: list[Column]) -> int:
    """So that each dataset gets a row of panels, and each metric a column."""
    metrics, groups = len({column.heading for column in columns}), len({column.group for column in columns})
    count = metrics if metrics > 1 else groups
    return 2 if count in (2, 4) else 3


def _finish(page: Page, axes: Axes, column: Column, x_label: str) -> None:
    axes.set(title=page.label(column.group.title, column.group.latex), xlabel=x_label, ylabel=page.axis_label(column))
    axes.yaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10], min_n_ticks=3))
    axes.margins(0.06, 0.12)
    axes.grid()


def _scale_x(axes: Axes, values: list[float], scale: str | None) -> None:
    low, high = min(values), max(values)
    if scale == "log" and low <= 0:
        raise InputError(f"a log axis cannot show the value {low:g}. Give --x-scale linear.")
    is_log = scale == "log" or (scale is None and low > 0 and high >= _LOG_RATIO * low)
    if is_log:
        axes.set_xscale("log")
        axes.xaxis.set_minor_formatter(NullFormatter())
    if is_log and high >= 4 * low:
        axes.xaxis.set_major_locator(LogLocator(subs=(1,) if high > 100 * low else (1, 2, 5), numticks=12))
    else:
        axes.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
    axes.xaxis.set_major_formatter(FuncFormatter(_short_number))


def _short_number(value: float, _: int | None = None) -> str:
    for size, letter in ((1e6, "M"), (1e3, "k")):
        if abs(value) >= size:
            return f"{value / size:g}{letter}"
    return f"{value:g}"


def bars(page: Page) -> Figure:
    """From zero, with each value in figures, since the gaps between methods are small."""
    by_heading = defaultdict(list)
    for column in page.table.columns:
        by_heading[column.heading].append(column)
    methods = len(page.study.methods)
    pitch = methods + 0.8
    height = 0.5 + 0.125 * pitch * max(map(len, by_heading.values()))
    figure, panels = page.panels(len(by_heading), height, page.methods(), across=2 if len(by_heading) == 4 else 3)
    for axes, columns in zip(panels, by_heading.values(), strict=True):
        places = np.arange(len(columns)) * pitch
        for row, cells in enumerate(zip(*map(page.cells, columns), strict=True)):
            lengths, errors = np.nan_to_num([_value(cell) for cell in cells]), [cell.deviation or 0 for cell in cells]
            spread = errors if any(errors) else None
            drawn = axes.barh(places + row, lengths, 0.86, xerr=spread, color=colour(row), ecolor=INK)
            texts = [cell_text(cell, column)[0] + cell.marks for cell, column in zip(cells, columns, strict=True)]
            axes.bar_label(drawn, texts, padding=2, size="small")
        axes.set_yticks(places + (methods - 1) / 2, [page.label(c.group.title, c.group.latex) for c in columns])
        axes.set(ylim=(len(columns) * pitch - 1, -0.8), title=page.axis_label(columns[0]))
        axes.tick_params(axis="y", length=0)
        axes.margins(x=0.3)
        axes.xaxis.set_major_locator(MaxNLocator(3))
        if len(set(map(len, by_heading.values()))) == 1:
            axes.tick_params(labelleft=axes.get_subplotspec().is_first_col())  # type: ignore[union-attr]
    return figure


def curves(page: Page) -> Figure:
    """Each view's score. A ring marks each method's worst view, which in a video has its time stamp."""
    cases = [(column, page.views[column.group.scenes[0]]) for column in page.table.columns]
    cases = [(c, views) for c, views in cases if any(views.scores(row, c.quantity.key) for row in views.entries)]
    if not cases:
        raise InputError("these results hold no values of single views. Score the renders with splateval.")
    columns = [column for column, _ in cases]
    figure, panels = page.only(columns).panels(len(cases), 1.55, page.methods(), across=_across(columns))
    for axes, (column, views) in zip(panels, cases, strict=True):
        times = _times(views)
        places = times or list(range(len(views.names)))
        for row in views.entries:
            if scores := views.scores(row, column.quantity.key):
                values = [scores.get(name, math.nan) for name in views.names]
                symbol = marker(row) if len(values) <= _MOST_MARKED_POINTS else ""
                axes.plot(places, values, color=colour(row), marker=symbol, markersize=2.6, linewidth=0.9)
                worst = views.names.index(worst_first(scores, column.quantity.info.higher_is_better is not False)[0])
                point = places[worst], values[worst]
                axes.plot(*point, "o", color=colour(row), fillstyle="none", markersize=8, clip_on=False)
                if times and math.isfinite(values[worst]):
                    _stamp(axes, point, colour(row), on_left=worst > len(values) / 2)
        _finish(page, axes, column, "Time (s)" if times else "View")
        axes.xaxis.set_major_locator(MaxNLocator("auto", integer=not times, min_n_ticks=1, steps=[1, 2, 5, 10]))
    return figure


def _times(views: SceneViews) -> list[float]:
    """Of the views in seconds, if all are frames of a video."""
    for row in views.entries:
        found = [views.view(row, name) for name in views.names]
        times = [view.time for view in found if view and view.time is not None]
        if len(times) == len(views.names):
            return times
    return []


def _stamp(axes: Axes, point: tuple[float, float], ink: str, *, on_left: bool) -> None:
    minutes, seconds = divmod(round(point[0], 2), 60)
    offset, side = ((-6, 0), "right") if on_left else ((6, 0), "left")
    axes.annotate(
        f"{minutes:.0f}:{seconds:05.2f}", point, offset, textcoords="offset points", ha=side, va="center", color=ink,
        size="small",
    )  # fmt: skip


def rate_distortion(page: Page) -> Figure:
    """Quality against a cost, with the points of each sweep joined."""
    known = page.filled_columns()
    against = _cost_key(page, known)
    costs = {column.group: column for column in known if column.quantity.key == against}
    columns = [c for c in known if c.group in costs and c.quantity.key != against and not c.quantity.is_cost]
    if not columns:
        raise InputError(f"no result has both a metric and {against}. Choose others with --metrics or --against.")
    sweeps = find_sweeps(page.study.methods, page.config.sweeps)
    if len(sweeps) == len(page.study.methods) > 2:
        page.study.note("no names state a sweep, so no points are joined. To join some, list `sweeps` in a config.")
    figure, panels = page.only([*columns, *costs.values()]).panels(len(columns), 1.7, sweeps, across=_across(columns))
    for axes, column in zip(panels, columns, strict=True):
        xs = [_value(cell) for cell in page.cells(costs[column.group])]
        _draw_lines(page, axes, column, sweeps, xs, bands=False)
        _finish(page, axes, column, page.axis_label(costs[column.group]))
    return figure


def _cost_key(page: Page, known: list[Column]) -> str:
    costs = [column.quantity.key for column in known if column.quantity.is_cost]
    if wanted := page.config.against:
        return next(quantity.key for quantity in page.study.quantities if quantity.key.lower() == wanted.lower())
    if not costs:
        raise InputError("found no costs. They come from point_cloud/iteration_<step>/point_cloud.ply, or a CSV.")
    return next((key for key in (SIZE, GAUSSIANS) if key in costs), costs[0])


def training(page: Page) -> Figure:
    """A metric over the checkpoints. The study has a row for each."""
    methods, rows_of = page.study.methods, defaultdict(list)
    for row, method in enumerate(methods):
        rows_of[method.base or method.name].append(row)
    steps = [math.nan if method.step is None else method.step for method in methods]
    if len({method.step for method in methods} - {None}) < 2:
        raise InputError("a training curve needs scores of several checkpoints. Render and score more of them.")
    lines = [_without_step(methods[rows[0]], rows) for rows in rows_of.values()]
    columns = page.filled_columns()
    has_bands = any(cell.deviation for column in columns for cell in page.cells(column))
    notes = ["Bands reach one standard deviation of the repeated runs to each side."] if has_bands else []
    figure, panels = page.panels(len(columns), 1.7, lines, *notes, across=_across(columns))
    for axes, column in zip(panels, columns, strict=True):
        _draw_lines(page, axes, column, lines, steps, bands=True)
        _finish(page, axes, column, "Training step")
    return figure


def _without_step(method: Method, rows: list[int]) -> Series:
    step = f" @{method.step}"
    label = method.label.removesuffix(step) if method.label != method.name else method.base or method.name
    return Series(label, method.latex and method.latex.removesuffix(step), rows)


def _draw_lines(page: Page, axes: Axes, column: Column, lines: list[Series], xs: list[float], *, bands: bool) -> None:
    """`xs` has a value for each row. The spread of repeated runs is a band, or else a bar at each point."""
    cells, shown = page.cells(column), []
    for place, series in enumerate(lines):
        rows = sorted((row for row in series.rows if not math.isnan(xs[row] + _value(cells[row]))), key=xs.__getitem__)
        if lost := [page.study.methods[row].name for row in series.rows if row not in rows]:
            page.study.note(f"{listing(lost)} is not drawn on {column.group.title}, for lack of a finite value.")
        x, y = np.array([xs[row] for row in rows]), np.array([_value(cells[row]) for row in rows])
        spread = np.array([cells[row].deviation or 0 for row in rows])
        symbol = marker(place) if len(rows) <= _MOST_MARKED_POINTS else ""
        axes.plot(x, y, color=colour(place), marker=symbol, markersize=3.5 if len(rows) > 1 else 4.5)
        if spread.any() and bands:
            axes.fill_between(x, y - spread, y + spread, color=colour(place), alpha=0.2, linewidth=0)
        elif spread.any():
            axes.vlines(x, y - spread, y + spread, colour(place), linewidth=0.8)
        if len({cells[row].marks for row in rows}) > 1:  # else the legend's mark says it all
            for row, *point in zip(rows, x, y, strict=True):
                axes.annotate(cells[row].marks, tuple(point), (2, 2), textcoords="offset points", size="small")
        shown += list(x)
    if shown:
        _scale_x(axes, shown, page.config.x_scale or ("linear" if bands else None))


PLOTS = {
    "bars": bars,
    "curves": curves,
    "rate-distortion": rate_distortion,
    "size": rate_distortion,
    "training": training,
}
