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
from splateval.gate.matching import recall_reading
from splateval.gate.tolerances import GateConfig
from splateval.metrics.protocol import BUILT_IN
from splateval.pipeline.options import OPTIONS
from splateval.pipeline.settings import Settings
from splateval.scores.model import SceneResult
from splateval.store.baseline import Baseline

# A baseline has fields of its own for the first three. The others change no score.
_NOT_RECORDED = ("split", "methods", "metrics", "device", "cluster", "weights", "output", "force", "forget")


def add_gate_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("-c", "--config", type=Path, metavar="YAML", help="tolerances and costs; see configs/gate.yaml")
    add("--scenes", nargs="+", action="extend", metavar="NAME", help="only these scenes of the baseline")
    add_scene_options(parser, "--results-dir")
    add("--repeats", action="store_true", help="each PATH is a run of the same job (implied by names like seed0)")
    add_scoring_options(parser)


def gate_config(options: argparse.Namespace) -> GateConfig:
    return read_config(options.config, GateConfig) if options.config else GateConfig()


def score_runs(
    options: argparse.Namespace, settings: Settings, baseline: Baseline, *, all_known: bool
) -> list[SceneResult]:
    """Scores what is missing or out of date. With `all_known`, every folder should be a scene of the baseline."""
    from splateval.cli.progress import Progress
    from splateval.pipeline.evaluate import Run, scenes_at

    if not render_if_asked(options, settings):
        raise InputError("not every model could be rendered, so nothing was scored.")
    scenes = scenes_at(options.model_paths, settings)
    recall_reading(baseline, scenes, all_known=all_known)
    with closing(Progress(options.quiet)) as progress:
        return Run(scenes, settings, progress).complete().scenes


def _is_path(name: str, value: Any) -> bool:
    """A plain name for masks is looked for inside each scene."""
    if name == "protocol":
        return str(value).lower() not in BUILT_IN
    return name == "masks" and (os.path.isabs(value) or str(value).startswith("."))


def options_to_record(options: argparse.Namespace, file: Path) -> dict[str, Any]:
    """Those that hold for all scenes. Paths count from `file`."""
    given = given_options(options)
    # Each method has its own reading options, unless they are also needed to find or to render the images.
    own = ["accept", "data_range", "panel_gap"]
    if "renders" not in given:
        own.append("panels")
    if not options.render:
        own.append("background")
    recorded = {}
    for name, value in given.items():
        if _is_path(name, value):
            recorded[name] = "./" + Path(os.path.relpath(value, file.absolute().parent)).as_posix()
        elif name not in (*_NOT_RECORDED, *own, "protocol"):
            recorded[name] = msgspec.to_builtins(value, enc_hook=str)
    return recorded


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
        if getattr(options, name) is None:
            setattr(filled, name, value)
    settings = settings_from(filled)
    # A metric that did not apply to some scene when the baseline was recorded is not missing there.
    partial = {key for key in recorded["metrics"] if any(key not in result.scores for result in baseline.results())}
    return replace(settings, optional=settings.optional | partial)
