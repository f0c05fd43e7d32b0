"""PNG files that say what they were made from, so that a run can tell its own, current images from all others."""

import os
import struct
import zlib
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import xxhash

if TYPE_CHECKING:
    import numpy as np

_HEADER = 33  # the signature and the IHDR chunk
_KEYWORD = b"tEXtsplateval\0"
_END = b"IEND\xaeB`\x82"


class Stamp(NamedTuple):
    """`key` is None in another program's file."""

    key: str | None
    is_whole: bool


def key_of(*facts: object) -> str:
    return xxhash.xxh3_128_hexdigest(ascii(facts).encode())


def stamped_png(pixels: "np.ndarray", key: str) -> bytes:
    import imagecodecs

    kinds = imagecodecs.PNG
    png = imagecodecs.png_encode(pixels.copy(), level=1, strategy=kinds.STRATEGY.RLE, filter=kinds.FILTER.UP)
    chunk = _KEYWORD + key.encode()
    text = struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk))
    return b"".join([png[:_HEADER], text, png[_HEADER:]])


def read_stamp(path: Path) -> Stamp | None:
    """None if there is no such file."""
    try:
        with path.open("rb") as file:
            chunk = file.read(_HEADER + 4 + len(_KEYWORD) + 32)[_HEADER + 4 :]
            file.seek(max(0, file.seek(0, os.SEEK_END) - len(_END)))
            is_whole = file.read() == _END
    except (FileNotFoundError, NotADirectoryError):
        return None
    key = chunk.removeprefix(_KEYWORD).decode("latin-1") if chunk.startswith(_KEYWORD) else None
    return Stamp(key, is_whole)
