"""Reads Niantic's SPZ, versions 2 to 4. The axes stay as they are in the file."""

import struct
import zlib
from itertools import accumulate

import imagecodecs
import numpy as np

from splateval.splats.gaussians import (
    FormatError,
    Gaussians,
    bit_fields,
    check_count,
    check_length,
    complete_quaternions,
)

_HEADER = struct.Struct("<4sIIBBBB")
_ANTIALIASED = 1


def read_spz(data: bytes) -> Gaussians:
    inflater = None if data.startswith(b"NGSP") else zlib.decompressobj(wbits=31)
    header = inflater.decompress(data, _HEADER.size) if inflater else data[: _HEADER.size]
    magic, version, count, degree, fraction_bits, flags, streams = _HEADER.unpack(header)
    if magic != b"NGSP":
        raise FormatError("is a gzip file, but not SPZ. If it holds a PLY, unpack it")
    if version not in (2, 3, 4) or degree > 3:
        raise FormatError(
            f"is SPZ version {version} of degree {degree}; versions 2 to 4 and degrees 0 to 3 are read. Export it again"
        )
    if fraction_bits > 24:
        raise ValueError(f"its 24-bit positions have {fraction_bits} fraction bits")
    check_count(count)
    widths = [9, 1, 3, 3, 3 if version == 2 else 4, *([3 * ((degree + 1) ** 2 - 1)] if degree else [])]
    sizes = [count * width for width in widths]
    arrays = _inflate(inflater, sizes, count) if inflater else _unpack_streams(data, streams, sizes, count)
    positions, opacities, colours, scales, rotations, *sh = (
        np.frombuffer(array, np.uint8).reshape(count, -1) for array in arrays
    )

    gaussians = Gaussians.allocate(count, degree, antialiased=bool(flags & _ANTIALIASED))
    for chunk in gaussians.chunks():
        digits = positions[chunk].reshape(-1, 3, 3)
        fixed = digits[..., 0] + digits[..., 1] * 256.0 + digits[..., 2].view(np.int8) * 65536.0
        gaussians.means[chunk] = fixed / 2**fraction_bits
        gaussians.opacities[chunk] = opacities[chunk, 0] / 255
        gaussians.scales[chunk] = np.exp(scales[chunk] / 16 - 10)
        gaussians.rotations[chunk] = np.roll(_quaternions(rotations[chunk]), 1, axis=1)
        gaussians.sh[chunk, 0] = (colours[chunk] / 255 - 0.5) / 0.15
        if sh:
            gaussians.sh[chunk, 1:] = sh[0][chunk].reshape(len(digits), -1, 3) / np.float32(128) - 1
    return gaussians


def _inflate(inflater: "zlib._Decompress", sizes: list[int], count: int) -> list[memoryview]:
    """Versions 2 and 3 are one gzip stream. A little more than the arrays is asked for, to reach its checksum."""
    body = memoryview(inflater.decompress(inflater.unconsumed_tail, sum(sizes) + (1 << 20)))
    check_length(len(body), sum(sizes), count)
    if not inflater.eof:
        raise FormatError("is truncated, or holds more than its header says. Copy it again")
    return [body[end - size : end] for size, end in zip(sizes, accumulate(sizes), strict=True)]


def _unpack_streams(data: bytes, streams: int, sizes: list[int], count: int) -> list[bytes | bytearray]:
    """Version 4 has a table of sizes, and a zstd stream for each array."""
    (table,) = struct.unpack_from("<I", data, _HEADER.size)
    entries = [struct.unpack_from("<QQ", data, table + 16 * index) for index in range(streams)]
    if [unpacked for _, unpacked in entries][: len(sizes)] != sizes:
        raise ValueError(f"its streams do not hold the {count:,} Gaussians that its header claims")
    starts = list(accumulate((packed for packed, _ in entries), initial=table + 16 * streams))
    check_length(len(data), starts[-1], count)
    arrays = [imagecodecs.zstd_decode(data[starts[i] : starts[i + 1]], out=size) for i, size in enumerate(sizes)]
    check_length(sum(map(len, arrays)), sum(sizes), count)
    return arrays


def _quaternions(packed: np.ndarray) -> np.ndarray:
    """In the file's order x, y, z, w."""
    if packed.shape[1] == 3:
        return complete_quaternions(packed / 127.5 - 1, np.full(len(packed), 3))
    fields = bit_fields(packed.view("<u4")[:, 0], 2, 1, 9, 1, 9, 1, 9)
    return complete_quaternions((1 - 2 * fields[:, 1::2]) * fields[:, 2::2] / (511 * 2**0.5), fields[:, 0])
