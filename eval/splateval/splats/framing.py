"""Cameras for a model that comes with none."""

import math

import numpy as np

from splateval.scenes.cameras.camera import Camera
from splateval.splats.gaussians import Gaussians

_VIEWS, _WIDTH, _HEIGHT, _FOV = 12, 800, 600, 50
_SHARES = (0.85, 0.5)  # of the opacity: views take turns between nearly all of the model and its middle
_SAMPLE = 200_000


def framing_cameras(gaussians: Gaussians) -> tuple[list[Camera], float]:
    """Seeded views from all around, and the radius of the model's middle. Quantiles keep floaters out of it."""
    step = -(-len(gaussians) // _SAMPLE)
    means, weights = gaussians.means[::step].astype(float), gaussians.opacities[::step].astype(float) + 1e-6
    centre = np.array([_quantile(axis, weights, 0.5) for axis in means.T])
    reaches = np.linalg.norm(means - centre, axis=1) + 2 * np.median(gaussians.scales[::step].max(axis=1))
    radii = [max(_quantile(reaches, weights, share), 1e-6) for share in _SHARES]

    turn = np.random.RandomState(0).uniform(0, 2 * math.pi)  # NumPy keeps this generator's numbers fixed
    half_angle = math.atan(math.tan(math.radians(_FOV) / 2) * _HEIGHT / _WIDTH)
    cameras = []
    for index in range(_VIEWS):  # a Fibonacci spiral
        rise, angle = (2 * index + 1) / _VIEWS - 1, turn + index * math.pi * (3 - math.sqrt(5))
        ring = math.sqrt(1 - rise**2)
        direction = np.array([ring * math.cos(angle), rise, ring * math.sin(angle)])
        position = centre + direction * radii[index % len(radii)] / math.sin(half_angle)
        cameras.append(Camera.look_at(position, centre, width=_WIDTH, height=_HEIGHT, fov=_FOV))
    return cameras, min(radii)


def _quantile(values: np.ndarray, weights: np.ndarray, share: float) -> float:
    order = np.argsort(values)
    totals = np.cumsum(weights[order])
    return float(values[order[np.searchsorted(totals, share * totals[-1])]])
