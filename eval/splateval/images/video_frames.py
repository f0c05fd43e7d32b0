"""The pixels of a decoded video frame: as RGB by the stream's colour tags, or as its stored Y plane."""

import threading
from pathlib import Path
from typing import Any

import numpy as np
import xxhash

from splateval.errors import ImageError
from splateval.images.formats import Samples
from splateval.images.picture import Picture

# The weights of red and blue in luma, by the tag's number in ITU-T H.273. Untagged (2) is BT.601, as in FFmpeg.
_MATRICES = {
    0: (0.299, 0.114), 1: (0.2126, 0.0722), 2: (0.299, 0.114), 4: (0.30, 0.11), 5: (0.299, 0.114), 6: (0.299, 0.114),
    7: (0.212, 0.087), 9: (0.2627, 0.0593),
}  # fmt: skip
_FULL_RANGE = 2
# swscale's bilinear, full_chroma_int, accurate_rnd and bitexact. Its default is a level too dark, and varies by CPU.
_EXACT = 2 | 0x2000 | 0x40000 | 0x80000

_own = threading.local()


def is_yuv(pixel_format: Any) -> bool:
    return pixel_format.name.startswith("yuv") and pixel_format.is_planar and len(pixel_format.components) == 3


def is_full_range(frame: Any) -> bool:
    return frame.color_range == _FULL_RANGE or frame.format.name.startswith("yuvj")


def _bits(frame: Any) -> int:
    return frame.format.components[0].bits


def _plane(frame: Any, place: int) -> np.ndarray:
    plane = frame.planes[place]
    dtype = np.dtype(np.uint8 if _bits(frame) <= 8 else ">u2" if frame.format.is_big_endian else "<u2")
    rows = np.frombuffer(plane, dtype, plane.height * plane.line_size // dtype.itemsize)
    return rows.reshape(plane.height, -1)[:, : plane.width]


def _converted(frame: Any, pixel_format: str, **options: Any) -> Any:
    from av.video.reformatter import VideoReformatter

    if not hasattr(_own, "reformatter"):
        _own.reformatter = VideoReformatter()
    return _own.reformatter.reformat(frame, format=pixel_format, interpolation=_EXACT, **options)


def rgb_samples(frame: Any, path: Path) -> Samples:
    """8 bits stay 8 bits, and more become floats from 0 to 1."""
    if frame.colorspace not in _MATRICES:
        raise ImageError(f"{path} has the colour matrix {frame.colorspace} of H.273. Convert it to BT.709 or to RGB.")
    has_alpha = any(component.is_alpha for component in frame.format.components)
    alpha = "straight" if has_alpha else None
    if _bits(frame) <= 8:
        ranges = {"src_color_range": _FULL_RANGE if is_full_range(frame) else 1, "dst_color_range": _FULL_RANGE}
        converted = _converted(frame, "rgba" if has_alpha else "rgb24", **ranges if is_yuv(frame.format) else {})
        return Samples(converted.to_ndarray(), alpha)
    if is_yuv(frame.format):
        return Samples(_deep_rgb(frame))
    return Samples(_converted(frame, "rgba64le" if has_alpha else "rgb48le").to_ndarray() / np.float32(65535), alpha)


def _deep_rgb(frame: Any) -> np.ndarray:
    """By the standard's formula, since swscale's 16-bit white falls short of 65535."""
    bits, (red, blue) = _bits(frame), _MATRICES[frame.colorspace]
    whole = _converted(frame, f"yuv444p{bits}le", src_color_range=frame.color_range, dst_color_range=frame.color_range)
    step = 2 ** (bits - 8)
    black, spans = (
        (0, (2**bits - 1,) * 3) if is_full_range(frame) else (16 * step, (219 * step, 224 * step, 224 * step))
    )
    green = 1 - red - blue
    matrix = np.array([
        [1, 1, 1],
        [0, -2 * blue * (1 - blue) / green, 2 * (1 - blue)],
        [2 * (1 - red), -2 * red * (1 - red) / green, 0],
    ]) / np.array(spans)[:, None]  # fmt: skip
    zeros = np.array([black, 128 * step, 128 * step], np.float32)
    planes = np.stack([_plane(whole, place) - zero for place, zero in enumerate(zeros)], -1)
    return (planes @ matrix.astype(np.float32)).clip(0, 1)


def luma_pictures(render: Any, truth: Any) -> tuple[Picture, Picture]:
    """The stored Y planes of two frames of the same range, at the greater of their depths."""
    bits = max(_bits(render), _bits(truth))

    def picture(frame: Any) -> Picture:
        plane = _plane(frame, 0)[..., None]
        if bits == 8:
            return Picture(np.ascontiguousarray(plane), 255.0)
        gain = (2**bits - 1) / (2 ** _bits(frame) - 1) if is_full_range(frame) else 2 ** (bits - _bits(frame))
        return Picture(plane * np.float32(gain), 2.0**bits - 1)

    return picture(render), picture(truth)


def planes_hash(frame: Any) -> str:
    """Of a YUV frame as it is stored, which does not depend on any conversion."""
    digest = xxhash.xxh3_128(
        f"{frame.width} {frame.height} {_MATRICES.get(frame.colorspace)} {is_full_range(frame)} ".encode()
    )
    for place in range(3):
        digest.update(np.ascontiguousarray(_plane(frame, place)).data)
    return digest.hexdigest()
