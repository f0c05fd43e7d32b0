"""The image folder of a report: what fits into the budget, and why the rest is missing."""

import math
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import msgspec

from splateval import __version__
from splateval.errors import InputError
from splateval.files import write_atomically
from splateval.images.fingerprints import bytes_hash
from splateval.images.views import has_images
from splateval.machine import usable_cores
from splateval.present.html.layers import FOLDER, Files, LayerMaker, Layers
from splateval.present.html.options import ImageOptions
from splateval.present.html.view_selection import SelectedView, image_metrics
from splateval.study.model import Study
from splateval.study.views import SceneViews

_INDEX = f"{FOLDER}/index.json"
_MOST_THREADS = 8


class Gallery:
    """`layers` and `missing` go by scene, view and method. `missing` says why a method has no images.

    An index in the folder lets the next build reuse the files of views that have not changed.
    """

    def __init__(self, folder: Path, study: Study, scenes: list[SceneViews], options: ImageOptions) -> None:
        self.layers: dict[tuple[int, str], dict[int, Layers]] = {}
        self.missing: dict[tuple[int, str], dict[int, str]] = {}
        self.options = options
        self.bytes = 0
        self._folder, self._study, self._scenes = folder, study, scenes
        self._files: set[str] = set()
        self._earlier = _read_index(folder / _INDEX)
        self._index: dict[str, Layers] = {}
        for scene, views in enumerate(scenes):
            for name in views.names:
                reasons = {method: self._why_missing(views, method, name) for method in views.entries}
                self.missing[scene, name] = {method: reason for method, reason in reasons.items() if reason}

    def fill(self, selected: list[SelectedView], advanced: Callable[[float], object]) -> None:
        """Takes views in their order, and leaves a scene at its first that does not fit.

        `advanced` is told the share of the work that is done.
        """
        wanted = [view for view in selected if self._methods(view)]
        maker = LayerMaker(self.options, sum(len(self._methods(view)) for view in wanted))
        threads = min(usable_cores(), _MOST_THREADS)
        # Threads that work on different frames of a video would make its decoder seek back.
        has_video = any(view.frame for entry in self._study.entries() for view in entry.result.views.values())
        batch = 1 if has_video else math.ceil(threads / max(len(self._study.methods), 1))
        full = set() if self.options.budget else set(range(len(self._scenes)))
        with ThreadPoolExecutor(threads) as pool:
            for start in range(0, len(wanted), batch):
                views = [view for view in wanted[start : start + batch] if view.scene not in full]
                jobs = [{m: pool.submit(self._make, maker, view, m) for m in self._methods(view)} for view in views]
                for view, futures in zip(views, jobs, strict=True):
                    made = {method: result for method, future in futures.items() if (result := future.result())}
                    if not self._add(view, made):
                        full.add(view.scene)
                advanced(min(max((start + batch) / len(wanted), self.bytes / (self.options.budget or 1)), 1))
        if full and wanted:
            self._study.note(
                f"the budget of {self.options.budget / 1e6:g} MB holds images of {len(self.layers)} of"
                f" {len(wanted)} views. `report` takes more with --budget or --all-views."
            )

    def finish(self) -> None:
        """Removes what an earlier report left in the folder. Call it once the new page stands."""
        if self._index or self._earlier:
            write_atomically({self._folder / _INDEX: msgspec.json.encode(self._index)})
        for path in (self._folder / FOLDER).glob("[0-9a-f]" * 32 + ".[pj][np]g"):
            if f"{FOLDER}/{path.name}" not in self._files:
                path.unlink(missing_ok=True)

    def _why_missing(self, views: SceneViews, method: int, name: str) -> str | None:
        label, images = self._study.methods[method].label, views.images(method, name)
        if not views.view(method, name):
            return f"{label} has no such view."
        if not images:
            return f"The results of {label} do not lead to image files."
        return None if has_images(*images) else f"The image files of {label} were gone when this report was built."

    def _methods(self, view: SelectedView) -> list[int]:
        """Those that have images of the view."""
        return [method for method in self._scenes[view.scene].entries if method not in self.missing[view[:2]]]

    def _make(self, maker: LayerMaker, view: SelectedView, method: int) -> tuple[str, Layers, Files] | None:
        """Also gives the key for the index, which is empty if nothing vouches for the files' content."""
        views = self._scenes[view.scene]
        images, scores = views.images(method, view.view), views.entries[method].result.scores
        assert images and images.view.render
        keys = dict.fromkeys([*(metric.key for metric in image_metrics(self._study)), *scores])
        signatures = [signature for key in keys if key in scores and (signature := scores[key].signature)]
        recipe = repr((__version__, images.view, signatures, self.options.maps)).encode()
        key = bytes_hash(recipe) if images.view.render.hash else ""
        if (layers := self._earlier.get(key)) and all(map(self._is_intact, layers.files())):
            return key, layers, Files()
        try:
            return key, *maker.make(images, signatures)
        except InputError as error:
            self._study.fail(str(error))
            self.missing[view[:2]][method] = f"The images could not be read: {error}"
            return None

    def _is_intact(self, file: str) -> bool:
        path = self._folder / file
        return path.is_file() and file == f"{FOLDER}/{bytes_hash(path.read_bytes())}{path.suffix}"

    def _add(self, view: SelectedView, made: dict[int, tuple[str, Layers, Files]]) -> bool:
        """Whether it fits."""
        new = {file for _, layers, _ in made.values() for file in layers.files()} - self._files
        contents = {file: content for _, _, files in made.values() for file, content in files.items() if file in new}
        size = sum(len(contents[file]) if file in contents else (self._folder / file).stat().st_size for file in new)
        if self.bytes + size > self.options.budget:
            return False
        write_atomically({self._folder / file: content for file, content in contents.items()})
        self._files |= new
        self._index |= {key: layers for key, layers, _ in made.values() if key}
        self.bytes += size
        if made:
            self.layers[view[:2]] = {method: layers for method, (_, layers, _) in made.items()}
        return True


def _read_index(path: Path) -> dict[str, Layers]:
    try:
        return msgspec.json.decode(path.read_bytes(), type=dict[str, Layers])
    except (OSError, ValueError, msgspec.DecodeError):  # then all images are made again
        return {}
