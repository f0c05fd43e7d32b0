"""The text of a cell, and tables as text, Markdown and HTML."""

import html
from collections.abc import Callable
from itertools import groupby

from splateval.present.escaping import markdown, one_line
from splateval.present.tables.aligned import aligned
from splateval.present.tables.model import MISSING, Row, Table
from splateval.scores.numbers import printed
from splateval.study.model import Cell, Column

ARROWS = {True: "\u2191", False: "\u2193", None: ""}
CHECK = "\u2713"


def signed(value: float, decimals: int) -> str:
    text = printed(value, decimals)
    return text if text.startswith("-") else f"+{text}"


def shows_deviation(cell: Cell, column: Column) -> bool:
    """Not if it would be printed as zero."""
    return float(printed(cell.deviation or 0, column.quantity.decimals(cell.value or 0))) != 0


def cell_text(cell: Cell, column: Column) -> tuple[str, str]:
    """The value, and what follows it."""
    if cell.value is None:
        return MISSING, ""
    decimals, rest = column.quantity.decimals(cell.value), ""
    if shows_deviation(cell, column):
        rest += f" \u00b1 {printed(cell.deviation or 0, decimals)}"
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
    return len({column.heading for column in table.columns}) == 1 and table.names_metric


def _has_ranks(table: Table) -> bool:
    return any(cell.rank for row in table.rows for cell in row.cells)


def rank_legend(table: Table, sentence: str, highlight: str) -> list[str]:
    return [sentence] if highlight != "none" and _has_ranks(table) else []


def _checks(table: Table, row: Row) -> list[str]:
    return [CHECK if key in row.method.checks else "" for key in table.checks]


def _check_labels(table: Table) -> list[str]:
    return [check.label or key for key, check in table.checks.items()]


def as_text(table: Table, highlight: str) -> str:
    """Each group of columns is aligned by itself, so that its title can span them."""

    def text(cell: Cell, column: Column) -> str:
        value, rest = cell_text(cell, column)
        return value + cell.marks + rest + (f" #{cell.rank}" if cell.rank and highlight != "none" else "")

    names = [["Method", *_check_labels(table)], *([row.method.label, *_checks(table, row)] for row in table.rows)]
    blocks, start = [("", names)], 0
    for title, count in spans(table):
        places = range(start, start + count)
        headings = [title if is_flat(table) else table.columns[place].heading for place in places]
        lines = [[text(row.cells[place], table.columns[place]) for place in places] for row in table.rows]
        blocks.append((title, [headings, *lines]))
        start += count
    if table.has_repeats:
        blocks.append(("", [["n"], *([row.runs] for row in table.rows)]))
    texts = [aligned([list(map(one_line, line)) for line in grid], len(grid[0])) for _, grid in blocks]
    titles = [] if is_flat(table) else [[one_line(title) for title, _ in blocks]]
    legend = [*table.legend, *rank_legend(table, "#1, #2 and #3 mark the best values.", highlight)]
    lines_above = [one_line(table.title)] if table.title else []
    return "\n".join([*lines_above, aligned([*titles, texts], len(texts)), "", *map(one_line, legend)]).rstrip() + "\n"


def _flat_grid(table: Table, escape: Callable[[str], str], styles: dict[int, str]) -> list[list[str]]:
    """With one line of headings."""
    headings = ["Method", *_check_labels(table)]
    for column in table.columns:
        heading = column.group.title if is_flat(table) else f"{column.group.title} {column.heading}"
        headings.append(f"{heading} {ARROWS[column.quantity.info.higher_is_better]}".strip())
    grid = [[*map(escape, headings), "n"]]
    for row in table.rows:
        texts = []
        for column, cell in zip(table.columns, row.cells, strict=True):
            value, rest = cell_text(cell, column)
            texts.append(styles.get(cell.rank or 0, "{}").format(value) + escape(cell.marks + rest))
        grid.append([escape(row.method.label), *_checks(table, row), *texts, row.runs])
    return grid if table.has_repeats else [line[:-1] for line in grid]


def as_markdown(table: Table, highlight: str) -> str:
    styles = {1: "**{}**", 2: "<ins>{}</ins>", 3: "*{}*"} if highlight != "none" else {}
    headings, *grid = _flat_grid(table, markdown, styles)
    lines = ["| " + " | ".join(line) + " |" for line in (headings, [":--", *["--:"] * (len(headings) - 1)], *grid)]
    ranks = rank_legend(table, "**Best**, <ins>second</ins> and *third*.", highlight)
    title = [f"### {markdown(table.title)}", ""] if table.title else []
    return "\n".join([*title, *lines, "", " ".join([*map(markdown, table.legend), *ranks])]) + "\n"


def as_html(table: Table, highlight: str) -> str:
    """Without styles, for a notebook to dress. Its dollar signs start no formula there."""
    styles = {1: "<b>{}</b>", 2: "<u>{}</u>", 3: "<i>{}</i>"} if highlight != "none" else {}
    headings, *grid = _flat_grid(table, html.escape, styles)
    head = "".join(f"<th>{text}</th>" for text in headings)
    body = "".join(f"<tr><th>{name}</th><td>{'</td><td>'.join(texts)}</td></tr>" for name, *texts in grid)
    ranks = rank_legend(table, "<b>Best</b>, <u>second</u> and <i>third</i>.", highlight)
    return (
        f'<div class="tex2jax_ignore mathjax_ignore"><table><caption>{html.escape(table.title)}</caption>'
        f"<thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>"
        f"<p>{' '.join([*map(html.escape, table.legend), *ranks])}</p></div>\n"
    )
