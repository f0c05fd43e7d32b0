"""Scenes of any size, cut from real renders."""

import os
import shutil
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from PIL import Image

from benchmarks.timing import SPLATEVAL, process


def view_files(scene: Path) -> list[tuple[Path, Path]]:
    return [(path, path.parent.with_name("gt") / path.name) for path in sorted(scene.glob("test/*/renders/*"))]


@dataclass
class Bench:
    """`folder` is scratch space."""

    scenes: list[Path]
    folder: Path
    repeats: int
    only: str = ""

    @cached_property
    def _sources(self) -> list[list[np.ndarray]]:
        return [
            [np.asarray(Image.open(path).convert("RGB")) for path in pair] for pair in view_files(self.scenes[-1])[:3]
        ]

    def pair(self, width: int, height: int, number: int = 0) -> list[np.ndarray]:
        """A render and its ground truth. Each `number` is another part of the source, mirrored where it ends."""
        images = self._sources[number % len(self._sources)]
        offsets = np.random.default_rng(number).integers(0, 2 * np.array(images[0].shape[:2]))
        axes = []
        for offset, wanted, length in zip(offsets, (height, width), images[0].shape, strict=False):
            places = (offset + np.arange(wanted)) % (2 * length)
            axes.append(np.minimum(places, 2 * length - 1 - places))
        return [np.ascontiguousarray(image[axes[0]][:, axes[1]]) for image in images]

    def make_scene(
        self, name: str, width: int, height: int, views: int, methods: int = 1, suffix: str = "png", distinct: int = 0
    ) -> Path:
        """Past `distinct` views, files repeat as hard links. Each method's renders are a shade darker."""
        scene = self.folder / name
        for view in range(views):
            is_repeated = 0 < distinct <= view
            pair = [] if is_repeated else self.pair(width, height, view)
            for method in range(methods):
                for place, side in enumerate(("renders", "gt")):
                    path = scene / f"test/ours_{method + 1}000/{side}/{view:05}.{suffix}"
                    path.parent.mkdir(parents=True, exist_ok=True)
                    if is_repeated:
                        os.link(path.with_stem(f"{view % distinct:05}"), path)
                    elif method > 0 and side == "gt":
                        os.link(scene / "test/ours_1000/gt" / path.name, path)
                    else:
                        save(path, np.maximum(pair[place], method) - np.uint8(method))
        return scene

    def make_headline_scene(self) -> Path:
        """No ground truth is shared and no background is flat, so that no work can be left out."""
        return self.make_scene("headline", 933, 701, 12)

    def copy(self, scene: Path) -> Path:
        """Scoring writes into a scene."""
        target = self.folder / scene.name
        shutil.copytree(scene / "test", target / "test", copy_function=shutil.copyfile)
        return target

    def wants(self, case: str) -> bool:
        return self.only.lower() in case.lower()

    def warm_up(self, *options: object) -> None:
        """Fills the caches of compiled code and weights."""
        process(*score(self.make_scene("warm-up", 1500, 1400, 1), *options))()


def save(path: Path, pixels: np.ndarray) -> None:
    if path.suffix == ".npy":
        np.save(path, pixels.astype(np.float32) / 255)
    elif path.suffix == ".webp":
        Image.fromarray(pixels).save(path, lossless=True, method=0)
    else:
        Image.fromarray(pixels).save(path)


def score(scene: Path, *options: object) -> list[object]:
    return [*SPLATEVAL, "score", "-m", scene, "--force", *options]
