"""How often the search for findings refuses an honest method or misses a slip, and what it costs."""

import os
from collections.abc import Callable
from pathlib import Path

from benchmarks.inputs import Bench, score
from benchmarks.timing import duration, process, seconds, show
from splateval.images.findings.preview import preview_of
from splateval.images.findings.search import FindingSearch
from splateval.images.options import Preparation, Reading
from splateval.images.picture import read_picture
from splateval.images.prepare import prepare
from support.slips import HONEST, SPOILT, Photographs, Sources, outcome

# The thresholds were chosen on the seeds below 4,000.
SEEDS = range(4000, 4040)


def run(bench: Bench) -> None:
    data = os.environ.get("SPLATEVAL_TEST_DATA")
    if bench.wants("error rates"):
        _error_rates(Path(data) if data else None)
    if bench.wants("cost"):
        bench.warm_up()
        for width, height, views in ((1600, 1036, 2), (128, 96, 64)):
            _cost(bench, width, height, views)


def _error_rates(data: Path | None) -> None:
    sources = [Sources(data), Photographs(data)]

    def refusals(kind: str, make: Callable) -> list[list[str]]:
        return [outcome(make, sources[seed % 2], kind, seed) for seed in SEEDS]

    refused = [f"{kind} ({names[0]})" for kind, make in HONEST.items() for names in refusals(kind, make) if names]
    total = len(HONEST) * len(SEEDS)
    show(f"honest methods of {len(HONEST)} kinds", f"{len(refused)} of {total} refused", ", ".join(refused))
    for kind, (name, make) in SPOILT.items():
        outcomes = refusals(kind, make)
        misnamed = sum(bool(names) and name not in names for names in outcomes)
        show(kind, f"{outcomes.count([])} of {len(SEEDS)} missed", f"{misnamed} refused under another name")


def _cost(bench: Bench, width: int, height: int, views: int) -> None:
    scene = bench.make_scene(f"cost{width}", width, height, views)
    pictures = {
        path.name: [read_picture(file, Reading()) for file in (path, path.parents[1] / "gt" / path.name)]
        for path in sorted(scene.glob("test/*/renders/*"))
    }
    pairs = {name: prepare(*sides, None, Preparation()) for name, sides in pictures.items()}

    def search() -> None:
        found = FindingSearch(list(pictures))
        for name, sides in pictures.items():
            found.add(name, preview_of(*sides, pairs[name], canvas=False), name)
        found.findings(pictures.__getitem__)

    ours, job = min(seconds(search) for _ in range(bench.repeats)), seconds(process(*score(scene)))
    show(f"cost on {views} views of {width}x{height}", duration(ours), f"{ours / job:.2%} of {duration(job)}")
