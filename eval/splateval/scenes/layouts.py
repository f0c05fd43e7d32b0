"""Layouts: where a codebase leaves its images. The built-in ones are data, in layouts.yaml."""

from functools import cache
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from splateval.config import read_config
from splateval.errors import InputError
from splateval.scenes.patterns import check_pattern, fields_in
from splateval.scores.model import Panels

OWN = "custom"


class Layout(Struct, frozen=True, forbid_unknown_fields=True):
    """`renders`, `gt`, `masks`, `archive` and the method's names are patterns, as patterns.py reads them."""

    name: str
    renders: str
    gt: str | None = None
    panels: str | None = None  # each file is a canvas that holds both images
    panel_gap: int = 0
    numbered: bool = False  # views are named by digits alone
    method: str = "{method}"
    exact_method: str | None = None  # for a method that shares its name with another
    test_splits: tuple[str, ...] = ("test",)  # the first that exists stands for the test split
    masks: tuple[str, ...] = ()
    mask_options: str = "a --mask-policy"
    archive: str | None = None  # this folder may be packed
    like_a_split: bool = False  # a split folder of 3DGS has the same content, and is no scene
    gt_is_dataset: bool = False  # it also holds photos that were never rendered
    gt_every: int | None = None  # renders pair by order with every Nth photo
    protocol: str | None = None  # gives the codebase's own numbers

    @property
    def lacks_gt(self) -> bool:
        return not self.gt and not self.panels


class Fork(Struct, frozen=True, forbid_unknown_fields=True):
    """The `advice` is not needed by a run that scores `key`."""

    name: str
    option: str
    advice: str
    key: str | None = None


class _File(Struct, forbid_unknown_fields=True):
    layouts: list[Layout]
    forks: list[Fork]


@cache
def built_in() -> _File:
    return read_config(Path(__file__).with_suffix(".yaml"), _File)


def choose_layouts(
    renders: str | None = None, gt: str | None = None, panels: str | None = None, *, split: str = "test",
    gt_every: int | None = None,
) -> list[Layout]:  # fmt: skip
    """The user's own, or else the built-in ones. `gt` alone serves the codebases that save none."""
    for option, pattern in (("--renders", renders), ("--gt", gt)):
        if pattern is not None:
            check_pattern(option, pattern)
    if gt and panels:
        raise InputError("a canvas holds its own ground truth. Give either --gt or --panels.")
    if gt_every is not None and (not gt or gt_every < 1):
        raise InputError("--gt-every needs a number from 1 up, and --gt with the folder of all photos.")
    if renders:
        return [replace(_own_layout(renders, gt, panels, split), gt_every=gt_every)]
    if gt:
        layouts = [built_in().layouts[0], *(layout for layout in built_in().layouts if layout.lacks_gt)]
        return [replace(layout, gt=gt, gt_is_dataset=True, gt_every=gt_every) for layout in layouts]
    return [layout for layout in built_in().layouts if not layout.lacks_gt]


def _own_layout(renders: str, gt: str | None, panels: str | None, split: str) -> Layout:
    has_methods = "method" in fields_in(renders)
    if gt and "method" in fields_in(gt) and not has_methods:
        raise InputError(f"--gt has {{method}}, and --renders {renders} has none. Add it there too.")
    if gt == renders:
        raise InputError(f"--renders and --gt are both {gt}. If each file holds both images, give --panels gt,render.")
    folder = _folder_of(renders)
    name = Path(folder).name if "{view}" in renders else Path(renders).stem
    is_dataset = gt is not None and "method" not in fields_in(gt) and _folder_of(gt) != folder
    above = folder.rpartition("/")[0]
    masks = tuple(f"{above}/{name}" for name in ("masks", "mask")) if above else ()
    if gt and renders.startswith(f"{split}/") and gt.startswith(f"{split}/"):  # so that other splits can be found
        renders, gt = ("{split}" + pattern.removeprefix(split) for pattern in (renders, gt))
    return Layout(
        OWN, renders, gt, panels, method="{method}" if has_methods else name.strip(".") or "ours",
        exact_method="{source}", masks=masks, gt_is_dataset=is_dataset,
    )  # fmt: skip


def check_split(renders: str, split: str) -> None:
    """A pattern that does not follow the split must not put one split's views into another's files."""
    if "split" in fields_in(renders):
        return
    if split != "test" and split not in renders:
        raise InputError(f"--renders {renders} does not depend on the split {split}. Put {{split}} into the patterns.")
    if split == "test" and renders.startswith("train/"):
        raise InputError(f"--renders {renders} names training views. Give --split train.")


def _folder_of(pattern: str) -> str:
    return pattern.partition("{view}")[0].rpartition("/")[0] if "{view}" in pattern else pattern.rstrip("/")


def parse_panels(text: str, gap: int = 0) -> Panels:
    """From a list such as gt,-,render."""
    names = [name.strip().lower() for name in text.split(",")]
    if names.count("gt") != 1 or names.count("render") != 1:
        raise InputError(f"--panels {text} must name gt and render once each, as in gt,render or gt,-,render.")
    return Panels(len(names), names.index("gt"), names.index("render"), gap)
