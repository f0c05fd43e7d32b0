"""Seeded images, and scene folders made of them."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
from PIL import Image

ROOT = Path(__file__).parents[2]
PROGRAM = [sys.executable, str(ROOT / "metrics.py")]


def texture(height=40, width=48, seed=0, channels=3):
    """Blobs with some grain: edges, slopes and flat parts, like a photograph."""
    random = np.random.default_rng(seed)
    blobs = random.uniform(-40, 295, (channels, height // 8 + 2, width // 8 + 2)).astype(np.float32)
    smooth = [Image.fromarray(plane).resize((width, height), Image.Resampling.BICUBIC) for plane in blobs]
    return (np.stack(smooth, -1) + random.normal(0, 4, (height, width, channels))).clip(0, 255).astype(np.uint8)


def degraded(truth, noise=8, seed=1):
    return (truth + np.random.default_rng(seed).normal(0, noise, truth.shape)).clip(0, 255).astype(np.uint8)


def pair(height=40, width=48, seed=0, channels=3):
    truth = texture(height, width, seed, channels)
    return degraded(truth, seed=seed + 1000), truth


def published_pair():
    """The fixture for which other implementations' values are known."""
    i, j, c = np.mgrid[:177, :203, :3]
    truth = (3 * i + 5 * j + 40 * c + i * j // 16) % 256
    render = (7 * truth // 8 + 10 + ((7 * i + 13 * j + 5 * c) % 17 - 8) * (c + 1)).clip(0, 255)
    assert (truth.sum(), render.sum()) == (13739112, 13055767)
    return render.astype(np.uint8), truth.astype(np.uint8)


def save(path, pixels, **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(pixels).save(path, **options)
    return path


def load(path):
    return np.array(Image.open(path))


def make_scene(folder, methods=None, views=3, size=(40, 48), split="test", seed=0, sides=("renders", "gt")):
    """`methods` maps each name to the noise in its renders."""
    for method, noise in (methods or {"ours_7000": 12, "ours_30000": 4}).items():
        for view in range(views):
            truth = texture(*size, seed=seed * 1000 + view)
            save(folder / split / method / sides[1] / f"{view:05}.png", truth)
            save(folder / split / method / sides[0] / f"{view:05}.png", degraded(truth, noise, view))
    return folder


def writable_copy(source, target):
    shutil.copytree(source, target, copy_function=shutil.copyfile)
    for folder in (target, *(path for path in target.rglob("*") if path.is_dir())):
        folder.chmod(0o755)
    return target


def read(path):
    return json.loads(Path(path).read_text())


def read_strict(text):
    def refuse(token):
        raise AssertionError(f"{token} is not JSON")

    return json.loads(text, parse_constant=refuse)


def modules_loaded_by(*arguments):
    """The top-level modules that a command imports in a process of its own."""
    code = "import sys; from splateval.cli.main import main; main(sys.argv[1:]); print(*sys.modules)"
    done = subprocess.run(
        [sys.executable, "-c", code, *map(str, arguments)], capture_output=True, text=True, check=True
    )
    return set(done.stdout.splitlines()[-1].split())
