"""The scoring options on the command line."""

import argparse
from collections.abc import Callable, Iterable
from typing import Any

from splateval.images.options import MASK_POLICIES
from splateval.metrics.protocol import BUILT_IN
from splateval.metrics.table import METRICS
from splateval.pipeline.options import OPTIONS, PREPARING, Names
from splateval.pipeline.settings import Settings, make_settings
from splateval.scores.findings import REFUSING

# `baseline` has an --output of its own.
_DESTINATIONS = {"output": "results_folder"}
_SHORT_FLAGS = {"resolution": ["-r"]}
_CHOICES = {"mask_policy": MASK_POLICIES, "precision": ("exact", "fast")}
_ABOUT_LAYOUT = ("renders", "gt", "gt_every", "panels", "panel_gap")


def _region(text: str) -> tuple[int, ...]:
    parts = text.split(",")
    if len(parts) != 4 or not all(part.strip().isdecimal() for part in parts):
        raise argparse.ArgumentTypeError(f"{text!r} is not four whole numbers X,Y,WIDTH,HEIGHT")
    return tuple(map(int, parts))


_PARSERS: dict[Any, Callable[[str], Any]] = {int: int, float: float, tuple[int, int, int, int]: _region}


def _add_option(parser: argparse.ArgumentParser, name: str, flag: str | None = None) -> None:
    kind, option = OPTIONS[name]
    lists: dict[str, Iterable[str]] = {
        "metrics": METRICS,
        "protocols": BUILT_IN,
        "findings": REFUSING,
        "policies": MASK_POLICIES,
    }
    keywords: dict[str, Any] = {
        "dest": _DESTINATIONS.get(name, name),
        "help": option.help.format(**{key: ", ".join(names) for key, names in lists.items()}),
    }
    if option.metavar is None:
        keywords |= {"action": "store_const", "const": "studio" if name == "luma" else True}
    elif kind is Names:
        keywords |= {"metavar": option.metavar, "nargs": "+", "action": "extend"}
    else:
        keywords |= {"metavar": option.metavar, "type": _PARSERS.get(kind, str), "choices": _CHOICES.get(name)}
    group = _group(parser, option.group)
    group.add_argument(*_SHORT_FLAGS.get(name, []), flag or f"--{name.replace('_', '-')}", **keywords)
    if name == "center_crop":
        group.add_argument("--centre-crop", **keywords | {"help": argparse.SUPPRESS})
    if name == "luma":
        group.add_argument("--full-range-luma", **keywords | {"const": "full", "help": "score BT.601 luma (0-255)"})


def _group(parser: argparse.ArgumentParser, title: str) -> Any:
    groups = vars(parser).setdefault("groups_by_title", {})
    if title not in groups:
        about = "Each of these writes to result files of its own." if title == PREPARING else None
        groups[title] = parser.add_argument_group(title, about)
    return groups[title]


def add_scene_options(parser: argparse.ArgumentParser, output_flag: str = "--output") -> None:
    from splateval.cli.render import add_render_options

    parser.add_argument(
        "-m", "--model-paths", nargs="+", action="extend", required=True, metavar="PATH",
        help="scene folders, or folders to search for scenes (also --model_paths)",
    )  # fmt: skip
    for name, (_, option) in OPTIONS.items():
        if option.for_scenes:
            _add_option(parser, name, output_flag if name == "output" else None)
    parser.add_argument("--render", action="store_true", help="first render the models' views, without CUDA")
    add_render_options(parser)


def add_scoring_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "-q", "--quiet", action="store_true", help="no progress; `score` prints only warnings and errors"
    )
    for name, (_, option) in OPTIONS.items():
        if not option.for_scenes:
            _add_option(parser, name)


def add_weights_option(parser: argparse.ArgumentParser) -> None:
    _add_option(parser, "weights")


def given_options(options: argparse.Namespace) -> dict[str, Any]:
    """The keywords of `make_settings` that are set: on the command line, or else in splateval.yaml."""
    values = {name: getattr(options, _DESTINATIONS.get(name, name), None) for name in OPTIONS}
    given = {name: value for name, value in values.items() if value is not None and value is not False}
    defaults = dict(options.project.defaults) if options.project else {}
    if "model_paths" not in options:  # `compare` is given its images
        defaults = {name: value for name, value in defaults.items() if not OPTIONS[name][1].for_scenes}
    if "renders" in given or "model_paths" not in options:
        defaults = {name: value for name, value in defaults.items() if name not in _ABOUT_LAYOUT}
    return defaults | given


def settings_from(options: argparse.Namespace) -> Settings:
    return make_settings(**given_options(options))


def render_if_asked(options: argparse.Namespace, settings: Settings) -> bool:
    """False if a model could not be rendered."""
    from splateval.cli.render import render_for_scoring

    chosen = {"split": settings.split, "background": settings.given.get("background")}
    return not options.render or render_for_scoring(argparse.Namespace(**vars(options) | chosen))
