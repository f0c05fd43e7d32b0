"""Turns the paths that a user gives into scenes."""

import glob
import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from fnmatch import fnmatchcase
from pathlib import Path

from splateval.scenes.layouts import entries
from splateval.scenes.methods import find_methods
from splateval.scenes.model import Method, Scene
from splateval.scenes.pairing import is_hidden
from splateval.scenes.training import background_of, training_options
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
    paths: Iterable[str | os.PathLike[str]], split: str = "test", methods: Sequence[str] = ()
) -> list[Scene]:
    """Every scene once, in the order given. A path with nothing to score is a scene with a problem."""
    scenes: dict[str, Scene] = {}
    roots = []
    given = expand(paths)
    for label in given:
        path = Path(label)
        if path.is_file() and len(given) > 1:  # swept up by a wildcard
            continue
        for scene in _scenes_at(label, split):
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


def _scenes_at(label: str, split: str) -> list[Scene]:
    path = Path(label)
    if not path.is_dir():
        cause = "this is a file. Give a scene's folder." if path.exists() else "no such folder. Check the path."
        return [Scene(path, label, problems=[cause])]
    scenes = list(_search(path, split, set()))
    for scene in scenes:
        if scene.folder == path:
            scene.label = label
    return scenes or _enclosing_scene(path, split) or [_scene(path, split, [])]


def _search(folder: Path, split: str, seen: set[str]) -> Iterator[Scene]:
    try:
        methods = find_methods(folder, split)
        if any(method.views for method in methods):
            yield _scene(folder, split, methods)
            return
        below = [scene for child in subfolders(folder, seen) for scene in _search(child, split, seen)]
        is_model = methods or _MODEL_FILES.intersection(entries(folder)) or _other_splits(folder, split)
    except OSError as error:
        yield Scene(
            folder, str(folder), problems=[f"cannot list {error.filename}: {error.strerror}. Check its permissions."]
        )
        return
    # Renders without ground truth make a scene with a problem, unless they lie in a scene of another layout.
    if methods and not any(method.views for scene in below for method in scene.methods):
        below = []
    yield from below or ([_scene(folder, split, methods)] if is_model else [])


def _enclosing_scene(path: Path, split: str) -> list[Scene]:
    """The scene whose split, method or image folder `path` is, with the methods that it covers."""
    inner = Path(os.path.abspath(path))
    for folder in list(inner.parents)[:3]:
        with suppress(OSError):
            methods = [method for method in find_methods(folder, split) if _covers(inner, folder, method)]
            if methods:
                return [_scene(Path(os.path.normpath(path / os.path.relpath(folder, inner))), split, methods)]
    return []


def _covers(path: Path, scene: Path, method: Method) -> bool:
    return (scene / method.source).is_relative_to(path) or any(view.truth.parent == path for view in method.views)


def _other_splits(folder: Path, split: str) -> list[str]:
    return [name for name in ("test", "train", "eval", "val") if name != split and find_methods(folder, name)]


def _scene(folder: Path, split: str, methods: list[Method]) -> Scene:
    options = training_options(folder)
    scene = Scene(folder, str(folder), methods=methods, background=background_of(options))
    if options.get("eval") is False and split == "test":
        remedy = (
            "The model was trained without --eval, so it has no test views. Train with --eval, or use --split train."
        )
    elif methods:
        remedy = "Was the model trained without --eval? Train with it, and render again."
    elif others := _other_splits(folder, split):
        remedy = f"Render the {split} views, or use --split {others[0]}."
    elif find_methods(folder.absolute().parent, folder.name):
        remedy = f"Give the folder above, with --split {folder.name}."
    else:
        remedy = "Render the views first, or give a folder that holds scenes."
    if not methods:
        scene.problems.append(f"found no {split}/<method>/renders and gt, and no other known layout. {remedy}")
    for method in methods:
        if not method.views and not method.problems:
            method.problems.append(f"{folder / method.source} holds no images. {remedy}")
    return scene
