"""All that the page's scripts know, as JSON. Means, ranks and marks are those of `splateval table`."""

import math
from collections import defaultdict
from dataclasses import replace
from itertools import combinations
from typing import Any

import msgspec

from splateval import __version__
from splateval.present import heatmaps
from splateval.present.html.gallery import Gallery
from splateval.present.html.labels import colour, short_labels
from splateval.present.html.view_selection import SelectedView, disagreements, image_metrics
from splateval.present.tables import formats
from splateval.present.tables.building import Builder
from splateval.present.tables.config import TableConfig
from splateval.present.tables.legend import caveats
from splateval.present.tables.model import Row, Table
from splateval.present.tables.writing import write
from splateval.scores.comparability import difference
from splateval.scores.numbers import Score, to_score
from splateval.scores.statistics import quantile, worst_first
from splateval.study.model import Cell, Column, Method, Quantity, SceneId, Study
from splateval.study.views import SceneViews

Json = dict[str, Any]

_COPIED_AS = {"LaTeX": "latex", "Markdown": "markdown", "CSV": "csv"}
_SHAPES = 5
_OVER_BUDGET = "This image did not fit into the report. Build it with a larger --budget, or --all-views."
_NOT_SELECTED = "This report has images only of the views that regressed. `splateval report` shows all."


class Document:
    def __init__(self, study: Study, config: TableConfig, scenes: list[SceneViews]) -> None:
        self._study, self._config, self._scenes = study, config, scenes
        self._builder = Builder(study, config)
        self._metrics = image_metrics(study)
        self._scene_tables = [self._builder.scene_table(scene) for scene in study.scenes]

    def as_json(self, gallery: Gallery, selected: list[SelectedView]) -> Json:
        study, builder = self._study, self._builder
        tables = builder.tables() if study.quantities else []
        per_scene = builder.scene_tables() if len(study.scenes) > 1 else []
        by_view = {view[:2]: view for view in selected}
        views = sum(len(scene.names) for scene in self._scenes)
        charted = builder.for_charts() if tables else None
        doubts = {doubt for entry in study.entries() for doubt in entry.result.doubts}
        return {
            "methods": _methods(study.methods),
            "metrics": [_quantity(metric) | {"name": metric.key, "label": metric.label} for metric in self._metrics],
            "maps": [{"name": k, "title": t, **heatmaps.SCALES[k]._asdict()} for k, t in gallery.options.maps.items()],
            "palette": [f"#{rgb.tobytes().hex()}" for rgb in heatmaps.palette()[::17]],
            "tables": [self._table(table) for table in tables],
            "sceneTables": [self._table(t) for t in per_scene if all(t.title != main.title for main in tables)],
            "chartTable": self._table(charted) if charted else None,
            "caveats": caveats(_joined([charted, *self._scene_tables]), self._config) if charted else [],
            "scenes": [self._scene(place, gallery, by_view) for place in range(len(study.scenes))],
            "signatures": _signatures(study),
            # Each scene lists its own doubts, in full and without the author's paths.
            "notes": [note for note in study.notes if not any(doubt in note for doubt in doubts)],
            "errors": study.errors,
            "footer": f"Made by splateval {__version__}, with images of {len(gallery.layers)} of {views} views"
            f" ({gallery.bytes / 1e6:.0f} MB).",
        }

    def _table(self, table: Table) -> Json:
        keys = {column.quantity.key for column in table.columns}
        scenes = {self._study.title(scene) for scene in self._study.scenes}
        return {
            "title": table.title,
            "flat": formats.is_flat(table),
            "metric": keys.pop() if len(keys) == 1 else None,
            "repeats": table.has_repeats,
            "legend": table.legend,
            "checks": [{"key": key, "label": check.label} for key, check in table.checks.items()],
            "texts": self._texts(table),
            "columns": [
                _quantity(column.quantity)
                | {"metric": column.quantity.key, "label": column.heading, "group": column.group.title}
                | {"scenes": [self._study.title(scene) for scene in column.group.scenes]}
                | {"scene": column.group.title if column.group.title in scenes else None}
                for column in table.columns
            ],
            "rows": [
                {"method": row.method.name, "checks": row.method.checks, "runs": row.runs}
                | {"cells": list(map(_cell, row.cells, table.columns))}
                for row in table.rows
            ],
        }

    def _texts(self, table: Table) -> dict[str, str]:
        """What LaTeX cannot set matters only to one who copies the table, so it stands there as a comment."""
        study = replace(self._study, notes=[])
        texts = {name: write([table], self._config, form, study) for name, form in _COPIED_AS.items()}
        comments = "".join(f"% {' '.join(note.split())}\n" for note in study.notes)
        return texts | {"LaTeX": comments + texts["LaTeX"]}

    def _scene(self, place: int, gallery: Gallery, selected: dict[tuple[int, str], SelectedView]) -> Json:
        scene, views, methods = self._study.scenes[place], self._scenes[place], self._study.methods
        table = self._scene_tables[place]
        return {
            "name": views.title,
            "table": self._table(table),
            "caveats": caveats(table, self._config),
            "doubts": _doubts(methods, scene),
            "differences": self._differences(views),
            "absent": [self._absence(method, scene) for method in methods if scene not in method.runs],
            "results": [self._result(views, method, table) for method in views.entries],
            "views": [self._view(place, name, gallery, selected.get((place, name))) for name in views.names],
        }

    def _differences(self, views: SceneViews) -> list[str]:
        """For each method, why it cannot be set against an earlier one."""
        sentences: dict[int, str] = {}
        for (first, a), (second, b) in combinations(views.entries.items(), 2):
            shared = [q.key for q in self._metrics if q.key in a.result.scores and q.key in b.result.scores]
            found = next(filter(None, (difference(a.result, b.result, key) for key in shared)), None)
            if found and not sentences.keys() & {first, second}:
                labels = self._study.methods[first].label, self._study.methods[second].label
                sentences[second] = f"{' and '.join(labels)} have {found.message}."
        return list(sentences.values())

    def _absence(self, method: Method, scene: SceneId) -> Json:
        own = [p.entry for p in self._study.placements if (p.method, p.dataset, p.scene) == (method.name, *scene)]
        problem = next((entry.problem for entry in own if entry.problem), None)
        reason = f"is left out, since {problem}" if problem else f"has no results on {self._study.title(scene)}."
        if not problem and scene.dataset in method.quoted:
            reason = f"has only a quoted mean over {scene.dataset}."
        return {"name": method.name, "reason": f"{method.label} {reason}"}

    def _result(self, views: SceneViews, method: int, table: Table) -> Json:
        flags, metrics = disagreements(views, method), []
        for place, (column, cell) in enumerate(zip(table.columns, table.rows[method].cells, strict=True)):
            quantity = column.quantity
            if quantity in self._metrics and cell.value is not None:
                peers = views.entries if self._config.rank_anyway else views.peers(method, quantity.key)
                metrics.append(
                    _view_scores(views, method, quantity)
                    | {"mean": _cell(cell, column), "marks": cell.marks + (f" ({column.tag})" if column.tag else "")}
                    | {"peers": [self._study.methods[peer].name for peer in peers]}
                    | {"ranked": any(row.cells[place].rank for row in table.rows)}
                )
        return {
            "name": self._study.methods[method].name,
            "runs": len(views.runs[method]),
            "flags": [flags.get(name) for name in views.names],
            "metrics": metrics,
        }

    def _view(self, scene: int, name: str, gallery: Gallery, selected: SelectedView | None) -> Json:
        views, methods = self._scenes[scene], self._study.methods
        layers, missing = gallery.layers.get((scene, name), {}), gallery.missing[scene, name]
        records = [record for method in views.entries if (record := views.view(method, name))]
        why = _OVER_BUDGET if selected else _NOT_SELECTED
        if len(missing) == len(views.entries):
            why = " ".join(list(missing.values())[:3])
        opened = selected.method if selected else None
        pictured = layers.get(min(layers, default=0) if opened is None else opened)

        def images(method: int) -> Json:
            if method in layers:
                return {"name": methods[method].name, **msgspec.to_builtins(layers[method])}
            return {"name": methods[method].name, "missing": missing.get(method, why)}

        return {
            "name": name,
            "time": next((record.time for record in records if record.time is not None), None),
            "reference": not layers or any(own.gt for own in layers.values()),
            "reason": selected.reason if selected else "",
            "method": None if opened is None else methods[opened].name,
            "thumbnail": pictured.thumbnail if pictured else None,
            "missing": None if layers else why,
            "images": [images(method) for method in views.entries] if layers else [],
        }


