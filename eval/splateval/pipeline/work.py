"""The unit of work, the same on one device, on several and on a cluster."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from splateval.images.options import Preparation, Reading
from splateval.metrics.metric import Metric

# Small views are batched up to the first limit. Views that share their ground truth go up to the second.
_BATCH_PIXELS, _SHARED_PIXELS, _MOST_VIEWS = 1_000_000, 8_500_000, 64


class Source(NamedTuple):
    path: Path
    hash: str


class Task(NamedTuple):
    """One view to score. `group` is equal for views that probably share their ground truth."""

    number: int
    render: Source
    truth: Source
    mask: Source | None
    canvas: bool
    size: tuple[int, int]
    reading: Reading
    keys: tuple[str, ...]
    group: str

    @property
    def pixels(self) -> int:
        return self.size[0] * self.size[1]


Batch = list[Task]


class Recipe(NamedTuple):
    """What all tasks of a run have in common."""

    metrics: dict[str, Metric]
    preparation: Preparation
    weights: Path | None
    devices: tuple[str, ...]
    precision: str
    pixels: int


@dataclass
class Outcome:
    """`error` is about the images, `refusals` about single metrics. Per-set metrics give `features`."""

    number: int
    error: str | None = None
    gt_pixels: str | None = None
    reading: dict[str, str] = field(default_factory=dict)
    shift: tuple[int, int] | None = None
    coverage: float | None = None
    warnings: list[str] = field(default_factory=list)
    scores: dict[str, float] = field(default_factory=dict)
    features: dict[str, Any] = field(default_factory=dict)
    refusals: dict[str, str] = field(default_factory=dict)
    device: str = ""
    versions: dict[str, str] = field(default_factory=dict)


def make_batches(tasks: Iterable[Task]) -> list[Batch]:
    groups: dict[Any, Batch] = defaultdict(list)
    for task in tasks:
        groups[task.group, task.size, task.keys].append(task)
    batches: list[Batch] = []
    unfilled: dict[Any, Batch] = {}
    for (_, size, keys), group in groups.items():
        pixels = group[0].pixels
        most = min(max(_SHARED_PIXELS // pixels - 1, 2), _MOST_VIEWS)
        for start in range(0, len(group), most):
            part, batch = group[start : start + most], unfilled.get((size, keys))
            if batch is None or len(batch) + len(part) > min(_BATCH_PIXELS // pixels, _MOST_VIEWS):
                batch = unfilled[size, keys] = []
                batches.append(batch)
            batch += part
    return batches
