"""Scores two images or two folders from any source, and stores nothing."""

from pathlib import Path

from splateval.errors import InputError
from splateval.pipeline.evaluate import Listener, Run
from splateval.pipeline.scene_job import SceneJob
from splateval.pipeline.settings import Settings
from splateval.scenes.model import Method, Scene, View
from splateval.scenes.pairing import pair_folders
from splateval.scores.model import MethodResult


def as_scene(render: Path, truth: Path) -> Scene:
    for path in (render, truth):
        if not path.exists():
            raise InputError(f"{path} does not exist. Check the path.")
    if render.is_dir() != truth.is_dir():
        raise InputError(f"one of {render} and {truth} is a folder. Give two images or two folders.")
    views, problems = pair_folders(render, truth) if render.is_dir() else ([View(render.name, render, truth)], [])
    if not views and not problems:
        problems = [f"{render} holds no images. Check the path."]
    return Scene(Path(), str(render), methods=[Method(render.name, "compare", str(render), views, problems)])


def compare(scene: Scene, settings: Settings, listener: Listener) -> MethodResult:
    (result,) = Run([SceneJob(scene, settings, stored=False)], settings, listener).complete().scenes[0].methods.values()
    return result
