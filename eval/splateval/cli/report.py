"""`splateval report`."""

import argparse
import math
from pathlib import Path

from splateval.cli.console import say
from splateval.cli.options import add_weights_option
from splateval.cli.studies import add_study_options, conclude, config_from
from splateval.errors import InputError
from splateval.pipeline.settings import weights_folder
from splateval.present.html.options import BUDGET_MB, ImageOptions
from splateval.present.tables.config import TableConfig
from splateval.words import counted


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_study_options(parser, "table.yaml")
    add = parser.add_argument_group("the report").add_argument
    add("-o", "--output", type=Path, default=Path("report"), metavar="DIR", help="default: report")
    add("--budget", type=float, default=BUDGET_MB, metavar="MB", help=f"for images (default: {BUDGET_MB})")
    add("--all-views", action="store_true", help="images of every view, whatever their size")
    add("--lpips-maps", action="store_true", help="also LPIPS maps, which take as long as scoring these views")
    add("--costs", action="store_true", help="add Gaussians, size, FPS and training time where they are known")
    add_weights_option(parser)


def run(options: argparse.Namespace) -> int:
    from tqdm import tqdm

    from splateval.present.html.site import write_report
    from splateval.study.loading import load_study

    if not options.budget >= 0:
        raise InputError(f"the budget {options.budget:g} is no size. Give megabytes, or 0 for no images.")
    config = config_from(options, TableConfig)
    study = load_study(config, show_checkpoints=True)
    budget = math.inf if options.all_views else options.budget * 1e6
    images = ImageOptions(budget, options.lpips_maps, weights_folder(options.weights))
    layout = "Images {percentage:3.0f}%|{bar}| {elapsed} elapsed, {remaining} left"
    with tqdm(total=1, bar_format=layout, leave=False, disable=None) as bar:
        gallery = write_report(options.output, study, config, images, advanced=lambda done: bar.update(done - bar.n))
    size = f"{counted(len(gallery.layers), 'view')} ({gallery.bytes / 1e6:.0f} MB)"
    say(f"Wrote {options.output / 'index.html'}, with images of {size}.")
    return conclude(study.notes, study.errors)
