"""Where a model lies. Unlike its looks, that does not depend on how well it was trained."""

import numpy as np

from splateval.scenes.cameras.camera import Camera
from splateval.scenes.cameras.dataset import spread

_TARGETS, _QUERIES = 200_000, 2000  # samples of a cloud
_NUDGE = 0.3  # in radians, and in radii of a cloud


def lies_on(means: np.ndarray, points: np.ndarray) -> bool:
    """Whether Gaussians follow the sparse points that a training starts from. Floaters hide that in one direction,
    and pruning in the other."""
    return _is_nearest_in_place(points, means) or _is_nearest_in_place(means, points)


def _is_nearest_in_place(cloud: np.ndarray, other: np.ndarray) -> bool:
    """Whether every nudge takes a cloud clearly further from another. A shared floor alone does not pass."""
    from scipy.spatial import KDTree
    from scipy.spatial.transform import Rotation

    tree, cloud = KDTree(_sample(other, _TARGETS)), _sample(cloud, _QUERIES)
    centre = np.median(cloud, axis=0)
    offsets = cloud - centre
    lengths = np.linalg.norm(offsets, axis=1)
    radius = np.median(lengths)

    def gap(moved: np.ndarray) -> float:
        return float(np.minimum(tree.query(centre + moved)[0], _NUDGE * radius).mean())

    axes = _NUDGE * np.linalg.svd(offsets[lengths <= 2 * radius], full_matrices=False)[2]
    nudges = [*axes, *-axes]
    shifted = [offsets + radius * nudge for nudge in nudges]
    turned = [Rotation.from_rotvec(nudge).apply(offsets) for nudge in nudges]
    return gap(offsets) < 0.95 * min(map(gap, shifted + turned))


def is_in_view(means: np.ndarray, cameras: list[Camera]) -> bool:
    """Whether the average camera has a good share of the Gaussians before it, as in any training on one object."""
    means, shares = _sample(means, _QUERIES), []
    for camera in cameras:
        x, y, z = (means @ camera.rotation.T + camera.translation).T
        is_seen = (2 * camera.fx * abs(x) < camera.width * z) & (2 * camera.fy * abs(y) < camera.height * z)
        shares.append(is_seen.mean())
    return bool(np.mean(shares) > 0.3)


def _sample(cloud: np.ndarray, most: int) -> np.ndarray:
    return cloud[spread(len(cloud), most)].astype(float)
