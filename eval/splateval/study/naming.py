"""Works out method, dataset, scene and run from where results lie."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

from splateval.errors import InputError
from splateval.scenes.benchmarks import benchmark_of, benchmarks_called, known_scene, scene_within
from splateval.store.readers.entry import Entry
from splateval.study.model import OTHER_SCENES, SceneId
from splateval.words import listing, natural_order

_FIELDS = ("method", "dataset", "scene", "run")
_RUN = re.compile(r"(?:^|[_,-])((?:run|seed|rep|repeat|trial)[_=-]?\d+|\d{4}-\d\d-\d\d_\d{6})(?![^_,-])", re.IGNORECASE)


class Label(NamedTuple):
    method: str
    scene: SceneId
    run: str


@dataclass
class _Draft:
    """`parts` are the folders that have no role yet. What is left of them names the method."""

    entry: Entry
    parts: list[str]
    run: str = ""
    scene: str | None = None
    dataset: str | None = None
    hints: Sequence[str] = ()
    above: Sequence[str] = ()  # the folders above the paths that were given


def without_runs(parts: Sequence[str]) -> tuple[list[str], str]:
    """Takes names such as seed0 or _run2 out of a path."""
    runs = [match[1] for part in parts if (match := _RUN.search(part))]
    return [
        rest for part in parts if (rest := _RUN.sub("", part).lstrip("_,-") if _RUN.match(part) else _RUN.sub("", part))
    ], "/".join(runs)


def name_entries(entries: list[Entry], roots: list[Path], pattern: str | None) -> tuple[list[Label], list[str]]:
    """A label for each entry, and what had to be assumed."""
    notes: list[str] = []
    drafts = [_by_pattern(entry, pattern) for entry in entries] if pattern else _guess(entries, roots, notes)
    neighbours = {draft.scene or "" for draft in drafts}
    siblings = defaultdict(set)
    for draft in drafts:
        siblings[draft.entry.place.parent].add(draft.scene or "")
    labels = []
    for draft, method in zip(drafts, _method_names(drafts, keep_all=bool(pattern)), strict=True):
        scene, near = draft.scene or "", siblings[draft.entry.place.parent]
        given = draft.dataset or draft.entry.dataset
        benchmark = benchmark_of(scene, [given] if given else draft.hints, near if len(near) > 1 else neighbours)
        is_standard = benchmark and (not given or benchmark in benchmarks_called(given))
        dataset = benchmark.name if benchmark and is_standard else given or OTHER_SCENES
        if benchmarks_called(dataset) and not is_standard:  # such as the other 19 of Tanks and Temples
            dataset += " (further scenes)"
        labels.append(Label(method, SceneId(dataset, scene), draft.run + draft.entry.run))
    return labels, notes


def _by_pattern(entry: Entry, pattern: str) -> _Draft:
    pieces = re.split(r"\{(\w*)\}", pattern.replace("\\", "/").strip("/"))
    fields = pieces[1::2]
    if not fields or len(set(fields)) < len(fields) or set(fields) - set(_FIELDS):
        raise InputError(f"a pattern uses some of {', '.join('{' + name + '}' for name in _FIELDS)}, each once.")
    expression = "".join(
        f"(?P<{piece}>[^/]+?)" if place % 2 else re.escape(piece).replace(r"\*", "[^/]*")
        for place, piece in enumerate(pieces)
    )
    matches = (re.search(f"/{expression}$", path.as_posix()) for path in (entry.place, entry.file))
    match = next(filter(None, matches), None)
    if not match:
        raise InputError(f"the end of {entry.place} does not fit the pattern {pattern}. Change the pattern.")
    found = match.groupdict()
    scene = found.get("scene") or entry.scene or entry.place.name
    parts = [found["method"]] if "method" in found else []
    return _Draft(
        entry, parts, found.get("run", ""), known_scene(scene) or scene, found.get("dataset"), entry.place.parts
    )


def _guess(entries: list[Entry], roots: list[Path], notes: list[str]) -> list[_Draft]:
    # Two levels above the paths given still say something: results/mcmc/garden/seed0 may be given whole.
    levels = zip(*(path.parts for path in (*roots, *(entry.place for entry in entries))), strict=False)
    shared = list(takewhile(lambda names: len(set(names)) == 1, levels))
    drafts = []
    for entry in entries:
        parts = entry.place.parts
        start = max(1, min(len(shared) - 1, len(parts) - 3))
        above = next((root.parts[:-1] for root in roots if root.parts == entry.file.parts[: len(root.parts)]), ())
        draft = _Draft(entry, *without_runs(parts[start:]), hints=parts[start:], above=above)
        _take_known_scene(draft)
        drafts.append(draft)
    _drop_dataset_folders(drafts)
    _take_scenes_within_names(drafts)
    if unknown := [draft for draft in drafts if not draft.scene]:
        _take_unknown_scenes(unknown, notes)
    return drafts


def _drop_dataset_folders(drafts: list[_Draft]) -> None:
    """Beside mcmc/garden, db/garden is a method's: garden is not a scene of Deep Blending."""
    paths = defaultdict(list)
    for draft in (draft for draft in drafts if known_scene(draft.scene or "")):
        paths[draft.scene].append(set(enumerate(draft.parts)))
    methods = {
        (level, part)
        for scene, found in paths.items()
        for level, part in set.union(*found) - set.intersection(*found)
        if not any(scene in benchmark.scenes for benchmark in benchmarks_called(part))
    }
    for draft in drafts:
        draft.parts = [p for level, p in enumerate(draft.parts) if (level, p) in methods or not benchmarks_called(p)]


