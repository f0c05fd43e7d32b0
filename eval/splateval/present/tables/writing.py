"""Tables in the format that is asked for."""

from dataclasses import replace

from splateval.present.tables.config import TableConfig
from splateval.present.tables.data import as_csv, as_json
from splateval.present.tables.formats import as_html, as_markdown, as_text
from splateval.present.tables.latex import as_latex
from splateval.present.tables.model import Table
from splateval.study.model import Study

_WRITERS = {"text": as_text, "markdown": as_markdown, "html": as_html}


def write(tables: list[Table], config: TableConfig, form: str, study: Study) -> str:
    """`form` is text, markdown, html, latex, csv or json. What LaTeX cannot set becomes a note of the study."""
    if form == "csv":
        return as_csv(tables)
    if form == "json":
        return as_json(tables, study)
    if len(tables) > 1:  # the main table, which has no title, keeps a row for every method
        tables = [_without_empty_rows(table) if table.title else table for table in tables]
    if form == "latex":
        numbered = enumerate(tables, 1)
        return "\n".join(as_latex(table, config, n if len(tables) > 1 else None, study) for n, table in numbered)
    return "\n".join(_WRITERS[form](table, config.highlight) for table in tables)


def _without_empty_rows(table: Table) -> Table:
    return replace(table, rows=[row for row in table.rows if not row.is_empty] or table.rows)
