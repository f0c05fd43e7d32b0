"""One method during a run: what it still needs, and what has come in."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any

from msgspec.structs import replace

from splateval.errors import NotApplicableError
from splateval.images.options import Reading
from splateval.metrics.metric import Metric
from splateval.pipeline.inspection import inspect_method, shortened
from splateval.pipeline.settings import Settings
from splateval.pipeline.work import Outcome, Source, Task
from splateval.scenes.model import Method, Scene
from splateval.scores.numbers import as_float32, to_score
from splateval.store.evaluation import FileRecord, MethodRecord, MetricRecord, ViewRecord
from splateval.store.reuse import merged
from splateval.words import listing, natural_order


class MethodJob:
    """`record` holds the requested metrics alone; others are merged in from the disk when it is saved."""

    def __init__(self, scene: Scene, method: Method, settings: Settings, stored: MethodRecord | None) -> None:
        self.name = method.name
        self.reading = Reading(settings.reading.background or scene.background, settings.reading.data_range)
        self.needs: dict[str, tuple[str, ...]] = {}
        self._folder, self._settings = scene.folder, settings
        self._errors: dict[str, str] = {}
        self._refusals: dict[str, dict[str, str]] = defaultdict(dict)
        self._features: dict[str, dict[str, Any]] = defaultdict(dict)
        views, problems = inspect_method(scene, method, settings, stored)
        self.record = MethodRecord("failed" if problems else "incomplete", method.layout, method.source, problems)
        if problems:
            return
        self.record.views, self.record.fewer_views = views, bool(method.absent)
        self.record.metrics = {metric.key: self._blank_record(metric) for metric in settings.metrics}
        if not settings.force:
            self._reuse(stored)
        for name, view in self.record.views.items():
            metrics = self.record.metrics.items()
            if keys := tuple(key for key, m in metrics if (m.mean is None if m.per_set else key not in view.scores)):
                self.needs[name] = keys
        self._finish_if_done()

    def _blank_record(self, metric: Metric) -> MetricRecord:
        signature = self._settings.signature(metric)
        return MetricRecord(
            signature, metric.higher_is_better, metric.decimals, metric.tolerance, metric.unit, bool(metric.reduce)
        )

    def _reuse(self, stored: MethodRecord | None) -> None:
        wanted = self.record.metrics.keys()
        self.record = merged(self.record, stored, self.reading.describe())
        self.record.metrics = {key: self.record.metrics[key] for key in wanted}
        for view in self.record.views.values():
            view.scores = {key: score for key, score in view.scores.items() if key in wanted}

    def drop_metric(self, key: str, cause: str) -> None:
        """For a metric that cannot run at all."""
        for name, keys in list(self.needs.items()):
            if key in keys:
                self._refusals[key][name] = cause
                self.needs[name] = tuple(other for other in keys if other != key)
                if not self.needs[name]:
                    del self.needs[name]
        self._finish_if_done()

    def tasks(self, first_number: int) -> Iterator[tuple[str, Task]]:
        folder = self._folder.absolute()

        def source(file: FileRecord) -> Source:
            return Source(folder / file.path, file.hash)

        for number, (name, keys) in enumerate(self.needs.items(), first_number):
            view = self.record.views[name]
            mask, group = source(view.mask) if view.mask else None, f"{folder}/{name}" if view.canvas else view.gt.hash
            size = view.width, view.height
            yield (
                name,
                Task(number, source(view.render), source(view.gt), mask, view.canvas, size, self.reading, keys, group),
            )

    def receive(self, name: str, outcome: Outcome, weights: dict[str, str | None]) -> None:
        del self.needs[name]
        if outcome.error:
            self._errors[name] = outcome.error
        else:
            self.record.views[name] = _updated(self.record.views[name], outcome)
        for key in (*outcome.scores, *outcome.features):
            metric = self.record.metrics[key]
            metric.weights, metric.device, metric.versions = weights.get(key), outcome.device, outcome.versions
        for key, features in outcome.features.items():
            self._features[key][name] = features
        for key, cause in outcome.refusals.items():
            self._refusals[key][name] = cause
        self._finish_if_done()

    def _finish_if_done(self) -> None:
        record = self.record
        if self.needs or record.status != "incomplete":
            return
        record.status = "failed" if self._errors else "complete"
        record.failures = shortened([self._errors[name] for name in natural_order(self._errors)])
        record.warnings = _view_warnings(record.views)
        for metric in [] if self._errors else self._settings.metrics:
            if len(self._features[metric.key]) == len(record.views):
                self._combine(metric)
            elif {"Infinity", "-Infinity"} <= {view.scores.get(metric.key) for view in record.views.values()}:
                self._refusals[metric.key] = dict.fromkeys(
                    record.views, f"{metric.key} has infinities of both signs, and no mean."
                )
            if refusals := self._refusals[metric.key]:
                names = natural_order(refusals)
                where = "" if len(names) == len(record.views) else f" ({listing(names)})"
                messages = record.warnings if metric.key in self._settings.optional else record.failures
                messages.append(f"no {metric.key}{where}: {refusals[names[0]]}")
        self._features.clear()

    def _combine(self, metric: Metric) -> None:
        try:
            value = metric.combine([self._features[metric.key][name] for name in self.record.views])
            if math.isnan(value):
                raise NotApplicableError(metric.why_undefined)
            self.record.metrics[metric.key].mean = to_score(as_float32(value))
        except NotApplicableError as error:
            self._refusals[metric.key] = dict.fromkeys(self.record.views, str(error))

    def merged_with(self, stored: MethodRecord | None) -> MethodRecord:
        """What to store now. A method that failed its checks keeps all that it had, marked as failed."""
        if not self.record.views:
            return replace(stored, status="failed", failures=self.record.failures) if stored else self.record
        record = merged(self.record, stored, self.reading.describe())
        # A metric that has never given a score here says nothing about a value that another program wrote.
        record.metrics = {
            key: metric for key, metric in record.metrics.items() if metric.device or (stored and key in stored.metrics)
        }
        return record


def _updated(view: ViewRecord, outcome: Outcome) -> ViewRecord:
    return replace(
        view,
        gt_pixels=outcome.gt_pixels,
        reading=outcome.reading,
        shift=outcome.shift,
        coverage=outcome.coverage,
        warnings=outcome.warnings,
        scores=view.scores | {key: to_score(as_float32(value)) for key, value in outcome.scores.items()},
    )


def _view_warnings(views: dict[str, ViewRecord]) -> list[str]:
    affected = defaultdict(list)
    uses = Counter(view.gt_pixels for view in views.values())
    for name, view in views.items():
        for warning in view.warnings:
            affected[warning].append(name)
        if view.gt_pixels and uses[view.gt_pixels] > 1:
            affected["several views have the same ground truth, as in a fly-through"].append(name)
    return [f"{warning} ({listing(names)})" for warning, names in affected.items()]
