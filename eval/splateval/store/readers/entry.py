"""Where a stored result was found, and what its file says about it."""

import math
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from splateval.metrics.table import METRICS
from splateval.scores.model import MethodResult, MetricInfo, Scores, ViewResult
from splateval.scores.signature import Signature

GAUSSIANS, SIZE, FPS, TRAINING = "Gaussians", "Size", "FPS", "Training"  # a count, bytes, per second, seconds
COSTS = {
    GAUSSIANS: MetricInfo(higher_is_better=False, decimals=2, unit="millions", scale=1e6),
    SIZE: MetricInfo(higher_is_better=False, decimals=1, unit="MB", scale=1e6),
    FPS: MetricInfo(higher_is_better=True, decimals=1),
    TRAINING: MetricInfo(higher_is_better=False, decimals=1, unit="min", scale=60),
}
FEWEST_GAUSSIANS = 10_000  # fewer, without a unit, may as well be thousands or millions
SHEET = "CSV"  # the origin of all numbers that were typed in

_CHECKPOINT = re.compile(r"(?:ours|step|iter|iteration|predictions|eval_step|epoch=\d+-step)[_=-]?(\d+)(?:[_.-](.+))?")
_TRAINERS = ("ours", "gsplat", "nerfstudio", "ns-eval", "nerfbaselines", "predictions")
# By the start of a key. The limits leave room for rounding.
_POSSIBLE = {"SSIM": (-1.001, 1.001), "MS-SSIM": (-1.001, 1.001), "LPIPS": (-0.001, 2), "PSNR": (0, math.inf)}


def split_step(name: str) -> tuple[str, int | None]:
    """What a method's name says besides its checkpoint, and the step. The 1000 of budget_1000 is no step."""
    if match := _CHECKPOINT.fullmatch(name):
        return match[2] or "", int(match[1])
    return "" if name in _TRAINERS else name, None


def info_of(key: str) -> MetricInfo:
    return METRICS.get(key) or COSTS.get(key, MetricInfo())


@dataclass(eq=False)
class Entry:
    """`place` is the path that says what was scored: the model's folder, or a file without its suffix.

    `name` is the entry's key in its file, such as ours_30000. `method`, `scene`, `dataset` and `run` are set
    where the file states them. A `quoted` entry without a scene is a mean over its whole dataset.
    With a `problem`, no score counts; a `pending` entry was never scored.
    """

    file: Path
    place: Path
    result: MethodResult
    step: int | None = None
    family: str = ""  # what is left of `name` without the step, if that says anything
    method: str | None = None
    scene: str | None = None
    dataset: str | None = None
    run: str = ""
    problem: str | None = None
    model: Path | None = None
    pending: bool = False
    quoted: bool = False
    quoted_keys: set[str] = field(default_factory=set)  # those that were added to its own numbers
    unclear: dict[str, str] = field(default_factory=dict)  # by key, why a value could not be read
    odd_step: Literal["run", "method"] | None = None  # this run's step differs from the others', or its method's does
    standard_views: int = 0  # of its benchmark's test split, where that is known

    @property
    def name(self) -> str:
        return self.result.name

    def add(
        self, key: str, value: Any, signature: Signature | None = None, per_view: Any = None,
        info: MetricInfo | None = None,
    ) -> None:  # fmt: skip
        """Enters another program's value. Anything but a number is left out, so that its cell counts as missing."""
        if not is_number(value):
            return
        views = per_view if isinstance(per_view, dict) and all(map(is_number, per_view.values())) else {}
        self.result.scores[key] = Scores(info or info_of(key), signature, float(value), views)
        self.result.views = self.result.views or {name: ViewResult() for name in views}
        for start, (low, high) in _POSSIBLE.items():
            if key in METRICS and key.startswith(start) and not low <= value <= high and not self.problem:
                self.problem = f"its {key} is {value:.4g}, which is impossible. Are keys swapped, or values scaled?"


def is_number(value: Any) -> bool:
    return type(value) in (int, float) and (abs(value) < 1e300 or abs(value) == math.inf)
