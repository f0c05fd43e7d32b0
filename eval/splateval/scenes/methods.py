"""Lists the methods of one scene folder."""

import filecmp
import os
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache, partial
from pathlib import Path

from msgspec.structs import replace

from splateval.errors import InputError
from splateval.scenes.archives import ARCHIVE_SUFFIXES, unpack
from splateval.scenes.layouts import OWN, Layout, choose_layouts
from splateval.scenes.model import Frames, Method, View
from splateval.scenes.pairing import pair_every, pair_views, without_by_products
from splateval.scenes.patterns import Fields, Lister, Match, entries, fill, find_matches, find_paths
from splateval.scenes.training import nerfbaselines_background
from splateval.words import listing, natural_key, natural_order

SPLITS = ("test", "train", "eval", "val", "video", "traj")
# Camera paths that trainers render beside the test views. They have no ground truth.
_FLY_THROUGH = re.compile(
    r"^(interpolat|video|traj|spiral|fly|circular)|_(interpolate|video|traj|spiral|circular)[_\d]*$", re.IGNORECASE
)


@dataclass(frozen=True)
class Search:
    """What to look for. `resolution` is Mip-Splatting's -r. `without_gt` takes fly-throughs too."""

    split: str = "test"
    layouts: Sequence[Layout] = field(default_factory=choose_layouts)
    resolution: int | None = None
    without_gt: bool = False


def find_methods(scene: Path, search: Search, listed: Lister | None = None) -> list[Method]:
    listed = listed or lru_cache(entries)
    found: list[Method] = []
    for layout in search.layouts:
        if layout.like_a_split and any(name.startswith("ours_") for name in listed(scene)) and _is_split(scene):
            continue
        if "{split}" not in layout.renders and search.split != "test" and layout.name != OWN:
            continue
        for split in layout.test_splits if search.split == "test" else (search.split,):
            methods = list(methods_of(scene, layout, split, search.without_gt, listed))
            found += methods
            if methods:
                break
    found = _at_resolution(found, search.resolution)
    uses = Counter(method.name for method in found)
    for method in found:
        # Without -r, Mip-Splatting's own script scores the resolution -1.
        method.claims_name |= method.exact_name == f"{method.name}_r-1" and not method.problems
        if uses[method.name] > 1 and not method.claims_name:
            method.name = method.exact_name or method.source
        method.absent = _absent_views(method, found)
    return sorted(found, key=lambda method: natural_key(method.name))


def _is_split(folder: Path) -> bool:
    """Whether a folder with ours_<N> in it belongs to a model of 3DGS, and is no run of 3DGRUT."""
    folder = Path(os.path.abspath(folder))
    if {"parsed.yaml", "ckpt_last.pt"}.intersection(entries(folder)):
        return False
    if os.path.exists(folder.parent / "cfg_args") or any(folder.parent.glob("test/*/renders")):
        return True
    # Tanks and Temples has a scene called train, beside truck.
    return folder.name in SPLITS and all(run.parent.name in SPLITS for run in folder.parent.glob("*/ours_*"))


def methods_of(scene: Path, layout: Layout, split: str, without_gt: bool, listed: Lister = entries) -> Iterator[Method]:
    known = {"split": split, "scene": os.path.basename(os.path.abspath(scene))}
    find = partial(find_matches, scene, numbered=layout.numbered, listed=listed)
    sides = {fill(layout.renders, match.fields): match for match in find(layout.renders, known)}
    if layout.gt and not layout.gt_is_dataset and layout.name != OWN:  # ground truth whose renders are gone
        for path, fields in find_paths(scene, layout.gt.rpartition("/")[0], known, listed):
            pattern = fill(layout.renders, fields)
            if pattern not in sides and layout.gt.endswith("/{view}") and os.path.isdir(path):
                sides[pattern] = Match(fields, pattern.removesuffix("/{view}"), {})
    for renders in sides.values():
        method = _method(scene, layout, renders, without_gt, listed)
        if method:
            yield method
    if layout.archive:
        yield from _packed_methods(scene, layout, known, listed)


