"""Archives of predictions, as nerfbaselines writes them. Their images are unpacked for as long as the process lives."""

import atexit
import os
import shutil
import threading
import zlib
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import IO, NamedTuple

from splateval.errors import ImageError
from splateval.scenes.patterns import IMAGE_SUFFIXES

ARCHIVE_SUFFIXES = (".tar.gz", ".tgz", ".tar", ".zip")
_FOLDERS = ("color", "gt-color", "mask")
# Image files hardly shrink in an archive, so one that grows far beyond this holds something else.
_MOST_GROWTH, _SPARE_BYTES = 50, 1 << 28

_lock = threading.Lock()
_unpacked: dict[tuple[str, int, int], Path] = {}


class Archive(NamedTuple):
    path: Path
    unpacked: Path


def unpack(path: Path) -> Archive:
    import tarfile
    import tempfile
    import zipfile

    try:
        status = path.stat()
        key = (os.path.realpath(path), status.st_size, status.st_ctime_ns)
        with _lock:
            if key not in _unpacked:
                folder = Path(tempfile.mkdtemp(prefix="splateval-"))
                atexit.register(shutil.rmtree, folder, ignore_errors=True)
                _copy_images(path, folder, status.st_size * _MOST_GROWTH + _SPARE_BYTES)
                _unpacked[key] = folder
    except (OSError, EOFError, RuntimeError, zlib.error, tarfile.TarError, zipfile.BadZipFile) as error:
        raise ImageError(f"{path} cannot be unpacked ({error}). If it is cut short, copy it again.") from error
    return Archive(path, _unpacked[key])


def _copy_images(path: Path, folder: Path, room: int) -> None:
    for name, size, content in _files(path):
        parts = PurePosixPath(name).parts
        if parts and parts[0].startswith("predictions"):  # the folder itself was packed
            parts = parts[1:]
        is_image = len(parts) > 1 and parts[0] in _FOLDERS and name.lower().endswith(IMAGE_SUFFIXES)
        if ".." in parts or "\\" in name or not (is_image or parts == ("info.json",)):
            continue
        room -= size
        if room < 0:
            raise ImageError(f"{path} unpacks to over {_MOST_GROWTH} times its size. Unpack it yourself.")
        target = folder.joinpath(*parts)
        target.parent.mkdir(parents=True, exist_ok=True)
        with target.open("wb") as file:
            shutil.copyfileobj(content, file)


def _files(path: Path) -> Iterator[tuple[str, int, IO[bytes]]]:
    """Regular files only: no links and no devices."""
    import tarfile
    import zipfile

    if path.suffix == ".zip":
        with zipfile.ZipFile(path) as zipped:
            for info in zipped.infolist():
                with zipped.open(info) as content:
                    yield info.filename, info.file_size, content
        return
    with tarfile.open(path) as tar:
        for member in tar:
            if member.isfile() and (file := tar.extractfile(member)):
                yield member.name, member.size, file
        # tarfile takes a cut between two members for the end. Reading on checks the compressed stream's own end.
        if tar.fileobj and not tar.fileobj.read(1 << 20):
            raise EOFError("it has no end marker")
