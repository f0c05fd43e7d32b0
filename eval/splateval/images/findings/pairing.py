"""Renders that show another view than the ground truth of the same name.

The functions take grey thumbnails of all views, in view order. They compare by correlation, which ignores exposure.
"""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from splateval.images.findings.fit import mean_square, normalised
from splateval.images.findings.slip import Slip

_MOST_QUERIES, _CHUNK = 256, 2048
_LARGEST_OFFSET, _LEAST_FRAMES, _MOST_FRAMES = 12, 6, 512
# Frames of a fixed camera that differ by less than this are equal for our purpose.
_LEAST_DISTANCE = 0.004


def distances_between(renders: np.ndarray, truths: np.ndarray) -> np.ndarray:
    """One minus the correlation, of each render with the ground truth at the same place."""
    starts = range(0, len(renders), _CHUNK)
    chunks = ((normalised(renders[at : at + _CHUNK]), normalised(truths[at : at + _CHUNK])) for at in starts)
    return 1 - np.concatenate([np.einsum("ij,ij->i", x, y) for x, y in chunks])


def find_partners(renders: np.ndarray, truths: np.ndarray) -> dict[int, int]:
    """Maps the place of each render that shows another view's ground truth to that view's place."""
    partners = _better_partners(renders, truths)
    if offset := _constant_offset(renders, truths):
        shifted = {place: place + offset for place in range(len(renders)) if 0 <= place + offset < len(renders)}
        partners = max(partners, shifted, key=len)
    if not partners:
        return {}
    # Frames that differ only in brightness correlate alike, so the error itself must fall too.
    places, others = np.array(list(partners.items())[:_MOST_FRAMES]).T
    before, after = (mean_square(renders[places].astype(np.float32) - truths[chosen]) for chosen in (places, others))
    return partners if after < before else {}


def _better_partners(renders: np.ndarray, truths: np.ndarray) -> dict[int, int]:
    """For the renders that fit another ground truth much better than their own."""
    own = distances_between(renders, truths)
    queries = np.argsort(-own, kind="stable")[:_MOST_QUERIES]
    queries = queries[own[queries] > _LEAST_DISTANCE]
    if not len(queries):
        return {}
    rows, best, partners = normalised(renders[queries]), own[queries], queries
    for start in range(0, len(truths), _CHUNK):
        distances = 1 - rows @ normalised(truths[start : start + _CHUNK]).T
        partners = np.where(distances.min(1) < best, start + distances.argmin(1), partners)
        best = np.minimum(best, distances.min(1))
    best = np.maximum(best, _LEAST_DISTANCE / 8)
    # A model that misses all motion also fits one frame best, but no better than that frame's own render does.
    gain = np.minimum(own[queries], own[partners]) / best
    for step in (-1, 1):  # nor does one that holds each frame for a while
        neighbours = np.clip(queries + step, 0, len(own) - 1)
        gain[(neighbours != queries) & (distances_between(renders[queries], renders[neighbours]) < 0.1 * best)] = 1
    # A render that is there twice fits as well as the original, among views that are mostly right.
    is_copy = (own[queries] > 0.25) & (best < 0.05 * own[queries]) & (own[queries] > 10 * np.quantile(own, 0.6))
    is_copy &= best < 1.5 * own[partners] + _LEAST_DISTANCE
    is_clear = ((gain > 4) & (best < 0.15)) | is_copy
    is_likely = (gain > 1.4) & (best < 0.4)
    most_agree = len(set(partners[is_likely].tolist())) >= max(3, 0.6 * min(len(own), _MOST_QUERIES))
    chosen = is_clear | is_likely
    if chosen.sum() < len(own) / 2:  # where all views fit badly, a few will fit another by chance
        is_clear &= own[queries] > 3 * np.median(np.delete(own, queries[chosen]))
    if not (is_clear.any() or most_agree):
        return {}
    return dict(sorted(zip(queries[chosen].tolist(), partners[chosen].tolist(), strict=True)))


def _constant_offset(renders: np.ndarray, truths: np.ndarray) -> int:
    """By how many frames the renders of a video are ahead.

    Neighbouring frames can differ by less than a render's own error, but its changes still follow the right frame's.
    """
    if len(renders) < _LEAST_FRAMES:
        return 0
    start = max(len(renders) - _MOST_FRAMES, 0) // 2
    x, y = (normalised(side[start : start + _MOST_FRAMES]) for side in (renders, truths))
    likeness = x @ y.T
    change_x, change_y = (np.square(np.diff(side, axis=0)).sum(1) for side in (x, y))
    if ((change_x < 0.01 * change_x.mean()) & (change_y > 0.1 * change_y.mean())).mean() > 0.2:
        return 0  # frames are held, which is a lower frame rate
    scale = np.sqrt(change_x.mean() * change_y.mean()) + 1e-9
    following = np.diff(np.diff(likeness, axis=0), axis=1) / scale
    reach = min(_LARGEST_OFFSET, len(x) // 3)
    offset = max(range(-reach, reach + 1), key=lambda step: following.diagonal(step).mean())
    margin = following.diagonal(offset).mean() - max(following.diagonal().mean(), 0.1)
    shifted = 1 - likeness.diagonal(offset)
    unshifted = (1 - likeness.diagonal())[max(-offset, 0) :][: len(shifted)]
    fits_better = (shifted < unshifted).mean() > 0.55 and unshifted.mean() > 1.01 * shifted.mean() + 1e-4
    return offset if fits_better and shifted.mean() < 0.3 and margin > 0.04 + 1.5 / len(x) else 0


def fits_no_other_view(render: np.ndarray, place: int, restored: np.ndarray, truths: np.ndarray) -> bool:
    """Around a symmetric object, a flipped view resembles another view. Then the closer match explains it."""
    row = normalised(render[None])[0]
    best = max((normalised(truths[start : start + _CHUNK]) @ row).max() for start in range(0, len(truths), _CHUNK))
    return bool(1 - best > 0.5 * distances_between(restored[None], truths[place][None])[0])


def pairing_slip(partners: dict[int, int], names: Sequence[str]) -> Slip:
    first = next(iter(partners))
    example = f"the render of {names[first]} shows the ground truth of {names[partners[first]]}"
    offset, count = Counter(partner - place for place, partner in partners.items()).most_common(1)[0]
    as_text = sorted(range(len(names)), key=str), sorted(range(len(names)), key=lambda place: str(place + 1))
    if len(partners) > 2 and any(all(order[a] == b or order[b] == a for a, b in partners.items()) for order in as_text):
        cause = f"One side was sorted as text, with 10 before 2: {example}"
        remedy = "Sort both sides by number, or pad the numbers with zeros."
    elif count > max(1, 0.7 * len(partners)):
        cause = f"The renders are numbered {abs(offset)} off: {example}"
        remedy = "Start both sides at the same view or frame."
    else:
        cause = f"The renders belong to other views: {example}"
        remedy = "Save each render under the name of its ground truth, and do not shuffle the cameras."
    return Slip("pairing", cause, "when they are paired by content", remedy)
