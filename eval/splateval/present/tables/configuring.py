"""One config file serves tables, figures and reports. Each takes its own fields from it."""

import os
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from splateval.config import read_config
from splateval.errors import InputError
from splateval.present.figures.config import FigureConfig
from splateval.study.config import StudyConfig

Config = TypeVar("Config", bound=StudyConfig)


def make_config(
    kind: type[Config], path: Path | None, section: str | None, options: dict[str, Any], defaults: dict[str, Any]
) -> Config:
    """`options` override the file, which overrides the project's `defaults`. Paths in the file count from it."""
    fields = {name: defaults[name] for name in ("split", "protocol") if defaults.get(name)}
    if path:
        stored, blank = read_config(path, FigureConfig, section), FigureConfig()
        stored.paths = [os.path.join(path.parent, os.path.expanduser(given)) for given in stored.paths]
        changed = [name for name in stored.__struct_fields__ if getattr(stored, name) != getattr(blank, name)]
        fields |= {name: msgspec.to_builtins(getattr(stored, name)) for name in changed}
    for name, value in options.items():
        if isinstance(fields.get(name), dict) and isinstance(value, list) and value:
            fields[name] = _narrowed(fields[name], value)
        elif value != []:
            fields[name] = value
    try:
        return msgspec.convert({name: fields[name] for name in kind.__struct_fields__ if name in fields}, kind)
    except msgspec.ValidationError as error:
        raise InputError(f"wrong option: {error}.") from error


def _narrowed(configured: dict[str, Any], names: list[str]) -> dict[str, Any]:
    """Names from the command line, with the settings that the config has for them. Either may hold wildcards."""
    chosen: dict[str, Any] = {}
    for name in names:
        chosen |= {key: value for key, value in configured.items() if "*" in name and fnmatchcase(key, name)}
        fitting = [value for key, value in configured.items() if fnmatchcase(name.lower(), key.lower())]
        chosen[name] = configured.get(name, fitting[0] if fitting else None)
    return chosen
