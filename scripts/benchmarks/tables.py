"""`table` on 130 scored folders, and on four times as many."""

import shutil
import time

import numpy as np
from PIL import Image

from benchmarks.inputs import Bench
from benchmarks.stored import QUICK, VIEWS
from benchmarks.timing import SPLATEVAL, duration, interleaved, process, seconds, show


def run(bench: Bench) -> None:
    random, first = np.random.default_rng(0), bench.folder / "130/method0"
    for scene, views in VIEWS.items():
        for view in range(views):
            truth = np.kron(random.integers(0, 240, (4, 6, 3)), np.ones((4, 4, 1), int))
            for side, pixels in (("gt", truth), ("renders", truth + random.integers(0, 9, truth.shape))):
                path = first / scene / f"test/ours_30000/{side}/{view:05}.png"
                path.parent.mkdir(parents=True, exist_ok=True)
                Image.fromarray(pixels.astype(np.uint8)).save(path)
    process(*SPLATEVAL, "score", "-m", first, *QUICK)()
    for method in range(1, 10):
        shutil.copytree(first, first.with_name(f"method{method}"))
    for method in range(40):
        shutil.copytree(first, bench.folder / f"520/method{method}")
    time.sleep(3)  # until the images' fingerprints may be remembered
    cases = {
        "130 folders: table": process(*SPLATEVAL, "table", first.parent),
        "130 folders: table --per-scene, LaTeX": process(
            *SPLATEVAL, "table", first.parent, "--per-scene", "--format", "latex"
        ),
        "520 folders: table": process(*SPLATEVAL, "table", bench.folder / "520"),
    }
    show("130 folders: table, first time after copying", duration(seconds(cases["130 folders: table"])))
    for case, best in interleaved(cases, max(2, bench.repeats)).items():
        show(case, duration(best))
