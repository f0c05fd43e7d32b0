"""Tells Gaussian files from others, and reads any of them. The content decides the format, except for .splat."""

import os
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import xxhash

from splateval.errors import InputError
from splateval.files import hash_into
from splateval.scenes.cameras.reading import refuse_lfs_pointer

if TYPE_CHECKING:
    from splateval.splats.gaussians import Gaussians

_SUFFIXES = (".ply", ".spz", ".sog", ".splat")
_PLY = (b"ply\n", b"ply\r")
_MAX_MEMBER = 1 << 29  # no image of a SOG within the limit on Gaussians is larger


def is_gaussian_file(path: Path) -> bool:
    """By its name. An unpacked SOG is its folder or its meta.json."""
    if os.path.isdir(path):
        return os.path.isfile(path / "meta.json") and os.path.isfile(path / "means_l.webp")
    return path.suffix.lower() in _SUFFIXES or path.name == "meta.json"


def check_file(path: Path) -> None:
    """Refuses what shows without reading the Gaussians, such as another kind of model."""
    from splateval.splats.ply import check_ply

    with _reading_errors(path):
        _refuse_deformed(path)
        for member in _members(path):
            refuse_lfs_pointer(member)
            with member.open("rb") as file:
                if file.peek(4).startswith(_PLY):
                    check_ply(file)


def read_gaussians(path: Path) -> "Gaussians":
    import numpy as np

    check_file(path)
    with _reading_errors(path), np.errstate(all="ignore"):  # overflow shows as values that are not finite
        gaussians = _read(path)
        broken = np.zeros(gaussians.count, bool)
        for row in gaussians.table:
            broken |= ~np.isfinite(row[: gaussians.count])
    if broken.any():
        raise InputError(
            f"{path} has NaN or infinite values in {broken.sum():,} of its {len(broken):,} Gaussians, first in number"
            f" {broken.argmax()}. Remove those Gaussians, or use an earlier checkpoint."
        )
    return gaussians


def size_and_hash(path: Path) -> tuple[int, str]:
    """Of all the files that make up the model."""
    size, digest = 0, xxhash.xxh3_128()
    with _reading_errors(path):
        for member in _members(path):
            with member.open("rb") as file:
                size += hash_into(digest, file)
    return size, digest.hexdigest()


def _unpacked_sog(path: Path) -> Path | None:
    if path.is_dir():
        return path
    return path.parent if path.name == "meta.json" else None


def _members(path: Path) -> list[Path]:
    if not (folder := _unpacked_sog(path)):
        return [path]
    from splateval.splats.sog import read_meta

    return [folder / Path(name).name for name in ("meta.json", *read_meta((folder / "meta.json").read_bytes()).files)]


def _read(path: Path) -> "Gaussians":
    from splateval.splats import ply, sog, splat, spz
    from splateval.splats.gaussians import FormatError

    if folder := _unpacked_sog(path):
        return sog.read_sog(lambda name: (folder / Path(name).name).read_bytes())
    with path.open("rb") as file:
        start = file.read(4)
        file.seek(0)
        if not start:
            raise FormatError("is empty. Copy it again")
        if start in _PLY:
            return ply.read_ply(file)
        if path.suffix.lower() == ".splat":
            return splat.read_splat(file.read())
        if start.startswith((b"NGSP", b"\x1f\x8b")):
            return spz.read_spz(file.read())
        if start == b"PK\x03\x04":
            with zipfile.ZipFile(file) as archive:
                return sog.read_sog(lambda name: _read_member(archive, name))
    raise FormatError("is not a PLY, SPZ, SOG or .splat file. Export the model in one of these formats")


def _read_member(archive: zipfile.ZipFile, name: str) -> bytes:
    for member in archive.infolist():
        if member.filename.rpartition("/")[2] == name and member.file_size <= _MAX_MEMBER:
            return archive.read(member)
    raise ValueError(f"it holds no {name}")


def _refuse_deformed(path: Path) -> None:
    """The PLY of these models looks like any other, but holds only the Gaussians at rest."""
    folder = path.absolute().parent
    for network in (folder / "deformation.pth", folder.parent.parent / "deform" / folder.name / "deform.pth"):
        if network.is_file():
            raise InputError(
                f"{path} belongs to a 4D model, which {network.name} moves with time."
                " Render it with its own code, and score those images."
            )


@contextmanager
def _reading_errors(path: Path) -> Iterator[None]:
    """Decoders raise all kinds of exceptions for a damaged file."""
    try:
        yield
    except InputError:
        raise
    except MemoryError as error:
        raise InputError(f"{path} does not fit into memory, at up to 350 bytes for each Gaussian.") from error
    except Exception as error:
        from splateval.splats.gaussians import FormatError

        if isinstance(error, FormatError):
            raise InputError(f"{path} {error}.") from error
        if isinstance(error, OSError) and error.filename:
            raise InputError(f"cannot read {error.filename}: {error.strerror}. Check the path.") from error
        raise InputError(f"{path} is damaged or truncated ({error}). Copy or export it again.") from error
