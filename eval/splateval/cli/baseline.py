"""`splateval baseline`."""

import argparse
from contextlib import closing
from pathlib import Path

from splateval.cli.console import SUCCESS, deliver, say
from splateval.cli.options import add_scene_options, add_scoring_options, settings_from
from splateval.errors import InputError
from splateval.gate.recording import name_scenes, summarise_runs
from splateval.pipeline.settings import Settings
from splateval.scenes.walker import expand
from splateval.scores.model import RunResult, SceneResult
from splateval.store.baseline import FORMAT_VERSION, Baseline, check_replaceable
from splateval.words import columns, counted, listing


def add_gate_options(parser: argparse.ArgumentParser) -> None:
    add_scene_options(parser, "--results-dir")
    parser.add_argument(
        "--repeats", action="store_true", help="each PATH is a run of the same job (implied by names like seed0)"
    )
    add_scoring_options(parser)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "-o", "--output", type=Path, default=Path("baseline.json"), metavar="FILE", help="default: baseline.json"
    )
    add_gate_options(parser)


def score_runs(options: argparse.Namespace, settings: Settings) -> tuple[RunResult, dict[str, list[SceneResult]]]:
    """Scores what is missing or out of date, and groups the runs by scene."""
    from splateval.cli.progress import Progress
    from splateval.pipeline.evaluate import evaluate_paths

    with closing(Progress(options.quiet)) as progress:
        result = evaluate_paths(options.model_paths, settings, progress)
    return result, name_scenes(result.scenes, expand(options.model_paths) if options.repeats else ())


def run(options: argparse.Namespace) -> int:
    settings = settings_from(options)
    check_replaceable(options.output)
    result, named = score_runs(options, settings)
    if result.failures:
        raise InputError("\n".join([*result.failures, "No baseline was written."]))
    scenes = summarise_runs(named, settings.metrics)
    for name, runs in named.items():
        if partial := {method for run in runs for method in run.methods} - scenes[name].keys():
            raise InputError(f"some runs of {name} lack {listing(sorted(partial))}. Choose others with --methods.")
    baseline = Baseline(FORMAT_VERSION, settings.split, settings.protocol, list(settings.methods), scenes)
    deliver(baseline.text(), options.output)
    proposals = [
        [scene, method, key, str(recorded.runs), f"{values.tolerance.mean:g}", f"{values.tolerance.view:g}"]
        for scene, methods in scenes.items()
        for method, recorded in methods.items()
        for key, values in recorded.metrics.items()
        if values.tolerance
    ]
    if not options.quiet and str(options.output) != "-":
        say(f"Recorded {listing(baseline.keys())} of {counted(len(scenes), 'scene')} in {options.output}.")
        if proposals:
            say("These tolerances follow from the spread of the runs. `check` uses them unless a config has others.")
            say(columns([["Scene", "Method", "Metric", "Runs", "Mean", "View"], *proposals], left=3))
    return SUCCESS
