"""Checks names and sizes, and fingerprints the files, before anything is decoded."""

import os
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from splateval.errors import ImageError, InputError
from splateval.images.fingerprints import FileInfo, inspect_file
from splateval.images.prepare import check_sizes
from splateval.machine import usable_cores
from splateval.pipeline.known_files import KnownFiles
from splateval.pipeline.settings import Settings
from splateval.scenes.masks import find_masks
from splateval.scenes.model import Method, Scene, View
from splateval.store.evaluation import FileRecord, MethodRecord, ViewRecord
from splateval.words import listing

_MOST_PROBLEMS = 5


def _inspect_all(paths: Iterable[Path], known: KnownFiles | None) -> dict[Path, FileInfo | ImageError]:
    def inspect(share: list[Path]) -> dict[Path, FileInfo | ImageError]:
        found: dict[Path, FileInfo | ImageError] = {}
        for path in share:
            try:
                found[path] = known.inspect(path) if known else inspect_file(path, with_hash=False)
            except ImageError as error:
                found[path] = error
        return found

    recalled = {path: known and known.recall(path) for path in paths}
    infos: dict[Path, FileInfo | ImageError] = {path: info for path, info in recalled.items() if info}
    if unknown := [path for path, info in recalled.items() if not info]:
        # Threads gain only on large files; on small ones they would just fight over the GIL.
        is_large = os.path.isfile(unknown[0]) and unknown[0].stat().st_size > 1 << 17
        threads = min(usable_cores(), 8) if is_large else 1
        with ThreadPoolExecutor(threads) as pool:
            for found in pool.map(inspect, (unknown[i::threads] for i in range(threads))):
                infos |= found
    if known:
        known.save()
    return infos


def inspect_method(
    scene: Scene, method: Method, settings: Settings, stored: MethodRecord | None, with_hash: bool = True
) -> tuple[dict[str, ViewRecord], list[str]]:
    """Each view's record, as yet without scores, and all that is wrong with the method."""
    problems = list(method.problems)
    masks: dict[str, Path] = {}
    if settings.masks and method.views:
        try:
            masks = find_masks(settings.masks, scene, method.views)
        except InputError as error:
            problems.append(str(error))
    known = KnownFiles(scene.folder / method.source, trusted=not settings.force) if with_hash else None
    paths = [*(path for view in method.views for path in (view.render, view.truth)), *masks.values()]
    files = _inspect_all(paths, known)
    records = {}
    for view in method.views:
        try:
            records[view.name] = _record(scene, view, masks.get(view.name), files, settings)
        except ImageError as error:
            problems.append(str(error))
    accepted = stored and stored.status == "complete" and stored.views.keys() == records.keys() and stored.fewer_views
    absent = [] if accepted else method.absent or _vanished(records, stored)
    if absent and not problems and not settings.fewer_views:
        problems.append(
            f"{scene.folder / method.source} lacks views that another method or an earlier run has:"
            f" {listing(absent, 30)}. Render again, or give --fewer-views if that is meant."
        )
    return records, shortened(problems)


def _vanished(views: dict[str, ViewRecord], stored: MethodRecord | None) -> list[str]:
    """The stored views that are gone, if the rest still show the same ground truth."""
    old = stored.views if stored else {}
    is_part = all(name in old and (view.canvas or view.gt.bytes == old[name].gt.bytes) for name, view in views.items())
    return [name for name in old if name not in views] if is_part else []


def shortened(problems: list[str]) -> list[str]:
    problems = list(dict.fromkeys(problems))
    more = len(problems) - _MOST_PROBLEMS
    return problems[:_MOST_PROBLEMS] + ([f"{more} more like these."] if more > 0 else [])


def _record(
    scene: Scene, view: View, mask: Path | None, files: dict[Path, FileInfo | ImageError], settings: Settings
) -> ViewRecord:
    def checked(path: Path) -> tuple[FileRecord, tuple[int, int]]:
        if isinstance(info := files[path], ImageError):
            raise info
        return FileRecord(_route(scene.folder, path), info.bytes, info.hash), info.size

    (render, render_size), (truth, (width, height)) = checked(view.render), checked(view.truth)
    if view.canvas and width % 2:
        raise ImageError(f"{view.render} is {width} pixels wide, so it is not two images side by side. Move it away.")
    size = (width // 2 if view.canvas else width, height)
    try:
        check_sizes(size if view.canvas else render_size, size, settings.preparation)
    except ImageError as error:
        raise ImageError(f"{view.render}: {error}") from error
    return ViewRecord(*size, render, truth, checked(mask)[0] if mask else None, view.canvas)


def _route(scene: Path, path: Path) -> str:
    """From the scene where the file lies inside it, so that a scene can be moved."""
    parts = path.parts
    if parts[: len(scene.parts)] == scene.parts and path.is_absolute() == scene.is_absolute():
        return "/".join(parts[len(scene.parts) :])
    return path.absolute().as_posix()
