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

# Up to four channels count as one value per pixel. Beyond that, every band counts.
MAX_VALUES = 250_000_000
MAX_BANDS = 512

_ORIENTATION = 274

Shape = tuple[int, ...]


class Samples(NamedTuple):
    """`values` is (height, width, channels). With `alpha` ("straight" or "premultiplied"), it comes last.

    `orientation` is the EXIF tag, where 1 is upright.
    """

    values: np.ndarray
    alpha: str | None = None
    lossy: bool = False
    orientation: int = 1
    largest: int | None = None  # where the file has fewer bits than the array's type


class _Png:
    def shape(self, file: BinaryIO) -> Shape:
        name, width, height = struct.unpack(">4sII", file.read(24)[12:])
        if name != b"IHDR":
            raise ValueError("no PNG header")
        return height, width

    def decode(self, data: bytes) -> Samples:
        values = np.atleast_3d(imagecodecs.png_decode(data))
        has_exif = b"eXIf" in data[: data.find(b"IDAT")]
        orientation = _orientation(_Pillow("Png").open(io.BytesIO(data))) if has_exif else 1
        return Samples(values, "straight" if values.shape[2] in (2, 4) else None, orientation=orientation)


def _orientation(image: Any) -> int:
    tag = image.getexif().get(_ORIENTATION)
    return tag if tag in range(1, 9) else 1


class _Pillow:
    def __init__(self, plugin: str) -> None:
        self._plugin = plugin

    def open(self, file: BinaryIO) -> Any:
        """The plugin itself, since `Image.open` has a lower, global pixel limit."""
        return getattr(import_module(f"PIL.{self._plugin}ImagePlugin"), f"{self._plugin}ImageFile")(file)

    def shape(self, file: BinaryIO) -> Shape:
        return self.open(file).size[::-1]

    def decode(self, data: bytes) -> Samples:
        image = self.open(io.BytesIO(data))
        mode = "RGBA" if image.has_transparency_data else "RGB"
        values = np.asarray(image if image.mode == mode else image.convert(mode))
        lossy = self._plugin == "Jpeg" or (self._plugin == "WebP" and b"VP8L" not in data.partition(b"VP8 ")[0])
        return Samples(values, "straight" if mode == "RGBA" else None, lossy, _orientation(image))


class _Tiff:
    def shape(self, file: BinaryIO) -> Shape:
        import tifffile

        with tifffile.TiffFile(file) as tiff:
            series = tiff.series[0]
            return self._arrange(np.broadcast_to(0, series.shape), series).shape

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
            orientation = int(page.tags.valueof(_ORIENTATION, 1))
            return Samples(values, alpha, page.compression == tifffile.COMPRESSION.JPEG, orientation, largest)

    def _arrange(self, values: np.ndarray, series: Any) -> np.ndarray:
        is_film = len(values) > MAX_BANDS and min(values.shape[1:]) > 64  # each page is a picture, and not a row
        if series.kind == "shaped" and series.axes == "QYX" and not is_film:  # saved with no word on its axes
            return _channels_last(values)
        values = np.moveaxis(values, (series.axes.index("Y"), series.axes.index("X")), (0, 1))
        return values.reshape(*values.shape[:2], math.prod(values.shape[2:]))


class _Npy:
    def shape(self, file: BinaryIO) -> Shape:
        npy = np.lib.format
        read_header = npy.read_array_header_1_0 if npy.read_magic(file) == (1, 0) else npy.read_array_header_2_0
        return _channels_last(np.broadcast_to(0, read_header(file)[0])).shape

    def decode(self, data: bytes) -> Samples:
        return Samples(_channels_last(np.load(io.BytesIO(data), allow_pickle=False)))


def _channels_last(values: np.ndarray) -> np.ndarray:
    """The channels are the last axis, unless the first is the shortest and the last is too long for colours."""
    values = values[0] if values.ndim == 4 and len(values) == 1 else values
    if values.ndim not in (2, 3) or 0 in values.shape:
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
def reading_errors(name: Path | str) -> Iterator[None]:
    """Decoders raise all kinds of exceptions for a damaged file."""
    try:
        yield
    except ImageError:
        raise
    except Exception as error:
        cause = getattr(error, "strerror", None) or str(error) or type(error).__name__
        raise ImageError(f"{name} cannot be read ({cause}). If it is damaged or cut short, save it again.") from error


def read_size(name: Path | str, file: BinaryIO) -> tuple[int, int]:
    """Width and height, from the header alone."""
    reader = _format_of(file.read(4))
    file.seek(0)
    height, width, bands = (*reader.shape(file), 1)[:3]
    if not 0 < width * height <= MAX_VALUES:
        raise ImageError(
            f"{name} is {width}x{height}; an image has 1 to {MAX_VALUES:,} pixels. Crop it or scale it down."
        )
    if bands > MAX_BANDS or (bands > 4 and width * height * bands > MAX_VALUES):
        raise ImageError(
            f"{name} is {width}x{height} with {bands:,} bands or pages; such an image has at most {MAX_BANDS} bands"
            f" and {MAX_VALUES:,} values. Save each view as a file of its own, or crop it."
        )
    return width, height


def decode(name: Path | str, data: bytes) -> Samples:
    with reading_errors(name):
        read_size(name, io.BytesIO(data))
        return _format_of(data[:4]).decode(data)
