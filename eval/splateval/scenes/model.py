"""What the walker finds."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from splateval.scenes.archives import Archive
from splateval.scenes.layouts import Layout
from splateval.scores.findings import Finding


class View(NamedTuple):
    """On a canvas, `truth` is the render's own file. Without ground truth it is None."""

    name: str
    render: Path
    truth: Path | None


class Frames(NamedTuple):
    """Two sides that pair by order, since at least one is a video. The other may be a list of images."""

    renders: Path | list[Path]
    truths: Path | list[Path] | None


@dataclass
class Method:
    """`source` is where the renders lie in the scene. `problems` keep the method from being scored."""

    name: str
    layout: Layout
    source: str
    views: list[View] = field(default_factory=list)
    frames: Frames | None = None
    problems: list[str] = field(default_factory=list)
    has_renders: bool = True
    absent: list[str] = field(default_factory=list)  # views that a sibling has, as when rendering died
    exact_name: str | None = None  # tells it from others in the same folder
    claims_name: bool = False  # it was chosen with -r, and takes its name over from another resolution
    photos: list[Path] = field(default_factory=list)  # all of the dataset folder that holds its ground truth
    masks: Path | None = None  # beside its renders
    background: str | None = None
    findings: list[Finding] = field(default_factory=list)  # made while it was rendered
    options: dict[str, str] = field(default_factory=dict)  # the reading options that a baseline remembers
    archive: Archive | None = None
    new_renders: Callable[[], list[str]] = list  # that have appeared since it was found

    @property
    def is_empty(self) -> bool:
        return not self.views and not self.frames

    def files(self) -> list[Path]:
        sides = [side if isinstance(side, list) else [side] for side in self.frames or ()]
        return [path for paths in (*sides, *(view[1:] for view in self.views)) for path in paths if path]


@dataclass
class Scene:
    """`label` is the path as the user would write it, `name` its place below the paths given.

    `training` is what its cfg_args says.
    """

    folder: Path
    label: str
    name: Path = Path()
    methods: list[Method] = field(default_factory=list)
    training: dict[str, object] = field(default_factory=dict)
    problems: list[str] = field(default_factory=list)
