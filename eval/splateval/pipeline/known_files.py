"""Remembers fingerprints, so that a run with nothing to do need not read gigabytes of images."""

import os
import time
from contextlib import suppress
from pathlib import Path

import msgspec

from splateval.errors import StorageError
from splateval.files import write_atomically
from splateval.images.fingerprints import FileInfo, bytes_hash, inspect_file
from splateval.machine import cache_folder

_SETTLED_NANOSECONDS = 3_000_000_000  # longer than the coarsest clock of any file system

_Memory = dict[str, tuple[str, FileInfo]]


class KnownFiles:
    """The files of one method. A file counts as unchanged while its inode and both of its times are.

    A program can set the modification time back, but not the time of the last status change.
    Windows has no such time, so there every file is read.
    """

    def __init__(self, folder: Path, trusted: bool) -> None:
        self._path = cache_folder() / "fingerprints" / bytes_hash(os.fsencode(os.path.abspath(folder)))
        self._old: _Memory = {}
        self._new: _Memory = {}
        if trusted and os.name == "posix":
            with suppress(OSError, msgspec.DecodeError):
                self._old = msgspec.msgpack.decode(self._path.read_bytes(), type=_Memory)

    def recall(self, path: Path) -> FileInfo | None:
        with suppress(KeyError, OSError):
            stamp, info = self._old[name := str(path)]
            if stamp == _stamp(os.stat(name)):
                self._new[name] = stamp, info
                return info
        return None

    def inspect(self, path: Path) -> FileInfo:
        with suppress(OSError):  # `inspect_file` names the cause
            status, now = path.stat(), time.time_ns()
            # A second write within the same tick of the clock would leave no trace.
            if now - max(status.st_ctime_ns, status.st_mtime_ns) > _SETTLED_NANOSECONDS:
                self._new[str(path)] = _stamp(status), inspect_file(path)
                return self._new[str(path)][1]
        return inspect_file(path)

    def save(self) -> None:
        if self._new != self._old and os.name == "posix":
            with suppress(StorageError, UnicodeError):  # the cache only saves time
                write_atomically({self._path: msgspec.msgpack.encode(self._new)})


def _stamp(status: os.stat_result) -> str:
    return f"{status.st_dev} {status.st_ino} {status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