def _method(scene: Path, layout: Layout, renders: Match, without_gt: bool, listed: Lister) -> Method | None:
    fields = renders.fields | {"source": renders.source}
    method = Method(fill(layout.method, fields), layout, renders.source)
    method.exact_name = layout.exact_method and fill(layout.exact_method, fields)
    method.has_renders = bool(renders.images or renders.video)
    method.new_renders = partial(_new_renders, scene, layout, renders.fields, set(renders.images))
    is_fly_through = _FLY_THROUGH.search(method.name) is not None and layout.name != OWN
    try:
        found = list(find_matches(scene, layout.gt, renders.fields, listed=listed)) if layout.gt else []
        truths = _only_match(found, layout.gt)
    except (OSError, InputError) as error:
        method.problems.append(listing_problem(error))
        return method
    if layout.panels:
        pair_sides(method, scene, renders, renders)
    elif truths and (truths.images or truths.video):
        pair_sides(method, scene, renders, truths)
    elif method.has_renders and without_gt and (truths or "{method}" in layout.renders or layout.name == OWN):
        pair_sides(method, scene, renders, None)
    elif is_fly_through or (truths is None and _may_be_a_dataset(layout)):
        return None
    elif method.has_renders:
        where = fill(layout.gt or "", renders.fields).removesuffix("/{view}")
        method.problems.append(
            f"{scene / where} has no ground truth for {listing(natural_order(renders.images) or [renders.source])}."
            " Add it, or say where it is with --gt."
        )
    masks = (scene / fill(pattern, fields) for pattern in layout.masks)
    method.masks = next((folder for folder in masks if os.path.isdir(folder)), None)
    if layout.name == "nerfbaselines":
        method.background = nerfbaselines_background((scene / renders.source).parent)
    return method


def _may_be_a_dataset(layout: Layout) -> bool:
    """Datasets have `rgb` and `color` folders too. Only a method that its folder names must have ground truth."""
    return layout.name != OWN and not layout.gt_is_dataset and "{method}" not in layout.renders


def _only_match(matches: list[Match], pattern: str | None) -> Match | None:
    if len(matches) > 1:
        raise InputError(f"several folders or files fit --gt {pattern}. Narrow the pattern.")
    return matches[0] if matches else None


def listing_problem(error: Exception) -> str:
    if isinstance(error, OSError):
        return f"cannot list {error.filename}: {error.strerror}. Check its permissions."
    return str(error)


def pair_sides(method: Method, scene: Path, renders: Match, truths: Match | None) -> None:
    """Gives the method its views or frames. Canvases are their own ground truth."""
    layout = method.layout
    if renders.video or (truths and truths.video):
        method.frames = Frames(_in_order(renders), _in_order(truths) if truths else None)
    elif truths is None or truths is renders:
        names = natural_order(without_by_products(renders.images))
        method.views = [View(name, renders.images[name], renders.images[name] if truths else None) for name in names]
    else:
        ours, theirs = _apart(renders.images, truths.images) if layout.name == OWN else (renders.images, truths.images)
        places = scene / renders.source, scene / truths.source
        if layout.gt_every:
            method.views, method.problems = pair_every(ours, theirs, places, layout.gt_every)
            return
        method.views, method.problems = pair_views(ours, theirs, places, gt_is_dataset=layout.gt_is_dataset)
        if layout.gt_is_dataset:
            method.photos = [theirs[name] for name in natural_order(theirs)]


def _apart(renders: dict[str, Path], truths: dict[str, Path]) -> tuple[dict[str, Path], dict[str, Path]]:
    """In one folder, `{view}.png` also fits the files of `{view}_gt.png`. They belong to the narrower pattern."""
    if len(renders) == len(truths):
        return renders, truths
    narrow, wide = sorted((renders, truths), key=len)
    taken = set(narrow.values())
    rest = {name: path for name, path in wide.items() if path not in taken}
    return (narrow, rest) if narrow is renders else (rest, narrow)


