"""CSV files of published numbers: one file per scene as in the compression survey, or a column of scenes."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterator
from pathlib import Path

from splateval.errors import InputError
from splateval.metrics.table import METRICS
from splateval.scores.model import MethodResult
from splateval.store.readers.entry import FPS, GAUSSIANS, SIZE, TRAINING, Entry
from splateval.words import plain

_NAMES = {  # where two headings have one role, the later wins
    "model": "method", "method": "method", "submethod": "method", "scene": "scene", "dataset": "dataset",
    "run": "run", "seed": "run",
}  # fmt: skip
_QUANTITIES: dict[str, tuple[str, float]] = {
    **{plain(key + unit): (key, 1) for key, metric in METRICS.items() for unit in ("", metric.unit)},
    "sizebytes": (SIZE, 1), "sizemb": (SIZE, 1e6), "gaussians": (GAUSSIANS, 1), "fps": (FPS, 1),
    "trainings": (TRAINING, 1), "trainingmin": (TRAINING, 60),
}  # fmt: skip
_BLANK = re.compile(r"[-\u2013\u2014]*|n/?a|nan|none|null|#n/a", re.IGNORECASE)
_SUMMARY = re.compile(r"(mean|average|avg|total|overall)\W*(\(.*\))?", re.IGNORECASE)
_GROUPED = re.compile(r"[1-9]\d{0,2}([., '\u2019\xa0\u202f])\d{3}(?:\1\d{3})*(?:(?!\1)[.,]\d+)?")


def read_sheet(path: Path) -> list[Entry]:
    """Nothing, if no row names a metric beside a method or a scene."""
    from charset_normalizer import from_bytes

    text = str(from_bytes(path.read_bytes(), cp_isolation=["utf_8", "utf_16", "cp1252"]).best() or "")
    for delimiter in ",;\t|":
        reader = csv.reader(
            io.StringIO(unicodedata.normalize("NFC", text), newline=""), delimiter=delimiter, skipinitialspace=True
        )
        try:
            for row in reader:
                headings = [plain(cell) for cell in row]
                if _QUANTITIES.keys() & headings and {"method", "scene"} & set(map(_NAMES.get, headings)):
                    return list(_entries(path, headings, ((reader.line_num, cells) for cells in reader)))
        except csv.Error as error:
            raise InputError(f"{path}, line {reader.line_num}: {error}. Save it again as CSV.") from error
    return []


def _entries(path: Path, headings: list[str], rows: Iterator[tuple[int, list[str]]]) -> Iterator[Entry]:
    if twice := [name for name in headings if name in _QUANTITIES and headings.count(name) > 1]:
        raise InputError(f"{path} has two columns {twice[0]}. Keep one, with a row for each method and scene.")
    if "dataset" in headings and "scene" not in headings:
        raise InputError(f"{path} has datasets but no scenes, and means are formed from scenes. Add a Scene column.")
    last = max(place for place, heading in enumerate(headings) if heading)
    for line, row in rows:
        cells = _without_comment(row, headings)
        if not any(cells) or list(map(plain, row)) == headings:
            continue
        if any(cells[last + 1 :]):
            raise InputError(f"{path}, line {line} has more cells than the header. Quote cells that hold a separator.")
        texts = dict(zip(headings, cells, strict=False))
        named = {
            role: re.sub(r"^'(?=[=+@-])", "", texts[heading]) for heading, role in _NAMES.items() if heading in texts
        }
        entry = Entry(path, path.with_suffix(""), MethodResult(named.get("method", ""), origin="CSV"))
        entry.family = entry.name
        entry.scene, entry.dataset, entry.run = named.get("scene"), named.get("dataset") or None, named.get("run", "")
        for heading, cell in zip(headings, cells, strict=False):
            if heading in _QUANTITIES and not _BLANK.fullmatch(cell):
                key, factor = _QUANTITIES[heading]
                entry.add(key, _number(cell, key, factor, f"{path}, line {line}") * factor)
        if entry.result.scores and not any(map(_SUMMARY.fullmatch, named.values())):
            if "" in (named.get("method"), entry.scene):
                raise InputError(f"{path}, line {line} has numbers but no name. Fill in its method and scene.")
            yield entry


def _without_comment(row: list[str], headings: list[str]) -> list[str]:
    """A # ends the row, unless it is part of a name or is a spreadsheet's error value."""
    cells: list[str] = []
    for place, cell in enumerate(map(str.strip, row)):
        is_name = place < len(headings) and headings[place] in _NAMES
        if comment := re.search(r"^# " if is_name else r"(?:^|\s)#(?![A-Z/0]+[!?]|N/A|#)", cell):
            return [*cells, cell[: comment.start()].strip()]
        cells.append(cell)
    return cells


def _number(cell: str, key: str, factor: float, where: str) -> float:
    """Scores stay below a thousand, so their comma is a decimal one. Counts and bytes come grouped in thousands."""
    text = cell.lstrip("'").replace("\u2212", "-").replace("\u221e", "inf")
    grouped = _GROUPED.fullmatch(text) if key in (GAUSSIANS, SIZE, FPS, TRAINING) else None
    if grouped and ((factor == 1 and key in (GAUSSIANS, SIZE)) or not re.fullmatch(r"\d+[.,]\d+", text)):
        text = text.replace(grouped[1], "")
    elif grouped and "," in text:
        raise InputError(f"{where}: the comma in {cell} may mark decimals or thousands. Write the number without it.")
    try:
        return float(text.replace(",", ".").replace("_", "?"))
    except ValueError:
        raise InputError(f"{where}: {key} is {cell!r}, which is not a number. Correct it, or leave it empty.") from None
