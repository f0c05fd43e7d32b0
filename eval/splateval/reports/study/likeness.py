"""Whether two results were held against the same views."""

from collections.abc import Mapping

from splateval.results.sources.entry import Entry
from splateval.scenes.pairing import stem
from splateval.words import listing, natural_order


def _by_truth(entry: Entry) -> list[str]:
    return sorted(entry.views, key=lambda name: entry.views[name].truth())


def _count(entry: Entry) -> int:
    return entry.view_count or len(entry.view_names())


def _stems(entry: Entry) -> set[str]:
    return {stem(name) for name in entry.view_names() if not name.startswith("#")}


def difference(a: Entry, b: Entry) -> str | None:
    """What is known to differ. Fingerprints decide where both have them; names and counts do otherwise."""
    if a.truths and a.truths == b.truths:
        return None
    if _count(a) and _count(b) and _count(a) != _count(b):
        return f"different views ({_count(a)} and {_count(b)})"
    if a.views and b.views:
        sizes = [listing(natural_order({f"{v.width}x{v.height}" for v in e.views.values()}), 2) for e in (a, b)]
        how = (
            " and ".join(sizes)
            if sizes[0] != sizes[1]
            else "other pixels or masks, as from another downscaling or background"
        )
        return f"different ground truth ({how})"
    if _stems(a) and _stems(b) and (odd := _stems(a) ^ _stems(b)):
        return f"different views (only one has {listing(natural_order(odd), 3)})"
    if a.truth_hash and b.truth_hash and a.truth_hash != b.truth_hash:
        return "different ground-truth files"
    return None


def counterparts(entry: Entry, other: Entry) -> Mapping[str, str]:
    """For each view of `entry`, the name that it has in `other`."""
    names, theirs = entry.view_names(), other.view_names()
    if entry.truths and entry.truths == other.truths:
        return dict(zip(_by_truth(entry), _by_truth(other), strict=True))
    by_stem = {stem(name) or name: name for name in theirs}
    return {name: by_stem[stem(name) or name] for name in names if (stem(name) or name) in by_stem}
