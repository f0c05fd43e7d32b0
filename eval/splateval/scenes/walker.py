"""Turns the paths that a user gives into scenes."""

import glob
import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from fnmatch import fnmatchcase
from functools import lru_cache
from pathlib import Path

from splateval.errors import InputError
from splateval.scenes.archives import ARCHIVE_SUFFIXES
from splateval.scenes.layouts import OWN
from splateval.scenes.methods import Search, find_methods, listing_problem
from splateval.scenes.model import Method, Scene
from splateval.scenes.patterns import entries, is_hidden
from splateval.scenes.suggestions import describe_images
from splateval.scenes.training import training_options
from splateval.words import listing, natural_key, natural_order

_MODEL_FILES = {"cfg_args", "point_cloud", "evaluation.json", "per_view.json"}


def expand(paths: Iterable[str | os.PathLike[str]]) -> list[str]:
    """Windows shells leave wildcards and `~` to the program."""
    expanded = []
    for path in (os.fspath(path) for path in paths):
        wanted = os.path.expanduser(path)
        expanded += [path] if os.path.exists(path) else natural_order(glob.glob(wanted)) or [path]
    return expanded


def subfolders(folder: Path, seen: set[str]) -> Iterator[Path]:
    """Those not in `seen`, by real path, which ends symlink loops. Real folders go before links."""
    with os.scandir(folder) as found:
        children = [entry for entry in found if not is_hidden(entry.name) and os.path.isdir(entry)]
    here = Path(os.path.realpath(folder))
    fresh = []
    for entry in sorted(children, key=lambda entry: entry.is_symlink()):
        real = os.path.realpath(entry)
        if real not in seen and not here.is_relative_to(real):
            seen.add(real)
            fresh.append(entry.name)
    return (folder / name for name in natural_order(fresh))


def find_scenes(
    paths: Iterable[str | os.PathLike[str]], search: Search | None = None, methods: Sequence[str] = ()
) -> list[Scene]:
    """Every scene once, in the order given. A path with nothing to score is a scene with a problem."""
    search = search or Search()
    scenes: dict[str, Scene] = {}
    roots = []
    given = expand(paths)
    for label in given:
        path = Path(label)
        if os.path.isfile(path) and len(given) > 1 and not _is_archive(path):  # swept up by a wildcard
            continue
        for scene in _scenes_at(label, search):
            known = scenes.setdefault(os.path.realpath(scene.folder), scene)
            union = {method.name: method for method in (*known.methods, *scene.methods)}
            known.methods = sorted(union.values(), key=lambda method: natural_key(method.name))
            folder, top = Path(os.path.abspath(scene.folder)), Path(os.path.abspath(path))
            roots.append(top if top in folder.parents else folder.parent)
    if not scenes:
        return [Scene(Path(label), label, problems=["this is a file. Give a scene's folder."]) for label in given]
    _name(list(scenes.values()), roots)
    return _select(list(scenes.values()), methods) if methods else list(scenes.values())


def _name(scenes: list[Scene], roots: list[Path]) -> None:
    drives = {root.anchor for root in roots}
    tops = {drive: os.path.commonpath([root for root in roots if root.anchor == drive]) for drive in drives}
    for scene in scenes:
        folder = Path(os.path.abspath(scene.folder))
        scene.name = folder.relative_to(tops[folder.anchor])


def _select(scenes: list[Scene], patterns: Sequence[str]) -> list[Scene]:
    def fits(method: Method, pattern: str) -> bool:
        names = [method.name, *([Path(method.source).parent.name, method.exact_name] if method.exact_name else [])]
        return any(name == pattern or fnmatchcase(name, pattern) for name in names)

    everywhere = [method for scene in scenes for method in scene.methods]
    unused = [pattern for pattern in patterns if not any(fits(method, pattern) for method in everywhere)]
    for scene in scenes:
        present = [method.name for method in scene.methods]
        scene.methods = [method for method in scene.methods if any(fits(method, pattern) for pattern in patterns)]
        if present and (unused or not scene.methods):
            wanted = listing(unused if scene.methods else patterns)
            scene.problems.append(f"no method is called {wanted}. Give --methods some of: {listing(present, 10)}.")
    return scenes


def _is_archive(path: Path) -> bool:
    return path.name.startswith("predictions") and path.name.endswith(ARCHIVE_SUFFIXES)


def _scenes_at(label: str, search: Search) -> list[Scene]:
    path = Path(label)
    if not os.path.isdir(path):
        packed = _enclosing_scene(path, search) if _is_archive(path) else []
        cause = "this is a file. Give a scene's folder." if os.path.exists(path) else "no such folder. Check the path."
        return packed or [Scene(path, label, problems=[cause])]
    scenes = list(_search(path, search, set()))
    for scene in scenes:
        if scene.folder == path:
            scene.label = label
    return scenes or _enclosing_scene(path, search) or [_scene(path, search, [])]


