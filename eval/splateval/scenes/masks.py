"""Finds the mask of each view."""

from pathlib import Path

from splateval.errors import InputError
from splateval.scenes.model import Method, Scene
from splateval.scenes.pairing import by_stem
from splateval.scenes.patterns import list_images
from splateval.words import listing, stem


def find_masks(masks: Path | None, scene: Scene, method: Method, views: list[str]) -> dict[str, Path]:
    """`masks` is one mask for all views, or a folder: of scenes' folders, in the scene, beside the renders, or flat.

    By default they lie where the layout has them, or in the scene's mask/.
    """
    if masks and masks.is_file():
        return dict.fromkeys(views, masks)
    masks = masks or (method.masks.absolute() if method.masks else Path("mask"))
    beside = (scene.folder / method.source).parent / masks
    places = (masks / scene.name, masks / scene.name.name, scene.folder / masks, beside, masks)
    folder = next((place for place in places if place.is_dir()), None)
    if folder is None:
        raise InputError(f"there is no mask folder {masks}, here or in the scene. Give it with --masks.")
    found = masks_in(folder, views)
    if wrong := [name for name in views if name not in found]:
        raise InputError(
            f"{folder} has no mask, or several, for {listing(wrong, 30)}. Give each view one of the same name."
        )
    return found


def masks_in(folder: Path, views: list[str]) -> dict[str, Path]:
    """For the views that have exactly one. COLMAP appends .png to the image's whole name."""
    files = by_stem(list_images(folder))
    candidates = {name: files.get(stem(name)) or files.get(name) or [] for name in views}
    return {name: folder / found[0] for name, found in candidates.items() if len(found) == 1}
