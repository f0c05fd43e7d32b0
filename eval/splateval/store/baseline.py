"""The structure of a baseline file. docs/formats.md describes each field."""

from pathlib import Path
from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from splateval.errors import InputError
from splateval.scores.numbers import Score, strict_json
from splateval.store.folder import read_json, read_versioned

FORMAT_VERSION = 1

Limit = Annotated[float, Meta(ge=0)]


class Tolerance(Struct, omit_defaults=True, forbid_unknown_fields=True):
    """How much worse a scene's mean, and a single view, may get."""

    mean: Limit | None = None
    view: Limit | None = None


class MetricBaseline(Struct, omit_defaults=True):
    """`tolerance` is what the spread of repeated runs suggests."""

    signature: str
    mean: Score
    views: dict[str, Score] = {}
    tolerance: Tolerance | None = None


class MethodBaseline(Struct):
    runs: Annotated[int, Meta(ge=1)]
    ground_truth: dict[str, str]
    metrics: Annotated[dict[str, MetricBaseline], Meta(min_length=1)]


Scenes = dict[str, Annotated[dict[str, MethodBaseline], Meta(min_length=1)]]


class Baseline(Struct):
    """`methods` are the patterns that chose the methods, if any did."""

    format_version: int
    split: str
    protocol: str
    methods: list[str]
    scenes: Annotated[Scenes, Meta(min_length=1)]

    def keys(self) -> list[str]:
        return list({key: None for methods in self.scenes.values() for m in methods.values() for key in m.metrics})

    def text(self) -> str:
        return strict_json(msgspec.to_builtins(self), sort_keys=True)


def read_baseline(path: Path) -> Baseline:
    baseline = read_versioned(path, Baseline, FORMAT_VERSION)
    if baseline is None:
        raise InputError(f"there is no baseline {path}. Record one with `splateval baseline`.")
    return baseline


def check_replaceable(path: Path) -> None:
    """A slip of the hand must not overwrite results.json or a config."""
    if path.is_file() and path.stat().st_size and not {"format_version", "scenes"} <= (read_json(path) or {}).keys():
        raise InputError(f"{path} exists and is not a baseline. Give -o another name.")
