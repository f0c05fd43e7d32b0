"""Writes files whole or not at all, and hashes them."""

import os
import shutil
import threading
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO, NamedTuple

from splateval.errors import StorageError

if TYPE_CHECKING:
    from xxhash import xxh3_128


class FileInfo(NamedTuple):
    """`size` is an image's width and height."""

    size: tuple[int, int]
    bytes: int
    hash: str


def hash_into(digest: "xxh3_128", file: BinaryIO) -> int:
    """Reads the file from its start, a block at a time, and returns its length."""
    file.seek(0)
    while block := file.read(1 << 20):
        digest.update(block)
    return file.tell()


@contextmanager
def drafted(path: Path, *, locked: bool = False) -> Iterator[Path]:
    """Yields a draft to write, which takes the place of `path` if all goes well.

    With a lock held, drafts have fixed names, and a killed writer's are reused by the next.
    """
    target = Path(os.path.realpath(path))
    if os.path.exists(target) and not os.path.isfile(target):
        raise StorageError(f"{path} is not a regular file. Name a file to write to.")
    owner = "" if locked else f".{os.getpid()}-{threading.get_ident()}"
    draft = target.with_name(f".{target.name}{owner}.tmp")
    try:
        draft.parent.mkdir(parents=True, exist_ok=True)
        yield draft
        with suppress(OSError):
            shutil.copymode(target, draft)
        draft.replace(target)
    except OSError as error:
        raise StorageError(f"cannot write {path}: {error.strerror}. Check the path and the free space.") from error
    finally:
        with suppress(OSError):
            draft.unlink()


def write_atomically(contents: Mapping[Path, bytes], *, locked: bool = False) -> None:
    """No file is replaced until all are on disk, so a full disk changes nothing. They are replaced in order."""
    with ExitStack() as drafts:
        for path in reversed(list(contents)):
            with drafts.enter_context(drafted(path, locked=locked)).open("wb") as file:
                file.write(contents[path])
                file.flush()
                os.fsync(file.fileno())
