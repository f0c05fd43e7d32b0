"""Commands that work from stored results, on a paper's worth of them."""

import os
import shutil
import time
from pathlib import Path

from benchmarks.inputs import Bench
from benchmarks.timing import SPLATEVAL, process, show, usage

VIEWS = {
    "bicycle": 25, "flowers": 22, "garden": 24, "stump": 16, "treehill": 18, "room": 39, "counter": 30, "kitchen": 35,
    "bonsai": 37, "truck": 32, "train": 38, "drjohnson": 33, "playroom": 29,
}  # fmt: skip
QUICK = ("--metrics", "PSNR", "SSIM")


def paper_tree(bench: Bench, name: str, width: int, height: int, methods: int) -> Path:
    """<method>/<scene> for the 13 standard scenes, with their numbers of views."""
    source = bench.make_scene(f"{name}-source", width, height, max(VIEWS.values()), methods)
    for place, folder in enumerate(sorted(source.glob("test/*"))):
        for scene, views in VIEWS.items():
            target = bench.folder / name / f"method{place}" / scene / "test/ours_30000"
            # Each scene starts at another view, so that they share no worst one.
            chosen = {f"{(len(scene) * views + view) % max(VIEWS.values()):05}.png" for view in range(views)}
            shutil.copytree(
                folder, target, copy_function=os.link,
                ignore=lambda _, names, chosen=chosen: [n for n in names if n.endswith(".png") and n not in chosen],
            )  # fmt: skip
    return bench.folder / name


def run(bench: Bench) -> None:
    def measure(case: str, *arguments: object) -> None:
        show(case, sorted(usage(*SPLATEVAL, *arguments) for _ in range(bench.repeats))[bench.repeats // 2])

    bench.warm_up()
    if bench.wants("130 folders"):
        small, baseline = paper_tree(bench, "small", 128, 96, 10), bench.folder / "baseline.json"
        time.sleep(3)
        process(*SPLATEVAL, "score", "-m", small)()
        measure("130 folders: score, nothing to do", "score", "-m", small)
        measure("130 folders: table", "table", small)
        measure("130 folders: table --per-scene, LaTeX", "table", small, "--per-scene", "--format", "latex")
        measure("130 folders: table --bootstrap", "table", small, "--baseline", "method0", "--bootstrap")
        measure("130 folders: baseline", "baseline", "-m", small, "-o", baseline)
        measure("130 folders: check", "check", "-m", small, "--baseline", baseline)
    if bench.wants("13 scenes"):
        large = paper_tree(bench, "large", 1400, 930, 5)
        process(*SPLATEVAL, "score", "-m", large, *QUICK)()
        measure("13 scenes, 378 views of 1400x930: score, nothing to do", "score", "-m", large / "method0", *QUICK)
        measure("13 scenes by 5 methods: report", "report", large, "-o", bench.folder / "report")
        for kind in ("comparison", "bars", "curves"):
            measure(
                f"13 scenes by 5 methods: figure, {kind}", "figure", large, "--kind", kind, "-o", bench.folder / "f.pdf"
            )
