"""The cells of a CSV, TSV or .xlsx file, however it was saved."""

import csv
import io
import re
import unicodedata
import warnings
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from splateval.errors import InputError

SUFFIXES = (".csv", ".tsv", ".xlsx", ".xlsm")
_MOST_BYTES = 64_000_000
_MOST_CELLS = 5_000_000
_BLANK = re.compile(r"[-\u2010-\u2015/]*|n[/.]?a\.?|nan|none|null|#n/a", re.IGNORECASE)
_COMMENT = re.compile(r"^# .*|^([-+\d.,eE]+)\s+#.*", re.DOTALL)
Rows = Iterable[tuple[int, list[str]]]


class Sheet(NamedTuple):
    """`rows` are numbered as an editor shows them, and are as long as `headings`. `above` is the row over those."""

    title: str  # of a worksheet
    above: list[str]
    headings: list[str]
    rows: list[tuple[int, list[str]]]


def read_sheets(path: Path, is_header: Callable[[list[str]], bool]) -> list[Sheet]:
    """Each worksheet that has a header, from that row on. Empty rows, repeated headers and # comments are dropped."""
    try:
        if path.stat().st_size > _MOST_BYTES:
            raise InputError(f"{path} is larger than {_MOST_BYTES // 10**6} MB. Keep only the rows of the table.")
        data = path.read_bytes()
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}. Check the path.") from error
    if path.suffix.lower() in (".xlsx", ".xlsm"):
        found = (_from_header(path, title, rows, is_header) for title, rows in _worksheets(path, data))
        return list(filter(None, found))
    from bs4.dammit import UnicodeDammit

    text = UnicodeDammit(data, user_encodings=["utf-8", "cp1252"]).unicode_markup or ""
    for delimiter in ",;\t|":
        if sheet := _from_header(path, "", _text_rows(path, text, delimiter), is_header):
            return [sheet]
    return []


def read_sheet(path: Path, is_header: Callable[[list[str]], bool]) -> Sheet | None:
    """For files that hold one table."""
    sheets = read_sheets(path, is_header)
    if len(sheets) > 1:
        raise InputError(f"{path} has such a table in both {sheets[0].title} and {sheets[1].title}. Keep one.")
    return sheets[0] if sheets else None


def is_blank(text: str) -> bool:
    return bool(_BLANK.fullmatch(text))


def parse_number(text: str) -> float:
    """A comma is a decimal one. Raises ValueError."""
    signs = str.maketrans({"\u2212": "-", "\u2013": "-", "\u221e": "inf", ",": ".", "_": "?"})
    return float(text.removeprefix("'").translate(signs))


def _text_rows(path: Path, text: str, delimiter: str) -> Rows:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)
    try:
        for row in reader:
            yield reader.line_num, row
    except csv.Error as error:
        raise InputError(f"{path}, line {reader.line_num}: {error}. Save it again as CSV.") from error


def _worksheets(path: Path, data: bytes) -> Iterator[tuple[str, Rows]]:
    """A formula gives the value that was last computed, and a merged cell its value in every place."""
    import openpyxl

    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # about styles and extensions
            book = openpyxl.load_workbook(io.BytesIO(data), data_only=True)
    except Exception as error:  # openpyxl passes on whatever its zip and XML readers raise
        raise InputError(f"{path} is not a readable workbook ({error}). Save it again as .xlsx or CSV.") from error
    for sheet in book.worksheets:
        if sheet.max_row * sheet.max_column > _MOST_CELLS:
            raise InputError(f"{path}: {sheet.title} has more than {_MOST_CELLS:,} cells. Save the table alone.")
        grid = [["" if value is None else str(value) for value in row] for row in sheet.iter_rows(values_only=True)]
        for merged in sheet.merged_cells.ranges:
            for row, column in merged.cells:
                grid[row - 1][column - 1] = grid[merged.min_row - 1][merged.min_col - 1]
        yield sheet.title, enumerate(grid, 1)


def _from_header(path: Path, title: str, rows: Rows, is_header: Callable[[list[str]], bool]) -> Sheet | None:
    cleaned = (
        (line, [unicodedata.normalize("NFC", cell).replace("\xa0", " ").strip() for cell in row]) for line, row in rows
    )
    above: list[str] = []
    for _, headings in cleaned:
        if is_header(headings):
            break
        above = headings
    else:
        return None
    width = max(place for place, heading in enumerate(headings) if heading) + 1
    sheet = Sheet(title, (above + [""] * width)[:width], headings[:width], [])
    for line, row in cleaned:
        cells = _without_comment(row) + [""] * width
        surplus = next(filter(None, cells[width:]), "#")
        if not surplus.startswith("#"):
            raise InputError(f"{path}, line {line} has more cells than the header. Quote cells that hold a separator.")
        if any(cells) and row[:width] != sheet.headings:
            sheet.rows.append((line, cells[:width]))
    return sheet


def _without_comment(row: list[str]) -> list[str]:
    """A # ends the row where it follows a number, or starts a cell and is followed by a space."""
    for place, cell in enumerate(row):
        if comment := _COMMENT.match(cell):
            return [*row[:place], comment[1] or ""]
    return row
