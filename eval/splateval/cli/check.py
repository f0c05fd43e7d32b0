"""`splateval check`."""

import argparse
import os
import shlex
from contextlib import suppress
from pathlib import Path

from splateval.cli import gating
from splateval.cli.console import BAD_INPUT, REGRESSION, SUCCESS, complain_all, deliver
from splateval.cli.options import given_options
from splateval.errors import InputError, SplatevalError
from splateval.gate import costs
from splateval.gate.matching import match_scenes
from splateval.gate.rules import judge
from splateval.gate.verdict import Verdict
from splateval.present import verdicts
from splateval.scenes.walker import expand
from splateval.store.baseline import read_baseline
from splateval.store.outputs import check_output

_FILES = {"junit": verdicts.as_junit, "json": verdicts.as_json, "markdown": verdicts.as_markdown}
_STATUS = {"pass": SUCCESS, "regression": REGRESSION, "error": BAD_INPUT}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--baseline", type=Path, default=Path("baseline.json"), metavar="FILE", help="default: baseline.json")
    add("--junit", type=Path, metavar="FILE", help="also write JUnit XML")
    add("--json", type=Path, metavar="FILE", help="also write JSON")
    add("--markdown", type=Path, metavar="FILE", help="also write a summary for a pull request")
    add("--report", type=Path, metavar="DIR", help="write an HTML report of the views that regressed")
    gating.add_gate_options(parser)


def run(options: argparse.Namespace) -> int:
    targets = [(path, write) for name, write in _FILES.items() if (path := getattr(options, name))]
    if len({os.path.realpath(path) for path, _ in targets}) < len(targets):
        raise InputError("two formats of the verdict would go to one file. Give each a file of its own.")
    for path, _ in targets:
        _check_target(path, options)
    try:
        verdict = _check(options)
    except SplatevalError as error:  # an earlier verdict must not stay in the files
        verdict = Verdict(errors=[str(error)])
    for path, _ in targets:  # again, since scoring may have written results there
        _check_target(path, options)
    if options.report:
        from splateval.present.html.regressions import write_regressions

        try:
            write_regressions(options.report, verdict)
        except SplatevalError as error:
            verdict.errors.append(str(error))
    complain_all(note=verdict.notes, error=verdict.errors)
    if all(str(path) != "-" for path, _ in targets):
        deliver(verdicts.as_text(verdict), None)
    for path, write in targets:
        deliver(write(verdict), path)
    return _STATUS[verdict.outcome]


def _check_target(path: Path, options: argparse.Namespace) -> None:
    """Inside the scenes, and of files that are not text, only an earlier verdict may be replaced."""
    inputs = options.baseline, options.config, options.protocol, options.project and options.project.path
    check_output(path, [Path(given) for given in inputs if given])
    if not os.path.isfile(path):
        return
    with suppress(OSError), path.open("rb") as file:
        start = file.read(1024)
        folders = [Path(os.path.realpath(given)) for given in expand(options.model_paths)]
        is_input = b"\0" in start or any(map(path.resolve().is_relative_to, folders))
        if start and is_input and not verdicts.OPENING.match(start):
            raise InputError(f"{path} exists, and is not an earlier verdict. Write to another file.")


def _check(options: argparse.Namespace) -> Verdict:
    baseline, config = read_baseline(options.baseline), gating.gate_config(options)
    config.check_against(baseline)
    settings = gating.settings_of(baseline, options.baseline, options)
    matches = match_scenes(baseline, gating.score_runs(options, settings, baseline, all_known=True))
    matches = matches.only(options.scenes) if options.scenes else matches
    runs = matches.folders()
    costs.attach(runs, costs.recorded_columns(baseline) | costs.chosen_columns(None, config), settings.split)
    verdict = judge(baseline, matches, config, settings.accept)
    if failures := [message for run in runs for message in run.messages("failures")]:
        verdict.errors[:0] = failures
    elif verdict.changed:
        verdict.accept = _accepting_command(options, verdict.changed)
    return verdict


def _accepting_command(options: argparse.Namespace, scenes: list[str]) -> str:
    words = ["splateval", "baseline", "-m", *options.model_paths, "-o", options.baseline, "--update"]
    words += ["--scenes", *scenes, *(["--repeats"] if options.repeats else [])]
    typed = given_options(argparse.Namespace(**vars(options) | {"project": None}))
    for name, value in typed.items():
        if name == "luma":
            words.append("--full-range-luma" if value == "full" else "--luma")
        elif name not in ("force", "forget"):
            words.append("--results-dir" if name == "output" else f"--{name.replace('_', '-')}")
            if isinstance(value, list):
                words += value
            elif isinstance(value, tuple):
                words.append(",".join(map(str, value)))
            elif value is not True:
                words.append(value)
    return shlex.join(map(str, words))
