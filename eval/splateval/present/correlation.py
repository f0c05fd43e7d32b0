"""Each metric's agreement with people, as a table, as JSON, and as scatter plots."""

import math

import numpy as np

from splateval.present.escaping import csv_text, one_line, spreadsheet
from splateval.present.tables.aligned import aligned
from splateval.scores.numbers import printed, strict_json
from splateval.study.correlation import STATISTICS, Agreement, Estimate
from splateval.study.opinions import Opinions

_MOST_PANELS_ACROSS = 3


def as_text(agreements: list[Agreement]) -> str:
    def cell(estimate: Estimate | None) -> str:
        return "{} [{}, {}]".format(*(printed(number, 3) for number in estimate)) if estimate else "-"

    rows = [
        [one_line(found.quantity.label), str(len(found.values)), *(cell(found.statistics.get(s)) for s in STATISTICS)]
        for found in agreements
    ]
    return aligned([["Metric", "n", *STATISTICS], *rows]) + "\n"


def as_csv(agreements: list[Agreement]) -> str:
    rows: list[list[object]] = [
        ["metric", "n", *(s.lower() + end for s in STATISTICS for end in ("", "_low", "_high"))]
    ]
    for found in agreements:
        numbers = (number for name in STATISTICS for number in found.statistics.get(name, ("", "", "")))
        rows.append([spreadsheet(found.quantity.key), len(found.values), *numbers])
    return csv_text(rows)


def as_json(agreements: list[Agreement], opinions: Opinions) -> str:
    metrics = {}
    for found in agreements:
        points = [
            {"method": s.method.name, "scenes": [scene.name for scene in s.scenes], "view": s.view, "rating": s.rating}
            | {"value": value}
            for s, value in zip(found.stimuli, found.values.tolist(), strict=True)
        ]
        metrics[found.quantity.key] = {
            "n": len(points),
            **{name.lower(): estimate._asdict() for name, estimate in found.statistics.items()},
            "logistic": found.curve._asdict() if found.curve else None,
            "points": points,
        }
    unmatched = [{"lines": lines, "cause": cause} for cause, lines in opinions.unmatched.items()]
    return strict_json({"rating": opinions.heading, "metrics": metrics, "unmatched": unmatched})


def scatter_plots(agreements: list[Agreement], rating: str, form: str) -> bytes:
    """A panel for each metric, with its logistic curve. Methods have colours, if they are few enough to tell apart."""
    from matplotlib.collections import PathCollection
    from matplotlib.figure import Figure

    from splateval.present.figures.style import COLOURS, INK, WIDTHS, colour, house_style, marker, rendered
    from splateval.present.figures.text import plain

    labels = list(dict.fromkeys(stimulus.method.label for found in agreements for stimulus in found.stimuli))
    groups = [[label] for label in labels] if len(labels) <= len(COLOURS) else [labels]
    down = math.ceil(len(agreements) / _MOST_PANELS_ACROSS)
    across = math.ceil(len(agreements) / down)
    with house_style(8):
        width = WIDTHS["single" if across == 1 else "double"]
        figure = Figure(figsize=(width, 2.2 * down + 0.4), layout="constrained")
        handles = {}
        for place, found in enumerate(agreements):
            axes = figure.add_subplot(down, across, place + 1, sharey=figure.axes[0] if place else None)
            ratings, finite = np.array([stimulus.rating for stimulus in found.stimuli]), np.isfinite(found.values)
            area, alpha = (16, 0.85) if len(ratings) < 200 else (5, 0.5)
            for index, group in enumerate(groups):
                shown = finite & np.isin([stimulus.method.label for stimulus in found.stimuli], group)
                handles[plain(group[0])] = axes.scatter(
                    found.values[shown], ratings[shown], area, colour(index), marker=marker(index), alpha=alpha, lw=0
                )
            if found.curve:
                span = np.linspace(found.values[finite].min(), found.values[finite].max(), 200)
                axes.plot(span, found.curve(span), color=INK, linewidth=0.9)
            figures = (f"{s} {printed(found.statistics[s].value, 2)}" for s in STATISTICS[::2] if s in found.statistics)
            unit = f" ({found.quantity.info.unit})" if found.quantity.info.unit else ""
            hidden = f"; {np.count_nonzero(~finite)} infinite" if not finite.all() else ""
            axes.set(title=", ".join(figures), xlabel=plain(found.quantity.label + unit + hidden))
            axes.set_ylabel(plain(rating) if place % across == 0 else "")
            axes.locator_params(nbins=4)
            axes.grid(True)
        if len(handles) > 1:
            longest = max(map(len, handles))
            fitting = max(int(width / (0.07 * longest + 0.45)), 1)
            figure.set_figheight(2.2 * down + 0.17 * math.ceil(len(handles) / fitting) + 0.1)
            legend = figure.legend(handles.values(), handles, loc="outside lower center", ncols=fitting)
            for handle in legend.findobj(PathCollection):
                handle.set(sizes=[20], alpha=1)
        return rendered(figure, form)
