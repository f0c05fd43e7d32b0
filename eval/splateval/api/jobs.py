"""The main job from Python."""

import os
from collections.abc import Iterable
from typing import Any

from splateval.errors import InputError
from splateval.pipeline.evaluate import Listener, evaluate_paths
from splateval.pipeline.settings import PathLike, make_settings
from splateval.scores.model import RunResult


class EvaluationError(InputError):
    """Something could not be scored. `result` holds all that could, which has been stored as usual."""

    def __init__(self, result: RunResult) -> None:
        super().__init__("\n".join(result.failures))
        self.result = result


def evaluate(paths: PathLike | Iterable[PathLike], *, strict: bool = True, **options: Any) -> RunResult:
    """Do what `splateval score -m PATHS` does, without printing. `options` are its options, in snake_case.

    Everything that can be scored is. If anything cannot, this then raises `EvaluationError`,
    unless `strict` is off.
    """
    given = [paths] if isinstance(paths, (str, os.PathLike)) else list(paths)
    if not given:
        raise InputError("no paths were given. Name at least one scene folder.")
    settings = make_settings(**{name: value for name, value in options.items() if value is not None})
    result = evaluate_paths(given, settings, Listener())
    if strict and result.failures:
        raise EvaluationError(result)
    return result
