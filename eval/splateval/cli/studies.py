"""What the commands that work from stored results share."""

import argparse
import os
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from splateval.cli.console import BAD_INPUT, SUCCESS, complain_all
from splateval.config import read_config
from splateval.errors import InputError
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
    add("--pattern", help="how paths end, such as '{method}/{dataset}/{scene}/{run}' (default: worked out)")
    add("--checkpoint", type=_checkpoint, metavar="STEP", help="a step, `last` or `all`")
    add("--methods", nargs="+", metavar="NAME", help="only these, in this order; * is a wildcard")
    add("--scenes", nargs="+", metavar="NAME", help="only these; a dataset is then labelled as a subset")
    add("--metrics", nargs="+", metavar="KEY", help="`all`, or some keys (default: PSNR, SSIM, LPIPS)")
    add("--split", metavar="NAME", help="results of this split (default: test)")
    add("--protocol", metavar="NAME", help="results of this protocol (default: 3dgs)")
    add("--variant", metavar="NAME", help="the files results_NAME.json, as written with masks or crops")
    add("--convention", metavar="PROTOCOL", help="declare how numbers of unknown convention were computed")
    add("--rank-anyway", action="store_true", help="compare results even if conventions or ground truth differ")


def _narrowed(configured: dict[str, Any], names: list[str]) -> dict[str, Any]:
    """Names from the command line, with the settings that the config has for them. Either may hold wildcards."""
    chosen: dict[str, Any] = {}
    for name in names:
        chosen |= {key: value for key, value in configured.items() if "*" in name and fnmatchcase(key, name)}
        fitting = [value for key, value in configured.items() if fnmatchcase(name.lower(), key.lower())]
        chosen[name] = configured.get(name, fitting[0] if fitting else None)
    return chosen


def config_from(options: argparse.Namespace, kind: type[Config]) -> Config:
    """Paths in a file count from that file."""
    stored = read_config(options.config, kind) if options.config else kind()
    stored.paths = [os.path.join(options.config.parent, os.path.expanduser(path)) for path in stored.paths]
    fields: dict[str, Any] = msgspec.to_builtins(msgspec.structs.asdict(stored))
    for name, old in fields.items():
        new = getattr(options, name, None)
        if new is not None and new is not False and new != []:
            fields[name] = _narrowed(old, new) if isinstance(old, dict) else new
    try:
        return msgspec.convert(fields, kind)
    except msgspec.ValidationError as error:
        raise InputError(f"wrong option: {error}.") from error


def conclude(notes: list[str], errors: list[str]) -> int:
    complain_all(note=notes, error=errors)
    return BAD_INPUT if errors else SUCCESS
