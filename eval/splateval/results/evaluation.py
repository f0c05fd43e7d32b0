"""The structure of evaluation.json. docs/formats.md describes each field."""

import hashlib
from typing import Literal

from msgspec import Struct

from splateval.results.numbers import Score

FORMAT_VERSION = 1

Status = Literal["complete", "incomplete", "failed", "archived"]


class FileRecord(Struct, frozen=True):
    path: str
    bytes: int
    hash: str


class ViewRecord(Struct, omit_defaults=True):
    width: int
    height: int
    render: FileRecord
    gt: FileRecord
    mask: FileRecord | None = None
    canvas: bool = False
    gt_pixels: str | None = None
    reading: dict[str, str] = {}
    shift: tuple[int, int] | None = None
    coverage: float | None = None
    warnings: list[str] = []
    scores: dict[str, Score] = {}

    def files(self) -> tuple[str | None, ...]:
        return self.render.hash, self.gt.hash, self.mask.hash if self.mask else None

    def truth(self) -> str:
        """A short name for all that the render was held against."""
        return hashlib.sha256(f"{self.gt_pixels} {self.mask.hash if self.mask else ''}".encode()).hexdigest()[:16]


class MetricRecord(Struct, omit_defaults=True):
    """`mean` is missing until every view has a score."""

    signature: str
    higher_is_better: bool
    decimals: int
    tolerance: float
    unit: str = ""
    per_set: bool = False
    mean: Score | None = None
    views: int = 0
    weights: str | None = None
    device: str | None = None
    versions: dict[str, str] = {}


class OutdatedRecord(Struct):
    """Values that results.json and per_view.json held before the images changed."""

    mean: Score | None
    per_view: dict[str, Score | None]


class MethodRecord(Struct, omit_defaults=True):
    status: Status
    layout: str
    source: str
    failures: list[str] = []
    warnings: list[str] = []
    metrics: dict[str, MetricRecord] = {}
    views: dict[str, ViewRecord] = {}
    outdated: dict[str, OutdatedRecord] = {}
    fewer_views: bool = False


class Evaluation(Struct):
    """`scene` leads from the folder of this file to the scene's folder."""

    format_version: int
    scene: str
    split: str
    protocol: str
    methods: dict[str, MethodRecord] = {}
