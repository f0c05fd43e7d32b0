"""Reads antimatter15's .splat: 32 bytes for each Gaussian, and no header."""

import numpy as np

from splateval.splats.gaussians import SH_C0, FormatError, Gaussians

_ROW = np.dtype(
    [("mean", "<f4", 3), ("scale", "<f4", 3), ("colour", "u1", 3), ("opacity", "u1"), ("rotation", "u1", 4)]
)


def read_splat(data: bytes) -> Gaussians:
    if len(data) % _ROW.itemsize:
        raise FormatError(f"is truncated: its {len(data):,} bytes are not a multiple of 32. Copy it again")
    rows = np.frombuffer(data, _ROW)
    gaussians = Gaussians.allocate(len(rows), 0)
    gaussians.means[:] = rows["mean"]
    gaussians.scales[:] = rows["scale"]
    gaussians.rotations[:] = rows["rotation"] / np.float32(128) - 1  # the inverse of what the format's author writes
    gaussians.opacities[:] = rows["opacity"] / np.float32(255)
    gaussians.sh[:, 0] = (rows["colour"] / np.float32(255) - 0.5) / SH_C0
    # With no header, only the values can tell this format from any other file.
    lengths = np.linalg.norm(gaussians.rotations, axis=1)
    if np.mean(np.abs(lengths - 1) < 0.1) < 0.5:
        raise FormatError("does not hold the unit quaternions of a .splat file. Check its format")
    return gaussians
