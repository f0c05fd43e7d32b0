"""The standard benchmarks and their scenes."""

import re
from functools import lru_cache
from pathlib import Path

from msgspec import Struct

from splateval.config import read_config
from splateval.words import plain


class Benchmark(Struct, forbid_unknown_fields=True, eq=False):
    name: str
    folders: list[str]
    scenes: list[str]
    short: str | None = None
    views: int | list[int] = 0
    groups: dict[str, list[str]] = {}

    def test_views(self, scene: str) -> int:
        """Of the standard split; 0 where codebases agree on none."""
        return self.views[self.scenes.index(scene)] if isinstance(self.views, list) else self.views


class _File(Struct):
    datasets: list[Benchmark]
    aliases: dict[str, str]


_FILE = read_config(Path(__file__).with_suffix(".yaml"), _File)
BENCHMARKS = {benchmark.name: benchmark for benchmark in _FILE.datasets}
_SCENES = {plain(scene): scene for benchmark in _FILE.datasets for scene in benchmark.scenes}
_SCENES |= {plain(alias): scene for alias, scene in _FILE.aliases.items()}


@lru_cache(4096)
def known_scene(name: str) -> str | None:
    """The usual name of a benchmark's scene, or of any scan of DTU."""
    scan = re.fullmatch(r"(?:dtu)?(scan\d+)", plain(name))
    return scan[1] if scan else _SCENES.get(plain(name))


@lru_cache(4096)
def benchmarks_called(name: str) -> list[Benchmark]:
    return [b for b in BENCHMARKS.values() if plain(name) in map(plain, (b.name, *b.folders))]


@lru_cache(4096)
def benchmarks_with(scene: str) -> list[Benchmark]:
    return [benchmark for benchmark in BENCHMARKS.values() if scene in benchmark.scenes]
