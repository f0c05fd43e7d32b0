"""Writes the report: one page with its styles, script and data inside, and a folder of images."""

import re
from collections import defaultdict
from pathlib import Path
from typing import Any

import jinja2
from markupsafe import Markup
from matplotlib.figure import Figure

from splateval import __version__
from splateval.errors import InputError
from splateval.files import write_atomically
from splateval.present import heatmaps
from splateval.present.figures import charts
from splateval.present.figures.style import GRID, INK, colour, house_style, rendered
from splateval.present.html.gallery import Gallery
from splateval.present.html.options import ImageOptions
from splateval.present.html.view_selection import Pick, disagreements, telling_views
from splateval.present.tables import formats
from splateval.present.tables.building import Builder
from splateval.present.tables.config import TableConfig
from splateval.present.tables.model import Table
from splateval.scores.numbers import to_score
from splateval.study.model import Study
from splateval.study.views import SceneViews

_MARK = b'<meta name="generator" content="splateval'
_POINTS = 9


def write_report(
    folder: Path, study: Study, config: TableConfig, options: ImageOptions, picks: list[Pick] | None = None,
    gate: dict[str, Any] | None = None,
) -> Gallery:  # fmt: skip
    """`picks` replaces the choice of views, and `gate` puts a verdict at the top."""
    page = folder / "index.html"
    if page.is_file() and _MARK not in page.read_bytes():
        raise InputError(f"{page} exists and is not a report of splateval. Name another folder.")
    builder = Builder(study, config)
    scenes = [SceneViews(study, scene, config.split) for scene in study.scenes]
    tables, per_scene = (builder.tables(), builder.scene_tables()) if scenes else ([], [])
    gallery = Gallery(folder, study, options)
    gallery.fill(scenes, telling_views(scenes, study, options.all_views) if picks is None else picks)
    with house_style(_POINTS):
        bars = _bar_charts(builder.for_charts()) if scenes else []
        curves = [_scene_charts(study, views, place) for place, views in enumerate(scenes)]
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__, "assets"), autoescape=True, trim_blocks=True
    )
    html = templates.get_template("index.html").render(
        study=study,
        scenes=scenes,
        tables=tables,
        per_scene=per_scene if len(scenes) > 1 and per_scene != tables else [],
        bars=bars,
        curves=curves,
        gate=gate,
        gallery=gallery,
        budget=options.budget,
        formats=formats,
        colour=colour,
        warnings=_warnings(study),
        signatures=_signatures(study),
        data=_data(study, scenes, gallery, config.rank_anyway),
        version=__version__,
    )
    write_atomically({page: html.encode(errors="replace")})
    gallery.remove_leftovers()
    return gallery


def _inline(figure: Figure) -> Markup:
    """SVG whose colours and font follow the page. matplotlib has escaped its text."""
    svg = rendered(figure, "svg").decode()
    svg = re.sub(
        r'<style.*?</style>| id="[a-z][\w.]*_\d+"| target="_blank"', "", svg[svg.index("<svg") :], flags=re.DOTALL
    )
    return Markup(svg.replace(f": {INK}", ": var(--ink)").replace(f": {GRID}", ": var(--line)"))


def _bar_charts(table: Table) -> list[Markup]:
    pictures = []
    for columns in charts.by_heading(table):
        figure = Figure((4, 0.7 + 0.19 * len(columns) * (len(table.rows) + 0.8)), layout="constrained")
        charts.draw_bars(figure.add_subplot(), columns)
        pictures.append(_inline(figure))
    return pictures


def _scene_charts(study: Study, views: SceneViews, scene: int) -> list[Markup]:
    pictures = []
    for quantity in study.quantities:
        if any(views.scores(method, quantity.key) for method in views.entries):
            figure = Figure((4.4, 2.6))
            margins = {"left": 0.16, "right": 0.99, "top": 0.97, "bottom": 0.17, "wspace": 0.05}
            curves, boxes = figure.subplots(1, 2, sharey=True, width_ratios=(3, 1), gridspec_kw=margins)
            charts.draw_curves(curves, views, quantity, lambda method, view: f"#view/{scene}/{view}/{method}")
            charts.draw_distributions(boxes, views, quantity)
            pictures.append(_inline(figure))
    return pictures


def _warnings(study: Study) -> list[str]:
    return [
        f"{study.title(scene)}, {method.label}: {message}"
        for method in study.methods
        for scene, runs in method.runs.items()
        for entry in runs
        for message in (*entry.result.failures, *entry.result.doubts)
    ]


def _signatures(study: Study) -> dict[tuple[str, str], dict[str, None]]:
    """The methods behind each metric and signature."""
    users: dict[tuple[str, str], dict[str, None]] = defaultdict(dict)
    for quantity in (quantity for quantity in study.quantities if not quantity.is_cost):
        for method in study.methods:
            for entry in (entry for entry in method.entries() if quantity.key in entry.result.scores):
                signature = str(entry.result.scores[quantity.key].signature or f"unknown, from {entry.result.origin}")
                users[quantity.label, signature][method.label] = None
    return users


def _data(study: Study, scenes: list[SceneViews], gallery: Gallery, anyway: bool) -> dict[str, Any]:
    """What the page's script works from."""
    metrics = [q for q in study.quantities if not q.is_cost and q.info.higher_is_better is not None]

    def of_method(views: SceneViews, method: int) -> dict[str, Any]:
        scores, flags = [views.scores(method, metric.key) for metric in metrics], disagreements(views, method)
        return {
            "scores": [[to_score(s[name]) if name in s else None for name in views.names] for s in scores],
            "peers": [list(views.entries) if anyway else views.peers(method, metric.key) for metric in metrics],
            "flags": [flags.get(name) for name in views.names],
        }

    return {
        "methods": [{"label": method.label, "colour": colour(place)} for place, method in enumerate(study.methods)],
        "metrics": [
            {"label": q.label, "higher": q.info.higher_is_better, "decimals": q.info.decimals} for q in metrics
        ],
        "scales": {kind: scale._asdict() for kind, scale in heatmaps.SCALES.items()},
        "palette": [f"#{rgb.tobytes().hex()}" for rgb in heatmaps.palette()[::17]],
        "scenes": [
            {
                "title": views.title,
                "views": views.names,
                "methods": {method: of_method(views, method) for method in views.entries},
                "images": [gallery.views.get((place, name)) for name in views.names],
            }
            for place, views in enumerate(scenes)
        ],
    }
