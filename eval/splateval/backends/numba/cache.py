"""Where compiled code is kept. Importable without numba, to ask whether any is there."""

import hashlib
import sys
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from splateval.machine import cache_folder


@cache
def _build_id() -> str:
    # numba notices a change only in a kernel's own file, not in the files that it calls.
    sources = sorted(Path(__file__).parents[1].rglob("*.py"))
    numba = find_spec("numba")
    if numba and numba.origin:
        sources.append(Path(numba.origin))
    stamps = [(str(source), source.stat().st_mtime_ns) for source in sources]
    return hashlib.sha256(repr((sys.version, stamps)).encode()).hexdigest()[:16]


def code_folder() -> Path:
    return cache_folder() / "kernels" / _build_id()


def is_compiled(module: str) -> bool:
    """Whether the kernels of one module of this package (or of any, with *) have been compiled before."""
    return any(code_folder().glob(f"*/{module}.*.nbi"))
