"""Generates examples/tabletop: a COLMAP dataset of ray-traced photos, a model as 3DGS saves it, and an SPZ export.

The scene is that of make_sample.py. The Gaussians are laid on its surfaces instead of being trained.
"""

import sys
from pathlib import Path

import numpy as np
from scipy.spatial.transform import Rotation

import make_sample as marbles

ROOT = Path(__file__).parents[1]
sys.path.append(str(ROOT / "tests"))
from support import splats  # noqa: E402

EXAMPLE = ROOT / "examples" / "tabletop"
PHOTOS, GAUSSIANS, OPACITY, SH_C0 = 17, 8000, 0.8, 0.28209479177387814


def make_dataset():
    marbles.SKY[:] = 0
    cameras = []
    for number in range(PHOTOS):
        view = marbles.VIEWS * number / PHOTOS
        position, rotation = marbles.camera(view)
        camera = splats.Pinhole(f"{number:02}.jpg", rotation, position, marbles.WIDTH, marbles.HEIGHT, marbles.FOCAL)
        photo = splats.as_bytes(marbles.ray_trace(view, samples=2))
        splats.save_image(EXAMPLE / "dataset/images" / camera.name, photo, quality=85)
        cameras.append(camera)
    splats.write_colmap(EXAMPLE / "dataset", cameras)
    return cameras


def make_model():
    means, covariances, colours = marbles.make_gaussians(GAUSSIANS, np.random.default_rng(0))
    variances, axes = np.linalg.eigh(covariances)
    rotations = np.roll(Rotation.from_matrix(axes * np.linalg.det(axes)[:, None, None]).as_quat(), 1, axis=1)
    opacities = np.full(len(means), OPACITY)
    return splats.Model(means, 0.85 * np.sqrt(variances), rotations, opacities, (colours[:, None] - 0.5) / SH_C0)


if __name__ == "__main__":
    model = make_model()
    splats.write_saved_cameras(EXAMPLE / "model", make_dataset())
    splats.write_model(EXAMPLE / "model", model, 30000, sh_degree=0)
    # With y and z negated, as the SPZ specification asks.
    splats.write(EXAMPLE / "export.spz", splats.spz_bytes(model.moved(np.diag([1, -1, -1]))))
