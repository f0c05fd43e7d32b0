"""What `baseline` and `check` share: their options, and scoring as a baseline was scored."""

import argparse
import os
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import Any

import msgspec

from splateval.cli.options import add_scene_options, add_scoring_options, given_options, render_if_asked, settings_from
from splateval.config import read_config
from splateval.errors import InputError
from splateval.gate.tolerances import GateConfig
from splateval.metrics.protocol import BUILT_IN
from splateval.pipeline.options import OPTIONS
from splateval.pipeline.settings import Settings
from splateval.scores.model import SceneResult
from splateval.store.baseline import Baseline

# A baseline has fields of its own for the first three. The others change no score.
_NOT_RECORDED = ("split", "methods", "metrics", "device", "cluster", "weights", "output", "force", "forget")
_NUMBERS = {"data_range": float, "panel_gap": int}


def add_gate_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("-c", "--config", type=Path, metavar="YAML", help="tolerances and costs; see configs/gate.yaml")
    add("--scenes", nargs="+", action="extend", metavar="NAME", help="only these scenes of the baseline")
    add_scene_options(parser, "--results-dir")
    add("--repeats", action="store_true", help="each PATH is a run of the same job (implied by names like seed0)")
    add_scoring_options(parser)


def gate_config(options: argparse.Namespace) -> GateConfig:
    return read_config(options.config, GateConfig) if options.config else GateConfig()


def score_runs(options: argparse.Namespace, settings: Settings) -> list[SceneResult]:
    """Scores what is missing or out of date."""
    from splateval.cli.progress import Progress
    from splateval.pipeline.evaluate import evaluate_paths

    if not render_if_asked(options, settings):
        raise InputError("not every model could be rendered, so nothing was scored.")
    with closing(Progress(options.quiet)) as progress:
        return evaluate_paths(options.model_paths, settings, progress).scenes


def _is_path(name: str, value: Any) -> bool:
    """A plain name for masks is looked for inside each scene."""
    if name == "protocol":
        return str(value).lower() not in BUILT_IN
    return name == "masks" and (os.path.isabs(value) or str(value).startswith("."))


def options_to_record(options: argparse.Namespace, runs: list[SceneResult], file: Path) -> dict[str, Any]:
    """Those given now, and those that the results remember from an earlier `score`. Paths count from `file`."""
    recorded = _remembered(runs)
    for name, value in given_options(options).items():
        if name in _NOT_RECORDED:
            continue
        if _is_path(name, value):
            recorded[name] = "./" + Path(os.path.relpath(value, file.absolute().parent)).as_posix()
        elif name not in ("protocol", "accept"):
            recorded[name] = msgspec.to_builtins(value, enc_hook=str)
    return recorded


def _remembered(runs: list[SceneResult]) -> dict[str, Any]:
    results = [result for run in runs for result in run.methods.values()]
    accepted = {f.name for result in results for f in result.findings if f.accepted and f.name != "skipped-views"}
    remembered: dict[str, Any] = {"accept": sorted(accepted)} if accepted else {}
    for name in {name for result in results for name in result.options} - {"accept"}:
        values = {result.options[name] for result in results if name in result.options}
        values |= {view.reading[name] for result in results for view in result.views.values() if name in view.reading}
        if len(values) > 1:
            raise InputError(
                f"the scenes were scored with different values of --{name.replace('_', '-')}, and a baseline holds"
                " only one. Give it here, or record a baseline for each kind of scene."
            )
        remembered[name] = msgspec.convert(values.pop(), _NUMBERS.get(name, str), strict=False)
    return remembered


def settings_of(baseline: Baseline, file: Path, options: argparse.Namespace) -> Settings:
    """Fills the options that were not given with the baseline's."""
    recorded = {"split": baseline.split, "protocol": baseline.protocol, "methods": baseline.methods}
    recorded["metrics"] = [key for key in baseline.keys() if key not in baseline.costs]  # noqa: SIM118
    for name, value in baseline.options.items():
        if name in _NOT_RECORDED or name not in OPTIONS:
            raise InputError(f"{file} has an option {name} that this splateval lacks. Upgrade it, or record again.")
        recorded[name] = os.path.abspath(file.parent / str(value)) if _is_path(name, value) else value
    if not options.protocol and "protocol" not in baseline.options and baseline.protocol not in BUILT_IN:
        raise InputError(f"the baseline follows the protocol {baseline.protocol}. Give its file with --protocol.")
    filled = argparse.Namespace(**vars(options))
    for name, value in recorded.items():
        given = getattr(options, name)
        if name == "accept":
            filled.accept = [*value, *(given or [])]
        elif given is None:
            setattr(filled, name, value)
    settings = settings_from(filled)
    # A metric that did not apply to some scene when the baseline was recorded is not missing there.
    partial = {key for key in recorded["metrics"] if any(key not in result.scores for result in baseline.results())}
    return replace(settings, optional=settings.optional | partial)
