"""`splateval correlate`."""

import argparse
from pathlib import Path

from splateval.cli.console import complain, deliver
from splateval.cli.studies import add_study_options, conclude, config_from
from splateval.errors import InputError
from splateval.files import write_atomically
from splateval.store.outputs import check_output
from splateval.study.config import StudyConfig
from splateval.study.loading import load_study
from splateval.study.opinions import Opinions, join, read_opinions
from splateval.words import counted, listing

_PICTURES = (".pdf", ".png", ".svg")
_MOST_CAUSES = 20


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_study_options(parser, "table.yaml")
    add = parser.add_argument
    add("opinions", type=Path, metavar="OPINIONS", help="a CSV or .xlsx with ratings of views or of methods")
    add("--rating", metavar="HEADING", help="the column of ratings (default: MOS, DMOS, JOD, rating or score)")
    add("--format", choices=("text", "json", "csv"), help="default: by the suffix of -o, or text")
    add("-o", "--output", type=Path, metavar="FILE", help="write the numbers there instead of printing them")
    add("--plot", type=Path, default="correlation.pdf", metavar="FILE", help="PDF, PNG or SVG (default: %(default)s)")
    add("--no-plot", action="store_true", help="draw no scatter plot")
    add("--seed", type=int, metavar="N", help="of the bootstrap (default: 0)")


def run(options: argparse.Namespace) -> int:
    from splateval.present import correlation as present
    from splateval.present.figures.style import keep_other_images
    from splateval.study.correlation import FEWEST, correlate

    suffix = options.output.suffix.lower() if options.output else ""
    if suffix in _PICTURES or options.plot.suffix.lower() not in _PICTURES:
        raise InputError("--plot takes a .pdf, .png or .svg file for the picture, and -o takes a file for the numbers.")
    keep_other_images(options.plot)
    config = config_from(options, StudyConfig)
    opinions = read_opinions(options.opinions, options.rating)
    is_default, config.metrics = not config.metrics, config.metrics or ["all"]
    study = load_study(config, show_checkpoints=True, ignore=[options.opinions])
    if is_default:
        study.quantities = [quantity for quantity in study.quantities if not quantity.is_cost]
    for path in filter(None, (options.output, options.plot)):
        check_output(path, [options.opinions, *study.files, *filter(None, [options.config])])

    stimuli = join(study, opinions)
    _name_unmatched(opinions)
    if len(stimuli) < FEWEST:
        study.fail(f"{counted(len(stimuli), 'rating')} of {opinions.path} fit a result, and at least {FEWEST} must.")
        return conclude(study.notes, study.errors)
    agreements = correlate(study, stimuli, config)
    if not agreements:
        return conclude(study.notes, study.errors or ["no metric has values for these ratings."])

    form = options.format or suffix.removeprefix(".")
    if form == "json":
        deliver(present.as_json(agreements, opinions), options.output)
    else:
        deliver(present.as_csv(agreements) if form == "csv" else present.as_text(agreements), options.output)
    if not options.no_plot:
        picture = present.scatter_plots(agreements, opinions.heading, options.plot.suffix.lower().removeprefix("."))
        write_atomically({options.plot: picture})
        study.note(f"wrote the scatter plots to {options.plot}.")
    return conclude(study.notes, study.errors)


def _name_unmatched(opinions: Opinions) -> None:
    causes = list(opinions.unmatched.items())
    for cause, lines in causes[:_MOST_CAUSES]:
        where = f"line {lines[0]} is" if len(lines) == 1 else f"lines {listing(map(str, sorted(lines)), 10)} are"
        complain("warning", f"{opinions.path}: {where} left out, since {cause}.")
    if rest := sum(len(lines) for _, lines in causes[_MOST_CAUSES:]):
        complain("warning", f"{opinions.path}: {counted(rest, 'more line')} fit no result. --format json names all.")
