"""Writes files whole or not at all."""

import os
import shutil
import threading
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from splateval.errors import StorageError


def write_atomically(contents: Mapping[Path, bytes], *, locked: bool = False) -> None:
    """No file is replaced until all are on disk, so a full disk changes nothing.

    With a lock held, drafts have fixed names, and a killed writer's are reused by the next.
    """
    for device in [path for path in contents if path.is_char_device() or path.is_fifo()]:
        raise StorageError(f"{device} is not a regular file. Name a file to write to.")
    owner = "" if locked else f".{os.getpid()}-{threading.get_ident()}"
    targets = {path: Path(os.path.realpath(path)) for path in contents}
    drafts = {path: target.with_name(f".{target.name}{owner}.tmp") for path, target in targets.items()}
    try:
        for path, draft in drafts.items():
            draft.parent.mkdir(parents=True, exist_ok=True)
            with draft.open("wb") as file:
                file.write(contents[path])
                file.flush()
                os.fsync(file.fileno())
            with suppress(OSError):
                shutil.copymode(path, draft)
        for path, draft in drafts.items():
            draft.replace(targets[path])
    except OSError as error:
        raise StorageError(f"cannot write {path}: {error.strerror}. Check the path and the free space.") from error
    finally:
        for draft in drafts.values():
            with suppress(OSError):
                draft.unlink()
