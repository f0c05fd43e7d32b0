"""Which scene each result is of. The rules are those of docs/tables.md, in its order."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from splateval.errors import InputError
from splateval.scenes.benchmarks import known_scene
from splateval.store.readers.entry import SHEET, Entry
from splateval.study.draft import Draft
from splateval.study.facts import RANDOM_ID, SEED, TIME_STAMP, cut, ground_truth_of, shared_length, source_of, without
from splateval.study.patterns import Pattern, readings
from splateval.words import plain

_HASH = re.compile(r"[\da-f]{8,}")  # may name a run as well as a scene
_MOST_WORDS = 6  # of a scene's name within a longer one


class Span(NamedTuple):
    """Words in the name of the folder at `place`, from the character `start` up to `end`."""

    name: str
    place: int
    start: int
    end: int


def find_scenes(entries: list[Entry], roots: list[Path], pattern: str | None) -> tuple[list[Draft], list[str]]:
    """A draft for each entry, and what has to be asked about those that got no scene."""
    drafts = _drafts(entries, roots)
    if pattern:
        _apply_pattern(Pattern(pattern), drafts)
    for draft in drafts:
        if not draft.by_pattern:
            tail, draft.run = without(draft.parts[draft.start :], SEED)
            draft.parts[draft.start :] = tail
            _by_own_facts(draft)
    _by_equal_pixels(drafts)
    _by_names_within_names(drafts)
    _by_new_pixels(drafts)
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
            _take(draft, scene, "--pattern")
        else:
            _by_own_facts(draft)
        draft.by_pattern, draft.below = True, None
        draft.parts, draft.start = [fields["method"]] if "method" in fields else [], 1
        draft.run, draft.dataset = fields.get("run", ""), fields.get("dataset")
    if free and not any(draft.by_pattern for draft in drafts):
        raise InputError(
            f"the end of {free[0].entry.place} does not fit the pattern {pattern.text}. Change the pattern."
        )


def _spans(draft: Draft) -> Iterator[Span]:
    """Each run of words in the folders that may name a scene: inner folders first, and longer runs first."""
    for place in reversed(range(draft.start, len(draft.parts))):
        part = draft.parts[place]
        yield Span(part, place, 0, len(part))
        words = list(re.finditer(r"[^\W_]+", part))
        for count in range(min(len(words) - 1, _MOST_WORDS), 0, -1):
            for first, last in zip(words, words[count - 1 :], strict=False):
                yield Span(part[first.start() : last.end()], place, first.start(), last.end())


def _identity(name: str) -> str:
    return known_scene(name) or plain(name) or name


def _folder_of(draft: Draft, scene: str) -> Span | None:
    """Where the path names that scene: in a whole folder if there is one."""
    found = [span for span in _spans(draft) if _identity(span.name) == _identity(scene)]
    return next((span for span in found if span.name == draft.parts[span.place]), found[0] if found else None)


def _take(draft: Draft, scene: str, reason: str) -> None:
    """Gives the draft its scene, and takes the scene's name out of its path."""
    draft.scene = known_scene(scene) or scene
    draft.reasons.append(reason)
    if span := _folder_of(draft, scene):
        _, place, start, end = span
        rest = cut(draft.parts[place], start, end)
        draft.parts[place : place + 1] = [rest] if rest else []
        draft.below = place


def _by_own_facts(draft: Draft) -> None:
    entry, tail = draft.entry, draft.parts[draft.start :]
    source = draft.source[-1] if draft.source else None
    # Above the paths given, `train` is more likely where the training ran.
    nearby = draft.parts[min(draft.top, len(draft.parts) - 2) :]
    listed = next((part for part in reversed(tail) if known_scene(part) and (part != "train" or part in nearby)), None)
    if entry.quoted and not entry.scene:
        draft.reasons.append("its file gives a mean over the dataset")
    elif entry.scene and (entry.result.origin != "ns-eval" or known_scene(entry.scene)):  # any word names an experiment
        _take(draft, entry.scene, "its file names the scene")
    elif source and (known_scene(source) or source in tail or listed not in draft.parts[draft.top :]):
        _take(draft, source, f"trained from {'/'.join(draft.source[-2:])}")
    elif listed:
        _take(draft, listed, f"{listed} is a benchmark's scene")


def _by_equal_pixels(drafts: list[Draft]) -> None:
    """A name that only the training data's folder gave yields to a better one for the same pixels."""

    def is_firm(draft: Draft) -> bool:
        return draft.by_pattern or draft.below is not None or bool(draft.entry.scene or known_scene(draft.scene or ""))

    known: dict[str, Draft] = {}
    for draft in sorted(drafts, key=is_firm, reverse=True):
        if draft.truth and draft.scene:
            known.setdefault(draft.truth, draft)
    for draft in drafts:
        other = known.get(draft.truth or "")
        if other and other.scene and other.scene != draft.scene and not (draft.scene and is_firm(draft)):
            _take(draft, other.scene, f"it has the ground truth of {other.entry.place}")


def _by_names_within_names(drafts: list[Draft]) -> None:
    """As in garden_mcmc. living_room holds a scene's name too, so it takes another folder to confirm it."""
    found = []
    for draft in (draft for draft in drafts if not draft.is_placed):
        spans = [span for span in _spans(draft) if known_scene(span.name)]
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
            _take(draft, name, f"{name} is a benchmark's scene, and other folders are named alike")
    _by_equal_pixels(drafts)


