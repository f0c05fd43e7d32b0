"""`splateval figure`."""

import argparse
import sys
from pathlib import Path
from typing import get_args

from splateval.cli.console import SUCCESS, say
from splateval.cli.studies import add_study_options, conclude, config_from
from splateval.present.figures.config import FigureConfig, Kind


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_study_options(parser, "figure.yaml")
    add = parser.add_argument_group("the figure").add_argument
    add("-o", "--output", type=Path, metavar="FILE", help="a PDF, PNG or MP4 (default: figure.pdf, or video.mp4)")
    add("--kind", choices=get_args(Kind), help="default: comparison; size is short for rate-distortion")
    add("--width", choices=("single", "double"), help="one column of a paper, or two (default: double)")
    add("--no-gt", action="store_true", help="leave the ground truth out of a comparison or a video")

    add = parser.add_argument_group("comparisons").add_argument
    add("--rows", dest="row_count", type=int, metavar="N", help="how many views to pick (default: 3)")
    add("--error-maps", action="store_true", help="add a row of error maps under each view")
    add("--highlight-method", metavar="NAME", help="pick the views and regions where this method gains most")
    add("--failures", action="store_true", help="with --highlight-method: where it loses most")

    add = parser.add_argument_group("charts").add_argument
    add("--datasets", nargs="+", metavar="NAME", help="only these, in this order")
    add("--per-scene", action="store_true", help="scenes instead of dataset means")
    add("--against", metavar="COST", help="for rate-distortion: Size (default), Gaussians, FPS, Training or your own")
    add("--x-scale", choices=("log", "linear"), help="default: log for costs that span a factor of ten")

    add = parser.add_argument_group("videos", "A PATH may also be a fly-through: frames, or a video.").add_argument
    add("--layout", choices=("side", "wipe"), help="side by side (default), or under a moving wipe")
    add("--fps", type=float, metavar="N", help="pictures a second (default: 30 for frames, 1 for test views)")
    add("--scores", action="store_true", help="show each view's stored scores")
    add("--labels", nargs="+", metavar="TEXT", help="one for each fly-through (default: from the paths)")


def run(options: argparse.Namespace) -> int:
    from splateval.present.figures.drawing import write_figure

    config = config_from(options, FigureConfig)
    if config.kind == "video":
        return _run_video(config, options.output or Path("video.mp4"))
    output = options.output or Path("figure.pdf")
    config.rows = [] if options.highlight_method else config.rows[: options.row_count]
    study, picked = write_figure(config, output)
    say(f"Wrote {output}." + (f" To adjust it, edit {picked} and pass it with --config." if picked else ""))
    return conclude(study.notes, study.errors)


def _run_video(config: FigureConfig, output: Path) -> int:
    from tqdm import tqdm

    from splateval.present.figures.drawing import write_comparison_video

    # A log gets a line now and then, and a terminal a bar.
    pace = {"delay": 1, "leave": False} if sys.stderr.isatty() else {"delay": 10, "mininterval": 10}
    with tqdm(unit=" pictures", **pace) as bar:  # type: ignore[call-overload]

        def progress(done: int, total: int) -> None:
            bar.total = total
            bar.update(done - bar.n)

        study = write_comparison_video(config, output, progress)
    say(f"Wrote {output}.")
    return conclude(study.notes, study.errors) if study else SUCCESS
