"""Views that share one ground truth although their renders show different things, as in a fly-through."""

from collections.abc import Sequence

import numpy as np

from splateval.images.findings.fit import normalised
from splateval.images.findings.slip import Reader, decibels, fractions, psnr
from splateval.scores.findings import Finding
from splateval.words import listing

_MOST_VIEWS = 256


def is_placeholder(renders: np.ndarray, truth: np.ndarray) -> bool:
    """From grey thumbnails. A fixed camera gives equal frames too, but then the renders show that one view."""
    renders = renders[:: -(-len(renders) // _MOST_VIEWS)].astype(np.float32)
    # Noise has no likeness to itself one pixel on, and a picture has.
    smoothness = np.einsum("ij,ij->i", normalised(renders[:, :, 1:]), normalised(renders[:, :, :-1]))
    shows_something = (smoothness > 0.25) & (renders.std((1, 2)) > 4)
    if np.ptp(truth) <= 2:
        return bool(shows_something.mean() >= 0.5)
    both = np.concatenate([truth[None], renders])
    outline, detail = normalised(both), normalised(np.diff(np.diff(both, axis=1), axis=2))
    is_other_view = shows_something & (outline[1:] @ outline[0] < 0.9) & (detail[1:] @ detail[0] < 0.25)
    moves = (outline[1:] @ outline[1:].T).min() < 0.9 or (detail[1:] @ detail[1:].T).min() < 0.5
    is_unrelated = (outline[1:] @ outline[0]).max() < 0.3
    return bool(
        is_other_view.mean() >= 0.25 and ((outline[1:] @ outline[1:].T).min() < 0.9 or (moves and is_unrelated))
    )


def placeholder_finding(views: Sequence[str], others: Sequence[str], read: Reader) -> Finding:
    def measured(names: Sequence[str]) -> str:
        chosen = names[:: -(-len(names) // 4)]
        over = "" if len(chosen) == len(names) else f" (over {len(chosen)} of {len(names)})"
        return decibels([psnr(*fractions(*read(name))) for name in chosen]) + over

    rest = f", and {measured(others)} on the other views" if others else ""
    return Finding(
        "placeholder-gt",
        f"{len(views)} views share a ground truth that their renders do not show, as in a fly-through"
        f" ({listing(views, 3)}). PSNR is {measured(views)} on them{rest}."
        " Move the views that have no real ground truth out of the folder.",
        tuple(views),
    )
