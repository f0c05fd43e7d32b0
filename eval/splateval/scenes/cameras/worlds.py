"""The worlds that a model may lie in, as similarity transforms from its dataset's world."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import product
from pathlib import Path
from typing import NamedTuple

import msgspec
import numpy as np

from splateval.errors import InputError
from splateval.scenes.cameras.dataset import Dataset
from splateval.scenes.cameras.json_files import read_document


class World(NamedTuple):
    """`trainer` is the program that normalises so, and `axes` says which axes an export has negated after that."""

    transform: np.ndarray
    trainer: str | None = None
    axes: str | None = None

    @property
    def scale(self) -> float:
        return float(np.linalg.norm(self.transform[:3, 0]))

    def turned(self, axes: str | None) -> "World":
        return World(_similarity(np.diag(_signs(axes))) @ self.transform, self.trainer, axes)


class _DataparserTransforms(msgspec.Struct):
    transform: list[tuple[float, float, float, float]]
    scale: float


DATASET_WORLD = World(np.eye(4))
# Half turns. The first is what the SPZ specification asks for, and editors apply the others.
HALF_TURNS = (None, "y and z", "x and y", "x and z")
# nerfstudio turns a COLMAP world first, in a way that has changed between its releases.
_NERFSTUDIO_TURNS = (
    np.eye(3),
    np.array([[1, 0, 0], [0, 0, 1], [0, -1, 0]]),
    np.array([[0, 1, 0], [1, 0, 0], [0, 0, -1]]),
)


def normalised_worlds(dataset: Dataset, folders: list[Path]) -> list[World]:
    """What gsplat and nerfstudio may have made of the dataset. `folders` may hold a dataparser_transforms.json."""
    cameras = dataset.registered
    with suppress(InputError):
        cameras = cameras or dataset.cameras("train")
    worlds = [World(matrix, "nerfstudio") for matrix in _stored_by_nerfstudio(folders)]
    if len(cameras) > 1:
        positions = np.array([camera.position for camera in cameras])
        up = -np.mean([camera.rotation[1] for camera in cameras], axis=0)
        forwards = np.array([camera.rotation[2] for camera in cameras])
        with np.errstate(all="ignore"):
            worlds += [World(matrix, "nerfstudio") for matrix in _nerfstudio(positions, up)]
            with suppress(np.linalg.LinAlgError):
                worlds += [World(matrix, "gsplat") for matrix in _gsplat(positions, up, forwards, dataset.points)]
    return [w for w in worlds if (abs(w.transform) < 1e9).all() and np.linalg.det(w.transform) > 1e-27]


def _signs(axes: str | None) -> list[int]:
    return [-1 if axes and axis in axes.split() else 1 for axis in "xyz"]


def _similarity(rotation: np.ndarray, centre: np.ndarray | None = None, scale: float = 1) -> np.ndarray:
    """p -> scale * rotation @ (p - centre)."""
    matrix = np.eye(4)
    matrix[:3, :3] = scale * rotation
    if centre is not None:
        matrix[:3, 3] = -matrix[:3, :3] @ centre
    return matrix


def _shortest_turn(start: np.ndarray, end: tuple[int, int, int]) -> np.ndarray:
    """The rotation that takes one direction to another: two reflections."""
    start = start / np.linalg.norm(start)
    halfway = start + end
    return (np.eye(3) - 2 * np.outer(end, end)) @ (np.eye(3) - 2 * np.outer(halfway, halfway) / (halfway @ halfway))


def _gsplat(positions: np.ndarray, up: np.ndarray, forwards: np.ndarray, points: np.ndarray) -> Iterator[np.ndarray]:
    """The cameras set the scale, and the points' principal axes set the rest."""
    if len(points) < 4:
        return
    upright = _shortest_turn(up, (0, -1, 0))
    nearest_to_origin = positions - np.sum(positions * forwards, axis=1, keepdims=True) * forwards
    focus = np.median(nearest_to_origin @ upright.T, axis=0)
    scale = 1 / np.median(np.linalg.norm(positions @ upright.T - focus, axis=1))
    centre = upright.T @ np.median(points @ upright.T, axis=0)
    axes = np.linalg.eigh(np.cov(points.T))[1].T[::-1]
    # The signs of eigenvectors are up to the library, and later releases may turn the world over.
    for turn in HALF_TURNS:
        yield _similarity(np.diag(_signs(turn)) @ axes * np.linalg.det(axes), centre, scale)


def _nerfstudio(positions: np.ndarray, up: np.ndarray) -> Iterator[np.ndarray]:
    """The cameras' mean up becomes z, their mean position the origin, and they fill a cube from -1 to 1."""
    centre = positions.mean(axis=0)
    for turn in _NERFSTUDIO_TURNS:
        rotation = _shortest_turn(turn @ up, (0, 0, 1)) @ turn
        yield _similarity(rotation, centre, 1 / np.abs((positions - centre) @ rotation.T).max())


def _stored_by_nerfstudio(folders: list[Path]) -> Iterator[np.ndarray]:
    paths = [path for folder in folders if (path := folder / "dataparser_transforms.json").is_file()]
    for path, turn in product(paths[:1], _NERFSTUDIO_TURNS):
        stored = read_document(path, _DataparserTransforms, "a dataparser_transforms.json of nerfstudio")
        if len(stored.transform) >= 3:
            yield np.vstack([stored.scale * np.array(stored.transform[:3]), [0, 0, 0, 1]]) @ _similarity(turn)
