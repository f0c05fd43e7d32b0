"""One scene's views across methods: their scores and their pictures."""

from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np

from splateval.images.options import Reading
from splateval.images.prepare import Pair
from splateval.images.views import has_images, read_view
from splateval.scenes.layouts import parse_panels
from splateval.scenes.methods import Search, find_methods
from splateval.scenes.model import Method, View
from splateval.scenes.training import background_of, training_options
from splateval.scores.comparability import counterparts, difference
from splateval.scores.model import FileRecord, ViewResult
from splateval.scores.numbers import mean
from splateval.store.readers.entry import Entry
from splateval.study.model import Quantity, SceneId, Study


class ViewImages(NamedTuple):
    """One method's images of one view."""

    scene: Path
    view: ViewResult

    def load(self) -> Pair:
        """The images as they were saved, without the crops and masks of the evaluation."""
        return read_view(self.scene, self.view)


def displayable(image: np.ndarray, data_range: float) -> np.ndarray:
    """8-bit RGB, from the first three bands."""
    rgb = image[..., [0, 1, 2] if image.shape[2] > 2 else [0, 0, 0]] if image.shape[2] != 3 else image
    return rgb if rgb.dtype == np.uint8 else (rgb * (255 / data_range) + 0.5).clip(0, 255).astype(np.uint8)


class SceneViews:
    """Methods go by their place in the study, and views by their first name. Images are those of the first run."""

    def __init__(self, study: Study, scene: SceneId, split: str) -> None:
        self.title, self._split = study.title(scene), split
        self.runs = {place: method.runs[scene] for place, method in enumerate(study.methods) if scene in method.runs}
        self.entries = {place: runs[0] for place, runs in self.runs.items()}
        first = next((entry for entry in self.entries.values() if entry.result.views), None)
        self._own_names = {place: [_own_names(first, entry) for entry in runs] for place, runs in self.runs.items()}
        everywhere = (name for names in self._own_names.values() for name in names[0])
        self.names = list(dict.fromkeys([*(first.result.views if first else ()), *everywhere]))

    def scores(self, method: int, key: str) -> dict[str, float]:
        """Each view's mean over the method's runs, as in the tables."""
        runs = []
        for entry, own_names in zip(self.runs[method], self._own_names[method], strict=True):
            values = entry.result.scores[key].per_view if key in entry.result.scores else {}
            runs.append({name: values[own] for name, own in own_names.items() if own in values})
        return {name: mean([run[name] for run in runs]) for name in self.names if all(name in run for run in runs)}

    def view(self, method: int, name: str) -> ViewResult | None:
        """What the method's first run recorded of a view, if it has that view."""
        return self.entries[method].result.views.get(self._own_names[method][0].get(name, ""))

    def peers(self, method: int, key: str) -> list[int]:
        """The methods whose values of `key` can be set against this one's, itself included."""
        ours = self.entries[method].result
        having = {place: entry.result for place, entry in self.entries.items() if key in entry.result.scores}
        return [place for place, result in having.items() if method in having and not difference(result, ours, key)]

    def spreads(self, quantity: Quantity) -> dict[str, float]:
        """How far the methods lie apart on each view."""
        scores = [self.scores(method, quantity.key) for method in self.entries]
        values = {name: [of_method[name] for of_method in scores if name in of_method] for name in self.names}
        return {name: max(v) - min(v) if max(v) > min(v) else 0 for name, v in values.items() if len(v) > 1}

    def shots(self, name: str) -> dict[int, ViewImages]:
        """Of the methods whose images are still there."""
        found = {method: self.images(method, name) for method in self.entries}
        return {method: images for method, images in found.items() if images and has_images(*images)}

    def images(self, method: int, name: str) -> ViewImages | None:
        """None if the method has no such view, or its results lead to no files. The files may be gone."""
        model, view = self.entries[method].model, self.view(method, name)
        if model and view and view.render:
            return ViewImages(model, view)
        return self._unrecorded[method].get(self._own_names[method][0][name]) if view else None

    @cached_property
    def _unrecorded(self) -> dict[int, dict[str, ViewImages]]:
        """Another program's results name no files, so those in the usual places stand in."""
        found: dict[int, dict[str, ViewImages]] = {place: {} for place in self.entries}
        for place, entry in self.entries.items():
            if entry.model and not entry.result.source:
                reading = Reading(background_of(training_options(entry.model)))
                for method in (m for m in find_methods(entry.model, Search(self._split)) if m.name == entry.name):
                    found[place] = {
                        view.name: ViewImages(entry.model, _as_stored(view, method, reading)) for view in method.views
                    }
        return found


def _own_names(first: Entry | None, entry: Entry) -> dict[str, str]:
    """The entry's name for each of its views, by the name that the first entry has for it."""
    known = counterparts(first.result, entry.result) if first else {}
    matched = set(known.values())
    return {name: name for name in entry.result.views if name not in matched} | known


def _as_stored(view: View, method: Method, reading: Reading) -> ViewResult:
    render, truth = (FileRecord(str(path.absolute()), 0, "") for path in (view.render, view.truth or view.render))
    panels = parse_panels(method.layout.panels, method.layout.panel_gap) if method.layout.panels else None
    return ViewResult(render=render, gt=truth, panels=panels, reading=reading.describe())


def leading_quantity(study: Study) -> Quantity:
    """The metric by which views are chosen: the perceptual one if there is one."""
    metrics = [q for q in study.quantities if not q.is_cost and q.info.higher_is_better is not None]
    return next((q for q in metrics if q.key.startswith("LPIPS")), (metrics or study.quantities)[0])
