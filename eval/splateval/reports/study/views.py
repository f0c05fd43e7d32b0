"""One scene's views across methods: their scores and their pictures."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from splateval.images.options import Preparation, Reading
from splateval.images.picture import read_picture
from splateval.images.prepare import Pair, prepare
from splateval.reports.study.likeness import counterparts, difference
from splateval.reports.study.model import Quantity, Study
from splateval.reports.study.naming import SceneId
from splateval.results.sources.entry import Entry
from splateval.scenes.methods import find_methods
from splateval.scenes.model import View
from splateval.scenes.training import background_of, training_options


class Shot(NamedTuple):
    """One method's images of one view. The hashes are those of the files that were scored, if they are known."""

    view: View
    reading: Reading
    render_hash: str | None = None
    truth_hash: str | None = None

    def load(self) -> Pair:
        """The images as they were saved, without the crops and masks of the evaluation."""
        render = read_picture(self.view.render, self.reading, self.render_hash)
        truth = None if self.view.canvas else read_picture(self.view.truth, self.reading, self.truth_hash)
        return prepare(*((render, truth) if truth else render.halves()), None, Preparation(center_crop=True))


def displayable(image: np.ndarray, data_range: float) -> np.ndarray:
    """8-bit RGB, from the first three bands."""
    rgb = image[..., [0, 1, 2] if image.shape[2] > 2 else [0, 0, 0]] if image.shape[2] != 3 else image
    return rgb if rgb.dtype == np.uint8 else (rgb * (255 / data_range) + 0.5).clip(0, 255).astype(np.uint8)


class SceneViews:
    """Methods go by their place in the study, and views by their first name. Of several runs, the first counts."""

    def __init__(self, study: Study, scene: SceneId, split: str) -> None:
        self.title, self._split = study.title(scene), split
        self.entries = {place: m.runs[scene][0] for place, m in enumerate(study.methods) if scene in m.runs}
        first = next((entry for entry in self.entries.values() if entry.view_names()), None)
        self._own_names: dict[int, dict[str, str]] = {}
        for place, entry in self.entries.items():
            known = dict(counterparts(first, entry)) if first else {}
            matched = set(known.values())
            self._own_names[place] = {name: name for name in entry.view_names() if name not in matched} | known
        everywhere = (name for names in self._own_names.values() for name in names)
        self.names = list(dict.fromkeys([*(first.view_names() if first else ()), *everywhere]))

    def scores(self, method: int, key: str) -> dict[str, float]:
        measure, own = self.entries[method].measures.get(key), self._own_names[method]
        values = measure.per_view if measure else {}
        return {name: values[own[name]] for name in self.names if own.get(name) in values}

    def peers(self, method: int, key: str) -> list[int]:
        """The methods whose values of `key` can be set against this one's, itself included."""

        def convention(entry: Entry) -> str | None:
            return (entry.measures[key].signature or entry.origin) if key in entry.measures else None

        ours = self.entries[method]
        return [p for p, e in self.entries.items() if convention(e) == convention(ours) and not difference(e, ours)]

    def spreads(self, quantity: Quantity) -> dict[str, float]:
        """How far the methods lie apart on each view."""
        scores = [self.scores(method, quantity.key) for method in self.entries]
        values = {name: [of_method[name] for of_method in scores if name in of_method] for name in self.names}
        return {name: max(v) - min(v) if max(v) > min(v) else 0 for name, v in values.items() if len(v) > 1}

    def shots(self, name: str) -> dict[int, Shot]:
        """Of the methods whose images are still there."""
        found = {method: self._shot(method, own[name]) for method, own in self._own_names.items() if name in own}
        return {
            m: shot for m, shot in found.items() if shot and shot.view.render.is_file() and shot.view.truth.is_file()
        }

    def _shot(self, method: int, name: str) -> Shot | None:
        entry = self.entries[method]
        if entry.model is None or name not in entry.views:
            return self._unrecorded[method].get(name)
        record = entry.views[name]
        view = View(name, entry.model / record.render.path, entry.model / record.gt.path, record.canvas)
        return Shot(view, Reading.from_description(record.reading), record.render.hash, record.gt.hash)

    @cached_property
    def _unrecorded(self) -> dict[int, dict[str, Shot]]:
        """Another program's results name no files, so those in the usual places stand in."""
        found: dict[int, dict[str, Shot]] = {place: {} for place in self.entries}
        for place, entry in self.entries.items():
            if entry.model and not entry.views:
                reading = Reading(background_of(training_options(entry.model)))
                for method in (m for m in find_methods(entry.model, self._split) if m.name == entry.name):
                    found[place] = {view.name: Shot(view, reading) for view in method.views}
        return found


def leading_quantity(study: Study) -> Quantity:
    """The metric by which views are chosen: the perceptual one if there is one."""
    metrics = [q for q in study.quantities if not q.is_cost and q.kind.higher_is_better is not None]
    return next((q for q in metrics if q.key.startswith("LPIPS")), (metrics or study.quantities)[0])
