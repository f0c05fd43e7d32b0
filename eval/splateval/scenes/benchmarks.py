"""The standard benchmarks and their scenes."""

import re
from collections.abc import Collection
from functools import cache
from pathlib import Path

from msgspec import Struct

from splateval.config import read_config
from splateval.words import plain


class Benchmark(Struct):
    name: str
    folders: list[str]
    scenes: list[str]
    groups: dict[str, list[str]] = {}


class _File(Struct):
    datasets: list[Benchmark]
    aliases: dict[str, str]


_FILE = read_config(Path(__file__).with_suffix(".yaml"), _File)
BENCHMARKS = {benchmark.name: benchmark for benchmark in _FILE.datasets}
_SCENES = {scene: scene for benchmark in _FILE.datasets for scene in benchmark.scenes} | _FILE.aliases
_SCENE_IN_NAME = re.compile(
    rf"(?<![^\W_])({'|'.join(sorted(_SCENES, key=len, reverse=True))})(?![^\W_])", re.IGNORECASE
)


def known_scene(name: str) -> str | None:
    return _SCENES.get(name.lower().replace(" ", ""))


def scene_within(name: str) -> tuple[str, str] | None:
    """The scene in a name such as garden_mcmc, and the rest of the name."""
    found = [match for match in _SCENE_IN_NAME.finditer(name) if match[1].lower() != "train"]
    found = found or list(_SCENE_IN_NAME.finditer(name))
    if len(found) != 1:
        return None
    rest = (name[: found[0].start()].rstrip("_-. "), name[found[0].end() :].lstrip("_-. "))
    return _SCENES[found[0][1].lower()], "_".join(filter(None, rest))


@cache
def benchmarks_called(name: str) -> list[Benchmark]:
    return [b for b in BENCHMARKS.values() if plain(name) in map(plain, (b.name, *b.folders))]


def benchmark_of(scene: str, hints: Collection[str], neighbours: Collection[str]) -> Benchmark | None:
    """`hints` are folder names, and `neighbours` the other scenes at hand."""
    having = [benchmark for benchmark in BENCHMARKS.values() if scene in benchmark.scenes]
    named = [benchmark for hint in hints for benchmark in benchmarks_called(hint) if benchmark in having]
    return max(named or having, key=lambda b: len(set(b.scenes) & set(neighbours)), default=None)
