"""Renders an export and its source from the same views, with no dataset."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from splateval.errors import InputError
from splateval.files import write_atomically
from splateval.pipeline.evaluate import Listener
from splateval.pipeline.rendering_images import run_behind
from splateval.scenes.cameras.checkpoints import checkpoints
from splateval.scenes.cameras.dataset import DatasetView, spread
from splateval.scenes.cameras.photos import scaled_size
from splateval.scenes.cameras.saved import saved_cameras
from splateval.scenes.cameras.setup import BLACK, TrainingSetup, read_setup
from splateval.scenes.cameras.worlds import DATASET_WORLD
from splateval.scores.findings import Finding
from splateval.splats.evidence import FITS, is_flat
from splateval.splats.files import check_file, read_gaussians
from splateval.splats.framing import framing_cameras
from splateval.splats.rasterizer import Rasterizer
from splateval.splats.rules import MIP_KERNEL_SIZE, Rules
from splateval.splats.settling import Evidence, Known, Settler
from splateval.splats.stamps import key_of, stamped_png

_MOST_VIEWS = 24
_PROBES = 4


@dataclass
class PairResult:
    """`notes` are sentences that say what was settled, and how."""

    notes: list[str]
    findings: list[Finding]


def render_pair(
    first: Path,
    second: Path,
    first_folder: Path,
    second_folder: Path,
    listener: Listener | None = None,
    *,
    antialiasing: bool | None = None,
) -> PairResult:
    """Writes 00000.png and so on into both folders. The second is the source, unless only the first has cameras."""
    files, folders = [first, second], [first_folder, second_folder]
    for path in files:
        check_file(path)
    if _model_of(first) and not _model_of(second):
        files, folders = files[::-1], folders[::-1]
    export, source = (Rasterizer(read_gaussians(path)) for path in files)
    model = _model_of(files[1])
    setup = read_setup(model) if model else TrainingSetup()
    known, kernel_size = _antialiasing(antialiasing, setup, export, source)

    views, note, rules = _choose_views(source, files[1], model, setup)
    source_settler = Settler(source, rules, DATASET_WORLD)
    source_settler.set_antialiasing(known, kernel_size)
    probes = [views[index] for index in spread(len(views), _PROBES)]
    renders = [(view, view.finish(source.render_view(view, source_settler.settings))) for view in probes]
    evidence = Evidence(files[1].name, lambda: renders)
    if not evidence.pairs:
        raise InputError(f"nothing of {files[1]} can be seen from around it. Check that its Gaussians have opacity.")
    settler = Settler(export, source_settler.rules, DATASET_WORLD)
    settler.settle_world([evidence], list, is_export=True)
    findings = []
    if settler.fit(evidence).in_place < FITS or settler.fit(evidence).is_displaced:
        message = (
            f"{files[0]} shows something else than {files[1]} from the same cameras."
            " Check that one was made from the other, and that no tool has moved or scaled it."
        )
        findings.append(Finding("camera-mismatch", message))

    def job(view: DatasetView) -> Callable[[], None]:
        images = [each.rasterizer.render_view(view, each.settings) for each in (settler, source_settler)]
        return partial(_write, view, images, folders)

    run_behind(map(job, views), views, listener or Listener())
    axes = [text.replace("Axes:", f"Axes of {files[0].name}:") for text in settler.notes]
    return PairResult([note, *axes, *source_settler.notes], findings)


def _model_of(path: Path) -> Path | None:
    """The folder whose cameras.json belongs to this file. SPZ files need not lie in those cameras' world."""
    if path.suffix.lower() == ".spz":
        return None
    model = Path(os.path.normpath(path.parent / "../.."))
    is_in_checkpoint = any(found.parent.samefile(path.parent) for found in checkpoints(model).values())
    folders = [path.parent, model] if is_in_checkpoint else [path.parent]
    return next((folder for folder in folders if (folder / "cameras.json").is_file()), None)


def _antialiasing(asked: bool | None, setup: TrainingSetup, *both: Rasterizer) -> tuple[Known | None, float | None]:
    """The same for both files, so that only the export's loss shows."""
    kernel_size = setup.mip_kernel_size
    if kernel_size is None and any(each.gaussians.mip_filtered for each in both):
        kernel_size = MIP_KERNEL_SIZE
    if asked is not None:
        return Known(asked, "as asked"), kernel_size
    if kernel_size is not None or setup.antialiasing or any(each.gaussians.antialiased for each in both):
        return Known(True, "as the model's files say"), kernel_size
    return None, None


def _choose_views(
    source: Rasterizer, path: Path, model: Path | None, setup: TrainingSetup
) -> tuple[list[DatasetView], str, Rules]:
    background = setup.background or BLACK
    saved = saved_cameras(model) if model else []
    cameras = [saved[index] for index in spread(len(saved), _MOST_VIEWS)]
    cameras = [camera.resized(*scaled_size(camera.width, camera.height, setup.resolution)) for camera in cameras]
    rules = Rules(background)
    views = [DatasetView(f"{index:05}.png", camera, path) for index, camera in enumerate(cameras)]
    if model and not all(is_flat(view.finish(source.render(view.camera, rules))) for view in views):
        return views, f"Views: {len(views)} of the {len(saved)} cameras in {model / 'cameras.json'}.", rules
    cameras, radius = framing_cameras(source.gaussians)
    views = [DatasetView(f"{index:05}.png", camera, path) for index, camera in enumerate(cameras)]
    reason = "the cameras of its cameras.json see nothing of it" if saved else "no cameras.json belongs to it"
    note = f"Views: {len(views)} seeded views around {path.name}, since {reason}."
    return views, note, Rules(background, near=0.1 * radius)


def _write(view: DatasetView, images: list[np.ndarray], folders: list[Path]) -> None:
    files = {
        folder / view.name: stamped_png(view.finish(image), key_of())
        for folder, image in zip(folders, images, strict=True)
    }
    write_atomically(files)
