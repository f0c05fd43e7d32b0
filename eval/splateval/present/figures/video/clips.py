"""The pictures of a video, read one moment at a time: from stored results, or from fly-throughs."""

import os
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple, TypeVar

import numpy as np

from splateval.errors import InputError
from splateval.images.options import Reading
from splateval.images.picture import read_picture
from splateval.images.video import probe, rgb_frames
from splateval.images.views import read_views
from splateval.present.figures.page import Page
from splateval.present.figures.text import plain
from splateval.scenes.patterns import IMAGE_SUFFIXES, is_hidden, is_video
from splateval.scenes.training import background_of, training_options
from splateval.scores.numbers import printed
from splateval.study.model import Quantity
from splateval.study.views import SceneViews, ViewImages, displayable
from splateval.words import counted, listing, natural_order

Item = TypeVar("Item")
_FLY_THROUGH_RATE = 30


class Moment(NamedTuple):
    """An 8-bit RGB image for each label of the clip, and the text under each."""

    images: list[np.ndarray]
    captions: list[str]


@dataclass
class Clip:
    """`size` is the largest (width, height). `rate` is in moments a second, or None for views in no order."""

    labels: list[str]
    size: tuple[int, int]
    count: int
    rate: float | None
    moments: Iterator[Moment]
    files: list[Path]
    footnote: list[str] = field(default_factory=list)


def _together(sources: Iterable[Iterator[Item]]) -> Iterator[list[Item]]:
    """Like zip, but each source is read by a thread of its own, one step ahead."""
    sources = list(sources)
    with ThreadPoolExecutor(len(sources)) as pool:
        coming = [pool.submit(next, source, None) for source in sources]
        while items := [item for future in coming if (item := future.result()) is not None]:
            coming = [pool.submit(next, source, None) for source in sources]
            yield items


class _FlyThrough(NamedTuple):
    files: list[Path]
    length: int
    rate: float
    frames: Iterator[np.ndarray]


def _frames_in(path: Path) -> list[Path]:
    """Those of a folder or of its renders/, in order. Empty where the folder holds scenes."""
    for folder in (path / "renders", path):
        if os.path.isdir(folder) and not any(folder.rglob("results*.json")):
            names = [
                name for name in os.listdir(folder) if name.lower().endswith(IMAGE_SUFFIXES) and not is_hidden(name)
            ]
            if names:
                return [folder / name for name in natural_order(names)]
    return []


def is_fly_through(path: Path) -> bool:
    return is_video(path) or bool(_frames_in(path))


def _open(path: Path) -> _FlyThrough:
    if files := _frames_in(path):
        return _FlyThrough(files, len(files), _FLY_THROUGH_RATE, _read_frames(files))
    info = probe(path)
    return _FlyThrough([path], len(info.times), info.rate or _FLY_THROUGH_RATE, rgb_frames(path))


def fly_through_clip(paths: list[Path], labels: list[str]) -> Clip:
    """Frames pair by their order."""
    if labels and len(labels) != len(paths):
        raise InputError(f"{counted(len(labels), 'label')} for {counted(len(paths), 'path')}. Give one for each.")
    first, *others = sources = [_open(path) for path in paths]
    for path, source in zip(paths[1:], others, strict=True):
        if source.length != first.length:
            raise InputError(
                f"{paths[0]} has {counted(first.length, 'frame')}, and {path} has {source.length}. Render the same path"
                " of the camera for each."
            )

    def moments() -> Iterator[Moment]:
        for number, images in enumerate(_together(source.frames for source in sources)):
            _require_one_size(images, [f"frame {number} of {path}" for path in paths])
            yield Moment(images, [""] * len(images))

    height, width = next(_open(paths[0]).frames).shape[:2]
    names = [plain(name) for name in labels or _short_names(paths)]
    files = [file for source in sources for file in source.files]
    return Clip(names, (width, height), first.length, first.rate, moments(), files)


