"""`splateval render`, and the `--render` of the commands that score."""

import argparse
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, cast

from splateval.cli.console import BAD_INPUT, SUCCESS, complain, say
from splateval.errors import InputError
from splateval.words import counted

if TYPE_CHECKING:
    from splateval.pipeline.rendering import RenderOptions
    from splateval.pipeline.rendering_job import RenderResult
    from splateval.scenes.cameras.setup import Colour


def add_render_options(parser: argparse.ArgumentParser) -> None:
    """Those that `render` shares with the commands that score."""
    add = parser.add_argument_group("rendering").add_argument
    add(
        "-s", "--source-path", metavar="DATASET",
        help="the dataset, or a folder of datasets named like the models (default: from cfg_args)",
    )  # fmt: skip
    add("--source-paths", nargs="+", metavar="DATASET", help="one dataset for each path after -m, in the same order")
    add("--iteration", type=int, metavar="N", help="the checkpoint to render (default: the last)")
    add(
        "--antialiasing", action=argparse.BooleanOptionalAction,
        help="whether the model was trained with it (default: settled from saved renders or the photos)",
    )  # fmt: skip
    add(
        "--splats", nargs="+", action="extend", type=Path, metavar="FILE",
        help="PLY, SPZ, SOG or .splat files to render from the same cameras, each as a method",
    )  # fmt: skip


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "-m", "--model-paths", nargs="+", action="extend", required=True, metavar="MODEL",
        help="trained models, or folders to search for them",
    )  # fmt: skip
    add("--split", metavar="NAME", help="which views to render: test or train (default: test)")
    add("-o", "--output", type=Path, metavar="DIR", help="write to DIR/<split> instead of the model's folder")
    add("--force", action="store_true", help="render again what is up to date; others' renders are still kept")
    add("-q", "--quiet", action="store_true", help="print only warnings and errors")
    # render.py's flags. The first two ask for our default.
    add("--skip-train", "--eval", action="store_true", help=argparse.SUPPRESS)
    add("--skip-test", dest="split", action="store_const", const="train", help=argparse.SUPPRESS)
    add_render_options(parser)
    add = parser.add_argument_group("in place of cfg_args").add_argument
    add("-r", "--resolution", type=int, metavar="N", help="1, 2, 4 or 8 divides the photos' size; more is a width")
    add("-i", "--images", metavar="FOLDER", help="the photos' folder in the dataset, such as images_4")
    add("--background", metavar="COLOUR", help="white, black or R,G,B; transparent photos are put on it too")
    add("-w", "--white-background", dest="background", action="store_const", const="white", help=argparse.SUPPRESS)


def run(options: argparse.Namespace) -> int:
    status = SUCCESS
    for result in _render(options, for_scoring=False):
        if result.failure:
            status = BAD_INPUT
        elif not options.quiet:
            say("\n  ".join([f"{result.folder}: {_summary(result)}", *result.notes]))
        for text in (*result.warnings, *result.findings):
            complain("warning", f"{result.folder}: {text}")
    return status


def render_for_scoring(options: argparse.Namespace) -> bool:
    """Whether all went well. Standard output is left to the scores, which also repeat what our records warn of."""
    succeeded = True
    for result in _render(options, for_scoring=True):
        if result.failure:
            succeeded = False
        elif (result.written or result.kept) and not options.quiet:
            complain("note", " ".join([f"{result.folder}: {_summary(result)}.", *result.notes]))
        if result.kept:
            for text in (*result.warnings, *result.findings):
                complain("warning", f"{result.folder}: {text}")
    return succeeded


def _render(options: argparse.Namespace, for_scoring: bool) -> Iterator["RenderResult"]:
    """Failures are printed here, and each only once."""
    from msgspec import structs

    from splateval.cli.progress import Progress
    from splateval.images.options import parse_colour
    from splateval.pipeline.rendering import RenderOptions, render_models
    from splateval.splats.record import Choices

    class BarForEach(Progress):
        def started(self, views: int, pixels: int) -> None:
            self.close()
            super().__init__(options.quiet)
            super().started(views, pixels)

    background, resolution = getattr(options, "background", None), getattr(options, "resolution", None)
    choices = Choices(
        images=getattr(options, "images", None),
        resolution=None if resolution is None else float(resolution),
        background=None if background is None else cast("Colour", parse_colour(background)),
        antialiasing=options.antialiasing,
    )
    settings = RenderOptions(
        split=options.split or "test",
        iteration=options.iteration,
        splats=tuple(map(Path, options.splats or ())),
        choices=choices,
        output=None if for_scoring else options.output,
        force=options.force and not for_scoring,
    )
    reported = set()
    with closing(BarForEach(options.quiet)) as progress:
        for paths, source in _with_datasets(options, settings):
            sourced = replace(settings, choices=structs.replace(choices, source=source))
            for result in render_models(paths, sourced, progress, for_scoring=for_scoring):
                progress.close()
                if result.failure and (result.folder, result.failure) not in reported:
                    reported.add((result.folder, result.failure))
                    complain("error", f"{result.folder}: {result.failure}")
                yield result


def _with_datasets(options: argparse.Namespace, settings: "RenderOptions") -> list[tuple[list[str], str | None]]:
    """The models' paths, in groups that share a dataset."""
    models, sources = options.model_paths, options.source_paths or [options.source_path]
    if len(sources) == 1:
        return [(models, sources[0])]
    if len(sources) != len(models):
        raise InputError(
            f"there are {len(sources)} datasets for {counted(len(models), 'path')} after -m. Give one for each."
        )
    if settings.splats or settings.output:
        raise InputError("--splats and -o do not go with several datasets. Render the models one by one.")
    return [([model], source) for model, source in zip(models, sources, strict=True)]


def _summary(result: "RenderResult") -> str:
    if result.kept:
        return "kept the renders that are there"
    facts = f"{counted(result.views, 'view')} of {result.gaussians:,} Gaussians"
    if result.written == result.views:
        return f"rendered {facts}"
    return f"rendered the missing {result.written} of {facts}" if result.written else f"up to date, with {facts}"
