"""What a run returns."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any


@dataclass
class MethodResult:
    """`metrics` maps each key to the scene's value, and `per_view` maps it to each view's.

    `details` has the `shift` and mask `coverage` of the views that were aligned or masked.
    `ground_truth` has a fingerprint of what each view was held against.
    """

    name: str
    metrics: dict[str, float] = field(default_factory=dict)
    per_view: dict[str, dict[str, float]] = field(default_factory=dict)
    details: dict[str, dict[str, Any]] = field(default_factory=dict)
    signatures: dict[str, str] = field(default_factory=dict)
    ground_truth: dict[str, str] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)


@dataclass
class SceneResult:
    """`path` is the scene as it was given, `name` its place below the paths given, and `output` holds its files."""

    path: str
    name: str
    output: Path | None
    methods: dict[str, MethodResult] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)

    def messages(self, kind: str) -> list[str]:
        """The "warnings" or "failures" of the scene and its methods, each saying where it belongs."""
        own = [f"{self.path}: {text}" for text in getattr(self, kind)]
        return own + [
            f"{self.path}, method {m.name}: {text}" for m in self.methods.values() for text in getattr(m, kind)
        ]


@dataclass
class RunResult:
    scenes: list[SceneResult]
    views_scored: int

    @property
    def failures(self) -> list[str]:
        return [message for scene in self.scenes for message in scene.messages("failures")]
