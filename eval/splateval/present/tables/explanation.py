"""`table --explain`: what each result was taken for, and why."""

import os
from pathlib import Path

from splateval.present.escaping import one_line
from splateval.present.tables.aligned import aligned
from splateval.study.checkpoints import at_checkpoint
from splateval.study.model import Study

_HEADINGS = ["Folder", "Method", "Dataset", "Scene", "Run", "Checkpoint", "Why"]


def explain(study: Study, checkpoint: int | str | None) -> str:
    counted = {
        placement.entry for placement in at_checkpoint(study.placements, "last" if checkpoint is None else checkpoint)
    }
    rows = [_HEADINGS]
    for entry, method, dataset, scene, run, reason in study.placements:
        path = entry.place if entry.model else entry.file
        step = "-" if entry.step is None else str(entry.step) if entry in counted else f"{entry.step} (not used)"
        problem = f"; left out, since {entry.problem}" if entry.problem and not entry.pending else ""
        rows.append([_shown(path), method or "-", dataset, scene or "-", run or "-", step, reason + problem])
    return aligned([list(map(one_line, row)) for row in rows], len(_HEADINGS)) + "\n"


def _shown(path: Path) -> str:
    return os.path.relpath(path) if path.is_relative_to(Path.cwd()) else str(path)
