"""The default job on 12 distinct, textured pairs of 933x701, as a whole process, beside baseline B."""

from benchmarks.inputs import Bench, score
from benchmarks.timing import BASELINE, interleaved, process, show_times
from splateval.metrics.weights import fetch_weights


def run(bench: Bench) -> None:
    scene = bench.make_headline_scene()
    ours = {"default": [], "--precision fast": ["--precision", "fast"]}
    for options in ours.values():
        bench.warm_up(*options)
    rivals = {name: process(*score(scene, *options)) for name, options in ours.items()}
    times = interleaved(rivals | {"B": process(*BASELINE, "B", scene, fetch_weights("vgg", None))}, bench.repeats)
    for name in ours:
        show_times(f"12 distinct pairs of 933x701, {name}", {name: times[name], "B": times["B"]})
