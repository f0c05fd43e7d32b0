"""Methods by scenes, with one entry for each run."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from splateval.scores.model import MetricInfo
from splateval.store.readers.entry import Entry
from splateval.study.naming import SceneId


class Quantity(NamedTuple):
    """A metric or a cost. Only a metric depends on the convention and the ground truth."""

    key: str
    label: str
    info: MetricInfo
    is_cost: bool

    @property
    def heading(self) -> str:
        return f"{self.label} ({self.info.unit})" if self.is_cost and self.info.unit else self.label


@dataclass
class Method:
    name: str
    label: str
    cite: str | None = None
    runs: dict[SceneId, list[Entry]] = field(default_factory=dict)

    def entries(self) -> list[Entry]:
        return [entry for runs in self.runs.values() for entry in runs]


@dataclass
class Study:
    """`errors` are about what could not be read or compared, and `notes` about what was assumed or is missing."""

    methods: list[Method]
    scenes: list[SceneId]
    quantities: list[Quantity]
    notes: list[str]
    errors: list[str]
    files: set[Path] = field(default_factory=set)  # all that were read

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
        unique = sum(other.name == scene.name for other in self.scenes) == 1
        return scene.name if unique else f"{scene.name} ({scene.dataset})"
