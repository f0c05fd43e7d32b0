"""What the readers of datasets and models share."""

import struct
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from splateval.errors import InputError


def refuse_lfs_pointer(path: Path) -> None:
    with suppress(OSError), path.open("rb") as file:
        if file.read(64).startswith(b"version https://git-lfs"):
            raise InputError(f"{path} is a Git LFS pointer, not the file itself. Run `git lfs pull`.")


@contextmanager
def reading(path: Path, kind: str) -> Iterator[None]:
    """Turns a parser's exceptions into an error that names the file."""
    refuse_lfs_pointer(path)
    try:
        yield
    except (InputError, MemoryError):
        raise
    except (OSError, ValueError, LookupError, TypeError, ArithmeticError, RecursionError, struct.error) as error:
        if isinstance(error, OSError) and error.strerror:
            raise InputError(f"cannot read {path}: {error.strerror}. Check the path.") from error
        raise InputError(f"{path} is not {kind}, or is truncated ({error}). Copy or write it again.") from error
