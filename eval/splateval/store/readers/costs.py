"""What a checkpoint costs: its Gaussians and bytes, its frame rate and its training time."""

import re
from pathlib import Path
from typing import Any

from splateval.errors import InputError
from splateval.store.folder import read_json
from splateval.store.readers.entry import FPS, GAUSSIANS, SIZE, TRAINING, Entry, is_number

_CHECKPOINTS = ("point_cloud/iteration_{}/point_cloud.ply", "ply/point_cloud_{}.ply")
_HEADER_BYTES = 4096


def add_costs(entry: Entry) -> None:
    """From the files of the very checkpoint that was scored."""
    if entry.model is None or entry.step is None:
        return
    if stats := read_json(entry.model / f"stats/val_step{entry.step:04}.json"):
        entry.add(GAUSSIANS, stats.get("num_GS"))
        if is_number(seconds := stats.get("ellipse_time")) and seconds:
            entry.add(FPS, 1 / seconds)
    if stats := read_json(entry.model / f"stats/train_step{entry.step:04}_rank0.json"):
        entry.add(TRAINING, stats.get("ellipse_time"))
    for path in (entry.model / template.format(entry.step) for template in _CHECKPOINTS):
        if path.is_file():
            entry.add(GAUSSIANS, _count_vertices(path))
            entry.add(SIZE, path.stat().st_size)


def _count_vertices(path: Path) -> int:
    try:
        with path.open("rb") as file:
            found = re.match(rb"ply\s.*?^element vertex (\d+)", file.read(_HEADER_BYTES), re.DOTALL | re.MULTILINE)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}. Check its permissions.") from error
    if not found:
        raise InputError(f"{path} has no PLY header with a vertex count. Save it again, or leave out the costs.")
    return int(found[1])


def add_from_file(entry: Entry, key: str, template: str, field: str | None) -> None:
    """From a file in the model's folder: the one number in it, or with `field`, that entry of its JSON."""
    name = template.replace("{step}", str(entry.step)).replace("{name}", entry.name)
    if entry.model is None or not (path := entry.model / name).is_file():
        return
    value: Any
    if field:
        value = read_json(path)
        for part in field.replace("{name}", entry.name).split("/"):
            value = value.get(part) if isinstance(value, dict) else None
    else:
        numbers = re.findall(r"(?<![\w.])-?\d+(?:\.\d+)?(?:[eE][-+]?\d+)?", path.read_text("utf-8", "replace"))
        value = float(numbers[0]) if len(numbers) == 1 else None
    if not is_number(value):
        wanted = f"a number under {field}" if field else "exactly one number"
        raise InputError(f"{path} does not hold {wanted}. Correct it, or the column {key} in the config.")
    entry.add(key, value)
