"""The result files of other trainers. docs/tables.md lists them."""

import base64
import re
import struct
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from splateval.errors import InputError
from splateval.metrics.protocol import protocol_signatures
from splateval.scores.model import MethodResult, ViewResult
from splateval.scores.numbers import mean
from splateval.scores.signature import Signature
from splateval.store.folder import Document
from splateval.store.readers.cells import parse_number, read_sheet
from splateval.store.readers.entry import TRAINING, Entry, is_number, split_step

_KEYS = {
    "psnr": "PSNR", "ssim": "SSIM", "lpips": "LPIPS", "mae": "MAE", "mse": "MSE", "lpips_vgg": "LPIPS-vgg-scaled",
    "cc_psnr": "PSNR-cc", "cc_ssim": "SSIM-cc", "cc_lpips": "LPIPS-cc",
}  # fmt: skip
_USUAL_NAMES = re.compile(r"output|eval|evaluation|metrics|scores_all_avg|results?(?:[-_](\d+))?")
GSPLAT_FILE = re.compile(r"(\w+)_step(\d+)\.json")
LIGHTNING_FILE = re.compile(r"(\w+)-step=(\d+)\.csv")
MULTINERF_FILE = re.compile(r"metric_psnr_(\d+)\.txt")


def is_split(name: str, split: str) -> bool:
    """Trainers that know only training and validation views call the test split `val`."""
    return name == split or (name, split) == ("val", "test")


def read_trainer_file(path: Path, document: Document, is_named: bool) -> list[Entry]:
    """Nothing, if the JSON is not one of theirs. Bare numbers count under a usual file name, or if `is_named`."""
    values = {key.lower().removeprefix("mean_"): value for key, value in document.items()}
    if (match := GSPLAT_FILE.fullmatch(path.name)) and "psnr" in values:
        # The stats say neither which LPIPS network nor which SSIM border they come from.
        return [_in_model(_entry(path, "gsplat stats", values), "stats", int(match[2]))]
    if isinstance(document.get("results"), dict) and "method_name" in document:
        return [_nerfstudio(path, document)]
    if isinstance(document.get("metrics"), dict) and "metrics_raw" in document:
        return [_nerfbaselines(path, document)]
    if isinstance(values.get("psnr"), (int, float)) and (is_named or _USUAL_NAMES.fullmatch(path.stem)):
        entry = _entry(path, "plain JSON", values)  # as 3DGRUT and MVSplat write it
        step = split_step(path.parent.name)[1]
        return [entry if step is None else _in_model(entry, path.parent.name, step)]
    return []


def read_lightning(path: Path, step: int) -> list[Entry]:
    """gaussian-splatting-lightning writes a row for each view, and one with their mean."""
    sheet = read_sheet(path, lambda row: "psnr" in row)
    if not sheet:
        return []
    entry = _in_model(_entry(path, "gaussian-splatting-lightning", {}), "metrics", step)
    rows = [cells for _, cells in sheet.rows if cells[0].upper() != "MEAN"]
    for place, heading in enumerate(sheet.headings):
        if heading in _KEYS:
            _add_views(entry, _KEYS[heading], ((cells[0], cells[place]) for cells in rows))
    return [entry]


def read_multinerf(path: Path, step: int) -> list[Entry]:
    """It writes a file for each metric, with the values of all views on one line."""
    entry = _in_model(_entry(path, "multinerf", {}), "test_preds", step)
    for theirs, key in _KEYS.items():
        with suppress(FileNotFoundError):
            texts = path.with_name(f"metric_{theirs}_{step}.txt").read_text("utf-8", "replace").split()
            _add_views(entry, key, ((f"#{place}", text) for place, text in enumerate(texts)))
    return [entry]


def _add_views(entry: Entry, key: str, texts: Iterable[tuple[str, str]]) -> None:
    try:
        views = {name: parse_number(text) for name, text in texts}
    except ValueError as error:
        raise InputError(f"{entry.file}: a view's {key} is not a number. Evaluate the model again.") from error
    if views:
        entry.add(key, mean(views.values()), per_view=views)


def _entry(path: Path, origin: str, values: Document, signatures: dict[str, Signature] | None = None) -> Entry:
    usual = _USUAL_NAMES.fullmatch(path.stem)
    entry = Entry(path, path.parent if usual else path.with_suffix(""), MethodResult("", origin=origin))
    entry.model = path.parent if usual else None
    entry.step = int(usual[1]) if usual and usual[1] else None
    for theirs, key in _KEYS.items():
        entry.add(key, values.get(theirs), (signatures or {}).get(key))
    return entry


def _in_model(entry: Entry, folder: str, step: int) -> Entry:
    """For a file that lies in that subfolder of its model."""
    parent = entry.file.parent
    entry.place = entry.model = parent.parent if parent.name == folder else parent
    entry.result.name, entry.step = f"step{step}", step
    return entry


def _nerfstudio(path: Path, document: Document) -> Entry:
    """Only splatfacto's convention is fixed; nerfacto takes SSIM's range from each image.

    Its `fps` includes the time that the metrics took, and is not read.
    """
    method = _text(document.get("method_name"))
    known = method and method.startswith("splatfacto")
    entry = _entry(path, "ns-eval", document["results"], protocol_signatures("nerfstudio") if known else None)
    entry.method, entry.scene = method, _text(document.get("experiment_name"))
    if step := re.search(r"step-(\d+)", str(document.get("checkpoint"))):
        entry.step = int(step[1])
    return entry


def _nerfbaselines(path: Path, document: Document) -> Entry:
    info = _section(document, "nb_info", "info")
    names = ("render_dataset_metadata", "dataset_metadata")
    metadata = _section(info, *names) | _section(document, *names)
    protocol = document.get("evaluation_protocol", "default")
    known = protocol in ("default", "nerf", "nerfw")
    signatures = protocol_signatures("nerfbaselines", protocol == "nerfw") if known else None
    entry = _entry(path, "nerfbaselines", document["metrics"], signatures)
    entry.method, entry.result.truth_hash = _text(info.get("method")), _text(document.get("ground_truth_sha256"))
    entry.scene = _text(metadata.get("scene") or info.get("dataset_scene"))
    entry.dataset = _text(metadata.get("id") or metadata.get("name") or info.get("dataset_type"))
    entry.add(TRAINING, info.get("total_train_time"))
    for theirs, key in _KEYS.items():
        with suppress(KeyError, TypeError, ValueError, struct.error):
            values = [value for (value,) in struct.iter_unpack("<f", base64.b64decode(document["metrics_raw"][theirs]))]
            if all(map(is_number, values)):
                entry.result.scores[key].per_view = {f"#{place}": value for place, value in enumerate(values)}
                entry.result.views = {name: ViewResult() for name in entry.result.scores[key].per_view}
    return entry


def _section(document: Document, *names: str) -> Document:
    return next((document[name] for name in names if isinstance(document.get(name), dict)), {})


def _text(value: Any) -> str | None:
    return value if isinstance(value, str) and value not in ("", "unnamed") else None
