"""`splateval compare`."""

import argparse
import tempfile
from contextlib import closing
from functools import partial
from pathlib import Path

from splateval.cli.console import BAD_INPUT, SUCCESS, complain_all, deliver
from splateval.cli.options import add_scoring_options, settings_from
from splateval.errors import InputError
from splateval.pipeline.settings import Settings
from splateval.scores.findings import Finding
from splateval.store.outputs import check_output

_FORMATS = {".json": "json", ".csv": "csv"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "render",
        nargs="?",
        type=Path,
        metavar="RENDER",
        help="an image, a folder, a pattern, a video or a Gaussian file",
    )
    add("truth", nargs="?", type=Path, metavar="GT", help="its ground truth; NIQE and BRISQUE need none")
    add("--format", choices=("text", *_FORMATS.values()), help="default: by the suffix of -o, or text")
    add("-o", "--output", type=Path, metavar="FILE", help="write there instead of printing")
    add("--maps", type=Path, metavar="DIR", help="save per-pixel maps as pictures and as .npy")
    add("--antialiasing", action=argparse.BooleanOptionalAction, help="how two Gaussian files are rendered")
    add_scoring_options(parser)


def run(options: argparse.Namespace) -> int:
    from splateval.splats.files import is_gaussian_file

    if options.render and not (options.truth or options.gt or options.panels or options.metrics or options.protocol):
        options.metrics = ["NIQE", "BRISQUE"]
    settings, paths = settings_from(options), [path for path in (options.render, options.truth) if path]
    if options.output:
        check_output(options.output, [*paths, *_other_inputs(options, settings)])
    are_models = [is_gaussian_file(path) for path in paths]
    if not any(are_models):
        return _compare(options, settings, options.render, options.truth, [])
    if are_models != [True, True]:
        raise InputError("a Gaussian file is compared with another. To score it against photos, use `score --render`.")
    from splateval.cli.progress import Progress
    from splateval.pipeline.rendering_pair import render_pair

    with tempfile.TemporaryDirectory(prefix="splateval-") as folder:
        renders, truths = Path(folder, "renders"), Path(folder, "gt")
        with closing(Progress(options.quiet)) as progress:
            rendered = render_pair(paths[0], paths[1], renders, truths, progress, antialiasing=options.antialiasing)
        complain_all(note=rendered.notes)
        return _compare(options, settings, renders, truths, rendered.findings)


def _other_inputs(options: argparse.Namespace, settings: Settings) -> list[Path]:
    masks = settings.masks or Path("mask")
    files = [Path(settings.given.get("protocol", "")), *([options.project.path] if options.project else [])]
    return [*files, masks, *masks.rglob("*")] if settings.preparation.uses_masks else files


def _compare(
    options: argparse.Namespace, settings: Settings, render: Path | None, truth: Path | None, findings: list[Finding]
) -> int:
    from splateval.cli.progress import Progress
    from splateval.pipeline.compare import as_scene, compare
    from splateval.present.comparison import format_comparison

    scene, save = as_scene(render, truth, settings), None
    scene.label, scene.methods[0].findings = str(options.render or options.renders), findings
    inputs = scene.methods[0].files()
    if options.output:
        check_output(options.output, inputs)
    if options.maps:
        from splateval.present.heatmaps import save_maps

        if any(path.parent.absolute() == options.maps.absolute() for path in inputs) and not (
            render and render.is_file()
        ):
            raise InputError(f"{options.maps} holds the images that are compared. Give --maps a folder of its own.")
        save = partial(save_maps, options.maps.absolute())
    with closing(Progress(options.quiet, names_methods=False)) as progress:
        result = compare(scene, settings, progress, save)
    if result.metrics:
        form = options.format or _FORMATS.get(options.output.suffix if options.output else "", "text")
        names = str(options.render or options.renders), str(options.truth or options.gt or "")
        is_one_image = render is not None and render.is_file() and not scene.methods[0].frames
        deliver(format_comparison(result, *names, form, is_one_image), options.output)
    complain_all(warning=result.doubts, error=result.failures)
    return BAD_INPUT if result.failures or not result.metrics else SUCCESS