def _read_frames(files: list[Path]) -> Iterator[np.ndarray]:
    """Transparent pixels get the background of the model that they lie in, or black."""
    backgrounds = (background_of(training_options(folder)) for folder in files[0].absolute().parents[:4])
    reading = Reading(next(filter(None, backgrounds), "black"))
    for file in files:
        picture = read_picture(file, reading)
        yield displayable(picture.pixels, picture.data_range)


def _short_names(paths: list[Path]) -> list[str]:
    """The parts of each path that the others do not all have."""
    parts = [Path(os.path.abspath(path.with_suffix("") if path.is_file() else path)).parts for path in paths]
    shared = set(parts[0]).intersection(*parts)
    return ["/".join(part for part in own if part not in shared) or own[-1] for own in parts]


def _require_one_size(images: list[np.ndarray], names: list[str]) -> None:
    sizes = [f"{image.shape[1]}x{image.shape[0]}" for image in images]
    for name, size in zip(names, sizes, strict=False):
        if size != sizes[0]:
            raise InputError(f"{names[0]} is {sizes[0]}, and {name} is {size}. Render them at one size.")


def views_clip(page: Page) -> Clip:
    """Scene after scene, the views that every method has images of."""
    study, config = page.study, page.config
    shown: list[tuple[SceneViews, dict[str, list[ViewImages]]]] = []
    scenes = []
    for scene, views in page.views.items():
        images = {name: list(views.shots(name).values()) for name in views.names}
        complete = {name: found for name, found in images.items() if len(found) == len(study.methods)}
        if len(complete) < len(images) or not complete:
            lost = listing((name for name in images if name not in complete), 3) if complete else "every view"
            study.note(f"{views.title}: {lost} is left out, since some method has no image of it.")
        if complete:
            scenes.append(scene)
            shown.append((views, complete))
    if not shown:
        raise InputError("no view has images of every method. Score the renders, or choose with --methods.")
    page = page.of_scenes(scenes)
    firsts = [next(iter(complete.values()))[0] for _, complete in shown]
    height, width = np.max([first.load().render.shape[:2] for first in firsts], axis=0)
    with_truth = not config.no_gt and all(first.view.gt for first in firsts)
    labels = [page.label(m.label, m.latex) + page.marks([row]) for row, m in enumerate(study.methods)]
    metrics = [quantity for quantity in study.quantities if config.scores and not quantity.is_cost]

    def moments() -> Iterator[Moment]:
        for views, complete in shown:
            scores = [{q: views.scores(row, q.key) for q in metrics} for row in range(len(study.methods))]
            sources = (
                read_views(images[0].scene, [found.view for found in images])
                for images in zip(*complete.values(), strict=True)
            )
            for name, pairs in zip(complete, _together(sources), strict=True):
                images = [displayable(pair.render, pair.data_range) for pair in pairs]
                _require_one_size(images, [f"{name} of {method.name}" for method in study.methods])
                captions = [_caption(page, name, of_method) for of_method in scores]
                if with_truth:
                    images.append(displayable(pairs[0].truth, pairs[0].data_range))
                    captions.append(plain(views.title) if len(shown) > 1 else "")
                yield Moment(images, captions)

    every = [images for _, complete in shown for found in complete.values() for images in found]
    files = [scene / file.path for scene, view in every for file in (view.render, view.gt) if file]
    rate = _rate([found[0].view.time for found in shown[0][1].values()]) if firsts[0].view.gt else _FLY_THROUGH_RATE
    count = sum(len(complete) for _, complete in shown)
    labels += ["Ground truth"] if with_truth else []
    return Clip(labels, (int(width), int(height)), count, rate, moments(), files, page.footnote())


def _caption(page: Page, view: str, scores: dict[Quantity, dict[str, float]]) -> str:
    parts = [
        f"{page.label(q.label, q.latex)} {printed(values[view] / q.info.scale, q.info.decimals)}"
        for q, values in scores.items()
        if view in values
    ]
    return "   ".join(parts)


def _rate(times: list[float | None]) -> float | None:
    """Of views that are frames of a video."""
    first, last = times[0], times[-1]
    if first is None or last is None or last <= first:
        return None
    return round((len(times) - 1) / (last - first), 2)
