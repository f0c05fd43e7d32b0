"""splateval.yaml: a project's defaults for every command."""

import os
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from splateval.config import read_config
from splateval.metrics.protocol import BUILT_IN
from splateval.pipeline.options import OPTIONS, Names, PathLike

FILE_NAME = "splateval.yaml"
# These are decided for one run at a time.
_NO_DEFAULT = ("force", "forget", "cluster")


class Project(NamedTuple):
    """`defaults` are keywords of `make_settings`."""

    path: Path
    defaults: dict[str, Any]
    has_tables: bool


def find_project() -> Project | None:
    """Beside the metrics.py that started us, or else from the working folder upwards."""
    here, launcher = Path.cwd(), os.environ.get("SPLATEVAL_LAUNCHER")
    folders = [*([Path(launcher)] if launcher else []), here, *here.parents]
    path = next((folder / FILE_NAME for folder in folders if os.path.isfile(folder / FILE_NAME)), None)
    return read_project(path) if path else None


def read_project(path: Path) -> Project:
    """Paths count from the file. Patterns and the names of mask folders count from each scene, as in an option."""
    fields = msgspec.structs.asdict(read_config(path, _file_type()))
    has_tables = fields.pop("tables") is not None
    defaults = {name: value for name, value in fields.items() if value is not None}
    for name in ("output", "weights", "protocol", "masks"):
        value = defaults.get(name)
        is_name = (name == "protocol" and str(value).lower() in BUILT_IN) or (
            name == "masks" and not str(value).startswith(".")
        )
        if value and not is_name:
            defaults[name] = os.path.join(path.parent, os.path.expanduser(value))
    return Project(path, defaults, has_tables)


def _file_type() -> Any:
    in_yaml: dict[Any, Any] = {PathLike: str, Names: str | list[str]}
    fields = [
        (name, in_yaml.get(kind, kind) | None, None) for name, (kind, _) in OPTIONS.items() if name not in _NO_DEFAULT
    ]
    return msgspec.defstruct("Project", [*fields, ("tables", dict | None, None)], forbid_unknown_fields=True)
