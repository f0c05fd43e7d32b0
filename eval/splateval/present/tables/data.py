"""Tables as CSV and JSON, for programs to read."""

from collections import defaultdict
from decimal import Decimal
from typing import Any

from splateval.present.escaping import csv_text
from splateval.present.tables.formats import cell_text
from splateval.present.tables.model import Table
from splateval.scores.numbers import printed, strict_json
from splateval.study.marks import Mark
from splateval.study.model import Cell, Column, Study
from splateval.words import listing


def as_csv(tables: list[Table]) -> str:
    """One sheet, however many tables: they share their rows. Each number has a cell of its own."""
    methods = [row.method for row in tables[0].rows]
    sheet: dict[str, list[Any]] = {"Method": [method.label for method in methods]}
    for key, check in tables[0].checks.items():
        sheet[f"With {check.label}"] = ["yes" if key in method.checks else "no" for method in methods]
    marked: list[dict[Mark, dict[str, None]]] = [defaultdict(dict) for _ in methods]
    for table in tables:
        for place, column in enumerate(table.columns):
            group = column.group.name if column.group.title in ("Mean", "Median") else column.group.title
            cells = [row.cells[place] for row in table.rows]
            parts = [_numbers(cell, column.quantity.decimals(cell.value or 0)) for cell in cells]
            for name in dict.fromkeys(name for numbers in parts for name in numbers):
                sheet[f"{group} {column.heading} {name}".rstrip()] = [numbers.get(name, "") for numbers in parts]
            for cell, marks in zip(cells, marked, strict=True):
                for mark, causes in cell.reasons.items():
                    marks[mark] |= dict.fromkeys(causes or [group])
    if any(marked):
        sheet["Marks"] = ["; ".join(f"{m.meaning} ({listing(at)})" for m, at in marks.items()) for marks in marked]
    return csv_text([list(sheet), *zip(*sheet.values(), strict=True)])


def _numbers(cell: Cell, decimals: int) -> dict[str, Any]:
    found = {"": cell.value, "std": cell.deviation, "difference": cell.difference}
    found |= zip(("q1", "q3"), cell.quartiles or (), strict=False)
    found |= zip(("low", "high"), cell.interval or (), strict=False)
    numbers = {name: Decimal(printed(value, decimals)) for name, value in found.items() if value is not None}
    return {"": "", **numbers, **({"n": cell.runs[0]} if cell.runs[1] > 1 else {})}


def as_json(tables: list[Table], study: Study) -> str:
    return strict_json({"tables": list(map(_table_object, tables)), "notes": study.notes, "errors": study.errors})


def _table_object(table: Table) -> dict[str, Any]:
    rows = [
        {
            "method": row.method.name,
            "label": row.method.label,
            "checks": row.method.checks,
            "cells": list(map(cell_object, row.cells, table.columns)),
        }
        for row in table.rows
    ]
    columns = [
        {
            "dataset": column.group.title,
            "scenes": [scene.name for scene in column.group.scenes],
            "metric": column.quantity.key,
            "higher_is_better": column.quantity.info.higher_is_better,
            "unit": column.quantity.info.unit,
        }
        for column in table.columns
    ]
    return {"title": table.title, "legend": table.legend, "columns": columns, "rows": rows}


def cell_object(cell: Cell, column: Column) -> dict[str, Any]:
    key = column.quantity.key
    results = [] if column.quantity.is_cost else [entry.result for entry in cell.sources]
    marks = {mark.name.lower(): causes for mark, causes in cell.reasons.items()}
    return {
        "dataset": column.group.title,
        "metric": key,
        "text": None if cell.value is None else cell_text(cell, column)[0],
        **{name: value for name, value in vars(cell).items() if name not in ("reasons", "sources")},
        "conventions": sorted({str(result.scores[key].signature or result.origin) for result in results}),
        "marks": marks,
        **{name: name in marks for name in ("unknown", "unlike", "quoted")},
    }
