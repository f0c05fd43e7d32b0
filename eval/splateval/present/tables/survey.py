"""The layout of the 3DGS compression survey: <dataset>/<scene>.csv, with a row for each method."""

import csv
from codecs import BOM_UTF8
from pathlib import Path

from splateval.errors import InputError
from splateval.present.escaping import csv_text
from splateval.present.tables.model import Table
from splateval.scenes.benchmarks import BENCHMARKS
from splateval.scores.numbers import decimal_mean
from splateval.store.readers.entry import GAUSSIANS, SIZE, Entry
from splateval.study.marks import Mark
from splateval.study.model import Study
from splateval.words import file_name

_COLUMNS = {"PSNR": "PSNR", "SSIM": "SSIM", "LPIPS": "LPIPS", SIZE: "Size [Bytes]", GAUSSIANS: "#Gaussians"}


def survey_files(study: Study, tables: list[Table], folder: Path) -> dict[Path, bytes]:
    """Its files have no room for marks, so those of `tables` become notes, and any error stops it."""
    if study.errors:
        raise InputError("\n".join([*study.errors, "Nothing was written."]))
    for row in (row for table in tables for row in table.rows):
        for mark in {mark for cell in row.cells for mark in cell.reasons} - {Mark.UNKNOWN}:
            study.note(f"the survey's files do not show this about {row.method.name}: {mark.meaning}.")
    files = {}
    for scene in study.scenes:
        rows = [[m.label, *(_value(m.runs[scene], key) for key in _COLUMNS)] for m in study.methods if scene in m.runs]
        dataset = BENCHMARKS[scene.dataset].folders[0] if scene.dataset in BENCHMARKS else file_name(scene.dataset)
        if rows:
            path = folder / dataset / f"{file_name(scene.name)}.csv"
            files[path] = _merged(path, csv_text([["Submethod", *_COLUMNS.values()], *rows]).encode())
    return files


def _merged(path: Path, text: bytes) -> bytes:
    """An existing file keeps the rows of other methods, to the letter."""

    def name(line: bytes) -> list[str]:
        return next(csv.reader([line.decode(errors="replace")]))[:1]

    header, *rows = text.splitlines()
    old = path.read_bytes().removeprefix(BOM_UTF8).splitlines() if path.is_file() else []
    if old and old[0].strip() != header:
        raise InputError(f"{path} exists with other columns than the survey's. Give -o another folder.")
    kept = [line for line in old[1:] if line.strip() and name(line) not in map(name, rows)]
    return b"\n".join([header, *kept, *rows, b""])


def _value(runs: list[Entry], key: str) -> float | str:
    if not all(key in entry.result.scores for entry in runs):
        return ""
    value = decimal_mean([entry.result.metrics[key] for entry in runs])
    return int(value) if key in (SIZE, GAUSSIANS) and value.is_integer() else value
