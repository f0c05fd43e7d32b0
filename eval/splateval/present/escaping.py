"""Keeps users' names as text in each output format."""

import csv
import io
import re
from collections.abc import Iterable

_LATEX = {
    "\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "<": r"\textless{}",
    ">": r"\textgreater{}", "|": r"\textbar{}", "[": "{[}", "]": "{]}", "*": "{*}", "`": r"\`{}", '"': "''",
    **{character: "\\" + character for character in "&%$#_{}"},
}  # fmt: skip


def one_line(text: str) -> str:
    """Without control characters, which XML forbids and which would break a row."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]", " ", text)


def latex(text: str) -> str:
    return re.sub(r"-(?=-)", "-{}", "".join(_LATEX.get(character, character) for character in one_line(text)))


def markdown(text: str) -> str:
    plain = re.sub(r"([\\`*_\[\]|~$@#])", r"\\\1", one_line(text))
    return plain.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


def spreadsheet(text: str) -> str:
    """A leading apostrophe stops a spreadsheet from running a name as a formula."""
    return "'" + text if text.lstrip().startswith(("=", "+", "-", "@")) else text


def csv_text(rows: Iterable[Iterable[object]]) -> str:
    """Strings are guarded with `spreadsheet`; pass numbers as numbers."""
    output = io.StringIO()
    guarded = ([spreadsheet(one_line(cell)) if isinstance(cell, str) else cell for cell in row] for row in rows)
    csv.writer(output, lineterminator="\n").writerows(guarded)
    return output.getvalue()
