"""Scenes that are known by the pixels of their ground truth."""

import re
from collections import Counter, defaultdict

from splateval.scenes.benchmarks import known_scene
from splateval.scores.model import ViewResult
from splateval.study.draft import Draft, Span, spans_of, take_scene
from splateval.study.facts import is_generated, shared_length, whole_word

_HASH = re.compile(r"[\da-f]{8,}")  # may name a run as well as a scene
_SETTING = whole_word(r"(?:white|black)(?:bg|background)?|(?:un|no)?mask(?:ed|s)?")  # changes one scene's pixels


def by_equal_pixels(drafts: list[Draft]) -> None:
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
            take_scene(draft, other.scene, f"it has the ground truth of {other.entry.place}")


def by_new_pixels(drafts: list[Draft]) -> None:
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
    look_alikes = _look_alikes(groups)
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
        elif len(look_alikes[truth]) > 1 and _SETTING.search(own[0].name):
            is_certain = False
        elif is_confirmed:
            is_certain = True
        else:  # base/yard and mine/yard may be one scene too, and so may r2 and r4
            is_resized = max(look_alikes[truth]) > 1.2 * min(look_alikes[truth])
            is_doubtful = (own[0].place != innermost and have_equal_counts) or is_resized
            is_only_name = len({span.place for span in own}) == 1 and not _HASH.fullmatch(own[0].name)
            is_certain = len(alike) > 1 and is_only_name and not is_doubtful
        if not is_certain:
            continue
        for draft in group:
            take_scene(draft, own[0].name if own else f"scene-{truth[:6]}", "by its ground truth")


def _possible_names(drafts: list[Draft], has_rivals: bool) -> dict[Draft, dict[str, Span]]:
    """With several scenes, what lies above them all names none. With one, half a folder's name says nothing."""
    common = shared_length([draft.entry.place.parts for draft in drafts]) if has_rivals else 0
    names: dict[Draft, dict[str, Span]] = {draft: {} for draft in drafts}
    for draft in drafts:
        for span in spans_of(draft):
            folder = draft.parts[span.place]
            is_word = known_scene(span.name) or (has_rivals and len(span.name) > 1 and not span.name.isdecimal())
            if span.place >= common and (span.name == folder or is_word) and not is_generated(folder):
                names[draft].setdefault(span.name, span)
    return names


def _look_alikes(groups: dict[str, list[Draft]]) -> dict[str, list[int]]:
    """For each ground truth, the widths of all that have as many views of the same shape, and may be of its scene."""
    by_shape: dict[object, list[int]] = defaultdict(list)
    found = {}
    for truth, group in groups.items():
        views = group[0].entry.result.views
        view = next(iter(views.values()), ViewResult())
        found[truth] = by_shape[(len(views), round(view.width / view.height, 1)) if view.height else truth]
        found[truth].append(view.width)
    return found
