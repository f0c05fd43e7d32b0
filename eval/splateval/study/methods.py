"""Which results make one row, and what it is called. Results share a row if the rest of their paths is the same."""

import re
from collections import Counter, defaultdict
from pathlib import Path
from typing import NamedTuple

from splateval.store.readers.entry import SHEET
from splateval.study.draft import Draft
from splateval.study.facts import NUMBERED_RUN, RANDOM_ID, TIME_STAMP, shared_length, without
from splateval.words import listing, natural_key


class Identity(NamedTuple):
    """`stated` is the method that a file names, and `family` the name of a folder of renders without its step."""

    path: tuple[str, ...]
    stated: str
    family: str
    is_sheet: bool
    suffix: str = ""


def _identity(draft: Draft, parts: list[str] | None = None) -> Identity:
    entry = draft.entry
    is_sheet = entry.result.origin == SHEET and bool(entry.method)
    return Identity(tuple(draft.parts if parts is None else parts), entry.method or "", entry.family, is_sheet)


def take_repeats(drafts: list[Draft]) -> None:
    """For when the user declares numbered runs, time stamps and random ids to be repeats."""
    for draft in (draft for draft in drafts if not draft.by_pattern):
        draft.parts[draft.start :], run = without(draft.parts[draft.start :], NUMBERED_RUN, TIME_STAMP, RANDOM_ID)
        draft.run += run


def group_into_rows(drafts: list[Draft], notes: list[str]) -> dict[Identity, list[Draft]]:
    _drop_lone_stamps(drafts, notes)
    rows = defaultdict(list)
    for draft in drafts:
        rows[_identity(draft)].append(draft)
    _join_sheets(rows)
    for identity, row in list(rows.items()):  # a run without a seed is no repeat of those that have one
        is_seeded = {draft: bool(draft.run or draft.entry.run) for draft in row if not draft.entry.pending}
        scenes = [{draft.scene for draft in is_seeded if is_seeded[draft] is side} for side in (True, False)]
        if scenes[0] & scenes[1] and not identity.is_sheet:
            rows[identity] = [draft for draft in row if not is_seeded.get(draft)]
            rows[identity._replace(suffix=" (repeats)")] = [draft for draft in row if is_seeded.get(draft)]
    numbered = [identity for identity in rows if identity.path and NUMBERED_RUN.search(identity.path[-1])]
    if len(numbered) > 1:
        notes.append("numbered runs have a row each. If they repeat one experiment, give --repeats.")
    if sum(bool(identity.path and RANDOM_ID.fullmatch(identity.path[-1])) for identity in rows) > 1:
        notes.append(
            "folders with random names have a row each. Put those of each method into one folder, and give"
            " --pattern '{method}/*'."
        )
    return rows


def _drop_lone_stamps(drafts: list[Draft], notes: list[str]) -> None:
    """A time stamp inside a scene's folder says nothing, unless that experiment has another there."""
    stamped: dict[tuple[object, ...], dict[Draft, tuple[list[str], str]]] = defaultdict(dict)
    for draft in (draft for draft in drafts if draft.below is not None):
        inner, stamp = without(draft.parts[draft.below :], TIME_STAMP)
        parts = draft.parts[: draft.below] + inner
        stamped[_identity(draft, parts), draft.scene, draft.run, draft.dataset][draft] = parts, stamp
    rivals = []
    for found in stamped.values():
        # Runs of one name in two datasets, such as the two rooms, lie in different folders.
        by_folder = defaultdict(set)
        for draft, (_, stamp) in found.items():
            if not draft.entry.pending:
                by_folder[_without_stamps(draft.entry.place)].add(stamp)
        for draft, (parts, stamp) in found.items():
            if len(by_folder[_without_stamps(draft.entry.place)]) < 2:
                draft.parts = parts
            elif stamp:
                rivals.append(str(_without_stamps(draft.entry.place)))
    if rivals:
        notes.append(
            f"{listing(dict.fromkeys(rivals), 3)}: runs with different time stamps have a row each."
            " Give the paths of those that count, or --repeats if they repeat one experiment."
        )


def _without_stamps(place: Path) -> Path:
    return Path(*without(place.parts, TIME_STAMP)[0])


def _join_sheets(rows: dict[Identity, list[Draft]]) -> None:
    """Sheets that name the same method make one row, unless two give the same number."""
    by_name = defaultdict(list)
    for identity in rows:
        if identity.is_sheet:
            by_name[identity._replace(path=())].append(identity)
    for joint, identities in by_name.items():
        claims = Counter(
            claim
            for identity in identities
            for claim in {(d.scene or d.entry.dataset, key) for d in rows[identity] for key in d.entry.result.scores}
        )
        if max(claims.values(), default=1) == 1:
            rows[joint] = [draft for identity in identities for draft in rows.pop(identity)]


def name_rows(rows: dict[Identity, list[Draft]]) -> dict[Identity, str]:
    """As little of each path as tells the rows apart. A name from a sheet or a pattern joins the row of that name."""
    peers = defaultdict(list)
    for identity, row in rows.items():
        if not all(draft.entry.pending for draft in row):
            peers[identity.stated, identity.is_sheet, row[0].by_pattern].append(identity)
    names = {}
    for (stated, is_sheet, by_pattern), identities in peers.items():
        rows_in = Counter(identity.path for identity in identities)
        paths = list(rows_in)
        head = 0 if by_pattern and not stated else shared_length(paths)
        tails = [path[head:][::-1] for path in paths]
        tail = shared_length(tails) if len(paths) > 1 else 0
        for identity in identities:
            own = list(identity.path[head : len(identity.path) - tail])
            family = identity.family
            if rows_in[identity.path] > 1 and rows[identity][0].entry.name == "ours":
                family = family or "ours"  # which says something only beside other renders of the same models
            if not (own or stated) and (len(paths) > 1 or not family):
                own = [_last_given(identity, rows[identity][0])]
            words = [*own, stated] if is_sheet else [*([] if stated in own else [stated]), *own]
            names[identity] = "/".join(filter(None, [*words, family])) + identity.suffix
    kinds = {identity: (name, identity.is_sheet, rows[identity][0].by_pattern) for identity, name in names.items()}
    uses = Counter(kinds.values())
    for identity, kind in kinds.items():
        if uses[kind] > 1:
            names[identity] += f" ({Path(*identity.path, identity.stated, identity.family)})"
    return names


def _last_given(identity: Identity, draft: Draft) -> str:
    """A folder above the paths given names no method."""
    is_inside_scene = draft.below is not None and draft.below < len(identity.path)
    return identity.path[-1] if len(identity.path) > draft.top or is_inside_scene else "ours"


def numeric_order(name: str) -> tuple[object, ...]:
    """Sorts 0.0005 before 0.004 and 1e-2, and ours_7000 before ours_30000."""
    text = re.sub(r"(?<![0-9.])0[_p](?=[0-9])", "0.", name.lower())  # as in 0_004 and 0p004
    pieces = re.split(r"([0-9]+(?:\.[0-9]+)?(?:e-[0-9]+)?)", text)
    return [float(piece) if place % 2 else piece for place, piece in enumerate(pieces)], natural_key(name)
