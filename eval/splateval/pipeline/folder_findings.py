"""The findings that folders and file names give away, before any image is scored."""

import filecmp
import os
import re
from collections import defaultdict
from contextlib import suppress
from itertools import pairwise
from pathlib import Path

import numpy as np

from splateval.errors import ImageError
from splateval.images.findings.preview import sample
from splateval.images.fingerprints import pixels_hash
from splateval.images.options import Reading
from splateval.images.picture import read_mask, read_picture
from splateval.images.prepare import is_empty_mask
from splateval.images.views import locate
from splateval.pipeline.settings import Settings
from splateval.scenes.layouts import OWN
from splateval.scenes.masks import masks_in
from splateval.scenes.methods import other_truths
from splateval.scenes.model import Method, Scene
from splateval.scores.findings import Finding
from splateval.scores.model import ViewResult
from splateval.words import counted, listing

# These are looked for at every run. All others are remembered for as long as the images stay the same.
NAMES = ("other-split", "unused-masks", "trained-on", "camera-mismatch", "poor-fit", "fewer-views", "skipped-views")


def other_split(scene: Scene, method: Method, settings: Settings) -> Finding | None:
    if "split" in settings.given or method.layout.name == OWN or not _twin(scene, method, "eval"):
        return None
    return Finding(
        "other-split",
        "The scene has eval/ beside test/. DNGaussian reports eval/, and its test/ holds training views."
        " Choose with --split eval or --split test.",
    )


def unused_masks(method: Method, settings: Settings) -> Finding | None:
    if method.masks is None or settings.preparation.uses_masks:
        return None
    masks = masks_in(method.masks, [view.name for view in method.views])
    if not masks:
        return None
    where = f"{method.archive.path}" if method.archive else method.masks
    return Finding(
        "unused-masks",
        f"{where} holds masks for {counted(len(masks), 'view')}, and whole frames give other numbers than masked ones."
        f" To apply the masks, give {method.layout.mask_options}.",
    )


def trained_views(scene: Scene, method: Method, settings: Settings, reading: Reading) -> list[str]:
    """The test views whose ground truth is also among the training views. 3DGS's train_test_exp means to do that."""
    train = _twin(scene, method, "train") if settings.split == "test" else None
    if not train or scene.training.get("train_test_exp"):
        return []
    by_size = defaultdict(list)
    with suppress(OSError, ImageError):
        for path in train:
            by_size[path.stat().st_size].append(path)
        truths = {view.name: view.truth for view in method.views if view.truth}
        same_file = [
            name
            for name, path in truths.items()
            if any(filecmp.cmp(path, other, shallow=False) for other in by_size[path.stat().st_size])
        ]
        if same_file or scene.training.get("eval") is not False:
            return same_file
        trained = {_pixels(path, reading) for path in train}
        return [name for name, path in truths.items() if _pixels(path, reading) in trained]
    return []


def trained_on(views: list[str]) -> Finding:
    return Finding(
        "trained-on",
        f"These views were trained on: cfg_args has eval=False, and train/ holds the ground truth of {listing(views)}."
        " Their scores are too good. Train with --eval, or give --split train.",
        tuple(views),
    )


def _pixels(path: Path, reading: Reading) -> str:
    picture = read_picture(path, reading)
    return pixels_hash(picture.pixels, picture.data_range)


def _twin(scene: Scene, method: Method, split: str) -> list[Path] | None:
    """The ground truth that the scene has for another split, in the method's layout."""
    if not method.layout.renders.startswith("{split}/") or not os.path.isdir(scene.folder / split):
        return None
    if method.layout.panels or method.layout.gt_is_dataset or method.source.startswith(f"{split}/"):
        return None
    with suppress(OSError):
        return other_truths(scene.folder, method, split)
    return None


def missing_views(scene: Scene, method: Method, settings: Settings) -> Finding | None:
    """Signs that some renders are lacking, which may also have an honest cause."""
    count = len(method.views)
    if count < len(method.photos) and settings.split == "test":
        # A test split is a small part of a dataset, whose folder seldom lies beside the renders.
        is_beside = method.photos[0].parent.parent == (scene.folder / method.source.partition("/*")[0]).parent
        if 2 * count > len(method.photos) or (is_beside and not method.photos[0].parent.name.startswith("images")):
            share = f"{count} of the {len(method.photos)}"
            return Finding("fewer-views", f"Only {share} images of the ground truth have a render.")
    numbers = [int(name[1]) for view in method.views if (name := re.fullmatch(r"(\d{4,5})\.\w+", view.name))]
    steps = [after - before for before, after in pairwise(numbers)]
    # A running index goes up by one. Views named after photos do not.
    if len(numbers) == count and numbers[:1] == [0] and len(steps) / 2 < steps.count(1) < len(steps):
        return Finding(
            "fewer-views", f"The views are numbered up to {numbers[-1]}, and only {count} of them are there."
        )
    return None


def other_photos(method: Method, reading: Reading) -> Finding | None:
    """Renders that were numbered as they came pair with the first photos of a numbered dataset, whatever they show."""
    count, photos = len(method.views), method.photos
    if not 0 < count < len(photos) or [view.truth for view in method.views] != photos[:count]:
        return None
    place = min(1, count - 1)
    view, render = method.views[place], _thumbnail(method.views[place].render, reading)
    candidates = photos[: 2 * len(photos) // count + 2][:64]
    errors = [float(np.square(_thumbnail(photo, reading) - render).mean()) + 1e-10 for photo in candidates]
    best = int(np.argmin(errors))
    if errors[best] > errors[place] / 3:
        return None
    ours, theirs = (-10 * np.log10(errors[at]) for at in (place, best))
    remedy = f"give --gt-every {best}" if place else "give --gt-every with their distance"
    return Finding(
        "pairing",
        f"{view.name} fits the photo {candidates[best].name} at about {theirs:.1f} dB, and the one of its own name at"
        f" {ours:.1f} dB. If the renders are numbered in order and show every Nth photo, {remedy}.",
        (view.name,),
    )


def _thumbnail(path: Path, reading: Reading) -> np.ndarray:
    picture = read_picture(path, reading)
    return sample(picture.pixels) / np.float32(picture.data_range)


def views_with_empty_masks(scene: Scene, views: dict[str, ViewResult], policy: str | None) -> list[str]:
    masks = {view.mask.hash: view.mask for view in views.values() if view.mask}
    is_empty = {key: is_empty_mask(read_mask(locate(scene.folder, mask)), policy) for key, mask in masks.items()}
    return [name for name, view in views.items() if view.mask and is_empty[view.mask.hash]]
