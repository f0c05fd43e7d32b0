"""A model's folder: its dataset and views, the Gaussian files to render, and the renders that others left in it."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np

from splateval.errors import InputError
from splateval.scenes.cameras.checkpoints import checkpoints
from splateval.scenes.cameras.dataset import Dataset, DatasetView, find_dataset
from splateval.scenes.cameras.photos import has_alpha, photo_size, read_photo
from splateval.scenes.cameras.setup import TrainingSetup, read_setup
from splateval.scenes.patterns import list_images
from splateval.splats.record import RECORD, Choices
from splateval.splats.stamps import read_stamp
from splateval.words import file_name, listing


class Target(NamedTuple):
    """A Gaussian file, and the method that it becomes."""

    method: str
    path: Path
    is_export: bool


@dataclass
class ModelFolder:
    """`checkpoint` is the one that exports are held against."""

    folder: Path
    split: str
    choices: Choices
    checkpoint: Path | None = None
    has_exports: bool = False

    @cached_property
    def dataset(self) -> Dataset:
        setup = self._chosen(read_setup(self.folder))
        given = Path(self.choices.source) if self.choices.source else None
        return Dataset(find_dataset(self.folder, setup, given), setup, self.folder)

    @cached_property
    def views(self) -> list[DatasetView]:
        views, setup = self.dataset.views(self.split), self.dataset.setup
        if not views and self.split == "test" and setup.hold_out is None:
            raise InputError(
                "it was trained without --eval, so it has no test views. Train with --eval, or use --split train."
            )
        if not views:
            raise InputError(f"{self.dataset.folder} has no {self.split} views. Check the dataset, or --split.")
        if setup.background is None and not self.dataset.sparse_model and has_alpha(views[0].photo):
            raise InputError("the photos are transparent, and no cfg_args names a background. Give --background.")
        return views

    def saved_renders(self, checkpoint: Path) -> dict[str, Path]:
        """Another program's renders of a checkpoint, by split."""
        found = {}
        for iteration, path in checkpoints(self.folder).items():
            if path != checkpoint:
                continue
            for split in dict.fromkeys([self.split, "test", "train"]):
                if folder := foreign_renders(self.folder / split / f"ours_{iteration}", self.dataset.setup.resolution):
                    found[split] = folder
        return found

    def _chosen(self, setup: TrainingSetup) -> TrainingSetup:
        choices = self.choices
        if choices.background is not None:
            setup = replace(setup, background=choices.background, composite=True)
        resolution = setup.resolution if choices.resolution is None else choices.resolution
        return replace(setup, images=choices.images or setup.images, resolution=resolution)


def foreign_images(folder: Path) -> Iterator[str]:
    """Those that we did not write. Beside our record, a PNG that breaks off is ours."""
    if not folder.is_dir():
        return
    is_recorded = (folder.parent / RECORD).is_file()
    for name in list_images(folder):
        stamp = read_stamp(folder / name)
        if stamp and not stamp.key and (stamp.is_whole or not is_recorded or not name.endswith(".png")):
            yield name


def foreign_renders(method_folder: Path, resolution: float | None = None) -> Path | None:
    """The folder of another program's renders: 3DGS's, or Mip-Splatting's at this resolution."""
    pattern = "test_preds_*" if resolution is None else f"test_preds_{resolution:g}"
    folders = [method_folder / "renders", *sorted(method_folder.glob(pattern))]
    return next((folder for folder in folders if any(foreign_images(folder))), None)


def read_image(path: Path) -> np.ndarray | None:
    """Another program's image, or None if it is missing or damaged."""
    try:
        return read_photo(path, photo_size(path), None)
    except InputError:
        return None


def choose_checkpoint(model: Path, iteration: int | None) -> Target | None:
    found = checkpoints(model)
    if iteration is None or iteration == -1:
        iteration = max(found, default=None)
    if iteration is None:
        return None
    if iteration not in found:
        known = f"Give --iteration one of: {listing(map(str, found), 10)}." if found else "Leave out --iteration."
        raise InputError(f"it has no checkpoint of iteration {iteration}. {known}")
    return Target(f"ours_{iteration}", found[iteration], is_export=False)


def export_targets(model: Path, files: Sequence[Path], is_only_model: bool) -> list[Target]:
    """Each is named after its file. With several models, the paths count from each model's folder."""
    if not is_only_model and any(path.is_absolute() for path in files):
        raise InputError("with several models, --splats takes paths inside each model's folder. Give one model.")
    paths = [
        path if is_only_model and (path.exists() or not (model / path).exists()) else model / path for path in files
    ]
    paths = list({os.path.abspath(path): path for path in paths}.values())
    return [Target(name, path, is_export=True) for name, path in zip(_distinct_names(paths), paths, strict=True)]


def _distinct_names(paths: Iterable[Path]) -> list[str]:
    """The file's name, after as many of its folders as tell it from the others."""
    parts = [Path(os.path.abspath(path.parent if path.name == "meta.json" else path)).parts for path in paths]
    depths = [1] * len(parts)
    for _ in range(max(map(len, parts), default=0)):
        uses = Counter(part[-depth:] for part, depth in zip(parts, depths, strict=True))
        depths = [depth + 1 if uses[part[-depth:]] > 1 else depth for part, depth in zip(parts, depths, strict=True)]
    return [file_name("_".join(part[-depth:])) for part, depth in zip(parts, depths, strict=True)]
