"""`splateval compare`."""

import argparse
from contextlib import closing
from pathlib import Path

from splateval.cli.console import BAD_INPUT, SUCCESS, complain_all, deliver
from splateval.cli.options import add_scoring_options, settings_from


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("render", type=Path, metavar="RENDER", help="an image, or a folder of images")
    parser.add_argument("truth", type=Path, metavar="GT", help="its ground truth")
    parser.add_argument("--format", choices=("text", "json", "csv"), help="default: by the suffix of -o, or text")
    parser.add_argument("-o", "--output", type=Path, metavar="FILE", help="write there instead of printing")
    parser.add_argument("--maps", type=Path, metavar="DIR", help="save per-pixel maps as pictures and as .npy")
    add_scoring_options(parser)


def run(options: argparse.Namespace) -> int:
    from splateval.cli.progress import Progress
    from splateval.pipeline.compare import as_scene, compare
    from splateval.present.comparison import format_comparison

    settings = settings_from(options)
    scene = as_scene(options.render, options.truth)
    with closing(Progress(options.quiet)) as progress:
        result = compare(scene, settings, progress)
    if result.metrics:
        form = options.format or {".json": "json", ".csv": "csv"}.get(options.output and options.output.suffix, "text")
        deliver(format_comparison(result, settings.metrics, options.render, options.truth, form), options.output)
    complain_all(warning=result.doubts, error=result.failures)
    if options.maps and result.metrics:
        from splateval.pipeline.maps import view_maps
        from splateval.present.heatmaps import save_maps

        for name, maps in view_maps(scene, settings, result.metrics):
            save_maps(options.maps, name, maps)
    return BAD_INPUT if result.failures or not result.metrics else SUCCESS
