"""From model folders to <split>/<method>/{renders,gt}."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

from splateval.errors import InputError, SplatevalError
from splateval.pipeline.evaluate import Listener
from splateval.pipeline.rendering_folders import (
    ModelFolder,
    Target,
    choose_checkpoint,
    export_targets,
    foreign_renders,
)
from splateval.pipeline.rendering_job import RenderJob, RenderResult
from splateval.scenes.cameras.checkpoints import checkpoints
from splateval.scenes.patterns import entries
from splateval.scenes.walker import expand, subfolders
from splateval.splats.record import Choices, inspect_renders, read_record, resolve_recorded
from splateval.words import natural_order

if TYPE_CHECKING:
    from splateval.pipeline.rendering_evidence import Witnesses


@dataclass(frozen=True, kw_only=True)
class RenderOptions:
    """With `output`, images go there instead of into the model's folder."""

    split: str = "test"
    iteration: int | None = None
    splats: tuple[Path, ...] = ()
    choices: Choices = field(default_factory=Choices)
    output: Path | None = None
    force: bool = False


def render_models(
    paths: Iterable[str | os.PathLike[str]], options: RenderOptions, listener: Listener, *, for_scoring: bool = False
) -> Iterator[RenderResult]:
    """Renders what is missing or out of date. One model's failure does not stop the others.

    `for_scoring` also refreshes what earlier runs rendered, with the options that those were given, and passes over
    the paths that hold no model.
    """
    models: dict[str, Path] = {}
    labels = expand(paths)
    for path in map(Path, labels):
        found = list(_find_models(path, set())) if path.is_dir() else []
        if not found and path.is_dir() and options.splats:
            found = [path]
        is_swept_up = path.is_file() and len(labels) > 1
        if not found and not for_scoring and not is_swept_up:
            yield RenderResult(path, failure=_why_no_model(path))
        models |= {os.path.realpath(folder): folder for folder in found}
    if options.output and len(models) > 1:
        raise InputError(f"-o takes one model, and there are {len(models)}. Render them one by one.")
    for folder in models.values():
        try:
            yield from _render_model(folder, options, listener, len(models) == 1, for_scoring)
        except (SplatevalError, OSError) as error:
            yield RenderResult(folder, failure=_message(error))


def _find_models(folder: Path, seen: set[str]) -> Iterator[Path]:
    try:
        is_model = checkpoints(folder) or (folder / "cfg_args").is_file()
        children = list(subfolders(folder, seen))
    except OSError:  # scoring reports the folders that cannot be listed
        return
    if is_model:
        yield folder
    for child in children:
        yield from _find_models(child, seen)


def _why_no_model(path: Path) -> str:
    if not path.exists():
        return "no such folder. Check the path."
    if path.is_file():
        return "this is a file. Give the model's folder with -m, and files that are not its checkpoints with --splats."
    return "it holds no point_cloud/iteration_<N>/point_cloud.ply. Give a trained model, or name a file with --splats."


def _render_model(
    folder: Path, options: RenderOptions, listener: Listener, is_only_model: bool, for_scoring: bool
) -> Iterator[RenderResult]:
    checkpoint = choose_checkpoint(folder, options.iteration) if checkpoints(folder) or not for_scoring else None
    targets = [*([checkpoint] if checkpoint else []), *export_targets(folder, options.splats, is_only_model)]
    split = (options.output or folder) / options.split
    if for_scoring:
        targets += _rendered_before(folder, split, {target.method for target in targets})
    elif not targets:
        raise InputError(_why_no_model(folder))

    @cache
    def model_with(choices: Choices) -> ModelFolder:
        has_exports = any(target.is_export for target in targets)
        return ModelFolder(folder, options.split, choices, checkpoint and checkpoint.path, has_exports)

    @cache
    def witnesses(choices: Choices) -> "Witnesses":
        from splateval.pipeline.rendering_evidence import Witnesses

        return Witnesses(model_with(choices))

    for target in targets:
        method = split / target.method
        choices = _with_earlier(options.choices, method) if for_scoring else options.choices
        try:
            yield RenderJob(
                model_with(choices), target, method, partial(witnesses, choices), listener, options.force
            ).run()
        except (SplatevalError, OSError) as error:
            if for_scoring and _can_be_scored(method, options.choices):
                yield RenderResult(method, kept=True, notes=[f"Its renders could not be checked: {_message(error)}"])
            else:
                yield RenderResult(folder, failure=_message(error))


def _rendered_before(model: Path, split: Path, known: set[str]) -> Iterator[Target]:
    by_method = {f"ours_{iteration}": path for iteration, path in checkpoints(model).items()}
    for method in natural_order(set(entries(split)) - known):
        record = read_record(split / method)
        if record and (path := by_method.get(method) or resolve_recorded(record.model.path, split / method)).exists():
            yield Target(method, path, is_export=method not in by_method)


def _with_earlier(choices: Choices, method: Path) -> Choices:
    record = read_record(method)
    if not record:
        return choices
    earlier = record.choices
    if earlier.source:
        source = resolve_recorded(earlier.source, method)
        earlier = msgspec.structs.replace(earlier, source=str(source) if source.is_dir() else None)
    given = {name: value for name, value in msgspec.structs.asdict(choices).items() if value is not None}
    return msgspec.structs.replace(earlier, **given)


def _can_be_scored(method: Path, choices: Choices) -> bool:
    """Whether renders are there that need no dataset: another program's, or ours of the same model and options."""
    notes = inspect_renders(method)
    return bool(foreign_renders(method) or (notes and not notes.problems and choices == Choices()))


def _message(error: Exception) -> str:
    if isinstance(error, OSError):
        return f"cannot use {error.filename}: {error.strerror}. Check it, or render elsewhere with -o."
    return str(error)
