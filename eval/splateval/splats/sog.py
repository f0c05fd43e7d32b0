"""Reads PlayCanvas's SOG, version 2: meta.json and lossless WebP images, in a zip or a folder."""

import io
import json
from collections.abc import Callable
from typing import Annotated

import imagecodecs
import msgspec
import numpy as np
from PIL.WebPImagePlugin import WebPImageFile

from splateval.splats.gaussians import FormatError, Gaussians, check_count, complete_quaternions

Reader = Callable[[str], bytes]

_Triple = tuple[float, float, float]
_Codebook = Annotated[list[float | None], msgspec.Meta(max_length=256)]  # JavaScript writes null for unused entries
_MAX_CENTROIDS = 65536


class _Means(msgspec.Struct):
    mins: _Triple
    maxs: _Triple
    files: tuple[str, str]


class _Image(msgspec.Struct):
    files: tuple[str]
    codebook: _Codebook = []


class _Harmonics(msgspec.Struct):
    bands: Annotated[int, msgspec.Meta(ge=1, le=3)]
    codebook: _Codebook
    files: tuple[str, str]


class Meta(msgspec.Struct):
    count: int
    means: _Means
    scales: _Image
    quats: _Image
    sh0: _Image
    higher: _Harmonics | None = msgspec.field(name="shN", default=None)
    antialias: bool = False

    @property
    def files(self) -> list[str]:
        parts = [self.means, self.scales, self.quats, self.sh0, self.higher]
        return [name for part in parts if part for name in part.files]


def read_meta(text: bytes) -> Meta:
    document = json.loads(text)
    if not isinstance(document, dict) or "means" not in document:
        raise FormatError("has no meta.json of a SOG model. Give a PLY, SPZ, SOG or .splat file")
    if document.get("version") != 2:
        raise FormatError(f"is SOG version {document.get('version', 1)}, and only version 2 is read. Export it again")
    return msgspec.convert(document, Meta)


def read_sog(read: Reader) -> Gaussians:
    meta = read_meta(read("meta.json"))
    check_count(meta.count)

    def per_gaussian(name: str) -> np.ndarray:
        pixels = _decode(read(name), name, most=2 * meta.count + (1 << 22)).reshape(-1, 4)
        if len(pixels) < meta.count:
            raise ValueError(f"{name} has {len(pixels):,} pixels for {meta.count:,} Gaussians")
        return pixels

    low, high, scales, quats, sh0 = map(per_gaussian, meta.files[:5])
    mins, maxs = np.array(meta.means.mins), np.array(meta.means.maxs)
    scale_values = np.exp(np.array(meta.scales.codebook, np.float32))
    colour_values = np.array(meta.sh0.codebook, np.float32)
    if meta.higher:
        coefficients = (meta.higher.bands + 1) ** 2 - 1
        centroids = _decode(read(meta.higher.files[0]), meta.higher.files[0], most=2 * _MAX_CENTROIDS * coefficients)
        palette = np.array(meta.higher.codebook, np.float32)[centroids[:, : 64 * coefficients, :3]]
        palette = palette.reshape(-1, coefficients, 3)
        labels = per_gaussian(meta.higher.files[1])

    gaussians = Gaussians.allocate(meta.count, meta.higher.bands if meta.higher else 0, antialiased=meta.antialias)
    for chunk in gaussians.chunks():
        logarithms = mins + (maxs - mins) * (low[chunk, :3] + high[chunk, :3] * 256.0) / 65535
        gaussians.means[chunk] = np.sign(logarithms) * np.expm1(np.abs(logarithms))
        gaussians.scales[chunk] = scale_values[scales[chunk, :3]]
        if quats[chunk, 3].min() < 252:
            raise ValueError(f"{meta.quats.files[0]} has lost its alpha channel")
        gaussians.rotations[chunk] = complete_quaternions(
            (quats[chunk, :3] / 127.5 - 1) / 2**0.5, quats[chunk, 3] - 252
        )
        gaussians.opacities[chunk] = sh0[chunk, 3] / 255
        gaussians.sh[chunk, 0] = colour_values[sh0[chunk, :3]]
        if meta.higher:
            gaussians.sh[chunk, 1:] = palette[labels[chunk, 0] + 256 * labels[chunk, 1].astype(np.int32)]
    return gaussians


def _decode(data: bytes, name: str, most: int) -> np.ndarray:
    """RGBA, never premultiplied. The size is checked first, since a few bytes of WebP can claim a gigabyte."""
    width, height = WebPImageFile(io.BytesIO(data)).size
    if width * height > most:
        raise ValueError(f"{name} is {width}x{height}, far more than its Gaussians need")
    return imagecodecs.webp_decode(data, hasalpha=True)
