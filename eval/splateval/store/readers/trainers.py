"""The result files of gsplat, nerfstudio and nerfbaselines."""

import base64
import re
import struct
from contextlib import suppress
from pathlib import Path
from typing import Any

from splateval.metrics.protocol import protocol_signatures
from splateval.scores.model import MethodResult, ViewResult
from splateval.scores.signature import Signature
from splateval.store.folder import Document
from splateval.store.readers.entry import FPS, GAUSSIANS, TRAINING, Entry, is_number

_KEYS = {
    "psnr": "PSNR", "ssim": "SSIM", "lpips": "LPIPS", "mae": "MAE", "mse": "MSE", "lpips_vgg": "LPIPS-vgg-scaled",
    "cc_psnr": "PSNR-cc", "cc_ssim": "SSIM-cc", "cc_lpips": "LPIPS-cc", "fps": FPS, "num_GS": GAUSSIANS,
}  # fmt: skip
_USUAL_NAMES = re.compile(r"output|eval|evaluation|metrics|results?(?:[-_](\d+))?")


def read_trainer_file(path: Path, document: Document, split: str) -> list[Entry]:
    """Nothing, if the file is not one of theirs."""
    if match := re.fullmatch(rf"{'val' if split == 'test' else re.escape(split)}_step(\d+)", path.stem):
        return [_gsplat(path, document, int(match[1]))] if "psnr" in document else []
    if isinstance(document.get("results"), dict) and "method_name" in document:
        return [_nerfstudio(path, document)]
    if isinstance(document.get("metrics"), dict) and "metrics_raw" in document:
        return [_nerfbaselines(path, document)]
    return []


def _entry(path: Path, origin: str, values: Document, signatures: dict[str, Signature]) -> Entry:
    usual = _USUAL_NAMES.fullmatch(path.stem)
    entry = Entry(path, path.parent if usual else path.with_suffix(""), MethodResult("", origin=origin))
    entry.model = path.parent if usual else None
    entry.step = int(usual[1]) if usual and usual[1] else None
    for theirs, key in _KEYS.items():
        entry.add(key, values.get(theirs), signatures.get(key))
    return entry


def _gsplat(path: Path, document: Document, step: int) -> Entry:
    """Its stats say neither which LPIPS network nor which SSIM border they come from."""
    entry = _entry(path, "gsplat stats", document, {})
    entry.place = entry.model = path.parent.parent if path.parent.name == "stats" else path.parent
    entry.result.name, entry.step = f"step{step}", step
    return entry


def _nerfstudio(path: Path, document: Document) -> Entry:
    """Only splatfacto's convention is fixed; nerfacto takes SSIM's range from each image."""
    method = _text(document.get("method_name"))
    known = method and method.startswith("splatfacto")
    entry = _entry(path, "ns-eval", document["results"], protocol_signatures("nerfstudio") if known else {})
    entry.method, entry.scene = method, _text(document.get("experiment_name"))
    if step := re.search(r"step-(\d+)", str(document.get("checkpoint"))):
        entry.step = int(step[1])
    return entry


def _nerfbaselines(path: Path, document: Document) -> Entry:
    info: Document = next((document[key] for key in ("nb_info", "info") if isinstance(document.get(key), dict)), {})
    protocol = document.get("evaluation_protocol", "default")
    known = protocol in ("default", "nerf", "nerfw")
    signatures = protocol_signatures("nerfbaselines", protocol == "nerfw") if known else {}
    entry = _entry(path, "nerfbaselines", document["metrics"], signatures)
    entry.method, entry.scene = _text(info.get("method")), _text(info.get("dataset_scene"))
    entry.dataset, entry.result.truth_hash = _text(info.get("dataset_type")), _text(document.get("ground_truth_sha256"))
    entry.add(TRAINING, info.get("total_train_time"))
    for theirs, key in _KEYS.items():
        with suppress(KeyError, TypeError, ValueError, struct.error):
            values = [value for (value,) in struct.iter_unpack("<f", base64.b64decode(document["metrics_raw"][theirs]))]
            if all(map(is_number, values)):
                entry.result.scores[key].per_view = {f"#{place}": value for place, value in enumerate(values)}
                entry.result.views = {name: ViewResult() for name in entry.result.scores[key].per_view}
    return entry


def _text(value: Any) -> str | None:
    return value if isinstance(value, str) and value not in ("", "unnamed") else None
