"""Reads the PLY files of 3DGS and its forks, and PlayCanvas's compressed.ply. Properties are found by name."""

import io
import os
import re
from itertools import islice
from typing import BinaryIO, NamedTuple

import numpy as np
from numpy.lib.recfunctions import structured_to_unstructured

from splateval.splats.gaussians import (
    SH_C0,
    FormatError,
    Gaussians,
    bit_fields,
    check_count,
    check_length,
    complete_quaternions,
)

_MAX_HEADER = 1 << 16
_BYTE_ORDERS = {"binary_little_endian": "<", "binary_big_endian": ">", "ascii": "="}
_TYPES = {
    **{"char": "i1", "uchar": "u1", "short": "i2", "ushort": "u2", "int": "i4", "uint": "u4"},
    **{"int8": "i1", "uint8": "u1", "int16": "i2", "uint16": "u2", "int32": "i4", "uint32": "u4"},
    **{"float": "f4", "double": "f8", "float16": "f2", "float32": "f4", "float64": "f8"},
}
_DEGREES = {0: 0, 9: 1, 24: 2, 45: 3}  # by the number of f_rest properties
_GEOMETRY = ["x", "y", "z", "scale_0", "scale_1", "scale_2", "rot_0", "rot_1", "rot_2", "rot_3", "opacity"]
# Properties that only other kinds of model have.
_OTHER_MODELS = {
    "a Scaffold-GS model, whose anchors need its networks": {"f_anchor_feat_0", "f_offset_0"},
    "a 4D model, which changes with time": {"t", "scale_t", "scale_3", "rot_r_0", "trbf_center", "motion_0"},
}


class _Element(NamedTuple):
    name: str
    rows: int
    dtype: np.dtype

    @property
    def properties(self) -> set[str]:
        return set(self.dtype.names or ())


def check_ply(file: BinaryIO) -> tuple[bool, bool, list[_Element]]:
    """From the header alone: whether the file is text, whether it is compressed, and the elements to read."""
    is_text, elements = _read_header(file)
    by_name = {element.name: element for element in elements}
    if "vertex" not in by_name:
        raise FormatError("has no vertex element. Give a PLY of 3D Gaussians")
    vertex = by_name["vertex"]
    compressed = "packed_position" in vertex.properties and "chunk" in by_name
    if not compressed:
        _check_kind(vertex.properties)
        elements = elements[: elements.index(vertex) + 1]
    check_count(vertex.rows)
    # In text, a value takes at least a digit and a space.
    needed = sum(e.rows * (2 * len(e.properties) - 1 if is_text else e.dtype.itemsize) for e in elements)
    check_length(os.fstat(file.fileno()).st_size, file.tell() + needed, vertex.rows)
    return is_text, compressed, elements


def read_ply(file: BinaryIO) -> Gaussians:
    is_text, compressed, elements = check_ply(file)
    if compressed:
        return _read_compressed({e.name: _read_rows(file, e, e.rows, is_text) for e in elements})
    for element in elements[:-1]:
        _read_rows(file, element, element.rows, is_text)
    return _read_plain(file, elements[-1], is_text)


def _read_header(file: BinaryIO) -> tuple[bool, list[_Element]]:
    start = file.read(_MAX_HEADER)
    end = re.search(rb"^end_header[ \t]*\r?\n", start, re.MULTILINE)
    if not end:
        raise FormatError("is truncated: its header has no end. Copy it again")
    file.seek(end.end())
    order = None
    elements: list[tuple[str, int, list[tuple[str, str]]]] = []
    for line in start[: end.start()].split(b"\n")[1:]:
        match line.decode("latin-1").split():
            case [] | ["comment" | "obj_info", *_]:
                pass
            case ["format", form, _] if form in _BYTE_ORDERS:
                order = _BYTE_ORDERS[form]
            case ["element", name, rows] if rows.isdecimal():
                elements.append((name, int(rows), []))
            case ["property", kind, name] if order and elements and kind in _TYPES:
                elements[-1][2].append((name, order + _TYPES[kind]))
            case ["property", "list", *_] if elements and not elements[-1][1]:
                pass
            case ["property", "list", *_]:
                raise FormatError("is a mesh, not a model of 3D Gaussians. Give the trained point_cloud.ply")
            case words:
                raise ValueError(f"its header has the line {' '.join(words)[:60]!r}")
    return order == "=", [_Element(name, rows, np.dtype(fields)) for name, rows, fields in elements if fields]


def _check_kind(properties: set[str]) -> None:
    remedy = "Render it with its own code, and score those images"
    for kind, marks in _OTHER_MODELS.items():
        if properties & marks:
            raise FormatError(f"is {kind}. {remedy}")
    if {"scale_0", "scale_1"} <= properties and "scale_2" not in properties:
        raise FormatError(f"is a 2DGS model, whose flat discs need another rasteriser. {remedy}")
    if not properties & {"opacity", "scale_0", "rot_0"}:
        raise FormatError("is a plain point cloud, with no scales or opacities. Give the trained point_cloud.ply")
    missing = [name for name in (*_GEOMETRY, "f_dc_0", "f_dc_1", "f_dc_2") if name not in properties]
    if missing:
        raise FormatError(f"lacks the properties {', '.join(missing)} of a 3DGS model. {remedy}")


