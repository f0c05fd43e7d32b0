"""Tables as plain booktabs."""

from splateval.present.escaping import latex
from splateval.present.tables.config import TableConfig
from splateval.present.tables.formats import cell_text, is_flat, rank_legend, spans
from splateval.present.tables.model import MISSING, Cell, Column, Table

_SYMBOLS = {"\u00b1": r"$\pm$", "\u2020": r"$^\dagger$", "\u2021": r"$^\ddagger$", MISSING: "--"}
_ARROWS = {True: r"$\uparrow$", False: r"$\downarrow$", None: ""}
_EMPHASIS = {1: r"\textbf{%s}", 2: r"\underline{%s}", 3: r"\textit{%s}"}
_COLOURS = {1: r"\cellcolor{red!30}%s", 2: r"\cellcolor{orange!30}%s", 3: r"\cellcolor{yellow!30}%s"}
# Characters in a row that fits one column of a two-column page, and the whole page at each size.
_ONE_COLUMN = 46
_SIZES = ((100, r"\small"), (108, r"\footnotesize"), (118, r"\scriptsize"))


def _with_symbols(text: str) -> str:
    return text.translate(str.maketrans(_SYMBOLS))


def _cell(cell: Cell, column: Column, styles: dict[int, str]) -> str:
    value, rest = (t.replace("-", "$-$").replace("inf", r"$\infty$") for t in cell_text(cell, column))
    text = styles.get(cell.rank or 0, "%s") % value + cell.marks + (rf"{{\scriptsize{{}}{rest}}}" if rest else "")
    return _with_symbols(text)


def _heading_lines(table: Table) -> list[str]:
    ending = " & $n$" * table.has_repeats + r" \\"
    if is_flat(table):
        return [" & ".join(["Method", *(latex(column.group.title) for column in table.columns)]) + ending]
    titles, rules, start = [], [], 2
    for title, count in spans(table):
        titles.append(rf" & \multicolumn{{{count}}}{{c}}{{{latex(title)}}}")
        rules.append(rf"\cmidrule(lr){{{start}-{start + count - 1}}}")
        start += count
    headings = (latex(column.heading) + _ARROWS[column.quantity.info.higher_is_better] for column in table.columns)
    return ["".join(titles).lstrip() + r" \\", " ".join(rules), " & ".join(["Method", *headings]) + ending]


def _characters(table: Table) -> int:
    widths = [max(len(row.method.label) for row in table.rows)]
    for place, column in enumerate(table.columns):
        heading = column.group.title if is_flat(table) else column.heading
        widths.append(max(len(heading) + 1, *(len("".join(cell_text(r.cells[place], column))) for r in table.rows)))
    return sum(widths) + 2 * len(widths)


def as_latex(table: Table, config: TableConfig, number: int | None) -> str:
    """`number` tells the labels of several tables apart."""
    coloured = config.highlight in ("colour", "color")
    styles = _COLOURS if coloured else _EMPHASIS if config.highlight == "bold" else {}
    ranks = (
        "Red, orange and yellow mark the best three."
        if coloured
        else "Best in bold, second underlined, third in italics."
    )
    titles = [text.rstrip(".") + "." for text in (config.caption, table.title) if isinstance(text, str) and text]
    caption = " ".join([*titles, *table.legend, *rank_legend(table, ranks, config.highlight)])
    body = []
    for row in table.rows:
        name = latex(row.method.label) + (rf"~\cite{{{row.method.cite}}}" if row.method.cite else "")
        cells = (_cell(cell, column, styles) for cell, column in zip(row.cells, table.columns, strict=True))
        body.append(" & ".join([name, *cells, *[row.runs.replace("-", "--")] * table.has_repeats]) + r" \\")
    width = _characters(table)
    environment = "table*" if width > _ONE_COLUMN else "table"
    size = next((command for most, command in _SIZES if width <= most), None)
    tabular = [
        rf"\begin{{tabular}}{{l{'c' * (len(table.columns) + table.has_repeats)}}}",
        r"\toprule", *_heading_lines(table), r"\midrule", *body, r"\bottomrule", r"\end{tabular}%",
    ]  # fmt: skip
    packages = [r"\usepackage{booktabs}", *[r"\usepackage[table]{xcolor}"] * coloured]
    lines = [
        "% Needs " + " ".join(packages if size else [*packages, r"\usepackage{graphicx}"]),
        rf"\begin{{{environment}}}[t]",
        rf"\caption{{{_with_symbols(latex(caption))}}}",
        rf"\label{{{config.label}{f'-{number}' if number else ''}}}",
        rf"\smallskip\centering{size or ''}\setlength{{\tabcolsep}}{{{5 if _ONE_COLUMN < width <= 85 else 3}pt}}",
        *(tabular if size else [r"\resizebox{\linewidth}{!}{%", *tabular, "}"]),
        rf"\end{{{environment}}}",
    ]
    return "\n".join(lines) + "\n"
