"""`splateval table`."""

import argparse
from pathlib import Path

from splateval.cli.console import deliver
from splateval.cli.studies import add_study_options, conclude, config_from
from splateval.errors import InputError
from splateval.files import write_atomically
from splateval.present.tables import formats
from splateval.present.tables.building import Builder
from splateval.present.tables.config import TableConfig
from splateval.present.tables.latex import as_latex
from splateval.present.tables.survey import survey_files
from splateval.study.loading import load_study

_SUFFIXES = {".md": "markdown", ".tex": "latex", ".csv": "csv", ".json": "json"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_study_options(parser, "table.yaml")
    add = parser.add_argument_group("the table").add_argument
    add("--format", choices=("text", *_SUFFIXES.values(), "survey"), help="default: by the suffix of -o, or text")
    add("-o", "--output", type=Path, metavar="FILE", help="write there instead of printing; a folder for `survey`")
    add("--per-scene", action="store_true", help="appendix tables with a column for each scene")
    add("--datasets", nargs="+", metavar="NAME", help="only these, in this order; also `indoor` and `outdoor`")
    add("--groups", action="store_true", help="add Mip-NeRF 360's outdoor and indoor means")
    add("--costs", action="store_true", help="add Gaussians, size, FPS and training time where they are known")
    add("--baseline", metavar="METHOD", help="an ablation table: show the differences from this row")
    add(
        "--bootstrap", nargs="?", const="auto", choices=("views", "scenes", "auto"),
        help="add 95%% intervals to the differences, by resampling these (default: views, where they are stored)",
    )  # fmt: skip
    add("--seed", type=int, metavar="N", help="of the bootstrap (default: 0)")
    add("--statistic", choices=("mean", "median"), help="the median comes with quartiles (default: mean)")
    add("--highlight", choices=("bold", "colour", "color", "none"), help="colour is for LaTeX (default: bold)")


def _holds_results(path: Path, read: set[Path]) -> bool:
    is_beside = path.name.startswith(("results", "per_view", "evaluation")) and path.suffix == ".json"
    target = path.resolve()
    return path.exists() and any(
        f == target or (is_beside and f.parent == target.parent) for f in map(Path.resolve, read)
    )


def run(options: argparse.Namespace) -> int:
    config = config_from(options, TableConfig)
    form = options.format or _SUFFIXES.get(options.output and options.output.suffix, "text")
    if form == "survey" and not options.output:
        raise InputError("the survey's layout is a folder of files. Name it with -o DIR.")
    config.costs |= form == "survey"
    study = load_study(config)
    tables = Builder(study, config).tables()
    if form == "survey":
        if study.errors:  # the survey's files have no room for marks
            raise InputError("\n".join([*study.errors, "Nothing was written."]))
        write_atomically(survey_files(study, options.output))
    elif options.output and _holds_results(options.output, study.files):
        raise InputError(f"{options.output} holds results. Give -o another name.")
    elif form in ("csv", "json"):
        deliver(formats.as_csv(tables) if form == "csv" else formats.as_json(tables, study), options.output)
    elif form == "latex":
        texts = (as_latex(table, config, number if len(tables) > 1 else None) for number, table in enumerate(tables, 1))
        deliver("\n".join(texts), options.output)
    else:
        write = formats.as_text if form == "text" else formats.as_markdown
        deliver("\n".join(write(table, config.highlight) for table in tables), options.output)
    return conclude(study.notes, study.errors)
