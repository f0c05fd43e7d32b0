"""Checks names and sizes, and fingerprints the files, before anything is decoded."""

import os
import re
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from splateval.errors import ImageError, InputError
from splateval.files import FileInfo
from splateval.images.findings.search import explain_sizes
from splateval.images.options import Reading
from splateval.images.picture import read_picture
from splateval.images.prepare import check_sizes
from splateval.images.video import VideoInfo, probe
from splateval.images.views import panel_width
from splateval.machine import usable_cores
from splateval.pipeline.settings import Settings
from splateval.scenes.masks import find_masks
from splateval.scenes.model import Frames, Method, Scene, View
from splateval.scenes.patterns import is_video
from splateval.scores.model import FileRecord, Panels, ViewResult
from splateval.store.known_files import KnownFiles
from splateval.words import counted

_Files = dict[Path, FileInfo | ImageError]


class Inspection(NamedTuple):
    """The views, as yet without scores. `has_y_planes` holds for YUV videos of one range."""

    views: dict[str, ViewResult]
    problems: list[str]
    has_y_planes: bool = False


def inspect_method(
    scene: Scene, method: Method, settings: Settings, reading: Reading, panels: Panels | None
) -> Inspection:
    problems, views = list(method.problems), method.views
    videos: dict[Path, VideoInfo] = {}
    masks: dict[str, Path] = {}
    try:
        if method.frames:
            videos = {side: probe(side) for side in method.frames if isinstance(side, Path)}
            views = _frame_views(method.frames, videos)
    except InputError as error:
        return Inspection({}, [*problems, str(error)])
    try:
        if settings.preparation.uses_masks and views:
            masks = find_masks(settings.masks, scene, method, [view.name for view in views])
    except InputError as error:
        problems.append(f"{error} {settings.about_masks}".strip())
    known = KnownFiles(scene.folder / method.source, trusted=not settings.given.get("force"))
    files = _inspect_all([*(path for view in views for path in view[1:] if path), *masks.values()], known)
    recorder, records = _Recorder(scene, method, files, videos), {}
    times = next((video.times for video in videos.values()), None)
    for place, view in enumerate(views):
        try:
            record = recorder.view(view, masks.get(view.name), panels, settings)
        except ImageError as error:
            problems.append(_with_rotation(str(error), view, files, reading) if not problems else str(error))
            if videos:  # every frame would say the same
                break
            continue
        if times:
            record.frame, record.time = place, times[place]
        records[view.name] = record
    sides = [side for side in method.frames or () if side is not None]
    are_yuv = bool(sides) and not panels and all(isinstance(side, Path) and videos[side].is_yuv for side in sides)
    return Inspection(records, problems, are_yuv and len({video.is_full_range for video in videos.values()}) == 1)


def _frame_views(frames: Frames, videos: dict[Path, VideoInfo]) -> list[View]:
    """Frames pair by their order."""

    def files(side: Path | list[Path]) -> list[Path]:
        return [side] * len(videos[side].times) if isinstance(side, Path) else side

    def where(side: Path | list[Path]) -> Path:
        return side if isinstance(side, Path) else side[0].parent

    renders = files(frames.renders)
    truths = files(frames.truths) if frames.truths else [None] * len(renders)
    if frames.truths and len(renders) != len(truths):
        raise ImageError(
            f"{where(frames.renders)} has {counted(len(renders), 'frame')}, but {where(frames.truths)} has"
            f" {len(truths)}. Frames pair by their order, so cut both to the same frames."
        )
    return [View(f"{place:05}", *files) for place, files in enumerate(zip(renders, truths, strict=True))]


def _inspect_all(paths: Iterable[Path], known: KnownFiles) -> _Files:
    def inspect(share: list[Path]) -> _Files:
        found: _Files = {}
        for path in share:
            try:
                found[path] = known.inspect(path)
            except ImageError as error:
                found[path] = error
        return found

    recalled = {path: known.recall(path) for path in dict.fromkeys(paths)}
    files: _Files = {path: file for path, file in recalled.items() if file}
    if unknown := [path for path, file in recalled.items() if not file]:
        # Threads gain only on large files; on small ones they would just fight over the GIL.
        is_large = os.path.isfile(unknown[0]) and unknown[0].stat().st_size > 1 << 17
        threads = min(usable_cores(), 8) if is_large else 1
        with ThreadPoolExecutor(threads) as pool:
            for found in pool.map(inspect, (unknown[i::threads] for i in range(threads))):
                files |= found
    known.save()
    return files


class _Recorder:
    def __init__(self, scene: Scene, method: Method, files: _Files, videos: dict[Path, VideoInfo]) -> None:
        self._files, self._videos, self._archive = files, videos, method.archive
        self._prefix = os.path.join(scene.folder, "") if scene.folder.parts else ""
        self._records: dict[Path, tuple[FileRecord, tuple[int, int]]] = {}

    def view(self, view: View, mask: Path | None, panels: Panels | None, settings: Settings) -> ViewResult:
        render, render_size = self._file(view.render)
        truth, size = self._file(view.truth) if view.truth else (None, render_size)
        if panels:
            size = render_size = panel_width(view.render, size[0], panels), size[1]
        try:
            check_sizes(render_size, size, settings.preparation)
        except ImageError as error:
            raise ImageError(f"{view.render}: {error}") from error
        return ViewResult(*size, render, truth, self._file(mask)[0] if mask else None, panels)

    def _file(self, path: Path) -> tuple[FileRecord, tuple[int, int]]:
        if path not in self._records:
            if isinstance(file := self._files[path], ImageError):
                raise file
            video = self._videos.get(path)
            self._records[path] = self._record(path, file), (video.width, video.height) if video else file.size
        return self._records[path]

    def _record(self, path: Path, file: FileInfo) -> FileRecord:
        if self._archive and path.is_relative_to(self._archive.unpacked):
            member = path.relative_to(self._archive.unpacked).as_posix()
            return FileRecord(self._archive.path.name, self._archive.path.stat().st_size, file.hash, member)
        # From the scene where the file lies inside it, so that a scene can be moved.
        text = str(path)
        is_inside = text.startswith(self._prefix) and (self._prefix or not path.is_absolute())
        route = text[len(self._prefix) :].replace(os.sep, "/") if is_inside else path.absolute().as_posix()
        return FileRecord(route, file.bytes, file.hash)


def _with_rotation(problem: str, view: View, files: _Files, reading: Reading) -> str:
    """A pair whose sizes are transposed may fit once it is turned."""
    render, truth = files[view.render], files[view.truth or view.render]
    sizes = re.search(r"is (\d+)x(\d+) but the ground truth is \2x\1\.", problem)
    if sizes and any(is_video(path) for path in view[1:] if path):
        return f"{problem[: sizes.end()]} A video's rotation tag is not applied, so encode it upright."
    if isinstance(render, FileInfo) and isinstance(truth, FileInfo) and view.truth:
        with suppress(ImageError):
            if render.size == truth.size[::-1] != truth.size:
                found = explain_sizes(read_picture(view.render, reading), read_picture(view.truth, reading))
                return f"{problem.partition('. ')[0]}. {found}" if found else problem
    return problem
