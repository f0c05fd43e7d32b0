"""Writes a method's renders and ground truth, and holds ours against another program's."""

from collections import deque
from collections.abc import Callable, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from splateval.errors import InputError
from splateval.files import write_atomically
from splateval.images.fingerprints import bytes_hash
from splateval.machine import usable_cores
from splateval.pipeline.evaluate import Listener
from splateval.pipeline.rendering_folders import foreign_images, read_image
from splateval.scenes.cameras.dataset import DatasetView
from splateval.scenes.patterns import entries
from splateval.splats.evidence import Agreement
from splateval.splats.record import RenderRecord
from splateval.splats.stamps import Stamp, key_of, read_stamp, stamped_png
from splateval.words import counted

REVISION = 1  # rises whenever the same inputs give other pixels
_MOST_WRITERS = 8
_CLOSE = 45  # dB; the reference differs from itself by nearly this much on models with needles

Render = Callable[[DatasetView], np.ndarray]


class Work(NamedTuple):
    """The keys that a view's two files must have, or None for a file that has its key."""

    view: DatasetView
    render_key: str | None
    truth_key: str | None


def camera_key(view: DatasetView) -> str:
    camera = view.camera
    lens = camera.width, camera.height, camera.fx, camera.fy, camera.principal_point
    return key_of(REVISION, camera.rotation.tolist(), camera.translation.tolist(), lens, view.exposure)


def truth_key(view: DatasetView) -> str:
    return key_of(REVISION, bytes_hash(view.photo.read_bytes()), view.shape, view.camera.width, view.backdrop)


def missing_work(
    folder: Path, views: list[DatasetView], truths: list[str], record: RenderRecord, force: bool
) -> list[Work]:
    """`truths` are the views' truth keys. Another program's ground truth stays, and must equal ours."""
    foreign, work = set(foreign_images(folder / "gt")), []

    def needed(side: str, name: str, key: str) -> str | None:
        return key if force or read_stamp(folder / side / name) != Stamp(key, is_whole=True) else None

    for view, truth in zip(views, truths, strict=True):
        render = needed("renders", view.name, key_of(record.model.hash, record.settings, camera_key(view)))
        if view.name in foreign and render and not _is_truth(folder / "gt" / view.name, view):
            raise InputError(
                f"{folder / 'gt' / view.name} was written by another program, and differs from {view.photo}."
                " Move that folder away, or render to another place with `splateval render -o`."
            )
        work.append(Work(view, render, None if view.name in foreign else needed("gt", view.name, truth)))
    return [item for item in work if item.render_key or item.truth_key]


def remove_outdated(folder: Path, views: list[DatasetView], work: list[Work]) -> None:
    """Before anything is written, so that old and new images never lie together. Only our own are removed."""
    names = {view.name for view in views}
    outdated = {
        "renders": {item.view.name for item in work if item.render_key},
        "gt": {item.view.name for item in work if item.truth_key},
    }
    for side, replaced in outdated.items():
        for path in (folder / side / name for name in entries(folder / side)):
            stamp = read_stamp(path) if path.name not in names and path.is_file() else None
            if path.name in replaced or (stamp and stamp.key):
                path.unlink()


def write_images(folder: Path, work: list[Work], render: Render, listener: Listener) -> None:
    def write(item: Work, image: np.ndarray | None) -> None:
        view, contents = item.view, {}
        if item.truth_key:
            shared = _siblings_truth(folder, view.name, item.truth_key)
            contents[folder / "gt" / view.name] = shared or stamped_png(view.ground_truth(), item.truth_key)
        if item.render_key and image is not None:
            contents[folder / "renders" / view.name] = stamped_png(view.finish(image), item.render_key)
        write_atomically(contents, locked=True)

    jobs = (partial(write, item, render(item.view) if item.render_key else None) for item in work)
    run_behind(jobs, [item.view for item in work], listener)


def run_behind(jobs: Iterable[Callable[[], object]], views: list[DatasetView], listener: Listener) -> None:
    """Runs each view's job on another thread while the next is made. Few images wait at any time."""
    writers = min(usable_cores(), _MOST_WRITERS)
    waiting: deque[tuple[Future, int]] = deque()
    pixels = [view.camera.width * view.camera.height for view in views]

    def finish_down_to(count: int) -> None:
        while len(waiting) > count:
            future, size = waiting.popleft()
            future.result()
            listener.advanced(1, size)

    listener.started(len(views), sum(pixels))
    with ThreadPoolExecutor(writers, "splateval-writer") as pool:
        for job, size in zip(jobs, pixels, strict=True):
            waiting.append((pool.submit(job), size))
            finish_down_to(writers)
        finish_down_to(0)


def compare_with_saved(saved: Path, views: list[DatasetView], render: Render, listener: Listener) -> tuple[str, bool]:
    """A sentence on how another program's renders agree with ours, and whether they do."""
    agreement, other_truths = Agreement(), 0
    truths = saved.with_name(saved.name.replace("test_preds", "gt") if saved.name != "renders" else "gt")
    listener.started(len(views), sum(view.camera.width * view.camera.height for view in views))
    for view in views:
        theirs = read_image(saved / view.name)
        if theirs is not None and theirs.shape == view.shape:
            agreement.add(view.finish(render(view)), theirs)
            if (truths / view.name).exists() and not _is_truth(truths / view.name, view):
                other_truths += 1
        listener.advanced(1, view.camera.width * view.camera.height)

    remedy = "Were they cut short, or made with another checkpoint or options? Move them away to render again."
    if not agreement.views:
        return f"No image in {saved} has the name and size of one of the {len(views)} views. {remedy}", False
    scope = f"on {agreement.views} of {counted(len(views), 'view')}"
    text = f"The renders in {saved} equal ours {scope}."
    if agreement.worst:
        text = (
            f"The renders in {saved} agree with ours to {agreement.psnr:.1f} dB {scope},"
            f" and no byte differs by more than {agreement.worst}."
        )
    if other_truths:
        text += f" Their ground truth differs from the dataset's in {counted(other_truths, 'view')}."
    agrees = agreement.psnr >= _CLOSE and agreement.views == len(views) and not other_truths
    return text if agrees else f"{text} {remedy}", agrees


def _is_truth(path: Path, view: DatasetView) -> bool:
    theirs = read_image(path)
    return theirs is not None and np.array_equal(theirs, view.ground_truth())


def _siblings_truth(folder: Path, name: str, key: str) -> bytes | None:
    """Another method of the same split may have the file already, which spares decoding a large photo."""
    for path in (folder.parent / method / "gt" / name for method in entries(folder.parent)):
        if read_stamp(path) == Stamp(key, is_whole=True):
            return path.read_bytes()
    return None
