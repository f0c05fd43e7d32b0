"""Tables as booktabs, at 7 points or more. One that is too wide for that is set in several blocks."""

from splateval.present.escaping import latex, not_in_latex
from splateval.present.tables.config import Caption, TableConfig
from splateval.present.tables.fitting import (
    STYLES,
    WIDTHS,
    Strip,
    Style,
    Text,
    groups_of,
    panels,
    text_width,
    verbatim_width,
    width_of,
)  # fmt: skip
from splateval.present.tables.formats import ARROWS, CHECK, cell_text, is_flat, rank_legend
from splateval.present.tables.legend import caveats
from splateval.present.tables.model import Row, Table
from splateval.present.tables.shortening import short_column
from splateval.study.marks import Mark
from splateval.study.model import Cell, Column, Study
from splateval.words import listing

_MARKS = {Mark.UNKNOWN: r"\dagger", Mark.UNLIKE: r"\ddagger", Mark.CHECKPOINT: r"\S", Mark.FEWER_VIEWS: r"\P"}
_EMPHASIS = {1: r"\textbf{%s}", 2: r"\underline{%s}", 3: r"\textit{%s}"}
_COLOURS = {1: r"\cellcolor{red!30}%s", 2: r"\cellcolor{orange!30}%s", 3: r"\cellcolor{yellow!30}%s"}
_STYLES_OF_RANKS = {"bold": _EMPHASIS, "colour": _COLOURS, "color": _COLOURS, "none": {}}
_SMALL = 7  # points, of what follows a value
_GUARD = r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{% only if the font is wider than Times"
_WIDER_FONT = 1.25  # Computer Modern, against Times


def as_latex(table: Table, config: TableConfig, number: int | None, study: Study) -> str:
    """`number` tells the labels of several tables apart."""
    width, style, blocks = _fit(table, config, study)
    lead, _, trail = _strips(table, config, style)
    tabulars = [_tabular(table, lead + block + trail) for block in blocks]
    packages = ["{booktabs}"]
    if table.checks:
        packages.append("{amssymb}")
    if config.highlight in ("colour", "color"):
        packages.append("[table]{xcolor}")
    size = rf"{style.command}\setlength{{\tabcolsep}}{{{style.gap}pt}}"
    overflow = max(width_of(lead + block + trail, style) for block in blocks) * _WIDER_FONT / WIDTHS[width]
    if style.points / overflow < _SMALL:  # in a wider font, it would have to shrink too far
        size = r"\fontfamily{ptm}" + size
    if config.tabular_only:
        remarks = [f"% Fits {width} width with {size}", *(f"% {latex(text)}" for text in caveats(table, config))]
        lines = [*remarks, "\n\\par\\medskip\n".join(tabulars)]
    else:
        if overflow > 1:
            packages.append("{graphicx}")
            tabulars = [f"{_GUARD}\n{tabular}}}" for tabular in tabulars]
        environment = "table" if width == "single" else "table*"
        lines = [
            rf"\begin{{{environment}}}[t]",
            rf"\caption{{{_caption(table, config)}}}",
            rf"\label{{{config.label}{f'-{number}' if number else ''}}}",
            rf"\smallskip\centering{size}",
            "\n\\par\\medskip\n".join(tabulars),
            rf"\end{{{environment}}}",
        ]
    _note_missing_characters(table, config, study)
    return "\n".join(["% Needs " + " ".join(rf"\usepackage{package}" for package in packages), *lines]) + "\n"


def _fit(table: Table, config: TableConfig, study: Study) -> tuple[str, Style, list[list[Strip]]]:
    """Unless a width is given, a table goes into one column if it fits there in 8 points."""
    width = config.width or "double"
    tries = [] if config.width else [("single", style) for style in STYLES[:3]]
    for tried, style in [*tries, *((width, style) for style in STYLES)]:
        lead, body, trail = _strips(table, config, style)
        if width_of(lead + body + trail, style) <= WIDTHS[tried]:
            return tried, style, [body]
    advice = _what_to_drop(table, lead + trail, body, style, WIDTHS[width])
    study.note(
        f"{table.title or 'the table'} is too wide for {width} width at 7 points, and is set in several blocks."
        f" For one block, {advice}."
    )
    for style in (STYLES[3], STYLES[-2]):
        lead, body, trail = _strips(table, config, style)

        def fits(block: list[Strip], around: list[Strip] = lead + trail, style: Style = style) -> bool:
            return width_of(around + block, style) <= WIDTHS[width]

        if all(map(fits, groups_of(body))):
            break
    if not all(fits([strip]) for strip in body):
        study.fail(f"the labels of {table.title or 'the table'} leave no room at 7 points. Give shorter ones.")
    return width, style, panels(body, fits)


def _what_to_drop(table: Table, around: list[Strip], body: list[Strip], style: Style, room: float) -> str:
    def dropped(names: list[str]) -> str | None:
        """The fewest, from the right, without which the table fits."""
        unique = list(dict.fromkeys(names))
        for count in range(1, len(unique) + 1):
            kept = [strip for strip, name in zip(body, names, strict=True) if name in unique[:count]]
            if width_of(around + kept, style) > room:
                return listing(unique[count - 1 :]) if count > 1 else None
        return None

    ways = []
    if metrics := dropped([column.quantity.key for column in table.columns]):
        ways.append(f"drop the columns {metrics} (--metrics)")
    if groups := dropped([column.group.title for column in table.columns]):
        ways.append(f"drop {groups} (--datasets, --scenes)")
    costs = [column.quantity.key for column in table.columns if column.quantity.is_cost]
    if len(costs) > len(set(costs)) and not table.title:
        ways.append("show each cost once (--costs-once)")
    return ", or ".join(ways) or "shorten the labels"


def _text(plain: str, verbatim: str | None, style: Style) -> Text:
    if verbatim:
        return Text(verbatim, verbatim_width(verbatim, style.points))
    return Text(latex(plain), text_width(plain, style.points))


def _joined(*texts: Text) -> Text:
    return Text("".join(text.latex for text in texts), sum(text.width for text in texts))


def _marks(marks: list[Mark], style: Style) -> Text:
    symbols = "".join(_MARKS.get(mark, mark.symbol) for mark in marks)
    return Text(f"$^{{{symbols}}}$" if marks else "", len(marks) * 0.55 * style.points)


def _marks_of_row(table: Table, row: Row) -> list[Mark]:
    """A mark that all of a row's numbers have stands once, beside its name. Costs can have only some marks."""
    filled = [(column, cell) for column, cell in zip(table.columns, row.cells, strict=True) if cell.value is not None]
    marks = []
    for mark in Mark:
        applies_to_costs = mark in (Mark.QUOTED, Mark.CHECKPOINT, Mark.STALE)
        cells = [cell for column, cell in filled if applies_to_costs or not column.quantity.is_cost]
        if len(cells) > 1 and all(mark in cell.reasons for cell in cells):
            marks.append(mark)
    return marks


def _cell(cell: Cell, column: Column, marks_of_row: list[Mark], highlight: str, style: Style) -> Text:
    value, rest = (text.replace("-", "\u2212").replace("inf", "\u221e") for text in cell_text(cell, column))
    ranked = _STYLES_OF_RANKS[highlight].get(cell.rank or 0, "%s") % latex(value)
    marks = _marks([mark for mark in Mark if mark in cell.reasons and mark not in marks_of_row], style)
    rest = rest.replace(" \u00b1 ", "\u00b1")
    small = Text(rf"{{\scriptsize{{}}{latex(rest)}}}" if rest else "", text_width(rest, _SMALL))
    return _joined(Text(ranked, text_width(value, style.points)), marks, small)


def _headings(column: Column, style: Style) -> list[Text]:
    quantity = column.quantity
    name = _joined(_text(quantity.label, quantity.latex, style), _text(column.tag and f" ({column.tag})", None, style))
    unit = quantity.unit and f"({quantity.unit})"
    below = _text(unit + ARROWS[quantity.info.higher_is_better], None, style)
    return [name, below] if style.units_below else [_joined(name, _text(" " if unit else "", None, style), below)]


def _strips(table: Table, config: TableConfig, style: Style) -> tuple[list[Strip], list[Strip], list[Strip]]:
    """The columns that name a row, those of numbers, and that of the number of runs."""
    empty, flat = Text("", 0), is_flat(table)
    marks = [_marks_of_row(table, row) for row in table.rows]

    def side(heading: Text, texts: list[Text], alignment: str = "c") -> Strip:
        return Strip(None, empty, [heading, *([empty] if style.units_below and not flat else []), *texts], alignment)

    names = []
    for row, own in zip(table.rows, marks, strict=True):
        cite = Text(rf"~\cite{{{row.method.cite}}}", 2 * style.points) if row.method.cite else empty
        names.append(_joined(_text(row.method.label, row.method.latex, style), _marks(own, style), cite))
    lead = [side(_text("Method", None, style), names, "l")]
    for key, check in table.checks.items():
        ticks = [_text(CHECK, r"\checkmark", style) if key in row.method.checks else empty for row in table.rows]
        lead.append(side(_text(check.label or key, check.latex, style), ticks))
    body = []
    for place, column in enumerate(table.columns):
        shown = short_column(column, with_dataset=False) if style.short else column
        title = _text(column.group.title, column.group.latex, style)
        cells = [row.cells[place] for row in table.rows]
        texts = [_cell(cell, column, own, config.highlight, style) for cell, own in zip(cells, marks, strict=True)]
        is_ragged = len({len(cell_text(cell, column)[0]) for cell in cells if cell.value is not None}) > 1
        alignment = "l" if any(cell_text(cell, column)[1] for cell in cells) else "r" if is_ragged else "c"
        headings = [title] if flat else _headings(shown, style)
        body.append(Strip(column.group, empty if flat else title, [*headings, *texts], alignment))
    runs = [_text(row.runs.replace("-", "\u2013"), None, style) for row in table.rows]
    return lead, body, [side(_text("n", "$n$", style), runs)] if table.has_repeats else []


def _tabular(table: Table, strips: list[Strip]) -> str:
    titles, rules, start = [], [], 1
    for group in groups_of(strips):
        end = start + len(group) - 1
        if title := group[0].group.latex:
            is_last = end == len(strips)
            titles.append(rf"\multicolumn{{{len(group)}}}{{{'c@{}' if is_last else 'c'}}}{{{title}}}")
            rules.append(rf"\cmidrule({'l' if is_last else 'lr'}){{{start}-{end}}}")
        else:
            titles += [""] * len(group)
        start = end + 1
    lines = [" & ".join(text.latex for text in line) + r" \\" for line in zip(*(s.texts for s in strips), strict=True)]
    headings, body = lines[: -len(table.rows)], []
    for place, (row, line) in enumerate(zip(table.rows, lines[-len(table.rows) :], strict=True)):
        if place == 0 or row.method.group != table.rows[place - 1].method.group:
            body.append(r"\midrule")
        body.append("{}" + line if line.startswith(("[", "*")) else line)  # or the \\ before would take it
    return "\n".join([
        rf"\begin{{tabular}}{{@{{}}{''.join(strip.alignment for strip in strips)}@{{}}}}",
        r"\toprule",
        *([" & ".join(titles).strip() + r" \\", " ".join(rules)] if rules else []),
        *headings,
        *body,
        r"\bottomrule",
        r"\end{tabular}",
    ])  # fmt: skip


def _caption_of(config: TableConfig) -> Caption:
    return config.caption if isinstance(config.caption, Caption) else Caption(config.caption)


def _caption(table: Table, config: TableConfig) -> str:
    caption = _caption_of(config)
    sentences = [caption.latex.strip()] if caption.latex else []
    titles = [table.title] if caption.latex else [caption.text or "", table.title]
    sentences += [
        latex(text if text.endswith((".", "!", "?")) else text + ".") for text in map(str.strip, titles) if text
    ]
    symbols = {mark.symbol: _marks([mark], STYLES[0]).latex for mark in Mark}
    for sentence in table.legend:
        symbol, _, rest = sentence.partition(" ")
        sentences.append(symbols[symbol] + latex(rest) if symbol in symbols else latex(sentence))
    if config.legend == "full":
        colours = "Red, orange and yellow mark the best three."
        ranks = "Best in bold, second underlined, third in italics." if config.highlight == "bold" else colours
        sentences += rank_legend(table, ranks, config.highlight)
    return " ".join(sentences)


def _note_missing_characters(table: Table, config: TableConfig, study: Study) -> None:
    caption = _caption_of(config)
    labels = [(caption.text or "", caption.latex), (table.title, None)]
    labels += [(row.method.label, row.method.latex) for row in table.rows]
    labels += [(check.label or "", check.latex) for check in table.checks.values()]
    for column in table.columns:
        labels += [(column.group.title, column.group.latex), (column.heading, column.quantity.latex)]
    for label, verbatim in labels:
        if not verbatim and (missing := not_in_latex(label)):
            study.note(f"pdflatex cannot set {missing} in {label}, and prints ? for it. Give it a `latex` entry.")
