"""Sizes and samples of each file format. The content decides the format, not the suffix."""

import io
import math
import struct
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

import imagecodecs
import numpy as np

from splateval.errors import ImageError

MAX_PIXELS = 250_000_000

_ORIENTATION = 274


class Samples(NamedTuple):
    """`values` is (height, width, channels). With `alpha` ("straight" or "premultiplied"), it comes last."""

    values: np.ndarray
    alpha: str | None = None
    lossy: bool = False
    rotated: bool = False
    largest: int | None = None  # where the file has fewer bits than the array's type


class _Png:
    def size(self, file: BinaryIO) -> tuple[int, int]:
        name, width, height = struct.unpack(">4sII", file.read(24)[12:])
        if name != b"IHDR":
            raise ValueError("no PNG header")
        return width, height

    def decode(self, data: bytes) -> Samples:
        values = np.atleast_3d(imagecodecs.png_decode(data))
        rotated = b"eXIf" in data[: data.find(b"IDAT")] and _is_rotated(_Pillow("Png").open(io.BytesIO(data)))
        return Samples(values, "straight" if values.shape[2] in (2, 4) else None, rotated=rotated)


def _is_rotated(image: Any) -> bool:
    return image.getexif().get(_ORIENTATION, 1) > 1


class _Pillow:
    def __init__(self, plugin: str) -> None:
        self._plugin = plugin

    def open(self, file: BinaryIO) -> Any:
        """The plugin itself, since `Image.open` has a lower, global pixel limit."""
        return getattr(import_module(f"PIL.{self._plugin}ImagePlugin"), f"{self._plugin}ImageFile")(file)

    def size(self, file: BinaryIO) -> tuple[int, int]:
        return self.open(file).size

    def decode(self, data: bytes) -> Samples:
        image = self.open(io.BytesIO(data))
        mode = "RGBA" if image.has_transparency_data else "RGB"
        values = np.asarray(image if image.mode == mode else image.convert(mode))
        lossy = self._plugin == "Jpeg" or (self._plugin == "WebP" and b"VP8L" not in data.partition(b"VP8 ")[0])
        return Samples(values, "straight" if mode == "RGBA" else None, lossy, _is_rotated(image))


class _Tiff:
    def size(self, file: BinaryIO) -> tuple[int, int]:
        import tifffile

        with tifffile.TiffFile(file) as tiff:
            series = tiff.series[0]
            return _size_of(self._arrange(np.broadcast_to(0, series.shape), series))

    def decode(self, data: bytes) -> Samples:
        import tifffile

        with tifffile.TiffFile(io.BytesIO(data)) as tiff:
            series = tiff.series[0]
            values, page = self._arrange(series.asarray(), series), series.keyframe
            kinds = tifffile.PHOTOMETRIC
            largest = 2**page.bitspersample - 1 if values.dtype.kind in "ub" else None
            if page.photometric == kinds.PALETTE and page.colormap is not None:
                values, largest = (page.colormap.T[values[..., 0].astype(int)] >> 8).astype(np.uint8), 255
            elif page.photometric == kinds.MINISWHITE and largest:
                values = (largest - values).astype(values.dtype)
            elif (
                page.photometric not in (kinds.MINISBLACK, kinds.RGB) and page.compression != tifffile.COMPRESSION.JPEG
            ):
                raise ValueError(f"its colour space is {kinds(page.photometric).name}, not RGB or grey")
            alpha = {(1,): "premultiplied", (2,): "straight"}.get(tuple(page.extrasamples))
            rotated = page.tags.valueof(_ORIENTATION, 1) > 1
            return Samples(values, alpha, page.compression == tifffile.COMPRESSION.JPEG, rotated, largest)

    def _arrange(self, values: np.ndarray, series: Any) -> np.ndarray:
        if series.kind == "shaped" and series.axes == "QYX":  # an array saved with no word on its axes
            return _channels_last(values)
        values = np.moveaxis(values, (series.axes.index("Y"), series.axes.index("X")), (0, 1))
        return values.reshape(*values.shape[:2], math.prod(values.shape[2:]))


class _Npy:
    def size(self, file: BinaryIO) -> tuple[int, int]:
        npy = np.lib.format
        read_header = npy.read_array_header_1_0 if npy.read_magic(file) == (1, 0) else npy.read_array_header_2_0
        return _size_of(_channels_last(np.broadcast_to(0, read_header(file)[0])))

    def decode(self, data: bytes) -> Samples:
        return Samples(_channels_last(np.load(io.BytesIO(data), allow_pickle=False)))


def _size_of(values: np.ndarray) -> tuple[int, int]:
    return values.shape[1], values.shape[0]


def _channels_last(values: np.ndarray) -> np.ndarray:
    """The channels are the last axis, unless the first is the shortest and the last is too long for colours."""
    values = values[0] if values.ndim == 4 and len(values) == 1 else values
    if values.ndim not in (2, 3):
        raise ValueError(f"an array of shape {values.shape} is not one image")
    if values.ndim == 3 and values.shape[2] > 4 and len(values) < min(values.shape[1:]):
        return np.moveaxis(values, 0, 2)
    return np.atleast_3d(values)


_FORMATS: dict[tuple[bytes, ...], _Png | _Pillow | _Tiff | _Npy] = {
    (b"\x89PNG",): _Png(),
    (b"\xff\xd8",): _Pillow("Jpeg"),
    (b"BM",): _Pillow("Bmp"),
    (b"RIFF",): _Pillow("WebP"),
    (b"II", b"MM"): _Tiff(),
    (b"\x93NUM",): _Npy(),
}


def _format_of(start: bytes) -> _Png | _Pillow | _Tiff | _Npy:
    for signatures, reader in _FORMATS.items():
        if start.startswith(signatures):
            return reader
    raise ValueError("not a PNG, JPEG, BMP, WebP, TIFF or .npy file" if start else "the file is empty")


@contextmanager
def reading_errors(path: Path) -> Iterator[None]:
    """Decoders raise all kinds of exceptions for a damaged file."""
    try:
        yield
    except ImageError:
        raise
    except Exception as error:
        cause = getattr(error, "strerror", None) or str(error) or type(error).__name__
        raise ImageError(f"{path} cannot be read ({cause}). If it is damaged or cut short, save it again.") from error


def read_size(path: Path, file: BinaryIO) -> tuple[int, int]:
    """Width and height, from the header alone."""
    reader = _format_of(file.read(4))
    file.seek(0)
    width, height = reader.size(file)
    if not 0 < width * height <= MAX_PIXELS:
        raise ImageError(
            f"{path} is {width}x{height}; an image has 1 to {MAX_PIXELS:,} pixels. Crop it or scale it down."
        )
    return width, height


def decode(path: Path, data: bytes) -> Samples:
    with reading_errors(path):
        read_size(path, io.BytesIO(data))
        return _format_of(data[:4]).decode(data)
