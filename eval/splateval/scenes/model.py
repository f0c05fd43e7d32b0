"""What the walker finds."""

from dataclasses import dataclass, field
from pathlib import Path


@dataclass(frozen=True)
class View:
    """On a `canvas`, one file holds the ground truth on the left and the render on the right."""

    name: str
    render: Path
    truth: Path
    canvas: bool = False


@dataclass
class Method:
    """`source` is where the renders lie in the scene. `problems` keep the method from being scored."""

    name: str
    layout: str
    source: str
    views: list[View] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    has_renders: bool = True
    absent: list[str] = field(default_factory=list)  # views that a sibling has, as when rendering died
    exact_name: str | None = None  # tells it from others in the same folder


@dataclass
class Scene:
    """`label` is the path as the user would write it, and `name` its place below the paths given."""

    folder: Path
    label: str
    name: Path = Path()
    methods: list[Method] = field(default_factory=list)
    background: str | None = None
    problems: list[str] = field(default_factory=list)
