"""Fingerprints of files and of pixels. They detect change; they are not a defence against forgery."""

from pathlib import Path

import numpy as np
import xxhash

from splateval.files import FileInfo, hash_into
from splateval.images.formats import read_size, reading_errors
from splateval.scenes.patterns import is_video


def inspect_file(path: Path) -> FileInfo:
    """A video's size is left at zero, since `video.probe` finds it."""
    with reading_errors(path), path.open("rb") as file:
        size, digest = (0, 0) if is_video(path) else read_size(path, file), xxhash.xxh3_128()
        length = hash_into(digest, file)
    return FileInfo(size, length, digest.hexdigest())


def bytes_hash(data: bytes) -> str:
    return xxhash.xxh3_128_hexdigest(data)


def pixels_hash(pixels: np.ndarray, data_range: float) -> str:
    digest = xxhash.xxh3_128(f"{pixels.shape} {pixels.dtype} {data_range:g} ".encode())
    digest.update(np.ascontiguousarray(pixels).data)
    return digest.hexdigest()
