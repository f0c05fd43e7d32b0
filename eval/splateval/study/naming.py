"""Which scene each result is of. The rules are those of docs/tables.md, in its order."""

from collections import defaultdict
from pathlib import Path

from splateval.errors import InputError
from splateval.scenes.benchmarks import benchmarks_called, known_scene
from splateval.store.readers.entry import SHEET, Entry
from splateval.study.draft import Draft, scene_key, spans_of, take_scene
from splateval.study.facts import (
    SEED,
    TIME_STAMP,
    cut,
    ground_truth_of,
    is_generated,
    shared_length,
    source_of,
    without,
)
from splateval.study.patterns import Pattern, readings
from splateval.study.pixels import by_equal_pixels, by_new_pixels


def find_scenes(entries: list[Entry], roots: list[Path], patterns: list[str]) -> tuple[list[Draft], list[str]]:
    """A draft for each entry, and what has to be asked about those that got no scene."""
    drafts = _drafts(entries, roots)
    _forget_unclear_sources(drafts)
    for pattern in patterns:
        _apply_pattern(Pattern(pattern), [draft for draft in drafts if not draft.by_pattern])
    for draft in drafts:
        if not draft.by_pattern:
            tail, draft.run = without(draft.parts[draft.start :], SEED)
            draft.parts[draft.start :] = tail
            _by_own_facts(draft)
    by_equal_pixels(drafts)
    _by_names_within_names(drafts)
    by_new_pixels(drafts)
    _by_known_neighbours(drafts)
    return drafts, _settle_the_rest(drafts)


def _drafts(entries: list[Entry], roots: list[Path]) -> list[Draft]:
    # A shell's wildcard may give results/mcmc/garden/seed0 whole, so the last three folders always count.
    folders = [root for root in roots if root.is_dir()] or roots
    top = shared_length([root.parts for root in folders]) - 1
    sources = {model: source_of(model) for model in {entry.model for entry in entries} if model}
    truths: dict[Path, str] = {}  # one folder is one scene, whatever its methods were scored against
    for entry in entries:
        if entry.place not in truths and (truth := ground_truth_of(entry.result)):
            truths[entry.place] = truth
    drafts = []
    for entry in entries:
        parts = list(entry.place.parts)
        source = sources[entry.model] if entry.model else []
        start = max(1, min(top, len(parts) - 3))
        drafts.append(Draft(entry, parts, start, top, source, truths.get(entry.place)))
    return drafts


def _forget_unclear_sources(drafts: list[Draft]) -> None:
    """Models yard and attic, trained from yard/train and attic/train, may be of two scenes or of one."""
    by_name = defaultdict(list)
    for draft in drafts:
        if len(draft.source) > 1 and not benchmarks_called(draft.source[-2]):
            above, name = draft.source[-2:]
            words = {span.name for span in spans_of(draft)}
            if above in words and name not in words and known_scene(name) in (None, "train"):
                by_name[name].append(draft)
    for alike in by_name.values():
        if len({draft.source[-2] for draft in alike}) > 1:
            for draft in alike:
                draft.source = []


def _apply_pattern(pattern: Pattern, drafts: list[Draft]) -> None:
    """Results that it does not fit follow the usual rules, and so does a sheet's row that names itself."""
    free = [
        d
        for d in drafts
        if not (d.entry.result.origin == SHEET and d.entry.method and (d.entry.scene or d.entry.quoted))
    ]
    for draft in free:
        if (fields := pattern.read(draft)) is None:
            continue
        if scene := fields.get("scene"):
            take_scene(draft, scene, "--pattern")
        else:
            _by_own_facts(draft)
        draft.by_pattern, draft.below = True, None
        draft.parts, draft.start = [fields["method"]] if "method" in fields else [], 1
        draft.run, draft.dataset = fields.get("run", ""), fields.get("dataset")
    if free and not any(draft.by_pattern for draft in drafts):
        raise InputError(
            f"the end of {free[0].entry.place} does not fit the pattern {pattern.text}. Change the pattern."
        )


