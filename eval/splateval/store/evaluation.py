"""evaluation.json, and its conversion to and from the model. docs/formats.md describes each field."""

from dataclasses import dataclass, field
from typing import Any

import msgspec
from msgspec import Struct

from splateval.scores.findings import Finding
from splateval.scores.model import FileRecord, MethodResult, MetricInfo, Panels, Scores, Status, ViewResult, fingerprint
from splateval.scores.numbers import Score, to_score
from splateval.scores.signature import parse_signature
from splateval.words import natural_order

FORMAT_VERSION = 2


@dataclass
class Evaluation:
    """`scene` leads from the folder of this file to the scene's folder."""

    scene: str
    split: str
    protocol: str
    methods: dict[str, MethodResult] = field(default_factory=dict)


class _File(Struct, omit_defaults=True, gc=False):
    path: str
    bytes: int
    hash: str
    member: str | None = None


class _View(Struct, omit_defaults=True, gc=False):
    width: int
    height: int
    render: _File
    gt: _File | None = None
    mask: _File | None = None
    canvas: bool = False
    panels: Panels | None = None
    frame: int | None = None
    time: float | None = None
    gt_pixels: str | None = None
    reading: dict[str, str] = {}
    shift: tuple[int, int] | None = None
    coverage: float | None = None
    scores: dict[str, Score] = {}


class _Metric(Struct, omit_defaults=True):
    signature: str
    higher_is_better: bool
    decimals: int
    tolerance: float
    unit: str = ""
    per_set: bool = False
    mean: Score | None = None
    published: Score | msgspec.UnsetType | None = msgspec.UNSET  # only where it is not the mean
    views: int = 0
    weights: str | None = None
    device: str | None = None
    versions: dict[str, str] = {}


class _Values(Struct):
    mean: Score | None
    per_view: dict[str, Score | None]


class _Finding(Struct, omit_defaults=True):
    name: str
    message: str
    views: tuple[str, ...] = ()
    accepted: bool = False


class _Method(Struct, omit_defaults=True):
    status: Status
    layout: str
    source: str
    failures: list[str] = []
    warnings: list[str] = []
    findings: list[_Finding] = []
    checked: bool = False
    options: dict[str, str] = {}
    metrics: dict[str, _Metric] = {}
    views: dict[str, _View] = {}
    outdated: dict[str, _Values] = {}
    replaced: dict[str, _Values] = {}
    stale: dict[str, Score | None] = {}
    fewer_views: bool = False  # version 1


class EvaluationFile(Struct):
    format_version: int
    scene: str
    split: str
    protocol: str
    methods: dict[str, _Method] = {}


def from_file(file: EvaluationFile) -> Evaluation:
    """Raises ValueError for a signature that is none."""
    if file.format_version < 2:
        for method in file.methods.values():
            _migrate_version_1(method)
    methods = {name: _read_method(name, method) for name, method in file.methods.items()}
    return Evaluation(file.scene, file.split, file.protocol, methods)


def _migrate_version_1(method: _Method) -> None:
    """It had reading options only in its views. Each view's warnings are also among the method's."""
    for view in method.views.values():
        method.options |= {name: value for name, value in view.reading.items() if value not in ("type", "none")}
    if method.fewer_views:
        method.options["accept"] = "fewer-views"


def _read_method(name: str, method: _Method) -> MethodResult:
    result = MethodResult(name, status=method.status, layout=method.layout, source=method.source)
    result.failures, result.warnings = method.failures, method.warnings
    result.findings = [Finding(*msgspec.structs.astuple(finding)) for finding in method.findings]
    result.checked, result.options = method.checked, method.options
    result.views = {name: _read_view(view) for name, view in method.views.items()}
    for key, m in method.metrics.items():
        info = MetricInfo(
            higher_is_better=m.higher_is_better, decimals=m.decimals, unit=m.unit, tolerance=m.tolerance,
            per_set=m.per_set,
        )  # fmt: skip
        per_view = {name: float(view.scores[key]) for name, view in method.views.items() if key in view.scores}
        published = m.mean if m.published is msgspec.UNSET else m.published
        result.scores[key] = Scores(
            info, parse_signature(m.signature), _number(m.mean), per_view, published=_number(published),
            weights=m.weights, device=m.device, versions=m.versions,
        )  # fmt: skip
    result.outdated = {key: _read_values(values) for key, values in method.outdated.items()}
    result.replaced = {key: _read_values(values) for key, values in method.replaced.items()}
    result.stale = {key: _number(value) for key, value in method.stale.items()}
    return result


