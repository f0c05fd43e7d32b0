"""Writes models and datasets, and renders by the formulas in float64, with none of the product's code."""

import gzip
import json
import struct
from dataclasses import dataclass, replace

import numpy as np
from PIL import Image
from scipy.spatial.transform import Rotation

CFG_2024 = {"images": "images", "depths": "", "resolution": -1, "white_background": False, "eval": True}


@dataclass
class Model:
    """Scales and opacities are activated, quaternions are w first, and `sh` is (N, coefficients, 3)."""

    means: np.ndarray
    scales: np.ndarray
    rotations: np.ndarray
    opacities: np.ndarray
    sh: np.ndarray

    def moved(self, rotation, shift=0, scale=1):
        """Only for degree 0."""
        turned = Rotation.from_matrix(rotation) * Rotation.from_quat(np.roll(self.rotations, -1, 1))
        means = scale * self.means @ np.transpose(rotation) + shift
        return replace(self, means=means, scales=scale * self.scales, rotations=np.roll(turned.as_quat(), 1, 1))


@dataclass
class Pinhole:
    name: str
    rotation: np.ndarray
    position: np.ndarray
    width: int
    height: int
    focal: float


def random_model(seed, count=300, degree=0, size=0.08):
    random = np.random.default_rng(seed)
    sh = random.normal(0, 0.2, (count, (degree + 1) ** 2, 3))
    sh[:, 0] *= 5
    rotations = random.normal(size=(count, 4))
    rotations /= np.linalg.norm(rotations, axis=1, keepdims=True)
    means = random.normal(size=(count, 3)) * [0.8, 0.4, 0.6] + [0.3, 0.2, 0.1]
    scales = size * np.exp(random.normal(0, 0.8, (count, 3)))
    return Model(means, scales, rotations, random.beta(0.7, 0.4, count).clip(0.002, 0.9999), sh)


def orbit(count, width=64, height=48, distance=4.0):
    cameras = []
    for index in range(count):
        angle = 2 * np.pi * index / count
        position = distance * np.array([np.cos(angle), -0.4 + 0.2 * np.sin(3 * angle), np.sin(angle)])
        forward = -position / np.linalg.norm(position)
        right = np.cross(forward, [0.1, -1, 0.2])
        right /= np.linalg.norm(right)
        rotation = np.array([right, np.cross(forward, right), forward])
        cameras.append(Pinhole(f"r_{index}.png", rotation, position, width, height, 0.9 * width))
    return cameras


def ply_columns(model):
    count = len(model.means)
    groups = {
        "f_dc": model.sh[:, 0],
        "f_rest": model.sh[:, 1:].transpose(0, 2, 1).reshape(count, -1),
        "scale": np.log(model.scales),
        "rot": model.rotations,
    }
    columns = dict(zip("xyz", model.means.T, strict=True), opacity=np.log(model.opacities / (1 - model.opacities)))
    return columns | {f"{name}_{i}": column for name, values in groups.items() for i, column in enumerate(values.T)}


def ply_bytes(columns, form="binary_little_endian", kind="float"):
    rows = np.stack(list(columns.values()), axis=1)
    header = [f"ply\nformat {form} 1.0\nelement vertex {len(rows)}", *(f"property {kind} {name}" for name in columns)]
    if form == "ascii":
        body = "".join(" ".join(map(repr, row)) + "\n" for row in rows.tolist()).encode()
    else:
        body = rows.astype(("<" if "little" in form else ">") + ("f4" if kind == "float" else "f8")).tobytes()
    return "\n".join([*header, "end_header\n"]).encode() + body


def spz_bytes(model, flags=0):
    """Version 2, with the model's own axes."""

    def quantised(values):
        return np.round(values).clip(0, 255).astype(np.uint8).tobytes()

    count, degree = len(model.means), round(model.sh.shape[1] ** 0.5) - 1
    positions = np.round(model.means * 4096).astype("<i4", order="C").view(np.uint8).reshape(count, 3, 4)[..., :3]
    vector_parts = model.rotations[:, 1:] * np.where(model.rotations[:, :1] < 0, -1, 1)
    arrays = [
        255 * model.opacities,
        255 * (0.15 * model.sh[:, 0] + 0.5),
        16 * (np.log(model.scales) + 10),
        127.5 * (vector_parts + 1),
        128 * model.sh[:, 1:] + 128,
    ]
    header = struct.pack("<4sIIBBBB", b"NGSP", 2, count, degree, 12, flags, 0)
    return gzip.compress(header + positions.tobytes() + b"".join(map(quantised, arrays)), mtime=0)


def write(path, data):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data.encode() if isinstance(data, str) else data)
    return path