def _read_rows(file: BinaryIO, element: _Element, rows: int, is_text: bool) -> np.ndarray:
    if is_text:
        text = b"".join(islice(file, rows))
        found = np.loadtxt(io.BytesIO(text), element.dtype, ndmin=1) if text.strip() else np.empty(0, element.dtype)
    else:
        found = np.frombuffer(file.read(rows * element.dtype.itemsize), element.dtype)
    if len(found) < rows:
        raise FormatError(f"is truncated: it has fewer than its {element.rows:,} rows. Copy it again")
    return found


def _higher_harmonics(properties: set[str]) -> tuple[int, list[str]]:
    """The degree, and the f_rest properties by coefficient. Files list them by channel."""
    count = sum(name.startswith("f_rest_") for name in properties)
    names = [f"f_rest_{channel * count // 3 + index}" for index in range(count // 3) for channel in range(3)]
    if count not in _DEGREES or not properties.issuperset(names):
        raise FormatError(
            f"has {count} f_rest properties; degrees 0 to 3 have 0, 9, 24 or 45, numbered from 0. Export it again"
        )
    return _DEGREES[count], names


def _read_plain(file: BinaryIO, vertex: _Element, is_text: bool) -> Gaussians:
    degree, higher = _higher_harmonics(vertex.properties)
    gaussians = Gaussians.allocate(vertex.rows, degree, mip_filtered="filter_3D" in vertex.properties)
    for chunk in gaussians.chunks():
        rows = _read_rows(file, vertex, chunk.stop - chunk.start, is_text)
        for target, name in zip(gaussians.table, (*_GEOMETRY, "f_dc_0", "f_dc_1", "f_dc_2", *higher), strict=True):
            target[chunk] = rows[name]
        scales, opacities = np.exp(gaussians.scales[chunk]), 1 / (1 + np.exp(-gaussians.opacities[chunk]))
        if gaussians.mip_filtered:
            filtered = np.hypot(scales, rows["filter_3D"][:, None])
            opacities *= np.where(filtered == 0, 1, scales / filtered).prod(axis=1)
            scales = filtered
        gaussians.scales[chunk], gaussians.opacities[chunk] = scales, opacities
    return gaussians


def _read_compressed(elements: dict[str, np.ndarray]) -> Gaussians:
    ranges, vertices, sh = elements["chunk"], elements["vertex"], elements.get("sh", np.empty(0, []))
    degree, higher = _higher_harmonics(set(sh.dtype.names or ()))
    if len(ranges) * 256 < len(vertices) or (degree and len(sh) != len(vertices)):
        raise ValueError("the counts of its elements do not agree")

    def unpack(words: np.ndarray, owners: np.ndarray, names: list[str], widths: tuple[int, ...]) -> np.ndarray:
        shares = bit_fields(words, *widths) / ((1 << np.array(widths)) - 1)
        if names[0] == "r" and "min_r" not in (owners.dtype.names or ()):  # older files have no range of colours
            return shares
        low, high = (np.column_stack([owners[f"{end}_{name}"] for name in names]) for end in ("min", "max"))
        return low * (1 - shares) + high * shares

    sh_values = 8 * (np.r_[0, (np.arange(1, 255) + 0.5) / 256, 1].astype(np.float32) - 0.5)
    gaussians = Gaussians.allocate(len(vertices), degree)
    for chunk in gaussians.chunks():
        rows, owners = vertices[chunk], ranges[np.arange(chunk.start, chunk.stop) // 256]
        gaussians.means[chunk] = unpack(rows["packed_position"], owners, ["x", "y", "z"], (11, 10, 11))
        scales = unpack(rows["packed_scale"], owners, ["scale_x", "scale_y", "scale_z"], (11, 10, 11))
        gaussians.scales[chunk] = np.exp(scales)
        rotation = bit_fields(rows["packed_rotation"], 2, 10, 10, 10)
        gaussians.rotations[chunk] = complete_quaternions((rotation[:, 1:] / 1023 - 0.5) * 2**0.5, rotation[:, 0])
        gaussians.opacities[chunk] = (rows["packed_color"] & 255) / 255
        gaussians.sh[chunk, 0] = (unpack(rows["packed_color"] >> 8, owners, ["r", "g", "b"], (8, 8, 8)) - 0.5) / SH_C0
        if degree:
            codes = structured_to_unstructured(sh[chunk][higher])
            gaussians.sh[chunk, 1:] = sh_values[codes].reshape(len(rows), -1, 3)
    return gaussians
