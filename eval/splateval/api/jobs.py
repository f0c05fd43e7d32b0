"""The main job from Python."""

import os
from collections.abc import Iterable

from typing_extensions import Unpack

from splateval.errors import InputError
from splateval.pipeline.evaluate import Listener, evaluate_paths
from splateval.pipeline.options import PathLike, ScoringOptions
from splateval.pipeline.settings import make_settings
from splateval.scores.model import RunResult


class EvaluationError(InputError):
    """Something could not be scored. `result` holds all that could, which has been stored as usual."""

    def __init__(self, result: RunResult) -> None:
        super().__init__("\n".join(result.failures))
        self.result = result


def evaluate(
    paths: PathLike | Iterable[PathLike], *, strict: bool = True, **options: Unpack[ScoringOptions]
) -> RunResult:
    """Do what `splateval score -m PATHS` does, without printing. `options` are its options, in snake_case.

    Everything that can be scored is. If anything cannot, this then raises `EvaluationError`,
    unless `strict` is off. splateval.yaml is not read.

    Examples:
        ```py
        result = splateval.evaluate("output/garden", metrics=["PSNR", "SSIM"])
        result.scenes[0].methods["ours_30000"].metrics["PSNR"]
        ```
    """
    given = [paths] if isinstance(paths, (str, os.PathLike)) else list(paths)
    if not given:
        raise InputError("no paths were given. Name at least one scene folder.")
    settings = make_settings(**options)
    result = evaluate_paths(given, settings, Listener())
    if strict and result.failures:
        raise EvaluationError(result)
    return result
