"""Holds a dataset against the cameras.json that was saved when the model was trained."""

from itertools import pairwise
from pathlib import Path, PurePosixPath

import numpy as np

from splateval.scenes.cameras.camera import Camera
from splateval.scenes.cameras.json_files import read_saved_cameras


def saved_cameras(model: Path) -> list[Camera]:
    return read_saved_cameras(model / "cameras.json") if (model / "cameras.json").is_file() else []


def were_trained_with(cameras: list[Camera], saved: list[Camera]) -> bool:
    """Whether most stand where a saved camera stands, and look the same way. Names may have changed."""
    positions = np.array([camera.position for camera in saved])
    forwards = np.array([camera.rotation[2] for camera in saved])
    tolerance = 0.02 * np.linalg.norm(positions - positions.mean(axis=0), axis=1).max() + 1e-4

    def is_saved(camera: Camera) -> bool:
        near = np.linalg.norm(positions - camera.position, axis=1) <= tolerance
        return bool((forwards[near] @ camera.rotation[2] > 0.99).any())

    return 2 * sum(map(is_saved, cameras)) >= len(cameras)


def held_out(saved: list[Camera]) -> set[str] | None:
    """The test views' short names. They come first, and the order of names starts again with the training views."""
    names = [camera.name for camera in saved]
    restarts = [index for index, (before, after) in enumerate(pairwise(names), 1) if after < before]
    if len(restarts) != 1 or 2 * restarts[0] > len(names):
        return None
    return set(map(short_name, names[: restarts[0]]))


def short_name(name: str) -> str:
    """Without folders, and up to the first dot."""
    return PurePosixPath(name).name.partition(".")[0]
