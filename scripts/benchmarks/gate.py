"""The gate on 130 and 260 folders, and the speed and memory of a comparison video."""

import os
import shutil
import time

from benchmarks.inputs import Bench
from benchmarks.timing import SPLATEVAL, process, show, usage

SCENES, VIEWS = 13, 29  # as in the three standard datasets


def run(bench: Bench) -> None:
    def measure(case: str, *arguments: object) -> None:
        show(case, min(usage(*SPLATEVAL, *arguments) for _ in range(bench.repeats)))

    if bench.wants("folders"):
        first, baseline = bench.folder / "output/method0", bench.folder / "baseline.json"
        source = bench.make_scene("source", 64, 48, VIEWS + SCENES, 1)
        for scene in range(SCENES):
            unused = {f"{view:05}.png" for view in range(VIEWS + SCENES) if not scene <= view < scene + VIEWS}
            shutil.copytree(source, first / f"scene{scene}", ignore=shutil.ignore_patterns(*unused))
        process(*SPLATEVAL, "score", "-m", first)()
        for methods in (10, 20):
            for method in range(1, methods):
                shutil.copytree(first, first.with_name(f"method{method}"), dirs_exist_ok=True)
            time.sleep(3)  # files that have only just changed are read again on every run
            process(*SPLATEVAL, "score", "-m", first.parent)()
            measure(f"{methods * SCENES} folders: baseline", "baseline", "-m", first.parent, "-o", baseline)
            measure(f"{methods * SCENES} folders: check", "check", "-m", first.parent, "--baseline", baseline)
    if bench.wants("video"):
        pictures = sorted(bench.make_scene("pictures", 960, 540, 4, 1).glob("test/*/renders/*"))
        for count in (50, 200):
            folder = bench.folder / f"flight{count}"
            folder.mkdir()
            for number in range(count):
                os.link(pictures[number % len(pictures)], folder / f"{number:05}.png")
            options = ["--kind", "video", "-o", bench.folder / "video.mp4"]
            show(f"video of two times {count} frames of 960x540", usage(*SPLATEVAL, "figure", folder, folder, *options))
