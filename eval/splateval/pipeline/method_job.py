"""One method during a run: collects its outcomes, and concludes once all have come in."""

import math
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from splateval.errors import ImageError, NotApplicableError
from splateval.images.findings.search import FindingSearch
from splateval.images.picture import Picture
from splateval.images.views import ViewReader
from splateval.metrics.metric import Metric
from splateval.pipeline.folder_findings import other_photos
from splateval.pipeline.plan import MethodPlan
from splateval.pipeline.settings import Settings
from splateval.pipeline.work import Outcome, Task
from splateval.scores.findings import Finding
from splateval.scores.numbers import as_float32
from splateval.store.policy import scene_mean
from splateval.words import listing, natural_order

_SMALL_MASK = 0.25  # of the frame
_ABOUT_RENDERS = ("bit-depth", "lossy", "blank-renders", "out-of-range", "rotation-tag")


class MethodJob:
    def __init__(self, plan: MethodPlan, scene: Path, settings: Settings) -> None:
        self.plan, self.result = plan, plan.result
        self._scene, self._settings = scene.absolute(), settings
        self._has_read = False
        self._saw_colour = True  # VMAF reads luma alone, and then the search must be made again in colour
        self._search: FindingSearch | None = None
        self._errors: dict[str, str] = {}
        self._refusals: dict[str, dict[str, str]] = defaultdict(dict)
        self._crashed: set[str] = set()
        self._features: dict[str, dict[str, Any]] = defaultdict(dict)
        self._conclude_if_done()

    @property
    def done(self) -> bool:
        return not self.plan.needs and not self.plan.sequences

    def tasks(self, first_number: int) -> Iterator[Task]:
        """A view that only has to be read is left to the pass over all frames, if one will come."""
        needs = {name: keys for name, keys in self.plan.needs.items() if keys or not self.plan.sequences}
        for number, (name, keys) in enumerate(needs.items(), first_number):
            yield self.task(number, name, keys, self._settings.preparation.luma == "studio")

    def task(self, number: int, name: str, keys: tuple[str, ...], wants_luma: bool) -> Task:
        wants_preview = not self.result.checked and name in self.plan.needs
        stored_luma = wants_luma and self.plan.has_y_planes
        self._saw_colour &= not (wants_preview and stored_luma) or self._settings.preparation.luma is not None
        view = self.result.views[name]
        return Task(number, name, self._scene, view, self.plan.reading, keys, stored_luma, wants_preview)

    def drop_metric(self, key: str, cause: str) -> None:
        """For a metric that cannot run at all."""
        for name, keys in list(self.plan.needs.items()):
            if key in keys:
                self._refusals[key][name] = cause
                self.plan.needs[name] = tuple(other for other in keys if other != key)
                if self.result.checked and not self.plan.needs[name]:
                    del self.plan.needs[name]
        for metric in [metric for metric in self.plan.sequences if metric.key == key]:
            self.receive_sequence(metric, [], Outcome(0, refusals={key: cause}), None)
        self._conclude_if_done()

    def receive(self, name: str, outcome: Outcome, weights: dict[str, Any]) -> None:
        del self.plan.needs[name]
        self._has_read = True
        if outcome.view is None:
            self._errors[name] = str(outcome.error)
        elif self.result.views[name].gt_pixels not in (None, outcome.view.gt_pixels):
            self._errors[name] = f"{name} now decodes to other pixels than its stored scores came from. Give --force."
        else:
            self.result.views[name] = outcome.view
        if outcome.view and outcome.preview:
            self._search = self._search or FindingSearch(list(self.result.views))
            self._search.add(name, outcome.preview, outcome.view.gt_pixels or name)
        for key, value in outcome.scores.items():
            self.result.scores[key].per_view[name] = as_float32(value)
        for key, features in outcome.features.items():
            self._features[key][name] = features
        for key in (*outcome.scores, *outcome.features):
            self._note_origin(key, outcome, weights.get(key))
        self._note_refusals([name], outcome)
        self._conclude_if_done()

    def receive_sequence(self, metric: Metric, values: list[float | None], outcome: Outcome, weights: Any) -> None:
        """`values` has one for each frame, unless `outcome` says why not."""
        self.plan.sequences.remove(metric)
        if outcome.error:
            self._errors[""] = outcome.error
            self.plan.needs.clear()
        if values:
            scores, by_view = self.result.scores[metric.key], zip(self.result.views, values, strict=True)
            scores.per_view = {name: as_float32(value) for name, value in by_view if value is not None}
            scores.mean = scene_mean(scores.per_view.values())
            self._note_origin(metric.key, outcome, weights)
        self._note_refusals(list(self.result.views), outcome)
        self._conclude_if_done()

    def _note_origin(self, key: str, outcome: Outcome, weights: str | None) -> None:
        scores = self.result.scores[key]
        scores.weights, scores.device, scores.versions = weights, outcome.device, outcome.versions

    def _note_refusals(self, names: list[str], outcome: Outcome) -> None:
        self._crashed.update(outcome.crashes)
        for key, cause in (outcome.refusals | outcome.crashes).items():
            self._refusals[key] |= dict.fromkeys(names, cause)

    def _conclude_if_done(self) -> None:
        plan, result = self.plan, self.result
        if not self.done or result.status != "incomplete":
            return
        result.status = "complete"
        if self._has_read and (new := plan.method.new_renders()):
            self._errors[""] = (
                f"new renders appeared while it was scored: {listing(new)}. Wait for the renderer to end."
            )
        if not self._errors and not result.checked:
            self._look_for_findings()
        if self._errors:
            plan.fail([self._errors[name] for name in natural_order(self._errors)])
        else:
            for metric in plan.metrics:
                self._conclude_metric(metric)
            self._remember_acceptance()
        self._features.clear()
        self._search = None

    def _look_for_findings(self) -> None:
        try:
            findings = self._search.findings(self._read) if self._search else []
            if other := other_photos(self.plan.method, self.plan.reading):
                findings = [other, *(finding for finding in findings if finding.name != other.name)]
        except ImageError as error:
            self._errors[""] = str(error)
            return
        views = self.result.views
        if not any(view.gt for view in views.values()):
            findings = [finding for finding in findings if finding.name in _ABOUT_RENDERS]
        if small := {name: view.coverage for name, view in views.items() if (view.coverage or 1) < _SMALL_MASK}:
            share = sum(filter(None, small.values())) / len(small)
            message = f"Masks keep only {share:.1%} of the frame ({listing(small)}). White marks what is scored."
            findings.append(Finding("small-mask", message, tuple(small)))
        self.plan.add_findings(findings)
        self.result.checked = self._saw_colour

    def _read(self, name: str) -> tuple[Picture, Picture]:
        stored_luma = self.plan.has_y_planes and self._settings.preparation.luma == "studio"
        return ViewReader().pictures(self._scene, self.result.views[name], self.plan.reading, stored_luma)

    def _conclude_metric(self, metric: Metric) -> None:
        result, scores, refusals = self.result, self.result.scores[metric.key], self._refusals[metric.key]
        try:
            if len(self._features[metric.key]) == len(result.views):
                value = metric.combine([self._features[metric.key][name] for name in result.views])
                if math.isnan(value):
                    raise NotApplicableError(metric.why_undefined)
                scores.mean = as_float32(value)
            elif len(scores.per_view) == len(result.views):
                scores.mean = scene_mean(scores.per_view.values())
                if scores.mean is None:
                    raise NotApplicableError(f"{metric.key} has infinities of both signs, and no mean.")
        except NotApplicableError as error:
            refusals = dict.fromkeys(result.views, str(error))
        if refusals:
            names = natural_order(refusals)
            where = "" if len(names) == len(result.views) else f" ({listing(names)})"
            is_optional = metric.key in self._settings.optional and metric.key not in self._crashed
            (result.warnings if is_optional else result.failures).append(
                f"no {metric.key}{where}: {refusals[names[0]]}"
            )

    def _remember_acceptance(self) -> None:
        """Only of what was found, so that it cannot hide a slip that comes later."""
        self.result.options.pop("accept", None)
        if accepted := sorted({finding.name for finding in self.result.findings if finding.accepted}):
            self.result.options["accept"] = " ".join(accepted)
