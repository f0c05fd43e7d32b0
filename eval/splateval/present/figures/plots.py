"""Whole figures of charts."""

import math

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from splateval.errors import InputError
from splateval.present.escaping import one_line
from splateval.present.figures import charts
from splateval.present.figures.config import FigureConfig
from splateval.present.figures.style import WIDTHS
from splateval.present.tables.model import Table
from splateval.store.readers.entry import GAUSSIANS, SIZE
from splateval.study.model import Study
from splateval.study.views import SceneViews


def _panels(study: Study, config: FigureConfig, count: int, height: float, most: int = 3) -> tuple[Figure, list[Axes]]:
    columns = 1 if config.width == "single" else min(count, most)
    rows = math.ceil(count / columns)
    figure = Figure((WIDTHS[config.width], 1), layout="constrained")
    figure.set_figheight(rows * height + charts.add_legend(figure, study.methods, config.kind == "bars"))
    return figure, [figure.add_subplot(rows, columns, place + 1) for place in range(count)]


def bars(study: Study, table: Table, config: FigureConfig) -> Figure:
    metrics = charts.by_heading(table)
    height = 0.5 + 0.125 * max(map(len, metrics)) * (len(study.methods) + 0.8)
    figure, panels = _panels(study, config, len(metrics), height)
    for axes, columns in zip(panels, metrics, strict=True):
        charts.draw_bars(axes, columns)
        if len(set(map(len, metrics))) == 1:
            axes.tick_params(labelleft=axes.get_subplotspec().is_first_col())  # type: ignore[union-attr]
    return figure


def curves(study: Study, table: Table, config: FigureConfig) -> Figure:
    scenes = [SceneViews(study, scene, config.split) for scene in study.scenes]
    cases = [(v, q) for v in scenes for q in study.quantities if any(v.scores(method, q.key) for method in v.entries)]
    if not cases:
        raise InputError("these results hold no values of single views. Score the renders with splateval.")
    metrics = len({quantity.key for _, quantity in cases})
    figure, panels = _panels(study, config, len(cases), 1.55, 2 if metrics in (2, 4) else 3)
    for axes, (views, quantity) in zip(panels, cases, strict=True):
        charts.draw_curves(axes, views, quantity)
        axes.set_title(one_line(views.title))
    return figure


def size(study: Study, table: Table, config: FigureConfig) -> Figure:
    columns = [column for metric in charts.by_heading(table) for column in metric]
    known = [(column, cells) for column, cells in columns if any(cell.value is not None for cell in cells)]
    sizes = {c.group: (c, cells) for key in (GAUSSIANS, SIZE) for c, cells in known if c.quantity.key == key}
    cases = [
        (quality, sizes[quality[0].group])
        for quality in known
        if quality[0].group in sizes and not quality[0].quantity.is_cost
    ]
    if not cases:
        raise InputError("found no model sizes. They come from point_cloud/iteration_<step>/point_cloud.ply, or a CSV.")
    figure, panels = _panels(study, config, len(cases), 1.75, 2 if len(sizes) in (2, 4) else 3)
    for axes, (quality, cost) in zip(panels, cases, strict=True):
        charts.draw_against_size(axes, quality, cost)
        for method, *cells in zip(study.methods, quality[1], cost[1], strict=True):
            if any(cell.value is None for cell in cells):
                study.note(f"{method.label} is not drawn on {cost[0].group.title}, for lack of a score or a size.")
    return figure


PLOTS = {"bars": bars, "curves": curves, "size": size}
