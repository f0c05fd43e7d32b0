"""Generates examples/marbles: ray-traced ground truth, and Gaussian-splat renderings of the same scene.

The Gaussians are laid on the surfaces instead of being trained. The later checkpoint has more of them.
"""

from pathlib import Path

import av
import numpy as np
from PIL import Image

SCENE = Path(__file__).parents[1] / "examples" / "marbles"
WIDTH, HEIGHT, FOCAL = 400, 300, 520.0
CHECKPOINTS = {7000: 9_000, 30000: 90_000}  # iteration -> Gaussians
VIEWS = 4
TABLE_RADIUS = 2.6
LIGHT = np.array([0.45, -0.35, 0.82])
SKY = np.array([0.09, 0.10, 0.14])
MARBLES = [  # centre, radius, two colours
    (np.array([0.0, 0.1, 0.7]), 0.7, (0.85, 0.2, 0.15), (0.98, 0.9, 0.75)),
    (np.array([1.15, -0.55, 0.42]), 0.42, (0.1, 0.4, 0.8), (0.8, 0.95, 1.0)),
    (np.array([-1.1, -0.5, 0.5]), 0.5, (0.1, 0.55, 0.3), (0.95, 0.85, 0.2)),
    (np.array([-0.3, 1.35, 0.33]), 0.33, (0.5, 0.2, 0.7), (1.0, 0.75, 0.85)),
]


def unit(vectors):
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


def distances(origins, directions):
    """How far each ray goes to each marble, and last to the table."""
    hits = []
    for centre, radius, *_ in MARBLES:
        along = ((centre - origins) * directions).sum(-1)
        reach = along**2 - ((centre - origins) ** 2).sum(-1) + radius**2
        hits.append(np.where(reach > 0, along - np.sqrt(np.abs(reach)), np.inf))
    down = -origins[..., 2] / directions[..., 2]
    on_table = np.linalg.norm((origins + down[..., None] * directions)[..., :2], axis=-1) < TABLE_RADIUS
    hits = np.array([*hits, np.where(on_table, down, np.inf)])
    return np.where(hits > 1e-4, hits, np.inf)


def surface(index, points):
    """The normals and lit colours of points on one object."""
    if index == len(MARBLES):
        normals = np.broadcast_to([0.0, 0.0, 1.0], points.shape)
        pattern, colours = np.floor(points[:, :2] * 2.5).sum(1) % 2, [(0.5, 0.42, 0.35), (0.88, 0.84, 0.76)]
    else:
        centre, _, *colours = MARBLES[index]
        normals = unit(points - centre)
        swirl = (14 + 3 * index) * normals[:, 2] + 3 * np.sin(4 * normals[:, 0] + index) + 4 * normals[:, 1]
        pattern = (np.sin(swirl) * 3 + 0.5).clip(0, 1)
    paint = np.array(colours[0]) + pattern[:, None] * np.subtract(colours[1], colours[0])
    lit = np.isinf(distances(points, np.broadcast_to(unit(LIGHT), points.shape)).min(0))
    return normals, paint * (0.35 + 0.65 * lit * (normals @ unit(LIGHT)).clip(0))[:, None]


def camera(view):
    """Its position, and the rotation from world to camera."""
    angle = -1.3 + 2 * np.pi * view / VIEWS
    position = np.array([4.6 * np.cos(angle), 4.6 * np.sin(angle), 2.0 + 0.45 * view])
    forward = unit(np.array([0, 0, 0.3]) - position)
    right = unit(np.cross(forward, [0, 0, 1]))
    return position, np.array([right, np.cross(forward, right), forward])


def ray_trace(view, samples=3):
    position, rotation = camera(view)
    y, x = (np.mgrid[: HEIGHT * samples, : WIDTH * samples] + 0.5) / samples
    rays = unit(np.stack([x - WIDTH / 2, y - HEIGHT / 2, np.full_like(x, FOCAL)], -1) @ rotation).reshape(-1, 3)
    hits = distances(position, rays)
    image = np.tile(SKY, (len(rays), 1))
    for index, reach in enumerate(hits):
        seen = np.isfinite(reach) & (hits.argmin(0) == index)
        image[seen] = surface(index, position + reach[seen, None] * rays[seen])[1]
    return image.reshape(HEIGHT, samples, WIDTH, samples, 3).mean((1, 3))


