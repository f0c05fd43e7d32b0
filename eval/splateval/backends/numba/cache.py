"""The files that hold compiled code. Importable without numba, to ask whether any is there."""

import os
import re
import shutil
import sys
import time
import uuid
from contextlib import suppress
from functools import cache
from pathlib import Path

from xxhash import xxh3_64_hexdigest, xxh3_128_digest

from splateval.machine import cache_folder

_ROOT = Path(__file__).parents[3]
_IMPORT = re.compile(r"^from (splateval[\w.]*) import (\([^)]*\)|.*)", re.MULTILINE)
_DECORATORS = "splateval.backends.numba.jit"  # nothing that it imports ends up in a kernel
_CHECKSUM_BYTES = 16
_UNUSED_SECONDS = 30 * 24 * 3600


@cache
def _source(module: str) -> str:
    """The text of one of our modules. Empty for a package, and for a name that is no module."""
    path = _ROOT.joinpath(*module.split(".")).with_suffix(".py")
    return path.read_text("utf-8") if path.is_file() else ""


@cache
def _build_id(module: str) -> str:
    """A hash of the module and of all ours that it imports: numba itself overlooks changes in the latter."""
    sources, waiting = {}, [module]
    while waiting:
        name = waiting.pop()
        if name in sources or not _source(name):
            continue
        sources[name] = _source(name)
        if name != _DECORATORS:
            for parent, members in _IMPORT.findall(sources[name]):
                waiting.append(parent)
                if not _source(parent):
                    waiting += [f"{parent}.{member}" for member in re.findall(r"\w+", members)]
    return xxh3_64_hexdigest(repr((sys.version, sorted(sources.items()))).encode())


def code_folder(module: str) -> Path:
    return cache_folder() / "kernels" / f"{module.rpartition('.')[2]}-{_build_id(module)}"


def is_compiled(module: str) -> bool:
    """Whether kernels of this module, given by its full name, have been compiled before."""
    folder = code_folder(module)
    return os.path.isdir(folder) and any(folder.glob("*"))  # a full disk leaves it empty


def read_code(path: Path) -> bytes | None:
    """None if the file is missing or damaged: damaged machine code would crash the process."""
    try:
        content = path.read_bytes()
    except OSError:
        return None
    with suppress(OSError):
        os.utime(path.parent)  # marks the folder as in use
    checksum, code = content[:_CHECKSUM_BYTES], content[_CHECKSUM_BYTES:]
    return code if checksum == xxh3_128_digest(code) else None


def write_code(path: Path, code: bytes) -> None:
    """Does nothing where the cache is full or read-only, since the code is in memory anyway."""
    draft = path.with_name(f"{uuid.uuid4().hex}.tmp")
    with suppress(OSError):
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            draft.write_bytes(xxh3_128_digest(code) + code)
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
            _prune(path.parents[1])


def _prune(kernels: Path) -> None:
    for folder in kernels.iterdir():
        if folder.stat().st_mtime < time.time() - _UNUSED_SECONDS:
            shutil.rmtree(folder, ignore_errors=True)
