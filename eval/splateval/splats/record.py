"""render.json: what a method's images were rendered from, and how."""

import json
import os
from dataclasses import dataclass, field
from pathlib import Path

import msgspec

from splateval.errors import InputError, StorageError
from splateval.files import write_atomically
from splateval.scenes.cameras.setup import Colour
from splateval.scores.findings import Finding
from splateval.splats.files import size_and_hash
from splateval.splats.rules import Rules
from splateval.splats.stamps import read_stamp

RECORD = "render.json"
FORMAT_VERSION = 1


class Choices(msgspec.Struct, frozen=True, omit_defaults=True):
    """What the user asked for, in place of what the model's files say."""

    source: str | None = None
    images: str | None = None
    resolution: float | None = None
    background: Colour | None = None
    antialiasing: bool | None = None


class ModelFile(msgspec.Struct):
    """`path` counts from the method's folder."""

    path: str
    bytes: int
    hash: str
    gaussians: int


class Settings(msgspec.Struct, frozen=True):
    """`transform` leads from the dataset's world to the model's. `trainer` is the program that normalised it."""

    rules: Rules
    transform: tuple[tuple[float, ...], ...]
    trainer: str | None = None
    negated_axes: str | None = None


class RenderRecord(msgspec.Struct, kw_only=True):
    """`inputs` is a hash of all that the settings were settled from. `views` has the photo of each image."""

    format_version: int = FORMAT_VERSION
    complete: bool = False
    model: ModelFile
    choices: Choices
    settings: Settings
    notes: list[str]
    warnings: list[str]
    findings: list[Finding]
    inputs: str
    views: dict[str, str]


@dataclass
class RenderNotes:
    """What scoring must know. `problems` keep the method from being scored."""

    settings: dict[str, str]
    findings: list[Finding]
    warnings: list[str]
    problems: list[str] = field(default_factory=list)


def read_record(method_folder: Path) -> RenderRecord | None:
    """None if there is none, or if the file is damaged or another program's."""
    path = method_folder / RECORD
    try:
        document = json.loads(path.read_bytes())
        if document["format_version"] > FORMAT_VERSION:
            raise StorageError(f"{path} was written by a newer splateval. Upgrade splateval.")
        return msgspec.convert(document, RenderRecord)
    except (OSError, ValueError, LookupError, TypeError, RecursionError):
        return None


def write_record(method_folder: Path, record: RenderRecord) -> None:
    text = json.dumps(msgspec.to_builtins(record), indent=1) + "\n"
    write_atomically({method_folder / RECORD: text.encode()}, locked=True)


def recorded_path(path: Path, method_folder: Path) -> str:
    """Relative where it lies in or beside the model's folder, so that they can be moved together."""
    real, folder = Path(os.path.realpath(path.parent), path.name), method_folder.resolve()
    is_near = real.is_relative_to(folder.parent.parent.parent)
    return Path(os.path.relpath(real, folder)).as_posix() if is_near else str(real)


def resolve_recorded(text: str, method_folder: Path) -> Path:
    return Path(os.path.normpath(method_folder.resolve() / text))


def inspect_renders(method_folder: Path) -> RenderNotes | None:
    """None unless the folder's renders are ours. Another program may have replaced them after the record."""
    record = read_record(method_folder)
    if not record or _is_foreign(method_folder / "renders" / "00000.png"):
        return None
    rules = record.settings.rules
    settings = {
        "model": record.model.hash,
        "antialiasing": {"none": "off", "antialiased": "on", "mip": "Mip-Splatting"}[rules.filter],
        "rasteriser": "gsplat" if rules.principal_point else "3DGS",
        "world": record.settings.trainer or "dataset",
        "negated axes": record.settings.negated_axes or "none",
    }
    notes = RenderNotes(settings, record.findings, list(record.warnings))
    model = resolve_recorded(record.model.path, method_folder)
    if not record.complete:
        notes.problems.append("its rendering was cut short. Add --render, or run `splateval render` again.")
    elif has_changed(model, record, method_folder):
        notes.problems.append(f"{model} has changed since it was rendered. Add --render, or run `splateval render`.")
    return notes


def has_changed(model: Path, record: RenderRecord, method_folder: Path) -> bool:
    """A model that was removed has not changed. Only one that was touched after the record is hashed again."""
    try:
        status = model.stat()
        touched = max(status.st_mtime_ns, status.st_ctime_ns) >= (method_folder / RECORD).stat().st_mtime_ns
        is_suspect = touched or status.st_size != record.model.bytes
        return is_suspect and size_and_hash(model)[1] != record.model.hash
    except (OSError, InputError):
        return False


def _is_foreign(path: Path) -> bool:
    try:
        stamp = read_stamp(path)
    except OSError:
        return False
    return stamp is not None and stamp.is_whole and not stamp.key
