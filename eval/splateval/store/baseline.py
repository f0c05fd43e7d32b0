"""A baseline, and its file. docs/ci.md describes each field."""

import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import msgspec
from msgspec import Meta, Struct

from splateval.errors import InputError
from splateval.scores.findings import Finding
from splateval.scores.model import MethodResult, MetricInfo, Scores, ViewResult
from splateval.scores.numbers import Score, strict_json, to_score
from splateval.scores.signature import parse_signature
from splateval.store.folder import UnreadableError, read_json, read_versioned

FORMAT_VERSION = 2  # version 1 lacks options, costs and findings, and opens as it is

_Amount = Annotated[float, Meta(ge=0)]


class Tolerance(Struct, omit_defaults=True, forbid_unknown_fields=True):
    """How much worse a scene's mean, and a single view, may get."""

    mean: _Amount | None = None
    view: _Amount | None = None


class Recorded(NamedTuple):
    """One method on one scene: the mean of its runs, and the tolerances that their spread suggests."""

    result: MethodResult
    runs: int
    tolerances: dict[str, Tolerance]


@dataclass
class Baseline:
    """`options` say how the scenes were scored, and `costs` which costs are gated and where they are read."""

    scenes: dict[str, dict[str, Recorded]]
    split: str = "test"
    protocol: str = "3dgs"
    methods: list[str] = field(default_factory=list)
    options: dict[str, Any] = field(default_factory=dict)
    costs: dict[str, dict[str, Any]] = field(default_factory=dict)

    def results(self) -> list[MethodResult]:
        return [recorded.result for methods in self.scenes.values() for recorded in methods.values()]

    def keys(self) -> list[str]:
        """Of metrics and costs alike."""
        return list(dict.fromkeys(key for result in self.results() for key in result.scores))


class _Values(Struct, omit_defaults=True):
    """A cost has no signature."""

    mean: Score
    signature: str | None = None
    views: dict[str, Score] = {}
    tolerance: Tolerance | None = None


class _Method(Struct, omit_defaults=True):
    runs: Annotated[int, Meta(ge=1)]
    ground_truth: dict[str, str]
    metrics: Annotated[dict[str, _Values], Meta(min_length=1)]
    findings: list[Finding] = []
    options: dict[str, str] = {}


class BaselineFile(Struct, omit_defaults=True):
    format_version: int
    split: str
    protocol: str
    methods: list[str]
    scenes: Annotated[dict[str, Annotated[dict[str, _Method], Meta(min_length=1)]], Meta(min_length=1)]
    options: dict[str, bool | int | float | str | list[int | float | str]] = {}
    costs: dict[str, dict[str, Any]] = {}


def read_baseline(path: Path) -> Baseline:
    file = read_versioned(path, BaselineFile, FORMAT_VERSION)
    if file is None:
        raise InputError(f"there is no baseline {path}. Record one with `splateval baseline`.")
    try:
        scenes = {
            scene: {name: _recorded(name, method) for name, method in methods.items()}
            for scene, methods in file.scenes.items()
        }
    except ValueError as error:
        raise InputError(f"{path} is damaged: {error}. Record the baseline again.") from error
    return Baseline(scenes, file.split, file.protocol, file.methods, file.options, file.costs)


def read_replaceable(path: Path) -> Baseline | None:
    """The baseline that a new one would replace. A slip of the hand must not overwrite any other file."""
    if not os.path.isfile(path) or not path.stat().st_size:
        return None
    try:
        document = read_json(path) or {}
    except UnreadableError:
        document = {}
    if not {"format_version", "scenes", "protocol"} <= document.keys():
        raise InputError(f"{path} exists and is not a baseline. Give -o another name, or remove the file.")
    try:
        return read_baseline(path)
    except (UnreadableError, InputError):  # a damaged baseline is mended by recording it again
        return None


def baseline_text(baseline: Baseline) -> str:
    scenes = {
        scene: {name: _method(recorded) for name, recorded in methods.items()}
        for scene, methods in baseline.scenes.items()
    }
    file = BaselineFile(
        FORMAT_VERSION, baseline.split, baseline.protocol, baseline.methods, scenes, baseline.options, baseline.costs
    )
    return strict_json(msgspec.to_builtins(file), sort_keys=True)


def _recorded(name: str, method: _Method) -> Recorded:
    """The file does not say how a metric is ranked or shown: the gate takes that from the current scores."""
    _check_reading(method.options)
    result = MethodResult(name, findings=method.findings, options=method.options)
    result.views = {view: ViewResult(fingerprint=fingerprint) for view, fingerprint in method.ground_truth.items()}
    for key, values in method.metrics.items():
        signature = parse_signature(values.signature) if values.signature else None
        per_view = {view: float(value) for view, value in values.views.items()}
        result.scores[key] = Scores(MetricInfo(), signature, float(values.mean), per_view)
        result.views |= {view: ViewResult() for view in per_view if view not in result.views}
    tolerances = {key: values.tolerance for key, values in method.metrics.items() if values.tolerance}
    return Recorded(result, method.runs, tolerances)


def _check_reading(options: dict[str, str]) -> None:
    """Raises ValueError for a number that an edit has spoilt."""
    float(options.get("data_range", 1))
    int(options.get("panel_gap", 0))


def _method(recorded: Recorded) -> _Method:
    result, signatures = recorded.result, recorded.result.signatures
    metrics = {}
    for key, mean in result.metrics.items():
        views = {view: to_score(value) for view, value in result.scores[key].per_view.items()}
        metrics[key] = _Values(to_score(mean), signatures.get(key), views, recorded.tolerances.get(key))
    return _Method(recorded.runs, result.ground_truth, metrics, result.findings, result.options)
