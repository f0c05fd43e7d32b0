"""A dataset's views, with the split, order and sizes that the 3DGS code gives them."""

import os
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path, PurePosixPath, PureWindowsPath

import numpy as np

from splateval.errors import InputError
from splateval.scenes.cameras import colmap
from splateval.scenes.cameras.camera import Camera
from splateval.scenes.cameras.json_files import read_blender_cameras, read_document
from splateval.scenes.cameras.photos import photo_size, read_photo, scaled_size
from splateval.scenes.cameras.reading import reading
from splateval.scenes.cameras.saved import held_out, saved_cameras, short_name
from splateval.scenes.cameras.setup import Colour, TrainingSetup
from splateval.scenes.patterns import entries

_Row = tuple[float, float, float, float]


@dataclass(frozen=True, eq=False)
class DatasetView:
    """`name` is that of the files that render.py writes. The photo is put on `backdrop`, or else loses its alpha.

    A view with an `exposure` matrix was trained on its left half, and only its right half is kept.
    """

    name: str
    camera: Camera
    photo: Path
    backdrop: Colour | None = None
    exposure: tuple[_Row, _Row, _Row] | None = None

    @property
    def shape(self) -> tuple[int, int, int]:
        """Of the images that are saved."""
        width = self.camera.width
        return self.camera.height, width - width // 2 if self.exposure else width, 3

    def ground_truth(self) -> np.ndarray:
        return self._kept(read_photo(self.photo, (self.camera.width, self.camera.height), self.backdrop))

    def finish(self, render: np.ndarray) -> np.ndarray:
        """The bytes that render.py would save."""
        if self.exposure:
            matrix = np.array(self.exposure, np.float32)
            render = render @ matrix[:, :3] + matrix[:, 3]
        return to_bytes(self._kept(render))

    def _kept(self, image: np.ndarray) -> np.ndarray:
        return image[:, image.shape[1] // 2 :] if self.exposure else image


def to_bytes(image: np.ndarray) -> np.ndarray:
    scaled = image * np.float32(255)
    scaled += np.float32(0.5)
    return scaled.clip(0, 255, out=scaled).astype(np.uint8)


def is_dataset(folder: Path) -> bool:
    return (folder / "sparse").is_dir() or (folder / "transforms_train.json").is_file()


def find_dataset(model: Path, setup: TrainingSetup, given: Path | None) -> Path:
    """`given` is the dataset, or a folder in which it lies under its own or the model's name."""
    if given:
        if not given.is_dir():
            raise InputError(f"there is no folder {given}. Give the dataset's folder with -s.")
        names = [name for name in (PureWindowsPath(setup.source or "").name, model.resolve().name) if name]
        parents = [given, *(given / entry for entry in sorted(entries(given)))]
        candidates = [given, *(parent / name for name in names for parent in parents)]
    elif setup.source:
        candidates = [Path(os.path.normpath(model / setup.source)), model / setup.source, Path(setup.source)]
    else:
        raise InputError("no cfg_args names its dataset. Give the dataset's folder with -s.")
    for folder in candidates:
        if os.path.isdir(folder) and is_dataset(folder):
            return folder
    for folder in candidates:
        if os.path.isfile(folder / "transforms.json"):
            raise InputError(
                f"{folder} is a dataset of nerfstudio or Instant-NGP (transforms.json), whose cameras and split are"
                " not read. Render the test views with the program that trained the model, and score those images."
            )
    if given:
        raise InputError(
            f"{given} has neither COLMAP's sparse/ nor Blender's transforms_train.json. Give the dataset with -s."
        )
    raise InputError(f"its dataset is not at {setup.source}, where {setup.file} says. Give the dataset with -s.")


class Dataset:
    """`model` is the folder whose cameras.json and exposure.json apply."""

    def __init__(self, folder: Path, setup: TrainingSetup, model: Path) -> None:
        self.folder, self.setup, self._model = folder, setup, model
        self.sparse_model = colmap.find_sparse_model(folder)
        if not self.sparse_model and (folder / "sparse").is_dir():
            raise InputError(
                f"{folder / 'sparse/0'} lacks cameras and images, as .bin or .txt. Copy the dataset again."
            )
        if not (setup.resolution == -1 or 0 < setup.resolution < 1e6):
            raise InputError(f"the resolution is {setup.resolution:g}. Give -r 1, 2, 4 or 8, a width, or -1.")

    @cached_property
    def registered(self) -> list[Camera]:
        """All cameras of a COLMAP dataset, sorted as plain strings."""
        cameras = colmap.read_cameras(self.sparse_model) if self.sparse_model else []
        if self.setup.before_2024:
            return sorted(cameras, key=lambda camera: short_name(camera.name))
        return sorted(cameras, key=lambda camera: camera.name)

    @cached_property
    def points(self) -> np.ndarray:
        """(N, 3). A dataset need not have any."""
        with suppress(InputError):
            if self.sparse_model:
                points = colmap.read_points(self.sparse_model)
                return points[(abs(points) < 1e15).all(axis=1)]
        return np.empty((0, 3))

    @cached_property
    def saved_cameras(self) -> list[Camera]:
        """render.py does not read cameras.json, and forks write other things into it."""
        with suppress(InputError):
            return saved_cameras(self._model)
        return []

    def cameras(self, split: str) -> list[Camera]:
        """At their recorded sizes."""
        has_test = self.setup.hold_out is not None
        if split == "test" and not has_test:
            return []
        if not self.sparse_model:
            splits = ["train", "test"] if split == "train" and not has_test else [split]
            return [c for name in splits for c in read_blender_cameras(self.folder / f"transforms_{name}.json")]
        if split not in ("test", "train"):
            raise InputError(f"a COLMAP dataset has no split {split}. Give --split test or --split train.")
        if split == "train" and (not has_test or self.setup.exposure):
            return self.registered
        test = self._test_cameras(self.sparse_model.with_name("test.txt"))
        return test if split == "test" else [camera for camera in self.registered if camera not in test]

    def _test_cameras(self, listing: Path) -> list[Camera]:
        """3DGS reads test.txt only with a hold-out of 0. That is set in its code, so cameras.json must show it."""
        regular = self.registered[:: self.setup.hold_out] if self.setup.hold_out else None
        if regular is not None and not listing.is_file():
            return regular
        with reading(listing, "a list of photos"):
            names = set(map(str.strip, listing.read_text("utf-8-sig", "surrogateescape").splitlines()))
        listed = [camera for camera in self.registered if camera.name in names]
        if regular is None or held_out(self.saved_cameras) == {short_name(camera.name) for camera in listed}:
            return listed
        return regular

    def views(self, split: str, most: int | None = None) -> list[DatasetView]:
        """All of them, or `most` that are spread evenly."""
        cameras = self.cameras(split)
        return [self._view(index, cameras[index]) for index in spread(len(cameras), most)]

    def _view(self, index: int, camera: Camera) -> DatasetView:
        photo, setup = self._photo(camera.name), self.setup
        size = scaled_size(*photo_size(photo), setup.resolution)
        composite = setup.composite or (setup.before_2024 and not self.sparse_model)
        backdrop = setup.background if composite else None
        exposure = self._exposure(camera.name) if setup.exposure else None
        return DatasetView(f"{index:05}.png", camera.resized(*size), photo, backdrop, exposure)

    def _photo(self, name: str) -> Path:
        if not self.sparse_model:
            return self.folder / name
        folder = self.folder / self.setup.images
        candidates = [folder / name]
        if self.setup.before_2024:
            candidates.insert(0, folder / PurePosixPath(name).name)
        if self.setup.file == "cfg.yml":  # gsplat makes its own downscales of JPEG photos
            as_png = f"{os.path.splitext(name)[0]}.png"
            candidates = [Path(f"{folder}_png") / as_png, *candidates, folder / as_png]
        for path in candidates:
            if os.path.isfile(path):
                return path
        raise InputError(f"the photo {folder / name} is missing. Copy it there, or name another folder with --images.")

    @cached_property
    def _exposures(self) -> dict[str, tuple[_Row, _Row, _Row]]:
        kind = dict[str, tuple[_Row, _Row, _Row]]
        return read_document(self._model / "exposure.json", kind, "an exposure.json of 3DGS")

    def _exposure(self, name: str) -> tuple[_Row, _Row, _Row]:
        matrix = self._exposures.get(name) or self._exposures.get(PurePosixPath(name).stem)
        if not matrix or not np.isfinite(matrix).all():
            raise InputError(f"{self._model / 'exposure.json'} has no usable matrix for {name}. Check the dataset.")
        return matrix


def spread(count: int, most: int | None) -> list[int]:
    """At most `most` of the numbers below `count`, at even steps."""
    kept = min(count, most or count)
    return [index * count // kept for index in range(kept)]
