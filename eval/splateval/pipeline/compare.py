"""Scores two images, folders, patterns or videos from any source, and stores nothing."""

import os
from pathlib import Path

from msgspec.structs import replace

from splateval.errors import InputError
from splateval.pipeline.evaluate import Listener, Run
from splateval.pipeline.settings import Settings
from splateval.pipeline.work import SaveMaps
from splateval.scenes.layouts import OWN, Layout, choose_layouts
from splateval.scenes.methods import methods_of, pair_sides
from splateval.scenes.model import Method, Scene, View
from splateval.scenes.patterns import fields_in, is_video, whole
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
    is_image = [
        os.path.exists(path) and not os.path.isdir(path) and not is_video(path) for path in (render, truth) if path
    ]
    if render and any(is_image):
        if not all(is_image):
            raise InputError(f"only one of {render} and {truth} is an image. Give two images or two folders or videos.")
        layout = Layout(OWN, str(render), panels=None if truth else given.get("panels"))
        views = [View(render.name, render, render if layout.panels else truth)]
        return Scene(Path(), str(render), methods=[Method(render.name, layout, str(render), views)])
    if (
        render
        and not (given.get("renders") or given.get("gt"))
        and all(os.path.exists(p) for p in (render, truth) if p)
    ):
        method = _whole(render, truth, given.get("panels"))
    else:
        truths = _pattern(truth or render, given["gt"]) if given.get("gt") else _pattern(truth, None)
        method = _by_patterns(_pattern(render, given.get("renders")), truths, settings)
    if method.is_empty and not method.problems:
        raise InputError(f"{method.source} holds no images. Check the path.")
    return Scene(Path(), method.source, methods=[method])


def _whole(render: Path, truth: Path | None, panels: str | None) -> Method:
    """Two folders must hold the same views."""
    method = Method(render.name, Layout(OWN, str(render), panels=None if truth else panels), str(render))
    renders = whole(render, str(render), {})
    assert renders
    truths = whole(truth, str(truth), {}) if truth else renders if panels else None
    pair_sides(method, Path(), renders, truths)
    return method


def _by_patterns(renders: str | None, truths: str | None, settings: Settings) -> Method:
    if renders is None:
        raise InputError("nothing to compare was given. Name RENDER and GT, or give --renders and --gt.")
    (layout,) = choose_layouts(renders, truths, settings.given.get("panels"), gt_every=settings.given.get("gt_every"))
    methods = list(methods_of(Path(), replace(layout, masks=()), settings.split, settings.search.without_gt))
    if len(methods) > 1:
        names = listing(method.name for method in methods)
        raise InputError(f"{renders} fits several methods: {names}. Name one, or use `score`.")
    return methods[0] if methods else Method("", layout, renders)


def _pattern(path: Path | None, pattern: str | None) -> str | None:
    if path is None:
        return pattern
    return os.path.join(path, pattern) if pattern else str(path)


def compare(scene: Scene, settings: Settings, listener: Listener, save_maps: SaveMaps | None = None) -> MethodResult:
    (result,) = Run([scene], settings, listener, stored=False, save_maps=save_maps).complete().scenes
    if not result.methods:
        raise InputError("\n".join(result.failures))
    return next(iter(result.methods.values()))
