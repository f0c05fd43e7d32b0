"""`splateval figure`."""

import argparse
from pathlib import Path

from splateval.cli.console import say
from splateval.cli.studies import add_study_options, conclude, config_from
from splateval.present.figures.config import FigureConfig


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_study_options(parser, "figure.yaml")
    add = parser.add_argument_group("the figure").add_argument
    add(
        "-o",
        "--output",
        type=Path,
        default=Path("figure.pdf"),
        metavar="FILE",
        help="a PDF or PNG (default: figure.pdf)",
    )
    add("--kind", choices=("comparison", "bars", "curves", "size"), help="default: comparison")
    add("--width", choices=("single", "double"), help="one column of a paper, or two (default: double)")
    add("--rows", dest="row_count", type=int, metavar="N", help="views to pick for a comparison (default: 3)")
    add("--error-maps", action="store_true", help="add a row of error maps under each view")
    add("--datasets", nargs="+", metavar="NAME", help="for bars and size: only these, in this order")
    add("--per-scene", action="store_true", help="for bars and size: scenes instead of dataset means")


def run(options: argparse.Namespace) -> int:
    from splateval.present.figures.drawing import write_figure

    config = config_from(options, FigureConfig)
    config.rows = config.rows[: options.row_count]
    study, picked = write_figure(config, options.output)
    say(f"Wrote {options.output}." + (f" To adjust it, edit {picked} and pass it with --config." if picked else ""))
    return conclude(study.notes, study.errors)