def _methods(methods: list[Method]) -> list[Json]:
    shorts = short_labels([method.label for method in methods])
    return [
        {"name": method.name, "label": method.label, "short": short, "colour": colour(place), "shape": place % _SHAPES}
        for place, (method, short) in enumerate(zip(methods, shorts, strict=True))
    ]


def _joined(tables: list[Table]) -> Table:
    """The columns of tables that have the same rows."""
    lines = zip(*(table.rows for table in tables), strict=True)
    rows = [Row(line[0].method, [cell for row in line for cell in row.cells]) for line in lines]
    return Table("", [column for table in tables for column in table.columns], rows)


def _quantity(quantity: Quantity) -> Json:
    higher = quantity.info.higher_is_better
    return {"higher": higher, "arrow": formats.ARROWS[higher], "decimals": quantity.info.decimals}


def _number(value: float | None) -> Score | None:
    """JSON has neither NaN nor infinity."""
    return None if value is None or math.isnan(value) else to_score(value)


def _cell(cell: Cell, column: Column) -> Json:
    text, rest = formats.cell_text(cell, column)
    return {
        "value": _number(cell.value),
        "deviation": _number(cell.deviation),
        "text": text,
        "rest": rest,
        "marks": cell.marks,
        "rank": cell.rank,
    }


def _view_scores(views: SceneViews, method: int, quantity: Quantity) -> Json:
    """`spread` runs from the least value over the quartiles to the largest."""
    values = {name: value / quantity.info.scale for name, value in views.scores(method, quantity.key).items()}
    scores = {"name": quantity.key, "values": [_number(values.get(name)) for name in views.names]}
    if not values:
        return scores
    worst = worst_first(values, bool(quantity.info.higher_is_better))[0]
    spread = [_number(quantile(values.values(), quarter / 4)) for quarter in range(5)]
    return scores | {"worst": views.names.index(worst), "spread": spread}


def _doubts(methods: list[Method], scene: SceneId) -> list[str]:
    results = [(method, entry.result) for method in methods for entry in method.runs.get(scene, [])]
    return list(
        dict.fromkeys(f"{m.label}: {text}" for m, result in results for text in result.failures + result.doubts)
    )


def _signatures(study: Study) -> list[Json]:
    """The methods behind each metric and signature."""
    users: dict[tuple[str, str], dict[str, None]] = defaultdict(dict)
    for quantity in study.quantities:
        for method in study.methods:
            for entry in method.entries():
                if not quantity.is_cost and (scores := entry.result.scores.get(quantity.key)):
                    signature = str(scores.signature or f"unknown, from {entry.result.origin}")
                    users[quantity.label, signature][method.name] = None
    return [{"metric": metric, "signature": way, "methods": list(names)} for (metric, way), names in users.items()]
