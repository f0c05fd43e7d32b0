"""Methods by scenes, with one entry for each run; and the columns and cells that sum them up."""

import math
from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from splateval.scores.model import MetricInfo
from splateval.scores.signature import Signature
from splateval.store.readers.entry import Entry
from splateval.study.marks import Mark

OTHER_SCENES = "Other scenes"
_MOST_DECIMALS = 8


class SceneId(NamedTuple):
    dataset: str
    name: str


UNKNOWN_SCENE = SceneId("Unknown scenes", "unknown scene")  # its results may be of different scenes


class Quantity(NamedTuple):
    """A metric, or else a cost or any other number that depends on no image convention and no ground truth.

    `once` asks for one column in the whole table: over all scenes, or over the dataset that it names.
    """

    key: str
    label: str
    info: MetricInfo
    is_cost: bool
    latex: str | None = None
    once: bool | str = False
    adapts_digits: bool = False

    def decimals(self, value: float) -> int:
        """A cost spans orders of magnitude: a small one keeps two significant digits, and a large one no decimals."""
        if not self.adapts_digits or not value or not math.isfinite(value):
            return self.info.decimals
        if abs(value) >= 1000:
            return 0
        return max(self.info.decimals, min(_MOST_DECIMALS, 1 - math.floor(math.log10(abs(value)))))

    @property
    def unit(self) -> str:
        """What a heading shows."""
        return self.info.unit if self.is_cost else ""

    @property
    def heading(self) -> str:
        return f"{self.label} ({self.unit})" if self.unit else self.label


@dataclass
class Method:
    """A row. `quoted` holds means over whole datasets, by the dataset's name. A rule divides unequal `group`s."""

    name: str
    label: str
    cite: str | None = None
    runs: dict[SceneId, list[Entry]] = field(default_factory=dict)
    latex: str | None = None
    quoted: dict[str, Entry] = field(default_factory=dict)
    checks: list[str] = field(default_factory=list)
    group: str | int | None = None
    base: str = ""  # where each checkpoint has a row: the name that they share, and this row's step
    step: int | None = None

    def entries(self) -> list[Entry]:
        return [*(entry for runs in self.runs.values() for entry in runs), *self.quoted.values()]


class Placement(NamedTuple):
    """What a result was taken for, and why. `scene` is None for a mean over a whole dataset."""

    entry: Entry
    method: str
    dataset: str
    scene: str | None
    run: str
    reason: str


@dataclass
class Study:
    """`errors` are about what could not be read or compared, and `notes` about what is missing or not shown."""

    methods: list[Method]
    scenes: list[SceneId]
    quantities: list[Quantity]
    notes: list[str]
    errors: list[str]
    files: set[Path] = field(default_factory=set)  # all that were read
    placements: list[Placement] = field(default_factory=list)  # of all results, also those that are not shown

    def note(self, message: str) -> None:
        if message not in self.notes:
            self.notes.append(message)

    def fail(self, message: str) -> None:
        if message not in self.errors:
            self.errors.append(message)

    def entries(self) -> list[Entry]:
        return [entry for method in self.methods for entry in method.entries()]

    def title(self, scene: SceneId) -> str:
        """The scene's name, with its dataset where another has a scene of that name."""
        return scene.name if self._namesakes[scene.name] < 2 else f"{scene.name} ({scene.dataset})"

    @cached_property
    def _namesakes(self) -> Counter[str]:
        return Counter(scene.name for scene in self.scenes)


class Group(NamedTuple):
    """The scenes behind a column: a dataset, a part of one, a single scene, or all datasets as its `parts`.

    `name` is what quoted means go by, and is empty for a single scene. Without `has_mean`, it gets no number.
    """

    title: str
    scenes: tuple[SceneId, ...]
    name: str = ""
    latex: str | None = None
    parts: tuple["Group", ...] = ()
    has_mean: bool = True


class Column(NamedTuple):
    """Where a key has several signatures, each has a column with a `tag`, and None stands for the unknown ones."""

    group: Group
    quantity: Quantity
    signature: Signature | None = None
    tag: str = ""

    @property
    def heading(self) -> str:
        return self.quantity.heading + (f" ({self.tag})" if self.tag else "")


@dataclass
class Cell:
    """Numbers are in the column's unit and not rounded.

    `reasons` has the cell's marks, each with a few words on its causes. `sources` are the results behind it.
    """

    value: float | None = None
    deviation: float | None = None
    runs: tuple[int, int] = (0, 0)  # the fewest and the most of any scene
    quartiles: tuple[float, float] | None = None
    difference: float | None = None
    interval: tuple[float, float] | None = None
    rank: int | None = None
    missing: list[str] = field(default_factory=list)
    reasons: dict[Mark, list[str]] = field(default_factory=dict)
    sources: list[Entry] = field(default_factory=list, repr=False)

    @property
    def marks(self) -> str:
        return "".join(mark.symbol for mark in Mark if mark in self.reasons)

    def mark(self, mark: Mark, *causes: str) -> None:
        self.reasons[mark] = list(dict.fromkeys([*self.reasons.get(mark, ()), *causes]))
