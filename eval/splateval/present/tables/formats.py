"""Tables as text, Markdown, CSV and JSON."""

from decimal import Decimal
from itertools import groupby
from typing import Any

from splateval.present.escaping import csv_text, markdown, one_line
from splateval.present.tables.model import MISSING, Cell, Column, Table
from splateval.scores.numbers import printed, strict_json
from splateval.study.marks import Mark
from splateval.study.model import Study

ARROWS = {True: "\u2191", False: "\u2193", None: ""}


def signed(value: float, decimals: int) -> str:
    text = printed(value, decimals)
    return text if text.startswith("-") else f"+{text}"


def cell_text(cell: Cell, column: Column) -> tuple[str, str]:
    """The value, and what follows it."""
    if cell.value is None:
        return MISSING, ""
    decimals, rest = column.quantity.info.decimals, ""
    if cell.deviation is not None:
        rest += f" \u00b1 {printed(cell.deviation, decimals)}"
    if cell.quartiles:
        rest += f" [{', '.join(printed(value, decimals) for value in cell.quartiles)}]"
    if cell.difference is not None:
        bounds = f" [{', '.join(signed(value, decimals) for value in cell.interval)}]" if cell.interval else ""
        rest += f" ({signed(cell.difference, decimals)}{bounds})"
    return printed(cell.value, decimals), rest


def spans(table: Table) -> list[tuple[str, int]]:
    """Each group's title and its number of columns."""
    return [(group.title, len(list(columns))) for group, columns in groupby(column.group for column in table.columns)]


def is_flat(table: Table) -> bool:
    """Whether the title names the one metric, so that one line of headings is enough."""
    return len({column.heading for column in table.columns}) == 1 and table.columns[0].heading in table.title


def _has_ranks(table: Table) -> bool:
    return any(cell.rank for row in table.rows for cell in row.cells)


def rank_legend(table: Table, sentence: str, highlight: str) -> list[str]:
    return [sentence] if highlight != "none" and _has_ranks(table) else []


def as_text(table: Table, highlight: str) -> str:
    grid = [["Method", *(one_line(c.group.title if is_flat(table) else c.heading) for c in table.columns), "n"]]
    for row in table.rows:
        texts = []
        for column, cell in zip(table.columns, row.cells, strict=True):
            value, rest = cell_text(cell, column)
            texts.append(value + cell.marks + rest + (f" #{cell.rank}" if cell.rank and highlight != "none" else ""))
        grid.append([one_line(row.method.label), *texts, row.runs])
    grid = [line if table.has_repeats else line[:-1] for line in grid]
    widths = [max(map(len, column)) + 2 for column in zip(*grid, strict=True)]
    top, start = " " * widths[0], 1
    for title, count in [] if is_flat(table) else spans(table):
        widths[start + count - 1] += max(len(title) + 2 - sum(widths[start : start + count]), 0) + 1
        top += one_line(title).ljust(sum(widths[start : start + count]))
        start += count
    lines = ["".join(text.ljust(width) for text, width in zip(line, widths, strict=True)) for line in grid]
    heading = [line for line in (one_line(table.title), top) if line.strip()]
    legend = [*table.legend, *rank_legend(table, "#1, #2 and #3 mark the best values.", highlight)]
    return "".join(line.rstrip() + "\n" for line in (*heading, *lines, "", *map(one_line, legend)))


def _full_heading(table: Table, column: Column) -> str:
    return column.group.title if is_flat(table) else f"{column.group.title} {column.heading}"