def _search(folder: Path, search: Search, seen: set[str], in_scene: bool = False) -> Iterator[Scene]:
    """A model may hold others. Inside one, its own image folders are passed over, and so are links."""
    listed = lru_cache(entries)
    try:
        methods = find_methods(folder, search, listed)
        is_scene = any(not method.is_empty for method in methods)
        if is_scene:
            seen |= _image_folders(folder, methods)
        in_scene |= is_scene
        children = [child for child in subfolders(folder, seen) if not (in_scene and child.is_symlink())]
        below = [scene for child in children for scene in _search(child, search, seen, in_scene)]
        is_model = bool(methods or _MODEL_FILES.intersection(listed(folder)))
        is_model = is_model or (not in_scene and not below and bool(_other_splits(folder, search)))
    except (OSError, InputError) as error:
        if not in_scene or isinstance(error, InputError):
            yield Scene(folder, str(folder), problems=[listing_problem(error)])
        return
    if is_scene:
        yield _scene(folder, search, methods)
        yield from below
        return
    # Renders without ground truth make a scene with a problem, unless they lie in a scene of another layout.
    if methods and all(method.is_empty for scene in below for method in scene.methods):
        below = []
    has_options = "cfg_args" in listed(folder)
    if (methods and has_options) or (is_model and not below and (has_options or not in_scene)):
        yield _scene(folder, search, methods)
    yield from below


def _image_folders(scene: Path, methods: list[Method]) -> set[str]:
    folders = set()
    for method in methods:
        renders = scene / method.source
        folders |= (
            {renders, renders.parent} if "{method}" in method.layout.renders or method.layout.archive else {renders}
        )
    return {os.path.realpath(folder) for folder in folders}


def _enclosing_scene(path: Path, search: Search) -> list[Scene]:
    """The scene whose split, method or image folder `path` is, with the methods that it covers."""
    inner = Path(os.path.abspath(path))
    for folder in list(inner.parents)[:3]:
        with suppress(OSError, InputError):
            methods = [method for method in find_methods(folder, search) if _covers(inner, folder, method)]
            if methods:
                return [_scene(Path(os.path.normpath(path / os.path.relpath(folder, inner))), search, methods)]
    return []


def _covers(path: Path, scene: Path, method: Method) -> bool:
    is_truth = any(view.truth and view.truth.parent == path for view in method.views)
    return is_truth or (scene / method.source).is_relative_to(path)


def _other_splits(folder: Path, search: Search) -> list[str]:
    names = [name for name in ("test", "train", "eval", "val") if name != search.split]
    if search.layouts[0].name == OWN or not {"renders", *names}.intersection(entries(folder)):
        return []
    return [name for name in names if find_methods(folder, replace(search, split=name))]


def _scene(folder: Path, search: Search, methods: list[Method]) -> Scene:
    scene = Scene(folder, str(folder), methods=methods, training=training_options(folder))
    if not methods:
        layout = search.layouts[0]
        wanted = f"file that fits --renders {layout.renders}"
        if layout.name != OWN:
            wanted = f"{search.split}/<method>/renders and gt, and no other known layout"
        scene.problems.append(f"found no {wanted}. {_remedy(scene, search)}")
    for method in methods:
        if not method.has_renders and method.problems and not os.path.isdir(folder / method.source):
            method.problems += filter(None, [_other_renders(scene, method)])
        elif method.is_empty and not method.problems:
            method.problems.append(f"{folder / method.source} holds no images. {_remedy(scene, search)}")
    return scene


def _other_renders(scene: Scene, method: Method) -> str | None:
    """For a method that has its gt/ folder, and its renders under another name."""
    with suppress(OSError, InputError):
        if len(entries((scene.folder / method.source).parent)) > 1:
            return describe_images(scene.folder, scene.training)
    return None


def _remedy(scene: Scene, search: Search) -> str:
    folder, is_own = scene.folder, search.layouts[0].name == OWN
    if scene.training.get("eval") is False and search.split == "test" and not is_own:
        return "The model was trained without --eval, so it has no test views. Train with --eval, or use --split train."
    if scene.methods and not is_own:
        return "Was the model trained without --eval? Train with it, and render again."
    can_render = (
        " With --render, splateval renders the views without CUDA." if os.path.isdir(folder / "point_cloud") else ""
    )
    with suppress(OSError, InputError):
        if others := _other_splits(folder, search):
            return f"Render the {search.split} views, or use --split {others[0]}.{can_render}"
        here = Path(os.path.abspath(folder))
        for split in () if is_own else (here, *list(here.parents)[:2]):
            if any(not method.is_empty for method in find_methods(split.parent, replace(search, split=split.name))):
                return f"Give the folder {split.parent}, with --split {split.name}."
        if found := describe_images(folder, scene.training):
            return found + can_render
    return f"Render the views first, or give a folder that holds scenes.{can_render}"
