"""Generates examples/tabletop: a COLMAP dataset of ray-traced photos, a model as 3DGS saves it, and an SPZ export.

The scene is that of make_sample.py. The Gaussians are laid on its surfaces, and only their colours are trained.
"""

import sys
from pathlib import Path

import numpy as np
from PIL import Image
from scipy import sparse
from scipy.sparse.linalg import lsqr
from scipy.spatial.transform import Rotation

import make_sample as marbles

ROOT = Path(__file__).parents[1]
sys.path.append(str(ROOT / "tests"))
from support import splats  # noqa: E402

EXAMPLE = ROOT / "examples" / "tabletop"
PHOTOS, GAUSSIANS, OPACITY, SH_C0 = 17, 8000, 0.8, 0.28209479177387814


def make_dataset(points):
    marbles.SKY[:] = 0
    cameras = []
    for number in range(PHOTOS):
        view = marbles.VIEWS * number / PHOTOS
        position, rotation = marbles.camera(view)
        camera = splats.Pinhole(f"{number:02}.jpg", rotation, position, marbles.WIDTH, marbles.HEIGHT, marbles.FOCAL)
        photo = splats.as_bytes(marbles.ray_trace(view, samples=2))
        splats.save_image(EXAMPLE / "dataset/images" / camera.name, photo, quality=85)
        cameras.append(camera)
    splats.write_colmap(EXAMPLE / "dataset", cameras, points)
    return cameras


def make_model():
    means, covariances, colours = marbles.make_gaussians(GAUSSIANS, np.random.default_rng(0))
    variances, axes = np.linalg.eigh(covariances)
    rotations = np.roll(Rotation.from_matrix(axes * np.linalg.det(axes)[:, None, None]).as_quat(), 1, axis=1)
    opacities = np.full(len(means), OPACITY)
    return splats.Model(means, 0.85 * np.sqrt(variances), rotations, opacities, (colours[:, None] - 0.5) / SH_C0)


def train_colours(model, cameras):
    """Pixels are linear in the colours, so this is least squares. Every other row and column of pixels is enough."""
    shares, targets = [], []
    for camera in cameras:
        photo = np.asarray(Image.open(EXAMPLE / "dataset/images" / camera.name))[::2, ::2] / 255
        numbers = np.arange(photo.size // 3).reshape(photo.shape[:2]).repeat(2, 0).repeat(2, 1)
        entries = []
        for index, here, weight in splats.blend_weights(model, camera):
            weight, pixels = weight[::2, ::2], numbers[here][::2, ::2]
            entries.append([weight[weight > 0], pixels[weight > 0], np.full((weight > 0).sum(), index)])
        weights, rows, columns = map(np.concatenate, zip(*entries, strict=True))
        shares.append(sparse.csr_array((weights, (rows, columns)), (photo.size // 3, len(model.means))))
        targets.append(photo.reshape(-1, 3))
    shares, targets = sparse.vstack(shares), np.concatenate(targets)
    for channel in range(3):
        start = 0.5 + SH_C0 * model.sh[:, 0, channel]
        colours = start + lsqr(shares, targets[:, channel] - shares @ start, damp=1, iter_lim=30)[0]
        model.sh[:, 0, channel] = (colours.clip(0, 1.2) - 0.5) / SH_C0


if __name__ == "__main__":
    model = make_model()
    cameras = make_dataset(model.means[::20].round(3))
    train_colours(model, [camera for index, camera in enumerate(cameras) if index % 8])
    splats.write_saved_cameras(EXAMPLE / "model", cameras)
    splats.write_model(EXAMPLE / "model", model, 30000, sh_degree=0)
    # With y and z negated, as the SPZ specification asks.
    splats.write(EXAMPLE / "export.spz", splats.spz_bytes(model.moved(np.diag([1, -1, -1]))))
