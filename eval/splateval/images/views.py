"""Reads the images of a view, wherever they lie: in two files, on a canvas, in an archive or in a video."""

from collections.abc import Iterable, Iterator
from concurrent.futures import Future
from pathlib import Path
from typing import Any

import numpy as np

from splateval.errors import ImageError
from splateval.images.fingerprints import pixels_hash
from splateval.images.options import Preparation, Reading
from splateval.images.picture import Picture, picture_of, read_mask, read_picture
from splateval.images.prepare import Pair, prepare
from splateval.images.video import reader_for
from splateval.images.video_frames import is_yuv, luma_pictures, planes_hash, rgb_samples
from splateval.scenes.archives import unpack
from splateval.scenes.patterns import is_video
from splateval.scores.model import FileRecord, Panels, ViewResult

_AS_SAVED = Preparation(center_crop=True)


def locate(scene: Path, file: FileRecord) -> Path:
    return unpack(scene / file.path).unpacked / file.member if file.member else scene / file.path


def panel_width(path: Path, width: int, panels: Panels) -> int:
    each, left_over = divmod(width - panels.gap * (panels.total - 1), panels.total)
    if left_over or each < 1:
        raise ImageError(
            f"{path} is {width} pixels wide, so it is not {panels.total} images side by side. Name its panels,"
            " as in --panels gt,render,- or --panels gt,-,render, and any gap between them with --panel-gap."
        )
    return each


class ViewReader:
    """Reads some views of one scene or several. Equal files are decoded once."""

    def __init__(self) -> None:
        self._pictures: dict[tuple[Any, ...], Picture] = {}
        self._frames: dict[tuple[str, int], Future[Any]] = {}

    def request_frames(self, scene: Path, view: ViewResult) -> None:
        """Starts decoding its videos. A caller that asks in the frames' order spares the decoder from seeking."""
        for file in (view.render, view.gt):
            if file and view.frame is not None and is_video(file.path) and (file.hash, view.frame) not in self._frames:
                self._frames[file.hash, view.frame] = reader_for(scene / file.path, file.hash).request(view.frame)

    def pictures(
        self, scene: Path, view: ViewResult, reading: Reading, stored_luma: bool = False
    ) -> tuple[Picture, Picture]:
        """The render and the ground truth. Without ground truth, the render stands in its place."""
        assert view.render
        self.request_frames(scene, view)
        if stored_luma:
            return luma_pictures(self._frame(view.render, view), self._frame(view.gt or view.render, view))
        render = self._picture(scene, view.render, view, reading)
        if panels := view.panels:
            width = panel_width(scene / view.render.path, render.pixels.shape[1], panels)
            starts = (place * (width + panels.gap) for place in (panels.render, panels.gt))
            first, second = (render._replace(pixels=render.pixels[:, start : start + width]) for start in starts)
            return first, second
        return render, self._picture(scene, view.gt, view, reading) if view.gt else render

    def gt_hash(self, view: ViewResult, truth: Picture) -> str:
        frame = self._frame(view.gt, view) if view.gt else None
        return planes_hash(frame) if frame and is_yuv(frame.format) else pixels_hash(truth.pixels, truth.data_range)

    def mask(self, scene: Path, view: ViewResult) -> np.ndarray | None:
        return read_mask(locate(scene, view.mask), view.mask.hash) if view.mask else None

    def _frame(self, file: FileRecord, view: ViewResult) -> Any:
        decoding = None if view.frame is None else self._frames.get((file.hash, view.frame))
        return decoding.result() if decoding else None

    def _picture(self, scene: Path, file: FileRecord, view: ViewResult, reading: Reading) -> Picture:
        key = (file.hash or file.path, view.frame, reading)
        if key not in self._pictures:
            path = locate(scene, file)
            if frame := self._frame(file, view):  # a video states its own range
                picture = picture_of(rgb_samples(frame, path), path, Reading(reading.background))
                choices = tuple(choice for choice in picture.choices if choice != "data_range")
                self._pictures[key] = picture._replace(choices=choices, range_assumed=False)
            else:
                self._pictures[key] = read_picture(path, reading, file.hash)
        return self._pictures[key]


def has_images(scene: Path, view: ViewResult) -> bool:
    return view.render is not None and all((scene / file.path).is_file() for file in (view.render, view.gt) if file)


def read_view(scene: Path, view: ViewResult, preparation: Preparation = _AS_SAVED) -> Pair:
    """A stored view, by default without the crops and masks of its evaluation. Its files must not have changed."""
    reader = ViewReader()
    pictures = reader.pictures(scene, view, Reading.from_description(view.reading))
    return prepare(*pictures, reader.mask(scene, view) if preparation.uses_masks else None, preparation)


def read_views(scene: Path, views: Iterable[ViewResult]) -> Iterator[Pair]:
    """In order, so that a video is decoded once."""
    return (read_view(scene, view) for view in views)
