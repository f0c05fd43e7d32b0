"""No output replaces an input, stored results or a baseline."""

import os
import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from splateval.errors import InputError, StorageError
from splateval.store.folder import read_json

_RESULT_FILE = re.compile(r"(results|per_view|evaluation)(_.+)?\.json")


def check_output(path: Path, inputs: Iterable[Path] = ()) -> None:
    """Call it before any work, with the files that the command reads."""
    if not os.path.isfile(path):
        return
    for source in inputs:
        with suppress(OSError):
            if path.samefile(source):
                raise InputError(f"{path} is one of the inputs. Write to another file.")
    if kind := _stored_kind(Path(os.path.realpath(path))):
        raise InputError(f"{path} holds {kind}. Write to another file.")


def _stored_kind(path: Path) -> str | None:
    """Our own earlier output, such as a table in results.json, may be replaced."""
    try:
        document = read_json(path) or {}
    except StorageError:
        return None
    if {"format_version", "scenes", "protocol"} <= document.keys():
        return "a baseline"
    if {"format_version", "scene", "protocol"} <= document.keys():
        return "results"
    by_method = document and all(isinstance(values, dict) for values in document.values())
    return "results" if by_method and _RESULT_FILE.fullmatch(path.name) else None
