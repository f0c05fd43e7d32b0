"""The scores of one checkpoint on one scene, whichever program wrote them."""

import math
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from splateval.metrics.table import METRICS
from splateval.results.evaluation import MethodRecord, ViewRecord

GAUSSIANS, SIZE, FPS, TRAINING = "Gaussians", "Size", "FPS", "Training"  # a count, bytes, per second, seconds


class Kind(NamedTuple):
    """How a quantity is shown. Values are divided by `scale` first. Without a direction, it is not ranked."""

    higher_is_better: bool | None = None
    decimals: int = 3
    unit: str = ""
    scale: float = 1


COSTS = {
    GAUSSIANS: Kind(False, 2, "millions", 1e6),
    SIZE: Kind(False, 1, "MB", 1e6),
    FPS: Kind(True, 1),
    TRAINING: Kind(False, 1, "min", 60),
}


def kind_of(key: str) -> Kind:
    metric = METRICS.get(key)
    return Kind(metric.higher_is_better, metric.decimals, metric.unit) if metric else COSTS.get(key, Kind())


@dataclass
class Measure:
    """`signature` is None where the file does not say how the number was computed."""

    mean: float
    kind: Kind
    signature: str | None = None
    per_view: dict[str, float] = field(default_factory=dict)


@dataclass
class Entry:
    """`place` is the path that says what was scored: the model's folder, or a file without its suffix.

    `name` is the entry's key in its file, such as ours_30000. `method`, `scene`, `dataset` and `run` are set
    where the file states them. With a `problem`, there are no measures.
    """

    file: Path
    origin: str
    place: Path
    name: str = ""
    step: int | None = None
    family: str = ""  # what is left of `name` without the step, if that says anything
    method: str | None = None
    scene: str | None = None
    dataset: str | None = None
    run: str = ""
    measures: dict[str, Measure] = field(default_factory=dict)
    problem: str | None = None
    model: Path | None = None
    record: MethodRecord | None = None
    view_count: int | None = None
    truth_hash: str | None = None  # of all ground-truth files, as nerfbaselines gives it

    def add(self, key: str, value: Any, signature: str | None = None, per_view: Any = None) -> None:
        """Anything but a number is left out, so that its cell counts as missing."""
        if is_number(value):
            views = per_view if isinstance(per_view, dict) and all(map(is_number, per_view.values())) else {}
            self.measures[key] = Measure(float(value), kind_of(key), signature, views)

    @property
    def views(self) -> dict[str, ViewRecord]:
        return self.record.views if self.record else {}

    def view_names(self) -> list[str]:
        scored = next((list(measure.per_view) for measure in self.measures.values() if measure.per_view), [])
        return list(self.views) or scored

    @cached_property
    def truths(self) -> list[str]:
        """Fingerprints of what the views were held against, whatever their names and order."""
        return sorted(view.truth() for view in self.views.values())


def is_number(value: Any) -> bool:
    return type(value) in (int, float) and (abs(value) < 1e300 or abs(value) == math.inf)
