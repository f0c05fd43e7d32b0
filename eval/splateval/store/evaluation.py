"""The structure of evaluation.json. docs/formats.md describes each field."""

import hashlib
from typing import Literal

from msgspec import Struct

from splateval.scores import model
from splateval.scores.model import MethodResult
from splateval.scores.numbers import Score
from splateval.scores.signature import parse_signature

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

    def results(self) -> dict[str, MethodResult]:
        return {name: to_result(name, record) for name, record in self.methods.items()}


def to_result(name: str, record: MethodRecord) -> MethodResult:
    def file(found: FileRecord | None) -> model.FileRecord | None:
        return model.FileRecord(found.path, found.bytes, found.hash) if found else None

    result = MethodResult(name, status=record.status, warnings=list(record.warnings), failures=list(record.failures))
    result.layout, result.source = record.layout, record.source
    for key, v in record.views.items():
        result.views[key] = model.ViewResult(
            v.width, v.height, file(v.render), file(v.gt), file(v.mask), (2, 0, 1, 0) if v.canvas else None,
            gt_pixels=v.gt_pixels, fingerprint=v.truth(), reading=v.reading, shift=v.shift, coverage=v.coverage,
        )  # fmt: skip
    for key, m in record.metrics.items():
        info = model.MetricInfo(
            higher_is_better=m.higher_is_better, decimals=m.decimals, unit=m.unit, tolerance=m.tolerance,
            per_set=m.per_set,
        )  # fmt: skip
        views = {name: float(view.scores[key]) for name, view in record.views.items() if key in view.scores}
        mean = None if m.mean is None else float(m.mean)
        result.scores[key] = model.Scores(info, parse_signature(m.signature), mean, views)
    return result
