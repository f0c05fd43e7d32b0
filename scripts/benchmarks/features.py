"""The command line on inputs that nothing was tuned to."""

import os
import sys

import numpy as np

from benchmarks.bank import use_random_weights
from benchmarks.inputs import Bench, save, score
from benchmarks.timing import BASELINE, SPLATEVAL, interleaved, process, show_times
from splateval.metrics.protocol import BUILT_IN
from splateval.metrics.weights import FILES, fetch_weights

QUICK = ("--metrics", "PSNR", "SSIM")


def run(bench: Bench) -> None:
    bench.warm_up()
    weights = fetch_weights("vgg", None)

    def race(case: str, ours: list[object], name: str, theirs: list[object], **environment: str) -> None:
        rivals = {"ours": process(*ours, **environment), name: process(*theirs, **environment)}
        rivals["ours"]()
        show_times(case, interleaved(rivals, bench.repeats))

    for width, height, views in ((777, 1333, 3), (400, 300, 25), (32, 32, 2000), (64, 64, 1)):
        if bench.wants(case := f"{views} views of {width}x{height}"):
            scene = bench.make_scene(case, width, height, views)
            race(case, score(scene), "B", [*BASELINE, "B", scene, weights])
    for width, height, views in ((32, 32, 2000), (4946, 3286, 1), (64, 64, 1)):
        if bench.wants(case := f"{views} views of {width}x{height}, PSNR and SSIM"):
            scene = bench.make_scene(case, width, height, views)
            race(case, score(scene, *QUICK), "scikit-image", [*BASELINE, "skimage", scene])
    for suffix in ("png", "jpg", "bmp", "webp", "tif", "npy"):
        if bench.wants(case := f"12 views of 1237x822 as .{suffix}, PSNR and SSIM"):
            scene = bench.make_scene(case, 1237, 822, 12, suffix=suffix)
            race(case, score(scene, *QUICK), "scikit-image", [*BASELINE, "skimage", scene])
    scene = bench.make_scene("options", 979, 546, 6)
    if bench.wants(case := "6 views of 979x546, one core") and hasattr(os, "sched_setaffinity"):
        alone = ["taskset", "-c", min(os.sched_getaffinity(0))]
        race(case, [*alone, *score(scene)], "B", [*alone, *BASELINE, "B", scene, weights], OMP_NUM_THREADS="1")
    (scene / "mask").mkdir()
    for view in range(6):
        save(scene / f"mask/{view:05}.png", np.uint8(255) * (np.hypot(*np.ogrid[-273:273, -490:489]) < 250 + view))
    folder = use_random_weights(bench.folder)
    # The same command line, taught the hash of the random AlexNet.
    code = f"from splateval.metrics.weights import *; FILES['alex'] = {FILES['alex']!r};"
    program = [sys.executable, "-c", code + " from splateval.cli.main import run_program; run_program()"]
    commands = {"default": score(scene)}
    for options in (
        *(["--protocol", name] for name in BUILT_IN if name != "3dgs"),
        ["--mask-policy", "black"],
        ["--luma"],
        ["--align"],
    ):
        commands[" ".join(options)] = [*program, *score(scene, *options, "--weights", folder)[len(SPLATEVAL) :]]
    commands["compare"] = [*SPLATEVAL, "compare", *(scene / f"test/ours_1000/{side}" for side in ("renders", "gt"))]
    commands["compare --maps"] = [*commands["compare"], "--maps", bench.folder / "maps"]
    rivals = {name: process(*command) for name, command in commands.items() if bench.wants(f"options {name}")}
    if rivals:
        interleaved(rivals, 1)
        times = interleaved(rivals | {"B": process(*BASELINE, "B", scene, weights)}, bench.repeats)
        for name in rivals:
            show_times(f"6 views of 979x546, {name}", {name: times[name], "B": times["B"]})