def _by_own_facts(draft: Draft) -> None:
    entry, tail = draft.entry, without(draft.parts[draft.start :], TIME_STAMP)[0]
    source = draft.source[-1] if draft.source else None
    given = without(draft.parts[draft.top :], TIME_STAMP)[0]
    # Above the paths given, `train` is more likely where the training ran.
    nearby = without(draft.parts[min(draft.top, len(draft.parts) - 2) :], TIME_STAMP)[0]
    listed = next((part for part in reversed(tail) if known_scene(part) and (part != "train" or part in nearby)), None)
    if entry.quoted and not entry.scene:
        draft.reasons.append("its file gives a mean over the dataset")
    elif entry.scene and (entry.result.origin != "ns-eval" or known_scene(entry.scene)):  # any word names an experiment
        take_scene(draft, entry.scene, "its file names the scene")
    elif source and (known_scene(source) or source in tail or listed not in given):
        take_scene(draft, source, f"trained from {'/'.join(draft.source[-2:])}")
    elif listed:
        take_scene(draft, listed, f"{listed} is a benchmark's scene")


def _by_names_within_names(drafts: list[Draft]) -> None:
    """As in garden_mcmc. living_room holds a scene's name too, so it takes another folder to confirm it."""
    found = []
    for draft in (draft for draft in drafts if not draft.is_placed):
        spans = [span for span in spans_of(draft) if known_scene(span.name)]
        spans = [span for span in spans if known_scene(span.name) not in ("train", "as")] or spans
        if spans:
            name, place, start, end = spans[0]
            found.append((draft, name, cut(draft.parts[place], start, end), tuple(draft.parts[:place])))
    scenes_with = defaultdict(set)
    for _, name, rest, _ in found:
        scenes_with[rest].add(known_scene(name))
    confirmed = {(d.scene, tuple(d.parts[: d.below])): d.truth for d in drafts if d.below is not None}
    confirmed |= {(known_scene(name), up): d.truth for d, name, rest, up in found if len(scenes_with[rest]) > 1}
    for draft, name, rest, up in found:
        key = known_scene(name), up
        if len(scenes_with[rest]) > 1 or (key in confirmed and not (draft.truth and confirmed[key])):
            take_scene(draft, name, f"{name} is a benchmark's scene, and other folders are named alike")
    by_equal_pixels(drafts)


def _by_known_neighbours(drafts: list[Draft]) -> None:
    """A folder is a scene's if another result proved its name to be one, or if it stands among scenes' folders.

    The latter must hold under two methods, unless the folder has no numbers and can only withhold a mean.
    """
    proven = {scene_key(d.scene): d.scene for d in drafts if d.scene and d.below is not None}
    parents = {tuple(draft.parts[: draft.below]) for draft in drafts if draft.below is not None}
    depths = {len(draft.parts) - draft.below for draft in drafts if draft.below is not None}  # within scenes' folders
    beside: dict[str, dict[Draft, tuple[str, ...]]] = defaultdict(dict)
    for draft in (draft for draft in drafts if not draft.is_placed):
        places = range(len(draft.parts) - 1, draft.start - 1, -1)
        name = next((draft.parts[place] for place in places if scene_key(draft.parts[place]) in proven), None)
        place = next((place for place in places if tuple(draft.parts[:place]) in parents), None)
        if name:
            take_scene(draft, proven[scene_key(name)], "another result shows that its folder is named after a scene")
        elif place is not None and (draft.entry.problem or len(draft.parts) - place - 1 in depths):  # not a dataset's
            beside[draft.parts[place]][draft] = tuple(draft.parts[:place])
    for name, found in beside.items():
        for draft in found:
            if len(set(found.values())) > 1 or (draft.entry.problem and not is_generated(name)):
                take_scene(draft, name, "its folder stands among those of scenes")


def _settle_the_rest(drafts: list[Draft]) -> list[str]:
    """One folder alone has nothing to be averaged with, so its name will do."""
    rest = [draft for draft in drafts if not draft.is_placed and not draft.entry.pending]
    for draft in rest:
        if draft.by_pattern:
            take_scene(draft, draft.entry.scene or draft.entry.place.name, "--pattern leaves the scene to its folder")
    rest = [draft for draft in rest if not draft.is_placed]
    if len({tuple(draft.parts) for draft in rest}) > 1:
        for draft in rest:
            draft.reasons.append("no fact names its scene")
        return readings(rest, [draft for draft in drafts if draft.is_placed])
    for draft in rest:
        parts, place = list(draft.parts), draft.entry.place
        take_scene(draft, draft.entry.scene or parts[-1], "it is the only result whose scene no fact names")
        if any(place in other.entry.place.parents for other in drafts):
            draft.parts = parts  # its folder holds other results, so it names the method too
    return []
