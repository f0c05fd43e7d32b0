"""A metric's description, and the scores of a view, a method, a scene and a run."""

import hashlib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, NamedTuple

from splateval.scores.findings import Finding
from splateval.scores.numbers import strict_json
from splateval.scores.signature import IN_ORDER, Signature

Status = Literal["complete", "incomplete", "failed", "archived"]


@dataclass(frozen=True, kw_only=True)
class MetricInfo:
    """How a quantity is shown, ranked and gated. Without a direction it is not ranked.

    Values are divided by `scale` before they are shown. `tolerance` is the gate's default for a scene's mean.
    A `per_set` quantity has one value for all views together, and none for each.
    """

    higher_is_better: bool | None = None
    decimals: int = 3
    unit: str = ""
    scale: float = 1
    tolerance: float = 0.0
    per_set: bool = False


@dataclass
class Scores:
    """One quantity of one method on one scene. `mean` is None until every view has a value.

    `signature` is None where another program's file does not say how the number was computed.
    `stale` marks another program's value that was written before the images changed.
    `published` is the mean that we last wrote to results.json.
    """

    info: MetricInfo
    signature: Signature | None = None
    mean: float | None = None
    per_view: dict[str, float] = field(default_factory=dict)
    stale: bool = False
    published: float | None = None
    weights: str | None = None
    device: str | None = None
    versions: dict[str, str] = field(default_factory=dict)

    @property
    def needs_all_views(self) -> bool:
        """Whether a change to any one view voids every value."""
        return self.info.per_set or (self.signature is not None and IN_ORDER in self.signature.options)


class FileRecord(NamedTuple):
    """`path` counts from the scene, where the file lies inside it. For an image in an archive,
    `path` and `bytes` are the archive's, and `member` is its name there.
    """

    path: str
    bytes: int
    hash: str
    member: str | None = None


class Panels(NamedTuple):
    """A canvas of `total` images side by side, `gap` pixels apart, and the places of the two that are scored."""

    total: int = 2
    gt: int = 0
    render: int = 1
    gap: int = 0


@dataclass(slots=True)
class ViewResult:
    """What is known of one view besides its scores. Other programs' files give no more than its name.

    `fingerprint` stands for all that the render was held against: the ground truth's pixels and the mask.
    `panels` is set where one file holds both images.
    `frame` and `time` place a view in a video. `reading` has the options that affected its pixels.
    """

    width: int = 0
    height: int = 0
    render: FileRecord | None = None
    gt: FileRecord | None = None
    mask: FileRecord | None = None
    panels: Panels | None = None
    frame: int | None = None
    time: float | None = None
    gt_pixels: str | None = None
    fingerprint: str | None = None
    reading: dict[str, str] = field(default_factory=dict)
    shift: tuple[int, int] | None = None
    coverage: float | None = None


def fingerprint(gt_pixels: str | None, mask_hash: str | None) -> str | None:
    """A short name for all that a render was held against."""
    return hashlib.sha256(f"{gt_pixels} {mask_hash or ''}".encode()).hexdigest()[:16] if gt_pixels else None


@dataclass
class MethodResult:
    """One method on one scene, whichever program scored it.

    `source` is where its renders lie in the scene. `checked` says that its images were searched for findings.
    `options` are the reading options that the user gave. They are remembered from run to run.
    Three fields keep track of results.json: `outdated` has values of earlier images that were taken out of it,
    `replaced` has other programs' values that ours overwrote, and `stale` those that outlived their images in it.
    `origin` names the kind of file that it came from, and `truth_hash` is nerfbaselines' hash of all ground truth.
    """

    name: str
    scores: dict[str, Scores] = field(default_factory=dict)
    views: dict[str, ViewResult] = field(default_factory=dict)
    status: Status = "complete"
    findings: list[Finding] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)
    layout: str = ""
    source: str = ""
    outdated: dict[str, Scores] = field(default_factory=dict)
    replaced: dict[str, Scores] = field(default_factory=dict)
    stale: dict[str, float | None] = field(default_factory=dict)
    options: dict[str, str] = field(default_factory=dict)
    checked: bool = False
    origin: str = "splateval"
    truth_hash: str | None = None

    @property
    def metrics(self) -> dict[str, float]:
        """The scene's value under each key. A method that failed has none."""
        if self.status in ("failed", "incomplete"):
            return {}
        return {key: scores.mean for key, scores in self.scores.items() if scores.mean is not None}

    @property
    def per_view(self) -> dict[str, dict[str, float]]:
        return {key: self.scores[key].per_view for key in self.metrics if self.scores[key].per_view}

    @property
    def signatures(self) -> dict[str, str]:
        return {key: str(self.scores[key].signature) for key in self.metrics if self.scores[key].signature}

    @property
    def ground_truth(self) -> dict[str, str]:
        return {name: view.fingerprint for name, view in self.views.items() if view.fingerprint}

    @property
    def details(self) -> dict[str, dict[str, Any]]:
        """The `shift`, mask `coverage` and `time` of the views that have any."""
        found = {}
        for name, view in self.views.items():
            facts = {"shift": view.shift, "coverage": view.coverage, "time": view.time}
            if known := {key: value for key, value in facts.items() if value is not None}:
                found[name] = known
        return found

    @property
    def doubts(self) -> list[str]:
        """All that a reader of its numbers must be told."""
        return [*(str(finding) for finding in self.findings if not finding.refuses), *self.warnings]

    def to_dict(self) -> dict[str, Any]:
        """Its numbers and messages as plain values, ready for JSON."""
        return {
            "metrics": self.metrics,
            "per_view": self.per_view,
            "signatures": self.signatures,
            "views": self.details,
            "findings": [{"name": f.name, "accepted": f.accepted, "message": f.message} for f in self.findings],
            "warnings": self.doubts,
            "failures": self.failures,
        }


@dataclass
class SceneResult:
    """`path` is the scene as it was given, `name` its place below the paths given, and `output` holds its files."""

    path: str
    name: str
    output: Path | None
    methods: dict[str, MethodResult] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)

    def messages(self, kind: Literal["warnings", "failures"]) -> list[str]:
        """Those of the scene and its methods, each saying where it belongs."""
        messages = [f"{self.path}: {text}" for text in getattr(self, kind)]
        for method in self.methods.values():
            texts = method.doubts if kind == "warnings" else method.failures
            messages += [f"{self.path}, method {method.name}: {text}" for text in texts]
        return messages

    def to_dict(self) -> dict[str, Any]:
        methods = {name: method.to_dict() for name, method in self.methods.items()}
        messages = {"warnings": self.warnings, "failures": self.failures}
        return {"path": self.path, "name": self.name, "methods": methods, **messages}


@dataclass
class RunResult:
    """`views_scored` counts the views that were computed now, and not taken from stored results."""

    scenes: list[SceneResult]
    views_scored: int

    @property
    def failures(self) -> list[str]:
        return [message for scene in self.scenes for message in scene.messages("failures")]

    def to_dict(self) -> dict[str, Any]:
        return {"scenes": [scene.to_dict() for scene in self.scenes], "views_scored": self.views_scored}

    def to_json(self) -> str:
        """Strict JSON, in which an infinite score is the string "Infinity"."""
        return strict_json(self.to_dict())
