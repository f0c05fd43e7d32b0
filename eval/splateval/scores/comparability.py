"""The one rule for whether two results may be set against each other: to reuse, rank, plot or gate them."""

from collections.abc import Iterable
from typing import Literal, NamedTuple

from splateval.scores.model import MethodResult
from splateval.words import listing, natural_order, stem


class Difference(NamedTuple):
    """`message` completes the sentence "The two have ..."."""

    kind: Literal["views", "ground truth", "signature", "unknown convention"]
    message: str


def difference(a: MethodResult, b: MethodResult, key: str | None = None) -> Difference | None:
    """Why the two cannot be compared under `key`, or None if they can. Without a key, only the views count."""
    return view_difference(a, b) or (convention_difference(a, b, key) if key else None)


def convention_difference(a: MethodResult, b: MethodResult, key: str) -> Difference | None:
    """Numbers without a signature are alike only if one program wrote both."""
    first, second = a.scores[key].signature, b.scores[key].signature
    if first and second:
        return None if first == second else Difference("signature", f"different {key} signatures ({first}; {second})")
    if not first and not second and a.origin == b.origin:
        return None
    return Difference("unknown convention", f"{key} values that are not known to be computed alike")


def view_difference(a: MethodResult, b: MethodResult) -> Difference | None:
    """What is known to differ. Fingerprints decide where both have them; names and counts do otherwise."""
    ours, theirs = a.ground_truth, b.ground_truth
    if ours and sorted(ours.values()) == sorted(theirs.values()):
        return None
    if a.views and b.views and len(a.views) != len(b.views):
        odd = _stems(a.views) ^ _stems(b.views) if _stems(a.views) & _stems(b.views) else set()
        names = f": only one has {listing(natural_order(odd), 3)}" if odd else ""
        return Difference("views", f"different views ({len(a.views)} and {len(b.views)}){names}")
    if ours and theirs:
        return Difference("ground truth", f"different ground truth ({_how_truths_differ(a, b)})")
    if _stems(a.views) and _stems(b.views) and (odd := _stems(a.views) ^ _stems(b.views)):
        return Difference("views", f"different views (only one has {listing(natural_order(odd), 3)})")
    if a.truth_hash and b.truth_hash and a.truth_hash != b.truth_hash:
        return Difference("ground truth", "different ground-truth files")
    return None


def counterparts(a: MethodResult, b: MethodResult) -> dict[str, str]:
    """For each view of `a`, the name that it has in `b`."""
    ours, theirs = a.ground_truth, b.ground_truth
    if ours and ours == theirs:
        return {name: name for name in ours}
    if ours and sorted(ours.values()) == sorted(theirs.values()):
        return dict(zip(sorted(ours, key=ours.__getitem__), sorted(theirs, key=theirs.__getitem__), strict=True))
    by_stem = {stem(name): name for name in b.views}
    return {name: by_stem[stem(name)] for name in a.views if stem(name) in by_stem}


def _stems(names: Iterable[str]) -> set[str]:
    """Views that a file only numbers are called #0, #1 and so on, and have no name to compare."""
    return {stem(name) for name in names if not name.startswith("#")}


def _how_truths_differ(a: MethodResult, b: MethodResult) -> str:
    sizes = [{f"{view.width}x{view.height}" for view in result.views.values() if view.width} for result in (a, b)]
    if all(sizes) and sizes[0] != sizes[1]:
        return " and ".join(listing(natural_order(found), 2) for found in sizes)
    ours, theirs = a.ground_truth, b.ground_truth
    changed = [name for name in ours if theirs.get(name, ours[name]) != ours[name]]
    where = f" in {listing(changed, 3)}" if changed else ""
    return f"other pixels or masks{where}, as from another downscaling or background"
