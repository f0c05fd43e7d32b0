"""Pairs renders with their ground truth by name."""

import re
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from splateval.scenes.model import View
from splateval.words import counted, listing, natural_order, stem

BY_PRODUCTS = r"(?:depth|disp|distance|normal|error|diff|alpha|acc|mask|vis|cc)s?"
_BY_PRODUCT_FOLDER = re.compile(rf"{BY_PRODUCTS}(_\w+)?/", re.IGNORECASE)
_BY_PRODUCT_FILE = re.compile(rf"(.+?)[_.-]{BY_PRODUCTS}(?:_\w+)?|{BY_PRODUCTS}[_-](.+)", re.IGNORECASE)


def by_stem(names: Iterable[str]) -> dict[str, list[str]]:
    groups = defaultdict(list)
    for name in names:
        groups[stem(name)].append(name)
    return groups


def without_by_products(names: Iterable[str], other_side: Iterable[str] = ()) -> set[str]:
    """Without folders such as depth/ and files such as 0_depth.png beside the views, unless both sides have them."""
    ours, theirs = set(names), set(other_side)
    if ours == theirs:
        return ours
    our_stems, their_stems = set(map(stem, ours)), set(map(stem, theirs))
    their_folders = {name.partition("/")[0] + "/" for name in theirs}
    has_flat_views = any("/" not in name for name in ours)

    def is_by_product(name: str) -> bool:
        if folder := _BY_PRODUCT_FOLDER.match(name):
            return has_flat_views and folder[0] not in their_folders
        file = _BY_PRODUCT_FILE.fullmatch(stem(name))
        return file is not None and (file[1] or file[2]) in our_stems and stem(name) not in their_stems

    return {name for name in ours if not is_by_product(name)}


def pair_views(
    renders: dict[str, Path], truths: dict[str, Path], places: tuple[Path, Path], *, gt_is_dataset: bool = False
) -> tuple[list[View], list[str]]:
    """The views, and what is wrong. Equal names pair first, then stems that occur once on each side."""
    render_names, truth_names = without_by_products(renders, truths), without_by_products(truths, renders)
    partner = {name: name for name in render_names & truth_names}
    paired_stems = set(map(stem, partner))
    spare = by_stem(truth_names - render_names)
    problems = []
    for base, names in by_stem(render_names - truth_names).items():
        # Some programs append .png to the photo's whole name.
        candidates = spare.get(base) or ([base] if base in truth_names and base not in partner else [])
        if len(names) == len(candidates) == 1:
            partner[names[0]] = candidates[0]
        elif candidates:
            both = listing(natural_order(names + candidates))
            problems.append(f"it is unclear which of {both} belong together. Keep one file per view in each folder.")
        elif base in paired_stems:  # raw values beside the picture that has the ground truth's very name
            render_names -= {name for name in names if name.endswith(".npy")}
    if problems:
        return [], problems
    lost = natural_order(truth_names - set(partner.values()))
    if lost and not gt_is_dataset:
        share = f"{len(lost)} of {counted(len(truth_names), 'view')}"
        problems.append(f"{places[0]} has no render for {share}: {listing(lost, 30)}. Render again.")
    if extra := natural_order(render_names - partner.keys()):
        remedy = "Add it, or move those renders away."
        if lost and gt_is_dataset:
            remedy = f"It has {listing(lost, 3)}. If the renders show every eighth photo in order, give --gt-every 8."
        problems.append(f"{places[1]} has no ground truth for {listing(extra, 30)}. {remedy}")
    return [View(name, renders[name], truths[partner[name]]) for name in natural_order(partner)], problems


def pair_every(
    renders: dict[str, Path], photos: dict[str, Path], places: tuple[Path, Path], step: int
) -> tuple[list[View], list[str]]:
    """Trainers sort the photos' names as text, and hold out the first and then every `step`th."""
    names, held_out = natural_order(without_by_products(renders)), sorted(without_by_products(photos))[::step]
    if len(names) != len(held_out):
        counts = f"{counted(len(names), 'render')}, and --gt-every {step} takes {len(held_out)} photos from {places[1]}"
        return [], [f"{places[0]} has {counts}. Render again, or give another number."]
    return [View(name, renders[name], photos[photo]) for name, photo in zip(names, held_out, strict=True)], []