def make_gaussians(count, random):
    """Flat discs on every surface: centres, covariances and colours."""
    areas = np.array([4 * radius**2 for _, radius, *_ in MARBLES] + [TABLE_RADIUS**2]) * np.pi
    spacing, parts = np.sqrt(areas.sum() / count), []
    for index, number in enumerate((areas / spacing**2).astype(int)):
        share, turn = (np.arange(number) + 0.5) / number, np.arange(number) * np.pi * (3 - np.sqrt(5))
        ring = np.stack([np.cos(turn), np.sin(turn), np.zeros(number)], 1)
        if index == len(MARBLES):
            points = TABLE_RADIUS * np.sqrt(share)[:, None] * ring
        else:
            rise = 2 * share[:, None] - 1
            points = MARBLES[index][0] + MARBLES[index][1] * (np.sqrt(1 - rise**2) * ring + rise * [0, 0, 1])
        normals, colours = surface(index, points)
        major = unit(np.cross(normals, random.normal(size=(number, 3))))
        axes = np.stack([major, np.cross(normals, major), normals], 2) * spacing * [0.85, 0.6, 0.05]
        parts.append((points, axes @ axes.transpose(0, 2, 1), colours))
    return [np.concatenate(values) for values in zip(*parts, strict=True)]


def splat(view, centres, covariances, colours):
    """Project each Gaussian to an ellipse, and blend front to back."""
    position, rotation = camera(view)
    local = (centres - position) @ rotation.T
    slope = local[:, :2] / local[:, 2:]
    jacobians = np.concatenate([np.broadcast_to(np.eye(2), (len(local), 2, 2)), -slope[..., None]], 2)
    projections = jacobians * (FOCAL / local[:, 2, None, None]) @ rotation
    ellipses = projections @ covariances @ projections.transpose(0, 2, 1) + 0.1 * np.eye(2)
    spots, conics = slope * FOCAL + [WIDTH / 2, HEIGHT / 2], np.linalg.inv(ellipses)
    reach = 3 * np.sqrt(ellipses.diagonal(axis1=1, axis2=2))
    first, last = ((spots + sign * reach + 0.5).astype(int).clip(0, [WIDTH, HEIGHT]) for sign in (-1, 1))
    image, light_left = np.zeros((HEIGHT, WIDTH, 3)), np.ones((HEIGHT, WIDTH))
    for index in np.argsort(local[:, 2]):
        (left, top), (right, bottom), ((a, b), (_, c)) = first[index], last[index], conics[index]
        dx, dy = np.arange(left, right) + 0.5 - spots[index, 0], np.arange(top, bottom)[:, None] + 0.5 - spots[index, 1]
        weight = 0.75 * np.exp(-0.5 * (a * dx * dx + c * dy * dy) - b * dx * dy) * light_left[top:bottom, left:right]
        image[top:bottom, left:right] += weight[..., None] * colours[index]
        light_left[top:bottom, left:right] -= weight
    return image + light_left[..., None] * SKY


def save(image, path):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray((image * 255 + 0.5).clip(0, 255).astype(np.uint8)).save(path, optimize=True)


def save_clip(image, path, quality):
    """A pan across the image."""
    path.parent.mkdir(exist_ok=True)
    pixels = (image * 255 + 0.5).clip(0, 255).astype(np.uint8)
    with av.open(str(path), "w") as container:
        stream = container.add_stream("libx264", rate=25, options={"crf": str(quality)})
        stream.codec_context.width, stream.codec_context.height = 256, 192
        for left in range(0, 48, 8):
            frame = np.ascontiguousarray(pixels[80:272, left : left + 256])
            container.mux(stream.encode(av.VideoFrame.from_ndarray(frame, format="rgb24")))
        container.mux(stream.encode())


if __name__ == "__main__":
    truths = [ray_trace(view) for view in range(VIEWS)]
    for iteration, count in CHECKPOINTS.items():
        gaussians = make_gaussians(count, np.random.default_rng(iteration))
        method = SCENE / "test" / f"ours_{iteration}"
        for view, truth in enumerate(truths):
            save(truth, method / "gt" / f"{view:05}.png")
            save(splat(view, *gaussians), method / "renders" / f"{view:05}.png")
    for name, quality in (("source", 12), ("coded", 34)):
        save_clip(truths[0], SCENE.with_name("clips") / f"{name}.mp4", quality)
    (SCENE / "cfg_args").write_text("Namespace(eval=True, white_background=False)\n")
