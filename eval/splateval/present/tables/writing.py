"""Tables in the format that is asked for."""

from splateval.present.tables import formats
from splateval.present.tables.config import TableConfig
from splateval.present.tables.latex import as_latex
from splateval.present.tables.model import Table
from splateval.study.model import Study


def write(tables: list[Table], config: TableConfig, form: str, study: Study) -> str:
    """`form` is text, markdown, latex, csv or json. What LaTeX cannot set becomes a note of the study."""
    if form == "csv":
        return formats.as_csv(tables)
    if form == "json":
        return formats.as_json(tables, study)
    if form == "latex":
        return "\n".join(as_latex(table, config, n if len(tables) > 1 else None) for n, table in enumerate(tables, 1))
    as_form = formats.as_text if form == "text" else formats.as_markdown
    return "\n".join(as_form(table, config.highlight) for table in tables)
