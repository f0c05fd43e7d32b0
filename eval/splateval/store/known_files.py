"""Remembers fingerprints, so that a run with nothing to do need not read gigabytes of images."""

import os
import time
from contextlib import suppress
from pathlib import Path

import msgspec
import xxhash

from splateval.errors import StorageError
from splateval.files import FileInfo, write_atomically
from splateval.machine import cache_folder

_SETTLED_NANOSECONDS = 3_000_000_000  # longer than the coarsest clock of any file system


_Memory = dict[str, tuple[str, FileInfo]]


class KnownFiles:
    """The files of one method. A file counts as unchanged while its inode and both of its times are.

    A program can set the modification time back, but not the time of the last status change.
    Windows has no such time, so there every file is read.
    """

    def __init__(self, folder: Path, trusted: bool = True) -> None:
        self._path = cache_folder() / "fingerprints" / xxhash.xxh3_128_hexdigest(os.fsencode(os.path.realpath(folder)))
        self._old: _Memory = {}
        self._new: _Memory = {}
        if trusted and os.name == "posix":
            with suppress(OSError, msgspec.DecodeError):
                self._old = msgspec.msgpack.decode(self._path.read_bytes(), type=_Memory)

    def recall(self, path: Path | str) -> FileInfo | None:
        with suppress(KeyError, OSError):
            identity, stamp = _identify(os.stat(path))
            if self._old[identity][0] == stamp:
                self._new[identity] = self._old[identity]
                return self._old[identity][1]
        return None

    def inspect(self, path: Path) -> FileInfo:
        with suppress(OSError):  # reading the file names the cause
            status, now = path.stat(), time.time_ns()
            # A second write within the same tick of the clock would leave no trace.
            if now - max(status.st_ctime_ns, status.st_mtime_ns) > _SETTLED_NANOSECONDS:
                identity, stamp = _identify(status)
                self._new[identity] = stamp, read_file(path)
                return self._new[identity][1]
        return read_file(path)

    def save(self) -> None:
        if not self._new.items() <= self._old.items() and os.name == "posix":
            with suppress(StorageError):  # the cache only saves time
                write_atomically({self._path: msgspec.msgpack.encode(self._new)})


def read_file(path: Path) -> FileInfo:
    """Imported late, since decoders need not load for files that are all known."""
    from splateval.images.fingerprints import inspect_file

    return inspect_file(path)


def _identify(status: os.stat_result) -> tuple[str, str]:
    return f"{status.st_dev} {status.st_ino}", f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