def as_markdown(table: Table, highlight: str) -> str:
    styles = {1: "**{}**", 2: "<ins>{}</ins>", 3: "*{}*"} if highlight != "none" else {}
    headings = (
        f"{markdown(_full_heading(table, c))} {ARROWS[c.quantity.info.higher_is_better]}" for c in table.columns
    )
    grid = [["Method", *map(str.strip, headings), "n"], [":--", *["--:"] * (len(table.columns) + 1)]]
    for row in table.rows:
        texts = []
        for column, cell in zip(table.columns, row.cells, strict=True):
            value, rest = cell_text(cell, column)
            texts.append(styles.get(cell.rank or 0, "{}").format(value) + cell.marks + markdown(rest))
        grid.append([markdown(row.method.label), *texts, row.runs])
    lines = ["| " + " | ".join(line if table.has_repeats else line[:-1]) + " |" for line in grid]
    ranks = rank_legend(table, "**Best**, <ins>second</ins> and *third*.", highlight)
    title = [f"### {markdown(table.title)}", ""] if table.title else []
    return "\n".join([*title, *lines, "", " ".join([*map(markdown, table.legend), *ranks])]) + "\n"


def as_csv(tables: list[Table]) -> str:
    """One sheet, however many tables: they share their rows. Each number has a cell of its own."""
    sheet: dict[str, list[Any]] = {"Method": [row.method.label for row in tables[0].rows]}
    for table in tables:
        for place, column in enumerate(table.columns):
            whole = column.group.title in ("Mean", "Median")
            group = table.title.removesuffix(f": {column.quantity.heading}") if whole else column.group.title
            parts = [_numbers(row.cells[place], column.quantity.info.decimals) for row in table.rows]
            for name in dict.fromkeys(name for numbers in parts for name in numbers):
                sheet[f"{group} {column.heading} {name}".rstrip()] = [numbers.get(name, "") for numbers in parts]
    notes = []
    for rows in zip(*(table.rows for table in tables), strict=True):
        cells = [cell for row in rows for cell in row.cells]
        flags = {
            "unknown convention": any(Mark.UNKNOWN in c.reasons for c in cells),
            "other views": any(Mark.UNLIKE in c.reasons for c in cells),
        }
        notes.append(", ".join(text for text, applies in flags.items() if applies))
    sheet |= {"Notes": notes} if any(notes) else {}
    return csv_text([list(sheet), *zip(*sheet.values(), strict=True)])


def _numbers(cell: Cell, decimals: int) -> dict[str, Any]:
    found = {"": cell.value, "std": cell.deviation, "difference": cell.difference}
    found |= zip(("q1", "q3"), cell.quartiles or (), strict=False)
    found |= zip(("low", "high"), cell.interval or (), strict=False)
    numbers = {name: Decimal(printed(value, decimals)) for name, value in found.items() if value is not None}
    return {"": "", **numbers, **({"n": cell.runs[0]} if cell.runs[1] > 1 else {})}


def as_json(tables: list[Table], study: Study) -> str:
    def column_object(column: Column) -> dict[str, Any]:
        group, quantity = column.group, column.quantity
        shown = {"higher_is_better": quantity.info.higher_is_better, "unit": quantity.info.unit}
        names = {"dataset": group.title, "scenes": [scene.name for scene in group.scenes], "metric": quantity.key}
        return names | shown

    def cell_object(cell: Cell, column: Column) -> dict[str, Any]:
        names = {"dataset": column.group.title, "metric": column.quantity.key}
        text = None if cell.value is None else cell_text(cell, column)[0]
        numbers = {name: value for name, value in vars(cell).items() if name not in ("reasons", "sources")}
        marks = {mark.name.lower(): causes for mark, causes in cell.reasons.items()}
        results = [] if column.quantity.is_cost else [entry.result for entry in cell.sources]
        conventions = sorted({str(r.scores[column.quantity.key].signature or r.origin) for r in results})
        flags = {name: name in marks for name in ("unknown", "unlike", "quoted")}
        return names | {"text": text} | numbers | {"conventions": conventions, "marks": marks} | flags

    objects = [
        {
            "title": table.title,
            "legend": table.legend,
            "columns": list(map(column_object, table.columns)),
            "rows": [
                {
                    "method": r.method.name,
                    "label": r.method.label,
                    "cells": list(map(cell_object, r.cells, table.columns)),
                }
                for r in table.rows
            ],
        }
        for table in tables
    ]
    return strict_json({"tables": objects, "notes": study.notes, "errors": study.errors})
