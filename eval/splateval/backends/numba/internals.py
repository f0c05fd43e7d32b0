"""All use of numba's private API: a cache of machine code that stands in for numba's own.

numba's cache has no checksums, and its numbered files get mixed up when two kinds of CPU write at
once. It also imports the whole compiler and SciPy before it loads anything, which takes 0.3 s.
"""

import pickle
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import llvmlite
import numba
import numpy as np
from xxhash import xxh3_64_hexdigest

from splateval.backends.numba.cache import code_folder, read_code, write_code


class _CodeCache:
    """One file for each function, signature and kind of CPU."""

    def __init__(self, function: Callable[..., Any]) -> None:
        from numba.core.compiler import CompileResult
        from numba.core.runtime import rtsys
        from numba.core.serialize import dumps

        self._function = function
        self._reduce, self._rebuild, self._dumps = CompileResult._reduce, CompileResult._rebuild, dumps
        self._start_runtime = rtsys.initialize
        self.cache_path = code_folder(function.__module__)

    def _path(self, signature: Any, codegen: Any) -> Path:
        closure = self._dumps([cell.cell_contents for cell in self._function.__closure__ or ()])
        versions = numba.__version__, llvmlite.__version__, np.__version__, numba.config.BOUNDSCHECK
        key = self._function.__code__.co_firstlineno, str(signature), closure, codegen.magic_tuple(), versions
        return self.cache_path / f"{self._function.__name__}-{xxh3_64_hexdigest(repr(key).encode())}.bin"

    def load_overload(self, signature: Any, context: Any) -> Any:
        with suppress(Exception):  # whatever is wrong, compiling again is right
            if code := read_code(self._path(signature, context.codegen())):
                self._start_runtime(context)
                return self._rebuild(context, *pickle.loads(code))
        return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with suppress(Exception):
            if not compiled.library.has_dynamic_globals:  # addresses that hold only in this process
                write_code(self._path(signature, compiled.codegen), self._dumps(self._reduce(compiled)))


def cached_njit(function: Callable[..., Any], **options: Any) -> Any:
    """`numba.njit` with our cache, or with numba's own if its internals have changed."""
    compiled = numba.njit(**options)(function)
    with suppress(ImportError, AttributeError):
        if hasattr(compiled._cache, "load_overload"):
            compiled._cache = _CodeCache(function)
            return compiled
    config: Any = numba.config
    previous, config.CACHE_DIR = config.CACHE_DIR, str(code_folder(function.__module__))
    try:
        return numba.njit(cache=True, **options)(function)
    except RuntimeError:  # numba found no folder to write to
        return compiled
    finally:
        config.CACHE_DIR = previous
