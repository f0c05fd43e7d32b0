"""Loads trained models and their cameras, and renders them to arrays."""

import os
from pathlib import Path
from typing import cast

import numpy as np

from splateval.errors import InputError
from splateval.images.options import parse_colour
from splateval.pipeline.rendering_folders import ModelFolder, choose_checkpoint
from splateval.scenes.cameras.camera import Camera
from splateval.scenes.cameras.json_files import read_saved_cameras
from splateval.scenes.cameras.setup import Colour
from splateval.splats.files import is_gaussian_file, read_gaussians
from splateval.splats.gaussians import Gaussians
from splateval.splats.record import Choices
from splateval.splats.rules import Rules

__all__ = ["Camera", "Gaussians", "load_cameras", "load_gaussians", "render"]


def load_gaussians(path: str | os.PathLike[str], *, iteration: int | None = None) -> Gaussians:
    """Reads a PLY, compressed.ply, SPZ, SOG or .splat file, or a checkpoint of a model's folder (by default the last).

    The axes stay as they are in the file.
    """
    path = Path(path)
    if not path.is_dir() or is_gaussian_file(path):
        return read_gaussians(path)
    try:
        checkpoint = choose_checkpoint(path, iteration)
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
    if not checkpoint:
        raise InputError(
            f"{path} holds no point_cloud/iteration_<N>/point_cloud.ply. Give a model's folder, or a file."
        )
    return read_gaussians(checkpoint.path)


def load_cameras(
    model: str | os.PathLike[str], *, dataset: str | os.PathLike[str] | None = None, split: str = "test"
) -> list[Camera]:
    """The cameras that `splateval render` uses for a model's folder, in its order and at its sizes.

    `dataset` replaces the folder that cfg_args names. Given a cameras.json, it returns all cameras of that file.
    """
    path = Path(model)
    if not path.is_dir():
        return read_saved_cameras(path)
    try:
        views = ModelFolder(path, split, Choices(source=None if dataset is None else os.fspath(dataset))).views
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
    return [view.camera.centred() for view in views]


def render(
    gaussians: Gaussians,
    camera: Camera,
    *,
    background: str | tuple[float, float, float] = "black",
    antialiasing: bool | None = None,
) -> np.ndarray:
    """One view, as the 3DGS rasteriser draws it: (height, width, 3) in float32, from 0 to 1.

    `antialiasing` is off, unless the file asks for it: an SPZ or SOG by its flag, a PLY by Mip-Splatting's filter.

    >>> gaussians = splateval.load_gaussians("examples/tabletop/model")
    >>> splateval.render(gaussians, splateval.Camera.look_at((4, 0, 2), (0, 0, 0), up=(0, 0, 1))).shape
    (600, 800, 3)
    """
    from splateval.splats.rasterizer import Rasterizer

    if not isinstance(gaussians, Gaussians) or not isinstance(camera, Camera):
        raise InputError("render takes Gaussians and a Camera. Get them from load_gaussians and load_cameras.")
    colour = parse_colour(background if isinstance(background, str) else ",".join(map(str, background)))
    rules = Rules(cast(Colour, colour))
    if antialiasing is None:
        antialiasing = gaussians.antialiased or gaussians.mip_filtered
    if antialiasing:
        rules = rules.with_filter("mip" if gaussians.mip_filtered else "antialiased")
    image = Rasterizer(gaussians).render(camera, rules)
    return image.clip(0, 1, out=image)
