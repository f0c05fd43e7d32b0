"""Fingerprints of files and of pixels. They detect change; they are not a defence against forgery."""

import io
from pathlib import Path
from typing import NamedTuple

import numpy as np
import xxhash

from splateval.images.formats import read_size, reading_errors


class FileInfo(NamedTuple):
    size: tuple[int, int]
    bytes: int
    hash: str


def inspect_file(path: Path, with_hash: bool = True) -> FileInfo:
    with reading_errors(path), path.open("rb") as file:
        size = read_size(path, file)
        file.seek(0)
        digest = xxhash.xxh3_128()
        while with_hash and (chunk := file.read(1 << 20)):
            digest.update(chunk)
        return FileInfo(size, file.tell(), digest.hexdigest())


def inspect_bytes(name: str, data: bytes) -> FileInfo:
    """The same for a file that is not on disk, such as a member of an archive."""
    with reading_errors(name):
        return FileInfo(read_size(name, io.BytesIO(data)), len(data), bytes_hash(data))


def bytes_hash(data: bytes) -> str:
    return xxhash.xxh3_128_hexdigest(data)


def pixels_hash(pixels: np.ndarray, data_range: float) -> str:
    digest = xxhash.xxh3_128(f"{pixels.shape} {pixels.dtype} {data_range:g} ".encode())
    digest.update(np.ascontiguousarray(pixels).data)
    return digest.hexdigest()
