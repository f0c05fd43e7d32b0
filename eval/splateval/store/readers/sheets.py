"""Sheets of numbers: a row for each method and scene or dataset, or the layout of a printed table."""

import re
import unicodedata
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import NamedTuple

from splateval.errors import InputError
from splateval.scenes.benchmarks import benchmarks_called, known_scene
from splateval.scores.model import MethodResult, MetricInfo
from splateval.store.readers.cells import Sheet, is_blank, read_sheets
from splateval.store.readers.entry import SHEET, Entry
from splateval.store.readers.units import Heading, NoUnitError, parse_heading, parse_value
from splateval.words import listing, plain

_ROLES = {  # where two headings have one role, the later wins
    "model": "method", "methods": "method", "method": "method", "submethod": "method",
    "scene": "scene", "scenes": "scene", "dataset": "dataset", "benchmark": "dataset", "run": "run", "seed": "seed",
    "iteration": "step", "step": "step", "checkpoint": "step", "marks": "marks",
}  # fmt: skip
_OF_SINGLE_VIEWS = ("view", "image", "frame", "rater", "subject", "participant")
_SUMMARY = re.compile(r"(mean|average|avg|total|overall)\W*(\(.*\))?", re.IGNORECASE)
_DERIVED = re.compile(r".+ (std|n|difference|low|high|q1|q3)")  # as `table` writes them


class _Column(NamedTuple):
    """`where` is the scene or dataset that a printed table's heading names."""

    heading: Heading
    where: str = ""


def read_results_sheet(path: Path, declared: Collection[str], notes: list[str], is_named: bool) -> list[Entry]:
    """Nothing, if no row names a metric, a cost or a `declared` key beside a method, scene, dataset or step.

    A file that `is_named` by the user may hold any other numbers, or be a table that we wrote.
    """
    wanted = set(map(plain, declared))

    def is_wanted(heading: Heading) -> bool:
        return heading.is_known or plain(heading.key) in wanted

    def is_header(row: list[str]) -> bool:
        named = {_ROLES.get(plain(cell)) for cell in row} & {"method", "scene", "dataset", "step"}
        has_numbers = any(is_wanted(column.heading) for cell in row for column in _readings(cell))
        is_printed = len(row) > 2 and not row[0] and sum(parse_heading(cell).is_known for cell in row) > 1
        return (is_named and len(named - {"step"}) > 1) or (has_numbers and bool(named or is_printed))

    sheets = read_sheets(path, is_header)
    if not is_named and any(_is_our_table(sheet) for sheet in sheets):
        notes.append(f"{path} looks like a table that splateval wrote, and is not used. To use it, give its path.")
        return []
    return [entry for sheet in sheets for entry in _entries(path, sheet, len(sheets) > 1, wanted, notes)]


def _is_our_table(sheet: Sheet) -> bool:
    """Its headings are such as "Mip-NeRF 360 PSNR"."""
    known = [column for text in sheet.headings for column in _readings(text) if column.heading.is_known]
    return sheet.headings[0] == "Method" and bool(known) and all(column.where for column in known)


def _readings(text: str) -> Iterator[_Column]:
    """The heading whole, and then split into a place and a quantity at each space."""
    yield _Column(parse_heading(text))
    for space in re.finditer(r"\s+", text[:100]):
        yield _Column(parse_heading(text[space.end() :]), text[: space.start()])


def _columns(path: Path, sheet: Sheet, roles: dict[str, int], wanted: set[str]) -> dict[int, _Column]:
    texts = {place: text for place, text in enumerate(sheet.headings) if text and plain(text) not in _ROLES}
    columns = {place: _Column(parse_heading(text)) for place, text in texts.items()}
    if not roles.keys() & {"scene", "dataset"}:
        readings = {place: list(_readings(text)) for place, text in texts.items()}
        known = {
            place: next((c for c in found if c.heading.is_known or plain(c.heading.key) in wanted), None)
            for place, found in readings.items()
        }
        places = {column.where for column in known.values() if column} - {""}
        for place, found in readings.items():
            columns[place] = known[place] or next((c for c in found if c.where in places), found[0])
        if len(set(columns.values())) < len(columns):  # a row of datasets stands over a row of metrics
            for place, column in columns.items():
                columns[place] = column._replace(where=next(filter(None, sheet.above[place::-1]), ""))
    columns = {place: column for place, column in columns.items() if not _DERIVED.fullmatch(texts[place])}
    keys = [(column.where, column.heading.key) for column in columns.values()]
    for where, key in keys:
        if keys.count((where, key)) > 1:
            raise InputError(f"{path} has two columns {key}. Keep one, with a row for each method and scene.")
    return columns


