"""Works out method, dataset, scene and run from where results lie."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

from splateval.errors import InputError
from splateval.reports.study.benchmarks import benchmark_of, benchmarks_called, known_scene, scene_within
from splateval.results.sources.entry import Entry
from splateval.words import listing, natural_order

OTHER_SCENES = "Other scenes"
_FIELDS = ("method", "dataset", "scene", "run")
_RUN = re.compile(r"(?:^|[_-])((?:run|seed|rep|repeat|trial)[_-]?\d+|\d{4}-\d\d-\d\d_\d{6})$", re.IGNORECASE)


class SceneId(NamedTuple):
    dataset: str
    name: str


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
    return [rest for part in parts if (rest := _RUN.sub("", part))], "/".join(runs)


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
        labels.append(Label(method, SceneId(dataset, scene), draft.run))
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
    shared_names = [names[0] for names in shared[:-1]]
    drafts = []
    for entry in entries:
        parts = entry.place.parts
        start = max(1, min(len(shared) - 1, len(parts) - 3))
        draft = _Draft(entry, *without_runs(parts[start:]), hints=parts[start:], above=shared_names)
        draft.parts = [part for part in draft.parts if not benchmarks_called(part)]
        _take_known_scene(draft)
        drafts.append(draft)
    decorated = {id(d): found for d in drafts if not d.scene and d.parts and (found := scene_within(d.parts[-1]))}
    # One name that happens to hold "room" or "train" proves nothing.
    if len({scene for scene, _ in decorated.values()} | {d.scene for d in drafts if d.scene}) > 1 or (
        len({rest for _, rest in decorated.values()}) > 1 and _same_truth([d for d in drafts if id(d) in decorated])
    ):
        for draft in (draft for draft in drafts if id(draft) in decorated):
            draft.scene, rest = decorated[id(draft)]
            draft.parts[-1:] = [rest]
    if unknown := [draft for draft in drafts if not draft.scene]:
        _take_unknown_scenes(unknown, notes)
    return drafts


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
    return next((view.gt_pixels for view in draft.entry.views.values()), None)


def _same_truth(drafts: list[_Draft]) -> bool:
    return len(truths := set(map(_truth, drafts))) == 1 and None not in truths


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
    for draft in drafts:
        draft.scene = draft.parts.pop(-level) if draft.parts else draft.entry.place.name
    names = natural_order({draft.scene or "" for draft in drafts})
    if not telling and len({draft.entry.place for draft in drafts}) > 1:
        notes.append(
            f"assumed that {listing(names)} {'is a scene' if len(names) == 1 else 'are scenes'}, and that the folders"
            " above name the methods. If not, give a pattern such as --pattern '{scene}/{method}'."
        )


def _method_names(drafts: list[_Draft], keep_all: bool) -> list[str]:
    """As little of each path as tells the methods apart."""
    paths = {tuple(draft.parts) for draft in drafts}
    common = (
        set()
        if keep_all
        else {part for part, uses in Counter(p for path in paths for p in set(path)).items() if uses == len(paths)}
    )
    families = defaultdict(set)
    for draft in drafts:
        families[draft.entry.family or draft.entry.method].add(tuple(draft.parts))
    names = []
    for draft in drafts:
        entry = draft.entry
        own = [part for part in draft.parts if part not in common]
        stated = entry.family or entry.method
        if stated and not keep_all and len(families[stated]) == 1 and (entry.origin != "results.json" or not own):
            names.append(stated)
        else:
            given = [part for part in draft.parts if part not in draft.above]
            names.append("/".join(filter(None, [*own, entry.family])) or stated or (given or ["ours"])[-1])
    return names
