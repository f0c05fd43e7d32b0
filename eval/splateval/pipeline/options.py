"""The options of scoring, listed once for the command line, splateval.yaml and `splateval.evaluate`."""

import os
from collections.abc import Sequence
from typing import Annotated, Literal, NamedTuple, TypedDict

from splateval.images.options import MaskPolicy

PathLike = str | os.PathLike[str]
Names = str | Sequence[str]


class Option(NamedTuple):
    """Without a `metavar` it is a switch. One that is `for_scenes` means nothing to `compare`."""

    group: str
    help: str
    metavar: str | None = None
    for_scenes: bool = False


SCORING, FINDING, READING, PREPARING, HARDWARE = (
    "scoring",
    "finding images",
    "reading images",
    "preparing images",
    "hardware",
)


class ScoringOptions(TypedDict, total=False):
    """The keywords of `evaluate`. Each is the option of `splateval score` with that name."""

    metrics: Annotated[Names, Option(SCORING, "`all`, or some of: {metrics}", "KEY")]
    protocol: Annotated[PathLike, Option(SCORING, "a YAML file, or one of: {protocols} (default: 3dgs)", "NAME")]
    accept: Annotated[Names, Option(SCORING, "score despite these findings: {findings}", "FINDING")]
    ordered: Annotated[bool, Option(SCORING, "the views are consecutive frames, for VMAF and Flicker")]
    output: Annotated[PathLike, Option(SCORING, "keep results in DIR/<scene>, for read-only scenes", "DIR", True)]
    force: Annotated[bool, Option(SCORING, "score everything again", None, True)]
    forget: Annotated[bool, Option(SCORING, "drop the remembered reading options and acceptances", None, True)]

    split: Annotated[str, Option(FINDING, "which views to score (default: test)", "NAME", True)]
    methods: Annotated[Names, Option(FINDING, "only these methods; * is a wildcard", "NAME", True)]
    renders: Annotated[str, Option(FINDING, "a layout of your own, such as 'out/{{method}}/{{view}}.png'", "PATTERN")]
    gt: Annotated[str, Option(FINDING, "its ground truth, such as '/data/{{scene}}/images/{{view}}'", "PATTERN")]
    gt_every: Annotated[int, Option(FINDING, "pair the renders in order with every Nth photo of --gt", "N")]
    panels: Annotated[str, Option(FINDING, "what each file holds side by side, such as gt,render,-", "LIST")]
    panel_gap: Annotated[int, Option(FINDING, "pixels between the panels", "N")]
    resolution: Annotated[int, Option(FINDING, "Mip-Splatting's choice of test_preds_N and gt_N", "N", True)]
    fewer_views: Annotated[bool, Option(FINDING, "accept a method with only some of the others' views", None, True)]

    background: Annotated[
        str | Sequence[float],
        Option(READING, "behind transparent pixels: white, black or R,G,B (default: from cfg_args)", "COLOUR"),
    ]
    data_range: Annotated[float, Option(READING, "white in files of over 8 bits (default: 65535; floats: 1)", "MAX")]

    masks: Annotated[PathLike, Option(PREPARING, "masks named like the views; white is scored", "DIR")]
    mask_policy: Annotated[MaskPolicy, Option(PREPARING, "how masks are applied: {policies}", "POLICY")]
    mask_crop: Annotated[bool, Option(PREPARING, "crop each view to its mask's bounding box")]
    skip_empty_masks: Annotated[bool, Option(PREPARING, "leave out the views whose mask is empty")]
    crop_border: Annotated[int, Option(PREPARING, "leave out N pixels at each edge", "N")]
    roi: Annotated[tuple[int, int, int, int], Option(PREPARING, "score this region only", "X,Y,W,H")]
    right_half: Annotated[bool, Option(PREPARING, "score the right half only")]
    center_crop: Annotated[bool, Option(PREPARING, "crop a pair of different sizes to the common size")]
    luma: Annotated[
        bool | Literal["studio", "full"],
        Option(PREPARING, "score BT.601 luma (16-235), or two videos' stored Y planes"),
    ]
    align: Annotated[bool, Option(PREPARING, "undo a global shift of whole pixels, and record it")]
    quantize: Annotated[bool, Option(PREPARING, "cut deeper images to 8 bits first, as nerfbaselines does")]

    device: Annotated[
        Names, Option(HARDWARE, "cpu, cuda, cuda:0 cuda:1 ..., all or mps (default: cuda if any)", "NAME")
    ]
    precision: Annotated[
        Literal["exact", "fast"], Option(HARDWARE, "exact, or fast: LPIPS in 16 bits (default: exact)", "MODE")
    ]
    cluster: Annotated[str, Option(HARDWARE, "a Dask scheduler's address, or `local`", "ADDRESS")]
    weights: Annotated[
        PathLike, Option(HARDWARE, "from `splateval weights --dir` (default: $SPLATEVAL_WEIGHTS)", "DIR")
    ]


# The type and the description of each.
OPTIONS: dict[str, tuple[object, Option]] = {
    name: (hint.__origin__, hint.__metadata__[0]) for name, hint in ScoringOptions.__annotations__.items()
}
