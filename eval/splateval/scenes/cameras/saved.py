"""Holds a dataset against the cameras.json that was saved when the model was trained."""

from pathlib import Path

import numpy as np

from splateval.scenes.cameras.camera import Camera
from splateval.scenes.cameras.dataset import Dataset, short_name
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


def has_other_split(dataset: Dataset, saved: list[Camera]) -> bool:
    """cameras.json lists the test views first. Blender datasets carry their split with them."""
    test = [short_name(camera.name) for camera in dataset.cameras("test")] if dataset.sparse_model else []
    names = [short_name(camera.name) for camera in saved]
    return set(test) <= set(names) and names[: len(test)] != test
