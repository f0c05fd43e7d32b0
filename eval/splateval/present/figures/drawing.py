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
from splateval.present.figures.page import Page
from splateval.present.figures.picking import Picker
from splateval.present.figures.plots import PLOTS
from splateval.present.figures.style import house_style, keep_other_images, rendered
from splateval.present.figures.video import clips
from splateval.present.figures.video.encoding import Progress, write_video
from splateval.present.tables.building import Builder
from splateval.present.tables.model import Table
from splateval.scenes.walker import expand
from splateval.store.outputs import check_output
from splateval.study.loading import load_study
from splateval.study.marks import Mark
from splateval.study.model import Study
from splateval.words import listing

_POINTS = 7


def load_page(config: FigureConfig) -> Page:
    """The numbers that this kind of figure needs. Of a config that also serves tables, it takes no more."""
    config = msgspec.structs.replace(config, baseline=None, bootstrap=None)
    shows_views = config.kind in ("comparison", "curves", "video")
    config.per_scene |= shows_views
    config.costs = bool(config.costs) if config.kind == "bars" else config.kind in ("rate-distortion", "size")
    if config.kind == "training":
        config.checkpoint = "all"
    study = load_study(config, show_checkpoints=True)
    if config.costs and config.against and config.against.lower() not in (q.key.lower() for q in study.quantities):
        chosen = {**dict.fromkeys(q.key for q in study.quantities), **config.column_configs(), config.against: None}
        study = load_study(msgspec.structs.replace(config, metrics=chosen), show_checkpoints=True)
    if shows_views:
        _drop_methods_without_views(study)
    is_whole = not study.errors
    builder = Builder(study, config)
    if not config.per_scene:
        builder.note_missing_means()
    notes = list(study.notes)
    table = builder.for_charts()
    if config.kind != "bars":  # notes on the best rows mean nothing where those are points of one line
        study.notes = notes
    if not is_whole or (study.errors and not _marks_explain_all(table)):
        raise InputError("\n".join([*study.errors, "No figure was written."]))
    return Page(study, table, config)


def _marks_explain_all(table: Table) -> bool:
    """Numbers that are only unranked are drawn with their marks. Those that mean different things share no axis."""
    marks = {mark for row in table.rows for cell in row.cells for mark in cell.reasons}
    is_unlike = Mark.UNLIKE in marks or any(column.tag for column in table.columns)
    return not is_unlike and bool(marks & {Mark.CHECKPOINT, Mark.STALE})


def _drop_methods_without_views(study: Study) -> None:
    """Such as those that a table quotes from papers."""
    kept = [method for method in study.methods if any(entry.result.views for entry in method.entries())]
    if kept and len(kept) < len(study.methods):
        dropped = listing(method.name for method in study.methods if not any(method is other for other in kept))
        study.note(f"{dropped} has no values of single views, and is left out.")
        study.methods = kept


def write_figure(config: FigureConfig, path: Path) -> tuple[Study, Path | None]:
    """Also returns where the picked views and boxes were written, if any had to be picked."""
    form = path.suffix.lower().removeprefix(".")
    if form not in ("pdf", "png"):
        remedy = "Give --kind video" if form == "mp4" else "Give -o another name"
        raise InputError(f"{path} ends in neither .pdf nor .png. {remedy}.")
    keep_other_images(path)
    page = load_page(config)
    check_output(path, page.study.files)
    files, picked = {}, None
    with house_style(_POINTS):
        if config.kind == "comparison":
            rows = Picker(page).rows()
            files[path] = rendered(comparison(page, rows, form), form)
            if (complete := [row.config for row in rows]) != config.rows:
                text = _yaml(config, complete, path)
                picked = _free_name(path, text)
                files[picked] = text
        else:
            files[path] = rendered(PLOTS[config.kind](page), form)
    write_atomically(files)
    return page.study, picked


def write_comparison_video(config: FigureConfig, path: Path, progress: Progress) -> Study | None:
    """From fly-throughs if the paths hold frames, and from stored results if not."""
    if path.suffix.lower() != ".mp4":
        raise InputError(f"a video is written as MP4, and {path} does not end in .mp4. Give -o another name.")
    paths = [Path(given) for given in expand(config.paths)]
    others = [str(given) for given in paths if not clips.is_fly_through(given)]
    study = None
    with house_style(_POINTS):
        if paths and not others:
            if config.scores:
                raise InputError("--scores shows stored scores, and fly-throughs have none. Give scored scenes.")
            clip = clips.fly_through_clip(paths, config.labels)
        elif len(others) < len(paths):
            raise InputError(f"{others[0]} holds no frames, and other paths do. Give fly-throughs or scored scenes.")
        elif config.labels:
            raise InputError("--labels names fly-throughs. Give scored methods a `label` in a config.")
        else:
            page = load_page(config)
            clip, study = clips.views_clip(page), page.study
        check_output(path, clip.files)
        write_video(clip, path, config, progress)
    return study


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
