"""Renders that show another view than the ground truth of the same name.

The functions take grey thumbnails of all views, in view order. They compare by correlation, which ignores exposure.
"""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from splateval.images.findings.fit import normalised
from splateval.images.findings.slip import Slip

_MOST_QUERIES, _CHUNK = 256, 2048
_LARGEST_OFFSET, _LEAST_FRAMES, _MOST_FRAMES = 12, 6, 512
# Frames of a fixed camera that differ by less than this are equal for our purpose.
_LEAST_DISTANCE = 0.004


def _distances(renders: np.ndarray, truths: np.ndarray) -> np.ndarray:
    """One minus the correlation, of each render with the ground truth at the same place."""
    starts = range(0, len(renders), _CHUNK)
    chunks = ((normalised(renders[at : at + _CHUNK]), normalised(truths[at : at + _CHUNK])) for at in starts)
    return 1 - np.concatenate([np.einsum("ij,ij->i", x, y) for x, y in chunks])


def better_partners(renders: np.ndarray, truths: np.ndarray) -> dict[int, int]:
    """Maps the place of each render that fits another ground truth much better to that one's place."""
    own = _distances(renders, truths)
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
    is_copy = (own[queries] > 0.25) & (best < 0.1 * own[queries]) & (own[queries] > 10 * np.quantile(own, 0.6))
    is_clear = ((gain > 4) & (best < 0.15)) | is_copy
    is_likely = (gain > 1.4) & (best < 0.4)
    most_agree = len(set(partners[is_likely].tolist())) >= max(3, 0.6 * min(len(own), _MOST_QUERIES))
    if not (is_clear.any() or most_agree):
        return {}
    chosen = is_clear | is_likely
    return dict(sorted(zip(queries[chosen].tolist(), partners[chosen].tolist(), strict=True)))


def constant_offset(renders: np.ndarray, truths: np.ndarray) -> int:
    """By how many frames the renders of a video are ahead.

    Neighbouring frames can differ by less than a render's own error, but its changes still follow the right frame's.
    """
    if len(renders) < _LEAST_FRAMES:
        return 0
    start = max(len(renders) - _MOST_FRAMES, 0) // 2
    x, y = (normalised(side[start : start + _MOST_FRAMES]) for side in (renders, truths))
    likeness = x @ y.T
    change_x, change_y = np.diff(x, axis=0), np.diff(y, axis=0)
    scale = np.sqrt(np.square(change_x).sum(1).mean() * np.square(change_y).sum(1).mean()) + 1e-9
    following = np.diff(np.diff(likeness, axis=0), axis=1) / scale
    reach = min(_LARGEST_OFFSET, len(x) // 3)
    offset = max(range(-reach, reach + 1), key=lambda step: (likeness.diagonal(step).mean(), -abs(step)))
    shifted = 1 - likeness.diagonal(offset)
    unshifted = (1 - likeness.diagonal())[max(-offset, 0) :][: len(shifted)]
    follows = following.diagonal(offset).mean() > max(following.diagonal().mean(), 0) + 0.15
    fits_better = (shifted < unshifted).mean() > 0.7 and unshifted.mean() > 1.05 * shifted.mean() + 1e-4
    return offset if follows and fits_better else 0


def pairing_slip(partners: dict[int, int], names: Sequence[str]) -> Slip:
    first = next(iter(partners))
    example = f"the render of {names[first]} shows the ground truth of {names[partners[first]]}"
    offset, count = Counter(partner - place for place, partner in partners.items()).most_common(1)[0]
    as_text = sorted(range(len(names)), key=str), sorted(range(len(names)), key=lambda place: str(place + 1))
    if count > max(1, 0.7 * len(partners)):
        cause = f"The renders are numbered {abs(offset)} off: {example}"
        remedy = "Start both sides at the same view or frame."
    elif any(all(order[a] == b or order[b] == a for a, b in partners.items()) for order in as_text):
        cause = f"One side was sorted as text, with 10 before 2: {example}"
        remedy = "Sort both sides by number, or pad the numbers with zeros."
    else:
        cause = f"The renders belong to other views: {example}"
        remedy = "Save each render under the name of its ground truth, and do not shuffle the cameras."
    return Slip("pairing", cause, "when they are paired by content", remedy)
