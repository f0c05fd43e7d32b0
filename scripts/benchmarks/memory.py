"""Peak memory, start-up and compilation."""

from benchmarks.inputs import Bench, score
from benchmarks.timing import BASELINE, SPLATEVAL, duration, interleaved, process, show, usage
from splateval.metrics.weights import fetch_weights


def run(bench: Bench) -> None:
    bench.warm_up()
    weights = fetch_weights("vgg", None)
    for width, height, views, methods in (
        (1600, 1036, 3, 2),
        (1600, 1036, 15, 2),
        (4946, 3286, 1, 1),
        (4946, 3286, 1, 2),
    ):
        if bench.wants(case := f"{views} views of {width}x{height}, {methods} methods"):
            show(case, usage(*score(bench.make_scene(case, width, height, views, methods))))
    if bench.wants(case := "B on 1 view of 1600x1036"):
        show(case, usage(*BASELINE, "B", bench.make_scene(case, 1600, 1036, 1), weights))
    for case, size in (("First run, large", (1600, 1036, 2)), ("First run, small", (400, 300, 4))):
        if bench.wants(case):
            command = score(bench.make_scene(case, *size), "--weights", weights.parent)
            show(
                case, usage(*command, SPLATEVAL_CACHE=str(bench.folder / case / "cache")), f"cached: {usage(*command)}"
            )
    for case in (*(f"{command} --help" for command in ("score", "table", "report", "figure")), "metrics", "weights"):
        if bench.wants(case):
            show(case, duration(interleaved({"ours": process(*SPLATEVAL, *case.split())}, 5)["ours"]))
