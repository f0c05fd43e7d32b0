"""From a config to a figure's file, and to the YAML that reproduces it."""

import itertools
import os
from pathlib import Path

import msgspec
import yaml

from splateval.errors import InputError
from splateval.files import write_atomically
from splateval.present.figures.comparison import comparison
from splateval.present.figures.config import FigureConfig, RowConfig
from splateval.present.figures.picking import pick_rows
from splateval.present.figures.plots import PLOTS
from splateval.present.figures.style import house_style, rendered
from splateval.present.tables.building import Builder
from splateval.present.tables.legend import caveats
from splateval.study.loading import load_study
from splateval.study.model import Study

_POINTS = 7


def write_figure(config: FigureConfig, path: Path) -> tuple[Study, Path | None]:
    """Also returns where the picked views and boxes were written, if any had to be picked."""
    form = path.suffix.lower().removeprefix(".")
    if form not in ("pdf", "png"):
        raise InputError(f"{path} ends in neither .pdf nor .png. Give -o another name.")
    config.costs |= config.kind == "size"
    study = load_study(config, show_checkpoints=True)
    by_scene = msgspec.structs.replace(config, per_scene=config.per_scene or config.kind in ("comparison", "curves"))
    builder = Builder(study, by_scene)
    if not by_scene.per_scene:
        builder.note_missing_means()
    table = builder.for_charts()
    if study.errors:  # a paper's figure has no room for warnings
        raise InputError("\n".join([*study.errors, "No figure was written."]))
    files, picked = {}, None
    with house_style(_POINTS):
        if config.kind == "comparison":
            rows = pick_rows(study, config)
            files[path] = rendered(comparison(study, table, rows, config, form), form)
            if (complete := [row.config for row in rows]) != config.rows:
                text = _yaml(config, complete, path)
                picked = _free_name(path, text)
                files[picked] = text
        else:
            figure = PLOTS[config.kind](study, table, config)
            if sentences := caveats(table, config):
                figure.supxlabel("\n".join(sentences), size="small")
            files[path] = rendered(figure, form)
    write_atomically(files)
    return study, picked


def _yaml(config: FigureConfig, rows: list[RowConfig], figure: Path) -> bytes:
    folder = figure.absolute().parent
    paths = [
        os.path.relpath(path, folder) if Path(path).absolute().anchor == folder.anchor else path
        for path in config.paths
    ]
    fields = msgspec.to_builtins(msgspec.structs.replace(config, paths=paths, rows=rows))
    heading = "# Adjust this, and pass it to `splateval figure --config`. A box is [x, y, width, height] in pixels.\n"
    return (heading + yaml.safe_dump(fields, sort_keys=False, default_flow_style=None, allow_unicode=True)).encode()


def _free_name(figure: Path, text: bytes) -> Path:
    """An author's adjustments are never overwritten."""
    names = (figure.with_name(f"{figure.stem}{f'-{n}' if n > 1 else ''}.yaml") for n in itertools.count(1))
    return next(name for name in names if not name.exists() or name.read_bytes() == text)