def _take_known_scene(draft: _Draft) -> None:
    stated = draft.entry.scene
    for place in reversed(range(len(draft.parts))):
        part = draft.parts[place]
        if (stated and part.lower() == stated.lower()) or (not stated and known_scene(part)):
            stated = stated or part
            del draft.parts[place]
            break
    draft.scene = stated and (known_scene(stated) or stated)


def _truth(draft: _Draft) -> str | None:
    return next((view.gt_pixels for view in draft.entry.result.views.values()), None)


def _take_scenes_within_names(drafts: list[_Draft]) -> None:
    """As in garden_mcmc. living_room holds a scene's name too, so it takes a second name to confirm it."""
    found = [(d, *within) for d in drafts if not d.scene and d.parts and (within := scene_within(d.parts[-1]))]
    scenes_of, rests_of = defaultdict(set), defaultdict(set)
    for draft, scene, rest in (*found, *((d, d.scene, "") for d in drafts if d.scene)):
        scenes_of[rest].add(scene)
        rests_of[scene, _truth(draft)].add(rest)
    for draft, scene, rest in found:
        rests = rests_of[scene, _truth(draft)]
        if len(scenes_of[rest]) > 1 or "" in rests or (_truth(draft) and len(rests) > 1):
            draft.scene, draft.parts[-1:] = scene, [rest]
    # For unknown scenes, as in yard_mcmc, the scene is what the names of equal ground truth have in common.
    alike = defaultdict(list)
    for draft in (draft for draft in drafts if not draft.scene and draft.parts and _truth(draft)):
        alike[tuple(draft.parts[:-1]), _truth(draft)].append(draft)
    folders = Counter(folder for folder, _ in alike)
    for (folder, _), group in alike.items():
        words = [draft.parts[-1].split("_") for draft in group]
        common = [word for word in words[0] if all(word in other for other in words)]
        if folders[folder] > 1 and common and len(set(map(tuple, words))) > 1:
            for draft, own in zip(group, words, strict=True):
                rest = "_".join(word for word in own if word not in common)
                draft.scene, draft.parts[-1:] = "_".join(common), [rest] if rest else []


def _take_unknown_scenes(drafts: list[_Draft], notes: list[str]) -> None:
    """The scene is the level whose names go with the ground truth, or else the innermost."""
    known = [draft for draft in drafts if _truth(draft)]
    levels = range(1, min(len(draft.parts) for draft in drafts) + 1)
    truths = len(set(map(_truth, known)))
    telling = [
        level
        for level in (levels if known else ())
        if len({d.parts[-level] for d in known}) == truths == len({(d.parts[-level], _truth(d)) for d in known})
    ]
    level = telling[0] if telling else 1
    if level > 1 and len({tuple(draft.parts) for draft in known}) == truths:
        # No two folders share their ground truth, so base/yard and mine/yard may be one scene at two sizes.
        telling = []
        level = 1 if len({len(draft.entry.result.views) for draft in known}) == 1 else level
    for draft in drafts:
        draft.scene = draft.parts.pop(-level) if draft.parts else draft.entry.place.name
    names = natural_order({draft.scene or "" for draft in drafts})
    if not telling and len({draft.entry.place for draft in drafts}) > 1:
        notes.append(
            f"assumed that {listing(names)} {'is a scene' if len(names) == 1 else 'are scenes'}, and that the other"
            " folders name the methods. If not, give a --pattern such as '{scene}/{method}' or '{method}/{scene}'."
        )


def _method_names(drafts: list[_Draft], keep_all: bool) -> list[str]:
    """As little of each path as tells the methods apart. Files that name their method need no path at all."""

    def stated(entry: Entry) -> str:
        return "" if entry.result.origin == "results.json" else entry.family or entry.method or ""

    paths = defaultdict(set)
    for draft in drafts:
        paths[stated(draft.entry)].add(tuple(draft.parts))
    common = {name: set() if keep_all else set.intersection(*map(set, found)) for name, found in paths.items()}
    names = []
    for draft in drafts:
        entry = draft.entry
        own = [part for part in draft.parts if part not in common[stated(entry)]]
        given = [part for part in draft.parts if part not in draft.above]
        names.append("/".join(filter(None, [*own, entry.family])) or stated(entry) or (given or ["ours"])[-1])
    return names
