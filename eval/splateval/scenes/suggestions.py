"""Where no layout fits, says which images were found, and which patterns would pair them."""

import os
import re
import shlex
from collections import defaultdict
from itertools import islice, permutations
from pathlib import Path
from typing import NamedTuple

from splateval.scenes.layouts import Layout, built_in
from splateval.scenes.pairing import BY_PRODUCTS
from splateval.scenes.patterns import IMAGE_SUFFIXES, find_matches, is_hidden, is_video
from splateval.words import counted, listing, natural_order

_MOST_FOLDERS, _MOST_GROUPS = 300, 200
_WORDS = r"(?<![a-z])(?:{})s?(?![a-z])"
_TRUTH = re.compile(_WORDS.format("gt|truth|groundtruth|target|ref|reference|real|orig|original|photo|hr|clean"), re.I)
_DATASET = re.compile(_WORDS.format("image|data|dataset|input"), re.I)
_RENDER = re.compile(_WORDS.format("render|rendered|pred|prediction|out|output|result|fake|ours|gs|sr|eval"), re.I)
_BY_PRODUCT = re.compile(_WORDS.format(BY_PRODUCTS), re.I)


class _Group(NamedTuple):
    """Files whose names differ only in `views`, or one video."""

    pattern: str
    views: frozenset[str]


def describe_images(folder: Path, training: dict[str, object]) -> str | None:
    """Whole sentences, or None if there is no image below `folder`."""
    groups = _groups_below(folder)
    if not groups:
        return None
    found = listing((f"{g.pattern} ({counted(len(g.views), 'file')})" for g in _without_subgroups(groups)), 6)
    groups = [group for group in groups if not _BY_PRODUCT.search(group.pattern)] or groups
    photos = "/path/to/{scene}/images/{view}"
    if isinstance(training.get("source_path"), str):
        photos = f"{training['source_path']}/{training.get('images') or 'images'}/{{view}}"
    likeliest = max(groups, key=lambda group: bool(_RENDER.search(group.pattern))).pattern
    pairs = _best_pairs(groups)
    layout = _layout_without_gt(folder, likeliest)
    if layout and not (pairs and re.search(f"{_TRUTH.pattern}|{_DATASET.pattern}", pairs[0][1], re.I)):
        protocol = f" --protocol {layout.protocol}" if layout.protocol else ""
        advice = (
            f"This looks like {layout.name}, which saves no ground truth. Say where the photos lie, as in"
            f" --gt {shlex.quote(photos)}{protocol}."
        )
    elif pairs:
        advice = f"If these are renders and ground truth, give {_options(*_generalised(pairs))}."
    else:
        advice = (
            f"None of these looks like ground truth. Say where it lies, as in {_options(likeliest, photos)};"
            " if each file holds both images, give --panels gt,render instead of --gt."
        )
    return f"It holds {found}. {advice}"


def _groups_below(folder: Path) -> list[_Group]:
    groups = []
    for path, subfolders, names in islice(os.walk(folder), _MOST_FOLDERS):
        subfolders[:] = natural_order(name for name in subfolders if not is_hidden(name))
        prefix = "".join(f"{part}/" for part in Path(path).relative_to(folder).parts)
        views = defaultdict(set)
        for name in natural_order(name for name in names if not is_hidden(name)):
            base, suffix = os.path.splitext(name)
            if is_video(name):
                views[name].add("")
            elif suffix.lower() in IMAGE_SUFFIXES:
                views[f"{{view}}{suffix}"].add(base)
                if start := re.fullmatch(r"((?:[A-Za-z]+[_-])+)(.+)", base):
                    views[f"{start[1]}{{view}}{suffix}"].add(start[2])
                if end := re.fullmatch(r"(.+)([_.-][A-Za-z]+)", base):
                    views[f"{{view}}{end[2]}{suffix}"].add(end[1])
        groups += [_Group(prefix + pattern, frozenset(found)) for pattern, found in views.items()]
    return groups[:_MOST_GROUPS]


def _without_subgroups(groups: list[_Group]) -> list[_Group]:
    """For showing: a folder's whole content, unless it falls into a few kinds of name."""
    by_folder = defaultdict(list)
    for group in groups:
        by_folder[group.pattern.rpartition("/")[0]].append(group)
    shown = []
    for own in by_folder.values():
        kinds = [group for group in own if not re.search(r"(^|/)\{view\}\.\w+$", group.pattern)]
        shown += kinds if 0 < len(kinds) <= 5 else [group for group in own if group not in kinds] or kinds[:1]
    return shown


def _fit(renders: _Group, truths: _Group) -> int:
    """How much the names speak for these roles. Words that both paths have say nothing."""
    ours, theirs = (set(re.split(r"[/_.-]", group.pattern)) for group in (renders, truths))
    first, second = " ".join(ours - theirs), " ".join(theirs - ours)
    signs = [(_TRUTH, 4), (_DATASET, 1), (_RENDER, -2)]
    by_words = sum(weight * (len(word.findall(second)[:1]) - len(word.findall(first)[:1])) for word, weight in signs)
    return 10 * by_words - len(ours ^ theirs)


def _are_alike(first: str, second: str) -> bool:
    """Two checkpoints differ only in a number, and two scenes only in their top folder."""
    if re.sub(r"[\d.]+", "", first) == re.sub(r"[\d.]+", "", second):
        return True
    (_, _, rest), (top, _, other_rest) = first.partition("/"), second.partition("/")
    return "/" in rest and rest == other_rest and not (_TRUTH.search(top) or _DATASET.search(top))


def _best_pairs(groups: list[_Group]) -> list[tuple[str, str]]:
    """Those that are as likely as the likeliest."""
    fits = {}
    for renders, truths in permutations(groups, 2):
        if renders.views <= truths.views and not _are_alike(renders.pattern, truths.pattern):
            fits[renders.pattern, truths.pattern] = _fit(renders, truths), len(renders.views) > 1
    best = max(fits.values(), default=None)
    return [pair for pair, fit in fits.items() if fit == best and fit[0] > -10]


def _generalised(pairs: list[tuple[str, str]]) -> tuple[str, str]:
    """Several pairs that differ in one folder: at the top those are scenes, and further down, methods."""
    renders, truths = (pattern.split("/") for pattern in pairs[0])
    for place, name in enumerate(renders[:-1]):
        others = {tuple(other.split("/")[: place + 1]) for other, _ in pairs}
        is_shared = truths[: place + 1] == renders[: place + 1]
        if len({parts for parts in others if list(parts[:place]) == renders[:place]}) > 1:
            if place == 0 and is_shared:
                return _generalised(
                    [(a[len(name) + 1 :], b[len(name) + 1 :]) for a, b in pairs if a.startswith(f"{name}/")]
                )
            renders[place] = "{method}"
            if is_shared:
                truths[place] = "{method}"
            break
    return "/".join(renders), "/".join(truths)


def _layout_without_gt(folder: Path, pattern: str) -> Layout | None:
    parts = Path(pattern).parts
    for layout in (layout for layout in built_in().layouts if layout.lacks_gt):
        for scene in (folder.joinpath(*parts[:depth]) for depth in range(len(parts))):
            if any(match.images for match in find_matches(scene, layout.renders, {}, numbered=layout.numbered)):
                return layout
    return None


def _options(renders: str, truths: str) -> str:
    return f"--renders {shlex.quote(renders)} --gt {shlex.quote(truths)}"
