"""Scores two images, folders, patterns or videos from any source, and stores nothing."""

import os
from pathlib import Path

from msgspec.structs import replace

from splateval.errors import InputError
from splateval.pipeline.evaluate import Listener, Run
from splateval.pipeline.settings import Settings
from splateval.pipeline.work import SaveMaps
from splateval.scenes.layouts import OWN, Layout, choose_layouts
from splateval.scenes.methods import methods_of
from splateval.scenes.model import Method, Scene, View
from splateval.scenes.patterns import fields_in, is_video
from splateval.scores.model import MethodResult
from splateval.words import listing


def as_scene(render: Path | None, truth: Path | None, settings: Settings) -> Scene:
    """The patterns of --renders and --gt count from the folders given, or else from the working folder."""
    given = settings.given
    for path in (render, truth):
        if path and not os.path.exists(path) and "view" not in fields_in(str(path)):
            raise InputError(f"{path} does not exist. Check the path.")
    if not (truth or given.get("gt") or given.get("panels") or settings.search.without_gt):
        raise InputError("these metrics need a ground truth. Give one, or choose --metrics NIQE BRISQUE.")
    is_image = [os.path.isfile(path) and not is_video(path) for path in (render, truth) if path]
    if render and any(is_image):
        if not all(is_image):
            raise InputError(f"only one of {render} and {truth} is an image. Give two images or two folders or videos.")
        layout = Layout(OWN, str(render), panels=None if truth else given.get("panels"))
        views = [View(render.name, render, render if layout.panels else truth)]
        return Scene(Path(), str(render), methods=[Method(render.name, layout, str(render), views)])
    renders = _pattern(render, given.get("renders"))
    truths = _pattern(truth or render, given["gt"]) if given.get("gt") else _pattern(truth, None)
    if renders is None:
        raise InputError("nothing to compare was given. Name RENDER and GT, or give --renders and --gt.")
    (layout,) = choose_layouts(renders, truths if truths != renders else f"{truths}/.", given.get("panels"))
    # Two plain folders must hold the same views.
    layout = replace(layout, gt_is_dataset=layout.gt_is_dataset and "view" in fields_in(truths or ""))
    methods = list(methods_of(Path(), layout, settings.split, settings.search.without_gt))
    if len(methods) > 1:
        raise InputError(
            f"{renders} fits several methods: {listing(m.name for m in methods)}. Name one, or use `score`."
        )
    if not methods or (methods[0].is_empty and not methods[0].problems):
        raise InputError(f"{renders} holds no images. Check the path.")
    return Scene(Path(), str(render or renders), methods=methods)


def _pattern(path: Path | None, pattern: str | None) -> str | None:
    if path is None:
        return pattern
    return os.path.join(path, pattern) if pattern else str(path)


def compare(scene: Scene, settings: Settings, listener: Listener, save_maps: SaveMaps | None = None) -> MethodResult:
    (result,) = Run([scene], settings, listener, stored=False, save_maps=save_maps).complete().scenes
    if not result.methods:
        raise InputError("\n".join(result.failures))
    return next(iter(result.methods.values()))
