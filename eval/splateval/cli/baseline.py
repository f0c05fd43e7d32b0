"""`splateval baseline`."""

import argparse
from pathlib import Path

from splateval.cli import gating
from splateval.cli.console import SUCCESS, complain_all, deliver, say
from splateval.cli.options import settings_from
from splateval.errors import InputError
from splateval.gate import costs
from splateval.gate.matching import Matches, match_scenes, name_scenes, require_seeds
from splateval.gate.recording import record_scene, updated
from splateval.present.verdicts import proposed_tolerances
from splateval.scenes.walker import expand
from splateval.scores.model import SceneResult
from splateval.store.baseline import Baseline, baseline_text, read_baseline, read_replaceable
from splateval.store.readers.entry import COSTS
from splateval.words import counted, listing


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("-o", "--output", type=Path, default=Path("baseline.json"), metavar="FILE", help="default: baseline.json")
    modes = parser.add_mutually_exclusive_group()
    modes.add_argument("--update", action="store_true", help="accept these scenes' new values, and keep the others")
    modes.add_argument("--replace", action="store_true", help="drop the scenes of FILE that are not given now")
    add("--costs", nargs="*", metavar="NAME", help=f"gate costs too: all that are found, or some of {', '.join(COSTS)}")
    gating.add_gate_options(parser)


def run(options: argparse.Namespace) -> int:
    file, config = options.output, gating.gate_config(options)
    earlier = read_baseline(file) if options.update else read_replaceable(file)
    base = earlier if earlier and options.update else Baseline({})
    settings = gating.settings_of(base, file, options) if options.update else settings_from(options)
    columns = costs.recorded_columns(base) | costs.chosen_columns(options.costs, config)

    matches = match_scenes(base, gating.score_runs(options, settings, base, all_known=False))
    matches = matches.only(options.scenes) if options.scenes else matches
    runs = matches.folders()
    if failures := [message for run in runs for message in run.messages("failures")]:
        raise InputError("\n".join([*failures, "No baseline was written."]))
    complain_all(warning=[message for run in runs for message in run.messages("warnings")], note=matches.notes)
    costs.attach(runs, columns, settings.split)
    scenes = {name: record_scene(name, found) for name, found in _named(matches, options).items()}

    baseline = updated(base, scenes, keep_methods=bool(options.methods))
    baseline.options = base.options | gating.options_to_record(options, file)
    complain_all(note=costs.record_columns(baseline, columns, named=[*(options.costs or ()), *config.costs]))
    if not options.update:
        baseline.split, baseline.protocol, baseline.methods = settings.split, settings.protocol, list(settings.methods)
    elif (settings.split, settings.protocol) != (base.split, base.protocol):
        raise InputError("--update cannot change the split or the protocol. Record all scenes again.")
    if earlier and not (options.update or options.replace):
        _keep_scenes(earlier, match_scenes(earlier, runs), baseline, file)
    deliver(baseline_text(baseline), file)
    if not options.quiet and str(file) != "-":
        which = listing(scenes) if options.update else counted(len(scenes), "scene")
        say(f"Recorded {listing(baseline.keys(), 9)} of {which} in {file}.")
        if table := proposed_tolerances(scenes):
            say(table)
    return SUCCESS


def _named(matches: Matches, options: argparse.Namespace) -> dict[str, list[SceneResult]]:
    known = {scene: runs for scene, runs in matches.runs.items() if runs}
    if options.scenes and (absent := [scene for scene in matches.runs if scene not in known]):
        raise InputError(f"no folder holds the scene {listing(absent)}. Give it with -m.")
    new = name_scenes(matches.unknown, expand(options.model_paths) if options.repeats else ())
    if taken := new.keys() & matches.runs.keys():
        raise InputError(f"the baseline has another scene called {listing(sorted(taken))}. Rename the folder.")
    if not options.repeats:
        require_seeds(known | new)
    return known | new


def _keep_scenes(earlier: Baseline, matches: Matches, new: Baseline, file: Path) -> None:
    if lost := [scene for scene in earlier.scenes if not matches.runs[scene] and scene not in new.scenes]:
        raise InputError(
            f"{file} also holds {listing(lost)}, which would no longer be checked. Give --update to keep the other"
            " scenes, or --replace to drop them."
        )
