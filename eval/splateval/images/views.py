"""Reads the two images of a stored view again, to show them."""

from pathlib import Path

from splateval.images.options import Preparation, Reading
from splateval.images.picture import read_mask, read_picture
from splateval.images.prepare import Pair, prepare
from splateval.scores.model import ViewResult

_AS_SAVED = Preparation(center_crop=True)


def has_images(scene: Path, view: ViewResult) -> bool:
    return view.render is not None and all((scene / file.path).is_file() for file in (view.render, view.gt) if file)


def read_view(scene: Path, view: ViewResult, preparation: Preparation = _AS_SAVED) -> Pair:
    """By default without the crops and masks of the evaluation. A file with a hash must not have changed."""
    assert view.render and view.gt
    reading = Reading.from_description(view.reading)
    render = read_picture(scene / view.render.path, reading, view.render.hash)
    pictures = render.halves() if view.panels else (render, read_picture(scene / view.gt.path, reading, view.gt.hash))
    mask = read_mask(scene / view.mask.path, view.mask.hash) if view.mask and preparation.mask_policy else None
    return prepare(*pictures, mask, preparation)
