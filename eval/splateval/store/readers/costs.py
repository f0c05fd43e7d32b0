"""What a checkpoint costs: its Gaussians and bytes, its frame rate and its training time.

A cost that the files do not give for certain is left out.
"""

import glob
import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from splateval.errors import InputError
from splateval.scores.model import Scores
from splateval.store.folder import read_json
from splateval.store.readers.entry import COSTS, FPS, GAUSSIANS, SIZE, TRAINING, is_number, split_step

_HEADER_BYTES = 1 << 14
_PROPERTY_BYTES = {b"float": 4, b"float32": 4, b"double": 8, b"int": 4, b"uint": 4, b"short": 2, b"ushort": 2}
# What the renderers of 4DGaussians and Scaffold-GS load beside the PLY, and what they only keep for training.
_NETWORKS = re.compile(r"deformation\.pth|\w+_mlp\.pt|embedding_appearance\.pt|checkpoints\.pth")
_TRAINING_STATE = ("deformation_table.pth", "deformation_accum.pth")
_WEIGHTS = (".pt", ".pth", ".ckpt", ".npy", ".npz", ".bin", ".pkl", ".safetensors")
_NUMBER = re.compile(r"(?<![\w.])-?(?:\d+(?:\.\d+)?|\.\d+)(?:[eE][-+]?\d+)?")


def read_costs(model: Path, name: str, split: str = "test") -> dict[str, Scores]:
    """From the files of the very checkpoint that the method `name`, such as ours_30000, was rendered from."""
    family, step = split_step(name)
    values: dict[str, Any] = {}
    if step is not None and re.fullmatch(r"|r-?\d+", family):  # not ours_30000_pruned, whose model is another
        values = _of_gsplat(model, step) | _of_checkpoint(model, step)
    rendered = (read_json(model / split / name / "render.json") or {}).get("model")  # by `splateval render`
    if isinstance(rendered, dict) and not (values and rendered.get("path", "").endswith("point_cloud.ply")):
        values = {GAUSSIANS: rendered.get("gaussians"), SIZE: rendered.get("bytes")}
    return {key: Scores(COSTS[key], mean=float(value)) for key, value in values.items() if is_number(value)}


def _of_gsplat(model: Path, step: int) -> dict[str, Any]:
    """Each GPU reports and saves only its own share of the Gaussians."""
    stats = model / "stats"
    ranks = {path.stem.rpartition("_rank")[2] for path in model.glob("*/*_rank*.*")} if stats.is_dir() else set()
    training = [read_json(path) or {} for path in sorted(stats.glob(f"train_step{step:04}_rank*.json"))]
    training = training or [read_json(stats / f"train_step{step:04}.json") or {}]  # the 2DGS trainer's name
    values = {TRAINING: training[0].get("ellipse_time")}
    if len(ranks) > 1:
        shares = [report.get("num_GS") for report in training if is_number(report.get("num_GS"))]
        return values | {GAUSSIANS: sum(filter(None, shares)) if len(shares) == len(ranks) else None}
    validation = read_json(stats / f"val_step{step:04}.json") or {}
    values[GAUSSIANS] = validation.get("num_GS")
    if is_number(seconds := validation.get("ellipse_time", 0)) and seconds:
        values[FPS] = 1 / seconds
    if (ply := model / f"ply/point_cloud_{step}.ply").is_file():
        values |= {GAUSSIANS: _count_gaussians(ply), SIZE: ply.stat().st_size}
    return values


def _of_checkpoint(model: Path, step: int) -> dict[str, Any]:
    folder = model / f"point_cloud/iteration_{step}"
    ply = folder / "point_cloud.ply"
    if not ply.is_file():
        return {}
    values: dict[str, Any] = {GAUSSIANS: _count_gaussians(ply)}
    beside = [path for path in folder.iterdir() if path.suffix in _WEIGHTS and path.name not in _TRAINING_STATE]
    if (model / "bitstreams").is_dir():  # HAC encodes only its last checkpoint
        if all((split_step(name)[1] or 0) <= step for name in os.listdir(folder.parent)):
            values[SIZE] = _bytes([model / "bitstreams"]) or None
    elif all(_NETWORKS.fullmatch(path.name) for path in beside):
        values[SIZE] = _bytes([ply, *beside, model / f"deform/iteration_{step}"])
    return values


def _count_gaussians(path: Path) -> int | None:
    """None for the anchors of Scaffold-GS and its descendants, each of which stands for several Gaussians."""
    try:
        with path.open("rb") as file:
            header = file.read(_HEADER_BYTES).partition(b"end_header")[0]
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}. Check its permissions.") from error
    found = re.match(rb"ply\s.*?^element vertex (\d+)", header, re.DOTALL | re.MULTILINE)
    if not found:
        raise InputError(f"{path} has no PLY header with a vertex count. Save it again, or leave out the costs.")
    vertex = header[found.end() :].partition(b"\nelement ")[0]
    kinds = re.findall(rb"^property (\w+)", vertex, re.MULTILINE) if b"format binary" in header else []
    if path.stat().st_size < len(header) + int(found[1]) * sum(_PROPERTY_BYTES.get(kind, 1) for kind in kinds):
        raise InputError(f"{path} is too short for its {int(found[1]):,} vertices. Save or copy it again.")
    return None if b"f_anchor_feat" in header or b"f_offset" in header else int(found[1])


def _bytes(paths: Sequence[Path]) -> int:
    """Of files and all that is in folders, each file counted once."""
    files = {file for path in paths for file in (path, *path.rglob("*")) if file.is_file()}
    return sum(file.stat().st_size for file in files)


def _filled(template: str, name: str) -> str:
    return template.replace("{step}", str(split_step(name)[1])).replace("{name}", name)


def read_size(model: Path, name: str, patterns: Sequence[str]) -> int | None:
    """The bytes of all files that the patterns match in the model's folder; None unless each matches some."""
    wanted = [_filled(pattern, glob.escape(name)) for pattern in patterns]
    found = [[model / path for path in glob.glob(pattern, root_dir=model, recursive=True)] for pattern in wanted]
    return _bytes([path for paths in found for path in paths]) if all(found) else None


def read_number(model: Path, name: str, template: str, field: str | None) -> float | None:
    """The one number in a file of the model's folder, or with `field`, that entry of it. None without the file."""
    path = model / _filled(template, name)
    if not path.is_file():
        return None
    value: Any
    if field and path.suffix.lower() == ".json":
        value = read_json(path)
        for part in _filled(field, name).split("/"):
            value = value.get(part) if isinstance(value, dict) else None
    else:
        text = path.read_text("utf-8", "replace")
        if field:  # as in "F-score: 0.71"
            text = " ".join(re.findall(rf"(?<![\w-]){re.escape(field)}\s*[:=]\s*(\S+)", text))
        numbers = _NUMBER.findall(text)
        value = float(numbers[0]) if len(numbers) == 1 else None
    if not is_number(value):
        wanted = f"one number under {field}" if field else "exactly one number"
        raise InputError(f"{path} does not hold {wanted}. Correct it, or the column's `file` and `key` in the config.")
    return float(value)