def _read_view(view: _View) -> ViewResult:
    return ViewResult(
        view.width, view.height, _read_file(view.render), _read_file(view.gt), _read_file(view.mask),
        view.panels or (Panels() if view.canvas else None), view.frame, view.time, view.gt_pixels,
        fingerprint(view.gt_pixels, view.mask.hash if view.mask else None), view.reading, view.shift, view.coverage,
    )  # fmt: skip


def _read_file(file: _File | None) -> FileRecord | None:
    return FileRecord(file.path, file.bytes, file.hash, file.member) if file else None


def _read_values(values: _Values) -> Scores:
    per_view = {name: float("nan" if value is None else value) for name, value in values.per_view.items()}
    return Scores(MetricInfo(), None, _number(values.mean), per_view)


def _number(score: Score | None) -> float | None:
    return None if score is None else float(score)


def evaluation_bytes(evaluation: Evaluation) -> bytes:
    methods = {name: _write_method(evaluation.methods[name]) for name in natural_order(evaluation.methods)}
    file = EvaluationFile(FORMAT_VERSION, evaluation.scene, evaluation.split, evaluation.protocol, methods)
    return msgspec.json.format(msgspec.json.encode(file), indent=1) + b"\n"


def _write_method(result: MethodResult) -> _Method:
    method = _Method(result.status, result.layout, result.source, checked=result.checked, options=result.options)
    method.failures, method.warnings = [*map(_as_utf8, result.failures)], [*map(_as_utf8, result.warnings)]
    method.findings = [_Finding(f.name, _as_utf8(f.message), f.views, f.accepted) for f in result.findings]
    method.views = {name: _write_view(view) for name, view in result.views.items()}
    for key, scores in result.scores.items():
        info = scores.info
        method.metrics[key] = _Metric(
            str(scores.signature), bool(info.higher_is_better), info.decimals, info.tolerance, info.unit, info.per_set,
            _score(scores.mean), msgspec.UNSET if scores.published == scores.mean else _score(scores.published),
            0 if scores.mean is None else len(scores.per_view or result.views), scores.weights, scores.device,
            scores.versions,
        )  # fmt: skip
        for name, value in scores.per_view.items():
            method.views[name].scores[key] = to_score(value)
    method.outdated = {key: _write_values(scores) for key, scores in result.outdated.items()}
    method.replaced = {key: _write_values(scores) for key, scores in result.replaced.items()}
    method.stale = {key: _score(value) for key, value in result.stale.items()}
    return method


def _write_view(view: ViewResult) -> _View:
    files: list[Any] = [_File(*file) if file else None for file in (view.render, view.gt, view.mask)]
    return _View(
        view.width, view.height, files[0], files[1], files[2], view.panels is not None,
        None if view.panels == Panels() else view.panels, view.frame, view.time, view.gt_pixels, view.reading,
        view.shift, view.coverage,
    )  # fmt: skip


def _write_values(scores: Scores) -> _Values:
    return _Values(_score(scores.mean), {name: _score(value) for name, value in scores.per_view.items()})


def _score(value: float | None) -> Score | None:
    """NaN is written as null."""
    return None if value is None else to_score(value)


def _as_utf8(message: str) -> str:
    """A message may quote a path whose bytes are no text."""
    return message.encode(errors="backslashreplace").decode()
