"""How often the search for findings refuses an honest method or misses a slip, and what it costs."""

import os
import time
from pathlib import Path

from benchmarks.inputs import Bench
from benchmarks.timing import duration, process, score, seconds, show
from splateval.images.findings.preview import preview_of
from splateval.images.findings.search import FindingSearch
from splateval.images.options import Preparation, Reading
from splateval.images.picture import read_picture
from splateval.images.prepare import prepare
from support.slips import HONEST, SPOILT, Sources, outcome

# The thresholds were chosen on the seeds below 1,000.
SEEDS = range(1000, 1030)


def run(bench: Bench) -> None:
    data = os.environ.get("SPLATEVAL_TEST_DATA")
    if bench.wants("error rates"):
        _error_rates(Sources(Path(data) if data else None))
    if bench.wants("cost"):
        bench.warm_up()
        for width, height, views in ((1600, 1036, 2), (128, 96, 64)):
            _cost(bench, width, height, views)


def _error_rates(sources: Sources) -> None:
    refused = {kind: sum(bool(outcome(make, sources, kind, seed)) for seed in SEEDS) for kind, make in HONEST.items()}
    kinds = ", ".join(kind for kind, count in refused.items() if count)
    show(
        f"honest methods of {len(HONEST)} kinds",
        f"{sum(refused.values())} of {len(HONEST) * len(SEEDS)} refused",
        kinds,
    )
    for kind, (name, make) in SPOILT.items():
        outcomes = [outcome(make, sources, kind, seed) for seed in SEEDS]
        misnamed = sum(bool(names) and name not in names for names in outcomes)
        show(kind, f"{outcomes.count([])} of {len(SEEDS)} missed", f"{misnamed} refused under another name")


def _cost(bench: Bench, width: int, height: int, views: int) -> None:
    scene = bench.make_scene(f"cost{width}", width, height, views)
    pictures = {
        path.name: [read_picture(file, Reading()) for file in (path, path.parents[1] / "gt" / path.name)]
        for path in sorted(scene.glob("test/*/renders/*"))
    }
    pairs = {name: prepare(*sides, None, Preparation()) for name, sides in pictures.items()}
    start = time.perf_counter()
    search = FindingSearch(list(pictures))
    for name, sides in pictures.items():
        search.add(name, preview_of(*sides, pairs[name], canvas=False), name)
    search.findings(pictures.__getitem__)
    ours, job = time.perf_counter() - start, seconds(process(*score(scene)))
    show(f"cost on {views} views of {width}x{height}", duration(ours), f"{ours / job:.2%} of {duration(job)}")