def _entries(path: Path, sheet: Sheet, is_one_of_many: bool, wanted: set[str], notes: list[str]) -> Iterator[Entry]:
    headings = list(map(plain, sheet.headings))
    roles = {role: headings.index(heading) for heading, role in _ROLES.items() if heading in headings}
    if not roles.keys() & {"method", "scene", "dataset", "step"}:
        roles["method"] = 0
    columns = _columns(path, sheet, roles, wanted)
    if per_view := [text for text in sheet.headings if plain(text) in _OF_SINGLE_VIEWS]:
        notes.append(f"{path} has a row for each {per_view[0]}, and not for each scene or dataset. It is not used.")
        return
    if roles.keys() == {"step"} and path.stem != "metrics":
        notes.append(f"{path} names no method or scene, and may be a log of the training. It is not used.")
        return
    place = path.parent if roles.keys() == {"step"} else path.with_suffix("") / (sheet.title if is_one_of_many else "")
    places = {column.where for column in columns.values()}
    used = set(roles.values())
    _refuse_mixed_separators(path, sheet, columns)
    spellings: dict[tuple[str, str], str] = {}
    for line, cells in sheet.rows:
        named = {role: re.sub(r"^'(?=[=+@-])", "", cells[at]) for role, at in roles.items()}
        for role in named.keys() & {"method", "scene", "dataset"}:  # a name that was typed twice may differ a little
            typed = unicodedata.normalize("NFKC", named[role]).casefold().rstrip(".")
            named[role] = spellings.setdefault((role, typed), named[role])
        if any(_SUMMARY.fullmatch(named.get(role, "")) for role in ("method", "scene", "dataset")):
            continue
        entries: dict[str, Entry] = {}
        for at, column in columns.items():
            if not is_blank(cells[at]):
                entry = entries.get(column.where) or _entry(path, place, named, column.where, places)
                is_needed = column.heading.is_known or plain(column.heading.key) in wanted
                if enter_value(entry, column.heading, cells[at], f"{path}, line {line}", is_needed):
                    entries[column.where] = entry
                    used.add(at)
        for entry in entries.values():
            is_placed = entry.scene or entry.dataset or not roles.keys() & {"scene", "dataset"}
            if named.get("method") == "" or not is_placed:
                raise InputError(f"{path}, line {line} has numbers but no name. Fill in its method and scene.")
            if "submethod" in headings and not (entry.scene or entry.quoted):  # the survey's <scene>.csv
                entry.scene = place.name
            yield entry
    unused = [text for at, text in enumerate(sheet.headings) if at not in used and any(c[at] for _, c in sheet.rows)]
    if unused:
        notes.append(f"{path}: not used are the columns {listing((text or '(no heading)' for text in unused), 8)}.")


def _refuse_mixed_separators(path: Path, sheet: Sheet, columns: Collection[int]) -> None:
    texts = [(line, cells[at].partition(" ")[0]) for line, cells in sheet.rows for at in columns]
    if any(re.fullmatch(r"0,\d+|\d+,\d\d?", text) for _, text in texts):
        for line, text in texts:
            if re.fullmatch(r"[1-9]\d{0,2}\.\d{3}", text):
                raise InputError(
                    f"{path}, line {line}: beside decimal commas, the point in {text} may mark thousands."
                    " Write it with a decimal comma, or without the point."
                )


def _entry(path: Path, place: Path, named: dict[str, str], where: str, places: set[str]) -> Entry:
    entry = Entry(path, place, MethodResult(named.get("method", ""), origin=SHEET), method=named.get("method"))
    entry.scene, entry.dataset = named.get("scene") or None, named.get("dataset") or None
    entry.run = "/".join(filter(None, (named.get("run"), named.get("seed"))))
    if step := re.fullmatch(r"(?:\w+_)?(\d+)(?:\.0)?([kK])?", named.get("step", "")):
        entry.step = int(step[1]) * (1000 if step[2] else 1)
    elif named.get("step"):
        entry.family = named["step"]
    if named.keys() == {"step"}:
        entry.model = place
    for mark in filter(None, named.get("marks", "").split("; ")):
        if not mark.startswith(("Quoted", "Unknown convention")):  # which hold for every sheet
            entry.result.warnings.append(mark)
    # People call a scene a dataset, and the other way round.
    name = where or entry.scene or entry.dataset or (place.name if benchmarks_called(place.name) else None)
    if name and not (entry.scene and entry.dataset):
        scene, dataset = re.fullmatch(r"(.*?)(?: \((.*)\))?", name, re.DOTALL).groups()  # type: ignore[union-attr]
        is_own_scene = bool(entry.scene) or ("Other scenes" in places and name != "Other scenes")
        if known_scene(scene) or (is_own_scene and not benchmarks_called(name) and not name.endswith(" scenes)")):
            entry.scene, entry.dataset = (scene, dataset) if where else (name, None)
        else:
            entry.scene, entry.dataset, entry.quoted = None, name, True
    return entry


def enter_value(entry: Entry, heading: Heading, text: str, where: str, is_needed: bool = True) -> bool:
    """False for a cell of some other column that holds no number."""
    try:
        value, unit = parse_value(text, heading)
    except NoUnitError as error:
        entry.unclear[heading.key] = f"{entry.file}: the heading of {heading.key} {error}."
        return True
    except ValueError as error:
        if not is_needed:
            return False
        raise InputError(f"{where}: {heading.key} is {text!r}, {error}. Correct it, or leave it empty.") from None
    entry.add(heading.key, value, info=None if heading.is_known else MetricInfo(unit=unit))
    return True
