"""The image folder of a report: what fits into the budget, and why the rest is missing."""

import math
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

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
_SHARE_OF_WORST_VIEWS = 0.75  # of the budget, so that some views have all methods and their maps


class _Wish(NamedTuple):
    view: SelectedView
    methods: list[int]
    with_maps: bool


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
        self._whole: set[tuple[int, str]] = set()
        self._earlier = _read_index(folder / _INDEX)
        self._index: dict[str, Layers] = {}
        for scene, views in enumerate(scenes):
            for name in views.names:
                reasons = {method: self._why_missing(views, method, name) for method in views.entries}
                self.missing[scene, name] = {method: reason for method, reason in reasons.items() if reason}

    def fill(
        self, selected: list[SelectedView], worst: list[SelectedView], advanced: Callable[[float], object]
    ) -> None:
        """Takes views in their order. `advanced` is told the share of the work that is done.

        A whole view of many methods is large. So each of `worst` first gets its own method's images, without maps.
        """
        wholes = [_Wish(view, methods, True) for view in selected if (methods := self._methods(view))]
        singles = [_Wish(view, [view.method], False) for view in worst if view.method in self._methods(view)]
        maker = LayerMaker(self.options, sum(len(wish.methods) for wish in wholes))
        budget = self.options.budget

        def take(wishes: list[_Wish], limit: float) -> None:
            for _ in self._take(maker, wishes, limit):
                advanced(min(max(len(self._whole) / len(wholes), self.bytes / budget), 1))

        if 0 < budget < math.inf:
            take(singles, budget * _SHARE_OF_WORST_VIEWS)
        if budget:
            take(wholes, budget)
            take([wish for wish in singles if wish.view.method not in self.layers.get(wish.view[:2], ())], budget)
        if len(self._whole) < len(wholes):
            partial = len(self.layers.keys() - self._whole)
            more = f", and of {partial} more for the methods that are worst there" if partial else ""
            self._study.note(
                f"the budget of {budget / 1e6:g} MB holds all images of {len(self._whole)} of {len(wholes)} views"
                f"{more}. `report` takes more with --budget or --all-views."
            )

    def _take(self, maker: LayerMaker, wishes: list[_Wish], limit: float) -> Iterator[None]:
        """Leaves a scene at its first wish that does not fit. Yields after each batch."""
        threads = min(usable_cores(), _MOST_THREADS)
        # Threads that work on different frames of a video would make its decoder seek back.
        has_video = any(view.frame for entry in self._study.entries() for view in entry.result.views.values())
        batch = 1 if has_video else math.ceil(threads / max((len(wish.methods) for wish in wishes), default=1))
        full: set[int] = set()
        with ThreadPoolExecutor(threads) as pool:
            for start in range(0, len(wishes), batch):
                current = [wish for wish in wishes[start : start + batch] if wish.view.scene not in full]
                jobs = [{m: pool.submit(self._make, maker, wish, m) for m in wish.methods} for wish in current]
                for wish, futures in zip(current, jobs, strict=True):
                    made = {method: result for method, future in futures.items() if (result := future.result())}
                    if not self._add(wish, made, limit):
                        full.add(wish.view.scene)
                yield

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

    def _make(self, maker: LayerMaker, wish: _Wish, method: int) -> tuple[str, Layers, Files] | None:
        """Also gives the key for the index, which is empty if nothing vouches for the files' content."""
        view, views = wish.view, self._scenes[wish.view.scene]
        if method in self.missing[view[:2]]:
            return None
        images, scores = views.images(method, view.view), views.entries[method].result.scores
        assert images and images.view.render
        keys = dict.fromkeys([*(metric.key for metric in image_metrics(self._study)), *scores])
        signatures = [signature for key in keys if key in scores and (signature := scores[key].signature)]
        recipe = repr((__version__, images.view, signatures, self.options.maps)).encode()
        key = bytes_hash(recipe) if images.view.render.hash else ""
        layers = self._earlier.get(key)
        if layers and not wish.with_maps:
            layers = msgspec.structs.replace(layers, maps=[])
        if layers and bool(layers.maps) == wish.with_maps and all(map(self._is_intact, layers.files())):
            return key, layers, Files()
        try:
            return key, *maker.make(images, signatures, wish.with_maps)
        except InputError as error:
            self._study.fail(str(error))
            self.missing[view[:2]][method] = f"The images could not be read: {error}"
            return None

    def _is_intact(self, file: str) -> bool:
        path = self._folder / file
        return path.is_file() and file == f"{FOLDER}/{bytes_hash(path.read_bytes())}{path.suffix}"

    def _add(self, wish: _Wish, made: dict[int, tuple[str, Layers, Files]], limit: float) -> bool:
        """Whether it fits."""
        new = {file for _, layers, _ in made.values() for file in layers.files()} - self._files
        contents = {file: content for _, _, files in made.values() for file, content in files.items() if file in new}
        size = sum(len(contents[file]) if file in contents else (self._folder / file).stat().st_size for file in new)
        if self.bytes + size > limit:
            return False
        write_atomically({self._folder / file: content for file, content in contents.items()})
        self._files |= new
        self._index |= {key: layers for key, layers, _ in made.values() if key}
        self.bytes += size
        for method, (_, layers, _) in made.items():
            self.layers.setdefault(wish.view[:2], {})[method] = layers
        if wish.with_maps:
            self._whole.add(wish.view[:2])
        return True


def _read_index(path: Path) -> dict[str, Layers]:
    try:
        return msgspec.json.decode(path.read_bytes(), type=dict[str, Layers])
    except (OSError, ValueError, msgspec.DecodeError):  # then all images are made again
        return {}
