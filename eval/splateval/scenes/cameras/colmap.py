"""Reads COLMAP's sparse models, binary or text."""

import os
import struct
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from splateval.errors import InputError
from splateval.scenes.cameras.camera import Camera
from splateval.scenes.cameras.reading import reading

# By their ids in binary files, with their numbers of parameters.
_MODELS = (
    ("SIMPLE_PINHOLE", 3),
    ("PINHOLE", 4),
    ("SIMPLE_RADIAL", 4),
    ("RADIAL", 5),
    ("OPENCV", 8),
    ("OPENCV_FISHEYE", 8),
    ("FULL_OPENCV", 12),
    ("FOV", 5),
    ("SIMPLE_RADIAL_FISHEYE", 4),
    ("RADIAL_FISHEYE", 5),
    ("THIN_PRISM_FISHEYE", 12),
    ("RAD_TAN_THIN_PRISM_FISHEYE", 16),
)


class _Intrinsics(NamedTuple):
    model: str
    width: int
    height: int
    parameters: Sequence[float]


class _Image(NamedTuple):
    name: str
    camera: int
    pose: Sequence[float]  # the quaternion w, x, y, z, then the translation


class _Cursor:
    def __init__(self, path: Path) -> None:
        self._data, self._at = path.read_bytes(), 0

    def take(self, layout: str) -> tuple:
        values = struct.unpack_from(f"<{layout}", self._data, self._at)
        self._at += struct.calcsize(f"<{layout}")
        return values

    def text(self) -> str:
        start, self._at = self._at, self._data.index(0, self._at) + 1
        return os.fsdecode(self._data[start : self._at - 1])

    def skip_list(self, item_bytes: int) -> None:
        (count,) = self.take("Q")
        self._at += count * item_bytes
        if self._at > len(self._data):
            raise ValueError("a list runs past the end")

    def entries(self) -> range:
        return range(self.take("Q")[0])


def find_sparse_model(dataset: Path) -> Path | None:
    """Its images file. COLMAP's undistorter writes to sparse/ itself."""
    candidates = (dataset / folder / name for folder in ("sparse/0", "sparse") for name in ("images.bin", "images.txt"))
    return next((path for path in candidates if path.is_file() and path.with_stem("cameras").is_file()), None)


def read_cameras(images_file: Path) -> list[Camera]:
    """The registered images, in the file's order."""
    cameras_file, binary = images_file.with_stem("cameras"), images_file.suffix == ".bin"
    with reading(cameras_file, "a COLMAP file of cameras"):
        intrinsics = dict(_binary_intrinsics(cameras_file) if binary else _text_intrinsics(cameras_file))
    with reading(images_file, "a COLMAP file of images"):
        images = list(_binary_images(images_file) if binary else _text_images(images_file))
    try:
        return [_camera(image, intrinsics) for image in images]
    except InputError as error:
        raise InputError(f"{images_file.parent}: {error}") from error


def read_points(images_file: Path) -> np.ndarray:
    """(N, 3): the sparse point cloud."""
    path = images_file.with_stem("points3D")
    points = []
    with reading(path, "a COLMAP file of points"):
        if path.suffix == ".txt":
            return np.array([line.split()[1:4] for line in _lines(path) if line], float).reshape(-1, 3)
        cursor = _Cursor(path)
        for _ in cursor.entries():
            points.append(cursor.take("8x3d11x"))
            cursor.skip_list(8)
    return np.array(points).reshape(-1, 3)


def _camera(image: _Image, intrinsics: dict[int, _Intrinsics]) -> Camera:
    if image.camera not in intrinsics:
        raise InputError(f"{image.name} has the camera {image.camera}, which is not listed. Copy the dataset again.")
    model, width, height, parameters = intrinsics[image.camera]
    if model not in ("SIMPLE_PINHOLE", "PINHOLE"):
        raise InputError(
            f"{image.name} has a distorted camera ({model}), and 3DGS takes only PINHOLE and SIMPLE_PINHOLE."
            " Give the undistorted dataset that the model was trained on (`colmap image_undistorter` makes it)."
        )
    fx, fy, cx, cy = parameters if model == "PINHOLE" else (parameters[0], *parameters)
    w, x, y, z = image.pose[:4]
    rotation = [
        [1 - 2 * (y * y + z * z), 2 * (x * y - w * z), 2 * (x * z + w * y)],
        [2 * (x * y + w * z), 1 - 2 * (x * x + z * z), 2 * (y * z - w * x)],
        [2 * (x * z - w * y), 2 * (y * z + w * x), 1 - 2 * (x * x + y * y)],
    ]
    return Camera(
        name=image.name, rotation=np.array(rotation), translation=np.array(image.pose[4:]),
        width=width, height=height, fx=fx, fy=fy, principal_point=(cx, cy),
    )  # fmt: skip


def _binary_intrinsics(path: Path) -> Iterator[tuple[int, _Intrinsics]]:
    cursor = _Cursor(path)
    for _ in cursor.entries():
        number, model, width, height = cursor.take("IIQQ")
        if model >= len(_MODELS):
            raise ValueError(f"camera {number} has the unknown model {model}")
        name, parameters = _MODELS[model]
        yield number, _Intrinsics(name, width, height, cursor.take(f"{parameters}d"))


def _binary_images(path: Path) -> Iterator[_Image]:
    cursor = _Cursor(path)
    for _ in cursor.entries():
        *pose, camera = cursor.take("4x7dI")
        yield _Image(cursor.text(), camera, pose)
        cursor.skip_list(24)


def _lines(path: Path) -> Iterator[str]:
    with path.open(encoding="utf-8-sig", errors="surrogateescape") as file:
        yield from (line.strip() for line in file if not line.lstrip().startswith("#"))


def _text_intrinsics(path: Path) -> Iterator[tuple[int, _Intrinsics]]:
    for line in filter(None, _lines(path)):
        number, model, width, height, *parameters = line.split()
        if len(parameters) != dict(_MODELS).get(model, len(parameters)):
            raise ValueError(f"camera {number} has {len(parameters)} parameters")
        yield int(number), _Intrinsics(model, int(width), int(height), [float(value) for value in parameters])


def _text_images(path: Path) -> Iterator[_Image]:
    """Each image has a second line of 2D points. It may be empty, and scripts sometimes leave it out."""
    points_follow = False
    for line in _lines(path):
        if points_follow and (not line or line.rsplit(maxsplit=1)[-1].lstrip("-").isdecimal()):
            points_follow = False
        elif line:
            _, *pose, camera, name = line.split(maxsplit=9)
            if len(pose) != 7:
                raise ValueError(f"the line of {name} is too short")
            yield _Image(name, int(camera), [float(value) for value in pose])
            points_follow = True
