"""The unit of work, the same on one device, on several and on a cluster."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from splateval.images.findings.preview import Preview
from splateval.images.options import Preparation, Reading
from splateval.metrics.metric import Metric
from splateval.scores.model import ViewResult

# Small views are batched up to the first limit. Views that share their ground truth go up to the second.
_BATCH_PIXELS, _SHARED_PIXELS, _MOST_VIEWS = 1_000_000, 8_500_000, 64

SaveMaps = Callable[[str, dict[str, Any]], None]  # takes a view's name and its maps by kind


class Task(NamedTuple):
    """One view to score. With `stored_luma`, two videos' Y planes take the place of their colours."""

    number: int
    name: str
    scene: Path
    view: ViewResult
    reading: Reading
    keys: tuple[str, ...]
    stored_luma: bool = False
    wants_preview: bool = False

    @property
    def pixels(self) -> int:
        return self.view.width * self.view.height

    @property
    def path(self) -> Path:
        return self.scene / self.view.render.path if self.view.render else self.scene

    @property
    def group(self) -> tuple[object, ...]:
        """Equal for views that probably share their ground truth."""
        view = self.view
        return (view.gt.hash, view.frame) if view.gt and not view.panels else (self.scene, self.name)


Batch = list[Task]


class Recipe(NamedTuple):
    """What all tasks of a run have in common."""

    metrics: dict[str, Metric]
    preparation: Preparation
    weights: Path | None
    devices: tuple[str, ...]
    precision: str
    pixels: int
    save_maps: SaveMaps | None = None


@dataclass
class Outcome:
    """`error` is about the images. `refusals` are metrics that do not apply to them, and `crashes` those that failed.

    `view` is the task's, with what reading it has shown. Per-set metrics give `features`.
    """

    number: int
    error: str | None = None
    view: ViewResult | None = None
    preview: Preview | None = None
    scores: dict[str, float] = field(default_factory=dict)
    features: dict[str, Any] = field(default_factory=dict)
    refusals: dict[str, str] = field(default_factory=dict)
    crashes: dict[str, str] = field(default_factory=dict)
    device: str = ""
    versions: dict[str, str] = field(default_factory=dict)


def make_batches(tasks: Iterable[Task]) -> list[Batch]:
    groups: dict[Any, Batch] = defaultdict(list)
    for task in tasks:
        groups[task.group, (task.view.width, task.view.height), task.keys].append(task)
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
