"""Where each trainer leaves its images."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Layout:
    """Templates below a scene folder. `{split}` is the split; other `{names}` match what is there.

    With no `truths`, `renders` names side-by-side canvases, and `{view}` tells them apart.
    `exact_method` names a method that shares `method` with another.
    """

    name: str
    renders: str
    truths: str | None
    method: str
    exact_method: str | None = None
    test_split: str = "test"


LAYOUTS = (
    Layout("3dgs", "{split}/{method}/renders", "{split}/{method}/gt", "{method}"),
    Layout("mip-splatting", "{split}/{method}/test_preds_{n}", "{split}/{method}/gt_{n}", "{method}", "{method}_r{n}"),
    Layout("gsplat", "renders/{split}_step{n}_{view}", None, "step{n}", test_split="val"),
    Layout("gsplat", "renders/{split}_{view}", None, "gsplat", test_split="val"),
    Layout("nerfstudio", "{split}/rgb", "{split}/gt-rgb", "nerfstudio"),
    Layout("nerfstudio", "eval_img_{view}", None, "ns-eval"),
    Layout("nerfbaselines", "color", "gt-color", "nerfbaselines"),
    Layout("nerfbaselines", "predictions{step}/color", "predictions{step}/gt-color", "predictions{step}"),
)

_FIELDS = {"method": r"[^.].*", "n": r"-?[0-9]+", "step": r"(?:-[0-9]+)?", "view": r"[0-9]+\.(?i:png|jpe?g)"}


def entries(folder: Path) -> list[str]:
    try:
        return os.listdir(folder)
    except (FileNotFoundError, NotADirectoryError):
        return []


def matches(scene: Path, template: str, split: str) -> Iterator[dict[str, str]]:
    """The values of the template's fields for each path that fits it."""

    def descend(path: Path, parts: list[str], fields: dict[str, str]) -> Iterator[dict[str, str]]:
        if not parts:
            yield fields
            return
        pieces = re.split(r"\{(\w+)\}", parts[0])
        pattern = re.compile(
            "".join(
                re.escape(piece)
                if place % 2 == 0
                else re.escape(split)
                if piece == "split"
                else f"(?P<{piece}>{_FIELDS[piece]})"
                for place, piece in enumerate(pieces)
            )
        )
        for match in filter(None, map(pattern.fullmatch, entries(path))):
            yield from descend(path / match.string, parts[1:], fields | match.groupdict())

    return descend(scene, template.split("/"), {"split": split})
