"""Finds the mask of each view."""

from pathlib import Path

from splateval.errors import InputError
from splateval.scenes.model import Scene, View
from splateval.scenes.pairing import by_stem, list_images
from splateval.words import listing, stem


def find_masks(masks: Path, scene: Scene, views: list[View]) -> dict[str, Path]:
    """`masks` is one mask for all views, or a folder: with one folder per scene, inside the scene, or flat."""
    if masks.is_file():
        return {view.name: masks for view in views}
    places = (masks / scene.name, masks / scene.name.name, scene.folder / masks, masks)
    folder = next((place for place in places if place.is_dir()), None)
    if folder is None:
        raise InputError(f"there is no mask folder {masks}, here or in the scene. Give it with --masks.")
    files = by_stem(list_images(folder))
    # COLMAP appends .png to the image's whole name.
    found = {view.name: files.get(stem(view.name)) or files.get(view.name) or [] for view in views}
    if wrong := [name for name, candidates in found.items() if len(candidates) != 1]:
        raise InputError(
            f"{folder} has no mask, or several, for {listing(wrong, 30)}. Give each view one of the same name."
        )
    return {name: folder / candidates[0] for name, candidates in found.items()}