def _by_new_pixels(drafts: list[Draft]) -> None:
    """Results with equal ground truth are one scene. Its name is what their paths share, and no other scene's has."""
    alike: dict[str, list[Draft]] = defaultdict(list)
    for draft in drafts:
        if draft.truth:
            alike[draft.truth].append(draft)
    groups = {truth: group for truth, group in alike.items() if not group[0].is_placed}
    if not groups:
        return
    names = _possible_names([draft for group in alike.values() for draft in group], has_rivals=len(alike) > 1)
    scenes_with = Counter(name for group in alike.values() for name in set().union(*(names[d] for d in group)))
    resized = _resized(groups)
    have_equal_counts = len(groups) > 1 and len({len(group[0].entry.result.views) for group in groups.values()}) == 1
    for truth, group in groups.items():
        first = group[0]
        innermost = len(first.parts) - 1
        shared = [span for name, span in names[first].items() if all(name in names[draft] for draft in group)]
        own = [span for span in shared if scenes_with[span.name] == 1]
        is_confirmed = len({draft.entry.place for draft in group}) > 1
        if first.by_pattern:
            is_certain = True
        elif not own:  # a name that another ground truth has too may be one scene, rendered in two ways
            is_certain = (is_confirmed or len(alike) > 1) and all(span.place != innermost for span in shared)
        elif is_confirmed:
            is_certain = True
        else:  # base/yard and mine/yard may be one scene too, and so may r2 and r4
            is_doubtful = (own[0].place != innermost and have_equal_counts) or truth in resized
            is_only_name = len({span.place for span in own}) == 1 and not _HASH.fullmatch(own[0].name)
            is_certain = len(alike) > 1 and is_only_name and not is_doubtful
        if not is_certain:
            continue
        for draft in group:
            _take(draft, own[0].name if own else f"scene-{truth[:6]}", "by its ground truth")


def _possible_names(drafts: list[Draft], has_rivals: bool) -> dict[Draft, dict[str, Span]]:
    """With several scenes, what lies above them all names none. With one, half a folder's name says nothing."""
    common = shared_length([draft.entry.place.parts for draft in drafts]) if has_rivals else 0
    names: dict[Draft, dict[str, Span]] = {draft: {} for draft in drafts}
    for draft in drafts:
        for span in _spans(draft):
            folder = draft.parts[span.place]
            is_word = known_scene(span.name) or (has_rivals and len(span.name) > 1 and not span.name.isdecimal())
            if span.place >= common and (span.name == folder or is_word) and not _is_generated(folder):
                names[draft].setdefault(span.name, span)
    return names


def _is_generated(folder: str) -> bool:
    return bool(RANDOM_ID.fullmatch(folder) or TIME_STAMP.fullmatch(folder))


def _resized(groups: dict[str, list[Draft]]) -> set[str]:
    """The ground truths that may be another's at a different size: as many views, of the same shape."""
    by_shape: dict[tuple[int, float], dict[str, int]] = defaultdict(dict)
    for truth, group in groups.items():
        views = list(group[0].entry.result.views.values())
        if views and views[0].height:
            by_shape[len(views), round(views[0].width / views[0].height, 1)][truth] = views[0].width
    return {
        truth for widths in by_shape.values() if max(widths.values()) > 1.2 * min(widths.values()) for truth in widths
    }


def _by_known_neighbours(drafts: list[Draft]) -> None:
    """A folder is a scene's if another result proved its name to be one, or if it stands among scenes' folders.

    The latter must hold under two methods, unless the folder has no numbers and can only withhold a mean.
    """
    proven = {_identity(d.scene): d.scene for d in drafts if d.scene and d.below is not None}
    parents = {tuple(draft.parts[: draft.below]) for draft in drafts if draft.below is not None}
    beside: dict[str, dict[Draft, tuple[str, ...]]] = defaultdict(dict)
    for draft in (draft for draft in drafts if not draft.is_placed):
        places = range(len(draft.parts) - 1, draft.start - 1, -1)
        if name := next((draft.parts[place] for place in places if _identity(draft.parts[place]) in proven), None):
            _take(draft, proven[_identity(name)], "another result shows that its folder is named after a scene")
        elif (place := next((place for place in places if tuple(draft.parts[:place]) in parents), None)) is not None:
            beside[draft.parts[place]][draft] = tuple(draft.parts[:place])
    for name, found in beside.items():
        for draft in found:
            if len(set(found.values())) > 1 or (draft.entry.problem and not _is_generated(name)):
                _take(draft, name, "its folder stands among those of scenes")


def _settle_the_rest(drafts: list[Draft]) -> list[str]:
    """One folder alone has nothing to be averaged with, so its name will do."""
    rest = [draft for draft in drafts if not draft.is_placed and not draft.entry.pending]
    for draft in rest:
        if draft.by_pattern:
            _take(draft, draft.entry.scene or draft.entry.place.name, "--pattern names no scene, so it is its folder's")
    rest = [draft for draft in rest if not draft.is_placed]
    if len({tuple(draft.parts) for draft in rest}) > 1:
        for draft in rest:
            draft.reasons.append("no fact names its scene")
        return readings(rest, [draft for draft in drafts if draft.is_placed])
    for draft in rest:
        parts, place = list(draft.parts), draft.entry.place
        _take(draft, draft.entry.scene or parts[-1], "it is the only result whose scene no fact names")
        if any(place in other.entry.place.parents for other in drafts):
            draft.parts = parts  # its folder holds other results, so it names the method too
    return []
