"""`splateval table`."""

import argparse
from pathlib import Path

from splateval.cli.console import deliver
from splateval.cli.studies import add_study_options, conclude, config_from
from splateval.errors import InputError
from splateval.files import write_atomically
from splateval.present.tables.building import Builder
from splateval.present.tables.config import TableConfig
from splateval.present.tables.explanation import explain
from splateval.present.tables.survey import survey_files
from splateval.present.tables.writing import write
from splateval.store.outputs import check_output
from splateval.study.loading import load_study
from splateval.study.placing import place_results

_SUFFIXES = {".md": "markdown", ".tex": "latex", ".csv": "csv", ".json": "json", ".html": "html"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_study_options(parser, "table.yaml")
    add = parser.add_argument_group("the table").add_argument
    add("--explain", action="store_true", help="instead of the table, list what each folder is taken for, and why")
    add("--format", choices=("text", *_SUFFIXES.values(), "survey"), help="default: by the suffix of -o, or text")
    add("-o", "--output", type=Path, metavar="FILE", help="write there instead of printing; a folder for `survey`")
    add("--per-scene", action="store_true", help="appendix tables with a column for each scene")
    add("--datasets", nargs="+", metavar="NAME", help="only these, in this order; also `indoor` and `outdoor`")
    add("--groups", action="store_true", help="add Mip-NeRF 360's outdoor and indoor means")
    add("--costs", action="store_true", help="add Gaussians, size, FPS and training time where they are known")
    add("--costs-once", action="store_true", help="the same, with one column each for all datasets together")
    add("--baseline", metavar="METHOD", help="an ablation table: show the differences from this row")
    add(
        "--bootstrap", nargs="?", const="auto", choices=("views", "scenes", "auto"),
        help="add 95%% intervals to the differences, by resampling these (default: views, where they are stored)",
    )  # fmt: skip
    add("--seed", type=int, metavar="N", help="of the bootstrap (default: 0)")
    add("--statistic", choices=("mean", "median"), help="the median comes with quartiles (default: mean)")
    add = parser.add_argument_group("its look").add_argument
    add("--highlight", choices=("bold", "colour", "color", "none"), help="colour is for LaTeX (default: bold)")
    add("--short-headings", action="store_true", help="such as T&T and #G")
    add("--legend", choices=("full", "marks"), help="`marks` explains only the marks on numbers (default: full)")
    add("--caption", metavar="TEXT", help="of a LaTeX table")
    add("--width", choices=("single", "double"), help="one or both columns of a paper (default: as needed)")
    add("--tabular-only", action="store_true", help="LaTeX without the float and the caption")


def run(options: argparse.Namespace) -> int:
    config = config_from(options, TableConfig)
    form = options.format or _SUFFIXES.get(options.output and options.output.suffix.lower(), "text")
    if form == "survey" and not options.output:
        raise InputError("the survey's layout is a folder of files. Name it with -o DIR.")
    config.costs |= form == "survey"
    study = place_results(config) if options.explain else load_study(config)
    if options.output:
        check_output(options.output, [*study.files, *filter(None, [options.config])])
    if options.explain:
        deliver(explain(study, config.checkpoint), options.output)
    elif form == "survey":
        write_atomically(survey_files(study, Builder(study, config).scene_tables(), options.output))
    else:
        deliver(write(Builder(study, config).tables(), config, form, study), options.output)
    return conclude(study.notes, study.errors)