def _in_order(side: Match) -> Path | list[Path]:
    return side.video or [side.images[name] for name in natural_order(without_by_products(side.images))]


def _new_renders(scene: Path, layout: Layout, fields: Fields, known: set[str]) -> list[str]:
    with suppress(OSError, InputError):
        for match in find_matches(scene, layout.renders, fields, numbered=layout.numbered):
            return natural_order(without_by_products(match.images) - known)
    return []


def _packed_methods(scene: Path, layout: Layout, known: Fields, listed: Lister) -> Iterator[Method]:
    """A folder of the same name goes before an archive."""
    prefix = f"{layout.archive}/"
    for suffix in ARCHIVE_SUFFIXES:
        for path, fields in find_paths(scene, f"{layout.archive}{suffix}", known, listed):
            name = fill(layout.method, fields)
            if os.path.isdir(scene / fill(layout.renders, fields).removesuffix("/{view}")):
                continue
            try:
                archive = unpack(path)
            except InputError as error:
                yield Method(name, layout, path.name, problems=[str(error)])
                continue
            inside = replace(
                layout, renders=layout.renders.removeprefix(prefix), gt=(layout.gt or "").removeprefix(prefix),
                masks=tuple(pattern.removeprefix(prefix) for pattern in layout.masks), method=name, archive=None,
            )  # fmt: skip
            lacking = Method(name, layout, path.name, problems=[f"{path} holds no color/ and gt-color/ folders."])
            method = next(methods_of(archive.unpacked, inside, known["split"], False), lacking)
            method.source, method.archive = path.name, archive
            method.problems = [problem.replace(str(archive.unpacked), str(path)) for problem in method.problems]
            yield method


def _at_resolution(methods: list[Method], resolution: int | None) -> list[Method]:
    """Mip-Splatting's -r chooses among the folders of each method, which then goes by its plain name."""
    if resolution is None:
        return methods
    kept = [method for method in methods if method.layout.name != "mip-splatting"]
    scaled = [method for method in methods if method.layout.name == "mip-splatting"]
    for name in dict.fromkeys(method.name for method in scaled):
        own = [method for method in scaled if method.name == name]
        chosen = next((method for method in own if method.exact_name == f"{name}_r{resolution}"), None)
        if chosen:
            chosen.claims_name = True
            kept.append(chosen)
        else:
            present = listing(Path(method.source).name for method in own)
            problem = f"it has no test_preds_{resolution}, only {present}. Render it, or give another -r."
            kept.append(Method(f"{name}_r{resolution}", own[0].layout, "", problems=[problem]))
    return kept


def other_truths(scene: Path, method: Method, split: str) -> list[Path]:
    """The ground truth that the scene has for another split: the method's own, or else that of the first method."""
    known = {"split": split, "scene": os.path.basename(os.path.abspath(scene))}
    for fields in (known | {"method": method.name}, known):
        for match in find_matches(scene, method.layout.gt or "", fields):
            if match.images:
                return list(match.images.values())
    return []


def _absent_views(method: Method, siblings: list[Method]) -> list[str]:
    """Trainers write render and ground truth together, so only a fuller sibling shows that rendering died."""
    fuller = [other for other in siblings if len(other.views) > len(method.views) > 0]
    names = {view.name for view in method.views} if fuller else set()
    for other in sorted(fuller, key=lambda other: -len(other.views)):
        theirs = {view.name: view for view in other.views}
        if other.layout.name == method.layout.name and names < theirs.keys():
            ours, their_truth = method.views[0].truth, theirs[method.views[0].name].truth
            with suppress(OSError):
                if method.layout.panels or (ours and their_truth and filecmp.cmp(ours, their_truth, shallow=False)):
                    return [name for name in theirs if name not in names]
    return []