def save_image(path, pixels, **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(pixels).save(path, **options)


def write_colmap(dataset, cameras, points=()):
    first = cameras[0]
    lens = f"{first.width} {first.height} {first.focal} {first.focal} {first.width / 2} {first.height / 2}"
    write(dataset / "sparse/0/cameras.txt", f"1 PINHOLE {lens}\n")
    lines = []
    for number, camera in enumerate(cameras, 1):
        pose = [*np.roll(Rotation.from_matrix(camera.rotation).as_quat(), 1), *(-camera.rotation @ camera.position)]
        lines.append(f"{number} {' '.join(map(str, pose))} 1 {camera.name}\n\n")
    write(dataset / "sparse/0/images.txt", "".join(lines))
    lines = [f"{number} {x} {y} {z} 0 0 0 0\n" for number, (x, y, z) in enumerate(points, 1)]
    write(dataset / "sparse/0/points3D.txt", "".join(lines))


def write_model(folder, model, iteration=7000, cfg=CFG_2024, **options):
    settings = {"source_path": "../dataset", **cfg, **options}
    write(folder / "cfg_args", f"Namespace({', '.join(f'{name}={value!r}' for name, value in settings.items())})")
    return write(folder / f"point_cloud/iteration_{iteration}/point_cloud.ply", ply_bytes(ply_columns(model)))


def write_saved_cameras(folder, cameras, hold_out=8):
    """As 3DGS lists them: every 8th by name, then the others."""
    by_name = sorted(cameras, key=lambda camera: camera.name)
    ordered = by_name[::hold_out] + [camera for index, camera in enumerate(by_name) if index % hold_out]
    entries = [
        {"id": number, "img_name": c.name, "width": c.width, "height": c.height, "fx": c.focal, "fy": c.focal}
        | {"position": c.position.tolist(), "rotation": c.rotation.T.tolist()}
        for number, c in enumerate(ordered)
    ]
    write(folder / "cameras.json", json.dumps(entries))


def harmonics(directions, degree):
    """(N, coefficients), from SciPy's associated Legendre functions instead of the table of polynomials."""
    from scipy.special import factorial, lpmv

    x, y, z = directions.T
    turn, columns = np.arctan2(y, x), []
    for band in range(degree + 1):
        for order in range(-band, band + 1):
            m = abs(order)
            norm = np.sqrt((2 * band + 1) / (4 * np.pi) * factorial(band - m) / factorial(band + m) * (2 if m else 1))
            columns.append(norm * lpmv(m, band, z) * (np.sin if order < 0 else np.cos)(m * turn))
    return np.stack(columns, axis=1)


def reference_render(model, camera, background=0.0, antialiasing=False):
    offsets = model.means - camera.position
    basis = harmonics(offsets / np.linalg.norm(offsets, axis=1, keepdims=True), round(model.sh.shape[1] ** 0.5) - 1)
    colours = np.maximum(0, 0.5 + np.einsum("nk,nkc->nc", basis, model.sh))
    image, left = np.zeros((camera.height, camera.width, 3)), np.ones((camera.height, camera.width))
    for index, here, weight in blend_weights(model, camera, antialiasing):
        image[here] += weight[..., None] * colours[index]
        left[here] -= weight
    return image + left[..., None] * background


def blend_weights(model, camera, antialiasing=False):
    """The 3DGS rasteriser, one Gaussian at a time: its index, its pixels, and its share of their colour."""
    size = np.array([camera.width, camera.height])
    local = (model.means - camera.position) @ camera.rotation.T
    axes = Rotation.from_quat(np.roll(model.rotations, -1, 1)).as_matrix() * model.scales[:, None]
    left, ended = np.ones(size[::-1]), np.zeros(size[::-1], bool)
    for index in np.argsort(local[:, 2].astype(np.float32), kind="stable"):
        slope, depth = local[index, :2] / local[index, 2], local[index, 2]
        if depth <= 0.2:
            continue
        centre, limit = camera.focal * slope + (size - 1) / 2, 1.3 * size / 2 / camera.focal
        spread = camera.focal / depth * np.c_[np.eye(2), -slope.clip(-limit, limit)] @ camera.rotation @ axes[index]
        sharp = spread @ spread.T
        (a, b), (_, c) = blurred = sharp + 0.3 * np.eye(2)
        det, opacity = np.linalg.det(blurred), model.opacities[index]
        if antialiasing:
            opacity *= np.sqrt(max(2.5e-5, np.linalg.det(sharp) / det))
        radius = np.ceil(3 * np.sqrt((a + c) / 2 + np.sqrt(max(0.1, ((a + c) / 2) ** 2 - det))))
        (x0, y0), (x1, y1) = (((centre + r) / 16).astype(int).clip(0) * 16 for r in (-radius, radius + 15))
        dx, dy = centre[0] - np.arange(size[0])[x0:x1], centre[1] - np.arange(size[1])[y0:y1, None]
        alpha = np.minimum(0.99, opacity * np.exp(-(c * dx**2 + a * dy**2 - 2 * b * dx * dy) / (2 * det)))
        here = np.s_[y0:y1, x0:x1]
        ended[here] |= (alpha >= 1 / 255) & (left[here] * (1 - alpha) < 1e-4)
        weight = np.where((alpha < 1 / 255) | ended[here], 0, alpha * left[here])
        left[here] -= weight
        yield index, here, weight


def as_bytes(image):
    return (255 * image + 0.5).clip(0, 255).astype(np.uint8)


def assert_parity(ours, expected, decibels=80, worst=3):
    """Of byte images or their files."""
    ours, expected = (np.asarray(i if isinstance(i, np.ndarray) else Image.open(i), float) for i in (ours, expected))
    assert ours.shape == expected.shape
    assert np.abs(ours - expected).max() <= worst
    assert np.mean((ours - expected) ** 2) <= 255**2 / 10 ** (decibels / 10)


def damaged(data, count, seed=0):
    """Copies that are cut short, or have a few bytes changed, removed or added, mostly near the start."""
    random = np.random.default_rng(seed)
    pieces = [b"", b"\0", b"\xff" * 4, b"\xff\xff\xff\x7f", b"99999", b"-", b"\n", b" ", b"nan", b"1e999", b"null"]
    for _ in range(count):
        copy = bytearray(data)
        for _ in range(random.integers(1, 4)):
            at = int(len(copy) * random.random() ** 2)
            piece = pieces[random.integers(len(pieces))] if random.random() < 0.6 else random.bytes(1)
            copy[at : at + (len(piece) if random.random() < 0.6 else random.integers(4))] = piece
        yield bytes(copy[: random.integers(len(copy))] if random.random() < 0.2 else copy)
