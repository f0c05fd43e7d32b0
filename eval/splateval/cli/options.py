"""Options that several commands share."""

import argparse
from pathlib import Path

from splateval.images.options import MASK_POLICIES
from splateval.metrics.protocol import BUILT_IN, DEFAULT
from splateval.metrics.table import METRICS
from splateval.pipeline.settings import Settings, make_settings

_SETTINGS = [
    "metrics",
    "protocol",
    "split",
    "methods",
    "background",
    "data_range",
    "masks",
    "device",
    "precision",
    "cluster",
    "weights",
    "results_folder",
    "force",
    "fewer_views",
    "mask_policy",
    "crop_border",
    "roi",
    "right_half",
    "center_crop",
    "luma",
    "align",
]


def _region(text: str) -> tuple[int, ...]:
    parts = text.split(",")
    if len(parts) != 4 or not all(part.strip().isdecimal() for part in parts):
        raise argparse.ArgumentTypeError(f"{text!r} is not four whole numbers X,Y,WIDTH,HEIGHT")
    return tuple(map(int, parts))


def add_scene_options(parser: argparse.ArgumentParser, output_flag: str = "--output") -> None:
    parser.add_argument(
        "-m", "--model-paths", nargs="+", action="extend", required=True, metavar="PATH",
        help="scene folders, or folders to search for scenes (also --model_paths)",
    )  # fmt: skip
    parser.add_argument("--split", metavar="NAME", help="which views to score (default: test)")
    parser.add_argument(
        "--methods", nargs="+", action="extend", metavar="NAME", help="only these methods; * is a wildcard"
    )
    parser.add_argument(
        output_flag, dest="results_folder", metavar="DIR", help="keep results in DIR/<scene>, for read-only scenes"
    )
    parser.add_argument("--force", action="store_true", help="score everything again")
    parser.add_argument(
        "--fewer-views", action="store_true", help="accept a method with only some of the views that others have"
    )


def add_scoring_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--metrics", nargs="+", action="extend", metavar="KEY", help=f"`all`, or some of: {', '.join(METRICS)}")
    add("--protocol", metavar="NAME", help=f"a YAML file, or one of: {', '.join(BUILT_IN)} (default: {DEFAULT})")
    add("-q", "--quiet", action="store_true", help="no progress bar; `score` prints only warnings and errors")

    add = parser.add_argument_group("reading images").add_argument
    add(
        "--background",
        metavar="COLOUR",
        help="behind transparent pixels: white, black or R,G,B (default: from cfg_args)",
    )
    add(
        "--data-range",
        type=float,
        metavar="MAX",
        help="white in files of more than 8 bits (default: 65535, or 1 for floats)",
    )

    add = parser.add_argument_group("preparing images", "Each of these writes to result files of its own.").add_argument
    add("--masks", metavar="DIR", help="masks named like the views; white is scored")
    add("--mask-policy", choices=MASK_POLICIES, help="how masks are applied")
    add("--crop-border", type=int, metavar="N", help="leave out N pixels at each edge")
    add("--roi", type=_region, metavar="X,Y,W,H", help="score this region only")
    add("--right-half", action="store_true", help="score the right half only")
    add("--center-crop", "--centre-crop", action="store_true", help="crop a pair of different sizes to the common size")
    add(
        "--luma", action="store_const", const="studio", help="score BT.601 luma (16-235), as super-resolution papers do"
    )
    add("--full-range-luma", dest="luma", action="store_const", const="full", help="score BT.601 luma from 0 to 255")
    add("--align", action="store_true", help="undo a global shift of whole pixels, and record it")

    add = parser.add_argument_group("hardware").add_argument
    add(
        "--device",
        nargs="+",
        metavar="NAME",
        help="cpu, cuda, cuda:0 cuda:1 ..., all or mps (default: cuda if present)",
    )
    add("--precision", choices=("exact", "fast"), help="fast runs LPIPS in half precision on a GPU (default: exact)")
    add("--cluster", metavar="ADDRESS", help="a Dask scheduler's address, or `local`")
    add_weights_option(parser)


def add_weights_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--weights", type=Path, metavar="DIR", help="from `splateval weights --dir` (default: $SPLATEVAL_WEIGHTS)"
    )


def settings_from(options: argparse.Namespace) -> Settings:
    given = {name: value for name in _SETTINGS if (value := getattr(options, name, None)) is not None}
    return make_settings(output=given.pop("results_folder", None), **given)
