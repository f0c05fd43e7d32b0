"""Pairs the images of two folders by name."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from splateval.scenes.model import View
from splateval.words import counted, listing, natural_order, stem

SUFFIXES = (".png", ".jpg", ".jpeg", ".bmp", ".webp", ".tif", ".tiff", ".npy")

_BY_PRODUCT = re.compile(r"(depth|normal|error|alpha|mask|vis)s?(_\w+)?/", re.IGNORECASE)


def is_hidden(name: str) -> bool:
    return name.startswith(".") or name in ("__MACOSX", "@eaDir", "__pycache__")


def list_images(folder: Path, prefix: str = "", above: frozenset[str] = frozenset()) -> list[str]:
    """Names below `folder`, with forward slashes."""
    real = os.path.realpath(folder)
    if real in above or not folder.is_dir():
        return []
    names = []
    with os.scandir(folder) as found:
        for entry in found:
            if is_hidden(entry.name):
                continue
            if entry.is_dir():
                names += list_images(Path(entry), f"{prefix}{entry.name}/", above | {real})
            elif entry.name.lower().endswith(SUFFIXES):
                names.append(prefix + entry.name)
    return names


def by_stem(names: Iterable[str]) -> dict[str, list[str]]:
    groups = defaultdict(list)
    for name in names:
        groups[stem(name)].append(name)
    return groups


def _without_by_products(names: list[str], other_side: Path) -> set[str]:
    """Folders such as depth/ beside the views. Where all views lie in folders, each folder counts."""
    if all("/" in name for name in names):
        return set(names)
    return {name for name in names if not (match := _BY_PRODUCT.match(name)) or (other_side / match[0]).is_dir()}


def pair_folders(renders: Path, truths: Path) -> tuple[list[View], list[str]]:
    """The views, and what is wrong. Equal names pair first, then stems that occur once on each side."""
    render_names = _without_by_products(list_images(renders), truths)
    truth_names = _without_by_products(list_images(truths), renders)
    partner = {name: name for name in render_names & truth_names}
    spare = by_stem(truth_names - render_names)
    problems = []
    for base, names in by_stem(render_names - truth_names).items():
        candidates = spare.get(base, [])
        if len(names) == len(candidates) == 1:
            partner[names[0]] = candidates[0]
        elif candidates:
            both = listing(natural_order(names + candidates))
            problems.append(f"it is unclear which of {both} belong together. Keep one file per view in each folder.")
    if problems:
        return [], problems
    if lost := natural_order(truth_names - set(partner.values())):
        share = f"{len(lost)} of {counted(len(truth_names), 'view')}"
        problems.append(f"{renders} has no render for {share}: {listing(lost, 30)}. Render again.")
    if extra := natural_order(render_names - partner.keys()):
        problems.append(f"{truths} has no ground truth for {listing(extra, 30)}. Add it, or move those renders away.")
    return [View(name, renders / name, truths / partner[name]) for name in natural_order(partner)], problems
