"""The layout of the 3DGS compression survey: <dataset>/<scene>.csv, with a row for each method."""

from pathlib import Path

from splateval.reports.escaping import csv_text
from splateval.reports.study.benchmarks import BENCHMARKS
from splateval.reports.study.model import Study
from splateval.results.numbers import decimal_mean
from splateval.results.sources.entry import GAUSSIANS, SIZE, Entry
from splateval.words import file_name

_COLUMNS = {"PSNR": "PSNR", "SSIM": "SSIM", "LPIPS": "LPIPS", SIZE: "Size [Bytes]", GAUSSIANS: "#Gaussians"}


def survey_files(study: Study, folder: Path) -> dict[Path, bytes]:
    files = {}
    for scene in study.scenes:
        rows = [[m.label, *(_value(m.runs[scene], key) for key in _COLUMNS)] for m in study.methods if scene in m.runs]
        dataset = BENCHMARKS[scene.dataset].folders[0] if scene.dataset in BENCHMARKS else file_name(scene.dataset)
        if rows:
            text = csv_text([["Submethod", *_COLUMNS.values()], *rows])
            files[folder / dataset / f"{file_name(scene.name)}.csv"] = text.encode()
    return files


def _value(runs: list[Entry], key: str) -> float | str:
    if not all(key in entry.measures for entry in runs):
        return ""
    value = decimal_mean([entry.measures[key].mean for entry in runs])
    return int(value) if key in (SIZE, GAUSSIANS) and value.is_integer() else value
