"""What the commands that work from stored results share."""

import argparse
from pathlib import Path
from typing import TypeVar

from splateval.cli.console import BAD_INPUT, SUCCESS, complain_all
from splateval.present.tables.configuring import make_config
from splateval.study.config import StudyConfig

Config = TypeVar("Config", bound=StudyConfig)


def _checkpoint(text: str) -> int | str:
    if text in ("last", "all"):
        return text
    if not (digits := text.removeprefix("ours_")).isdecimal():
        raise argparse.ArgumentTypeError(f"{text!r} is not last, all or a step such as 7000")
    return int(digits)


def add_study_options(parser: argparse.ArgumentParser, example: str) -> None:
    parser.add_argument("paths", nargs="*", metavar="PATH", help="result files, or folders to search for them")
    parser.add_argument("-c", "--config", type=Path, metavar="YAML", help=f"see configs/{example}; options override it")
    add = parser.add_argument_group("choosing results").add_argument
    add("--pattern", action="append", help="how paths end, such as '{method}/{dataset}/{scene}/{run}'; may be repeated")
    add("--repeats", action="store_true", help="average run1, run2, time stamps and random ids, as seeds are")
    add("--checkpoint", type=_checkpoint, metavar="STEP", help="a step, `last` or `all`")
    add("--methods", nargs="+", metavar="NAME", help="only these, in this order; * is a wildcard")
    add("--scenes", nargs="+", metavar="NAME", help="only these; a dataset is then labelled as a subset")
    add("--metrics", nargs="+", metavar="KEY", help="`all`, or some keys (default: PSNR, SSIM, LPIPS)")
    add("--split", metavar="NAME", help="results of this split (default: test)")
    add("--protocol", metavar="NAME", help="results of this protocol (default: 3dgs)")
    add("--variant", metavar="NAME", help="the files results_NAME.json, as written with masks or crops")
    add("--convention", metavar="PROTOCOL", help="declare how numbers of unknown convention were computed")
    add("--rank-anyway", action="store_true", help="compare results even if conventions or ground truth differ")


def config_from(options: argparse.Namespace, kind: type[Config]) -> Config:
    """From --config, or else from the project's file. Options override both, and paths in a file count from it."""
    project = getattr(options, "project", None)
    given = {name: value for name, value in vars(options).items() if value is not None and value is not False}
    if options.config or not (project and project.has_tables):
        return make_config(kind, options.config, None, given, project.defaults if project else {})
    return make_config(kind, project.path, "tables", given, project.defaults)


def conclude(notes: list[str], errors: list[str]) -> int:
    complain_all(note=notes, error=errors)
    return BAD_INPUT if errors else SUCCESS
