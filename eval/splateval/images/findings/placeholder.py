"""Views that share one ground truth although their renders show different things, as in a fly-through."""

from collections.abc import Sequence
from itertools import product

import numpy as np

from splateval.images.findings.fit import normalised
from splateval.images.findings.slip import Reader, decibels, fractions, psnr
from splateval.scores.findings import Finding
from splateval.words import listing

_MOST_VIEWS = 256


def is_placeholder(renders: np.ndarray, truth: np.ndarray, usual_distance: float | None) -> bool:
    """From grey thumbnails. A fixed camera gives equal frames too, but then the renders show that one view.

    `usual_distance` is one minus the correlation that this model reaches on other views, if there are any.
    """
    renders = renders[:: -(-len(renders) // _MOST_VIEWS)].astype(np.float32)
    # Fine textures look like noise. They count as pictures where the model has shown that it is not noisy.
    is_clean = usual_distance is not None and usual_distance < 0.05
    usual_distance, contrast = usual_distance or 0, renders.std((1, 2))
    shows_something = np.where(_is_noise(renders), is_clean & (contrast > 8), contrast > 4)
    if np.ptp(truth) <= 2:
        # A model that is poor everywhere also puts floaters into the few black frames of a fade.
        return bool(shows_something.mean() >= 0.5) and (usual_distance < 0.2 or len(renders) > 5)
    both = np.concatenate([truth[None], renders])
    outline, detail = normalised(both), normalised(np.diff(np.diff(both, axis=1), axis=2))
    # A small error in the camera's pose is the model's.
    nearby = normalised(np.array([np.roll(truth, step, (0, 1)) for step in product((-1, 0, 1), repeat=2)]))
    likeness = (outline[1:] @ nearby.T).max(1)
    is_other_view = shows_something & (1 - likeness > max(0.15, 2 * usual_distance)) & (detail[1:] @ detail[0] < 0.25)
    # Where a floater hides part of the view, the rest is still the same.
    marked = np.abs(truth - np.median(truth)) > 2
    is_other_view &= (np.abs(renders - truth)[:, marked] <= 3).sum(1) <= 0.5 * marked.sum()
    # A failed model gives one picture for one camera, however wrong and noisy it is.
    least_alike = (outline[1:] @ outline[1:].T).min()
    camera_moves = least_alike < 0.9 or (likeness.max() < 0.4 and (detail[1:] @ detail[1:].T).min() < 0.5)
    camera_moves &= is_clean or not _is_noise(renders - renders.mean(0)).all()
    return bool(is_other_view.mean() >= 0.25 and camera_moves)


def _is_noise(images: np.ndarray) -> np.ndarray:
    """A picture resembles itself one pixel on, and noise does not."""
    return np.einsum("ij,ij->i", normalised(images[:, :, 1:]), normalised(images[:, :, :-1])) < 0.25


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
