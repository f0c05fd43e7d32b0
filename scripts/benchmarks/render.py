"""Rendering beside a scalar renderer and peers, and a whole `render` beside scoring its views.

The case of ten million Gaussians needs 3 GB of disk, and runs only with --only "10 million".
"""

import shutil

import numpy as np

from benchmarks import scalar_renderer
from benchmarks.inputs import Bench, score
from benchmarks.render_peers import peer
from benchmarks.timing import ROOT, SPLATEVAL, interleaved, process, show, show_times, usage
from splateval.api.splats import Camera, load_cameras, load_gaussians
from splateval.splats.rasterizer import Rasterizer
from splateval.splats.rules import Rules
from support import splats

WIDTH, HEIGHT, TEST_VIEWS = 1300, 870, 3
MILLION = 1_000_000


def capture(count: int, total: int, seed: int) -> splats.Model:
    """`count` of the `total` Gaussians of an outdoor capture: an object, the ground, and far surroundings.

    As in trained models, sizes are log-normal and shrink as the count grows, shapes are flat or long, opacities
    gather near both ends, and the file's order is not that of space.
    """
    random = np.random.default_rng(seed)
    directions = random.normal(size=(count, 3))
    directions /= np.linalg.norm(directions, axis=1, keepdims=True)
    kind = random.choice(3, count, p=[0.35, 0.4, 0.25])[:, None]
    bumps = 1 + 0.25 * np.sin(5 * directions[:, :1]) * np.sin(7 * directions[:, 1:2])
    ground = random.normal(size=(count, 3)) * [2.5, 0.02, 2.5] + [0, 1, 0]
    means = np.choose(kind, [directions * bumps, ground, directions * random.uniform(8, 20, (count, 1))])
    means += random.normal(0, 0.02, (count, 3))
    size = np.choose(kind, [0.004, 0.01, 0.07]) * (MILLION / total) ** 0.4
    scales = size * np.exp(random.normal(0, 0.7, (count, 1)) + random.normal([0.5, -0.2, -1.5], 0.5, (count, 3)))
    sh = 0.04 * random.standard_normal((count, 16, 3), np.float32)
    sh[:, 0] = np.sin(4 * means + 2 * np.sin(3 * means[:, ::-1])) + 8 * sh[:, 0]
    opacities = random.beta(0.5, 0.7, count).clip(0.005, 0.999)
    return splats.Model(means, scales, random.normal(size=(count, 4)), opacities, sh)


def write_scene(folder, total: int):
    """A model, and a dataset whose photos are its own renders as JPEG. Every other one is a test view."""
    path = splats.write_model(folder / "model", capture(1, 1, 0), llffhold=2)
    block = MILLION // 4
    with path.open("wb") as file:
        for start in range(0, total, block):
            ply = splats.ply_bytes(splats.ply_columns(capture(block, total, start)))
            header, end, body = ply.partition(b"end_header\n")
            if not start:
                file.write(header.replace(b"vertex %d" % block, b"vertex %d" % total) + end)
            file.write(body)
    pinholes = splats.orbit(2 * TEST_VIEWS, WIDTH, HEIGHT)
    splats.write_colmap(folder / "dataset", pinholes)
    rasterizer = Rasterizer(load_gaussians(path))
    for pinhole in pinholes:
        photo = splats.as_bytes(rasterizer.render(_camera(pinhole), Rules()))
        splats.save_image(folder / "dataset/images" / pinhole.name, photo, format="JPEG", quality=90)
    return rasterizer, _camera(pinholes[0])


def _camera(pinhole: splats.Pinhole) -> Camera:
    pose = {"rotation": pinhole.rotation, "translation": -pinhole.rotation @ pinhole.position}
    return Camera(**pose, width=pinhole.width, height=pinhole.height, fx=pinhole.focal, fy=pinhole.focal)


def _one_view(case: str, rasterizer: Rasterizer, camera: Camera, repeats: int, other: str | None) -> None:
    """With `other`, beside that peer and the scalar renderer."""
    rivals = {"ours": lambda: rasterizer.render(camera, Rules())}
    if other:
        names = ("means", "scales", "rotations", "opacities", "sh")
        arrays = [np.array(getattr(rasterizer.gaussians, name), order="C") for name in names]
        rivals["scalar numba"] = lambda: scalar_renderer.render(arrays, camera)
        small = camera.resized(camera.width // 8, camera.height // 8)  # which also compiles both
        images = rasterizer.render(small, Rules()), scalar_renderer.render(arrays, small)
        splats.assert_parity(*map(splats.as_bytes, images))
        rivals |= peer(other, arrays, camera)
    show_times(f"{case}, one view", interleaved(rivals, repeats))


def _whole_commands(case: str, model, repeats: int) -> None:
    render = [*SPLATEVAL, "render", "-m", model, "--force"]
    show(f"{case}, time and peak memory", usage(*render))
    rivals = {"render": process(*render), "score": process(*score(model))}
    show_times(f"{case}, {TEST_VIEWS} views, whole commands", interleaved(rivals, repeats))


def run(bench: Bench) -> None:
    repeats = min(bench.repeats, 2)
    if bench.wants(case := "8,000 Gaussians at 400x300"):
        example = ROOT / "examples/tabletop/model"
        _one_view(case, Rasterizer(load_gaussians(example)), load_cameras(example)[0], repeats, "metal_gauss")
    for millions in (1, 3, 10) if "10 million" in bench.only else (1, 3):
        if bench.wants(case := f"{millions} million Gaussians"):
            folder, other = bench.folder / case, "gausscam" if millions == 1 else None
            _one_view(case, *write_scene(folder, millions * MILLION), repeats, other)
            _whole_commands(case, folder / "model", repeats)
            shutil.rmtree(folder)
