"""Reads cameras from JSON: Blender's transforms, and the cameras.json that 3DGS saves with a model."""

import json
import math
from pathlib import Path
from typing import Any, TypeVar

import msgspec
import numpy as np

from splateval.errors import InputError
from splateval.scenes.cameras.camera import Camera
from splateval.scenes.cameras.photos import photo_size
from splateval.scenes.cameras.reading import reading

Document = TypeVar("Document")


class _Frame(msgspec.Struct):
    file_path: str
    transform_matrix: list[tuple[float, float, float, float]]


class _Transforms(msgspec.Struct):
    camera_angle_x: float
    frames: list[_Frame]
    k1: float = 0
    k2: float = 0
    p1: float = 0
    p2: float = 0


class _SavedCamera(msgspec.Struct):
    img_name: str
    width: int
    height: int
    position: tuple[float, float, float]
    rotation: list[tuple[float, float, float]]
    fx: float
    fy: float


def read_document(path: Path, kind: type[Document], description: str) -> Document:
    with reading(path, description):
        return msgspec.convert(json.loads(path.read_bytes()), kind, strict=False)


def read_blender_cameras(path: Path) -> list[Camera]:
    """Each is named by its photo's path in the dataset. Only the photo gives its size."""
    transforms = read_document(path, _Transforms, "a Blender file of transforms")
    if any((transforms.k1, transforms.k2, transforms.p1, transforms.p2)):
        raise InputError(f"{path} has a distorted camera, which 3DGS cannot render. Give the undistorted dataset.")
    cameras = []
    for frame in transforms.frames:
        name = Path(frame.file_path.replace("\\", "/")).as_posix()
        if (path.parent / f"{name}.png").exists() or not (path.parent / name).is_file():
            name += ".png"
        width, height = photo_size(path.parent / name)
        with reading(path, "a Blender file of transforms"):
            to_world = np.array(frame.transform_matrix)[:3]
            focal = width / 2 / math.tan(transforms.camera_angle_x / 2)
            # Blender's cameras have y up and z backward.
            pose = _pose(to_world[:, :3] * [1, -1, -1], to_world[:, 3])
        cameras.append(_camera(path, name=name, width=width, height=height, fx=focal, fy=focal, **pose))
    return cameras


def read_saved_cameras(path: Path) -> list[Camera]:
    """Test views come first. Sizes are from before any downscaling."""
    cameras = []
    for saved in read_document(path, list[_SavedCamera], "a cameras.json of 3DGS"):
        with reading(path, "a cameras.json of 3DGS"):
            pose = _pose(np.array(saved.rotation), np.array(saved.position))
        lens = {"width": saved.width, "height": saved.height, "fx": saved.fx, "fy": saved.fy}
        cameras.append(_camera(path, name=saved.img_name, **lens, **pose))
    return cameras


def _pose(to_world: np.ndarray, position: np.ndarray) -> dict[str, np.ndarray]:
    with np.errstate(all="ignore"):
        rotation = np.linalg.inv(to_world)
        return {"rotation": rotation, "translation": -rotation @ position}


def _camera(path: Path, **fields: Any) -> Camera:
    try:
        return Camera(**fields)
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
