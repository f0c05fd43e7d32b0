"""The main job: from paths to stored results."""

from collections import deque
from collections.abc import Iterable
from contextlib import closing
from typing import Any

from splateval.errors import SplatevalError
from splateval.pipeline.method_job import MethodJob
from splateval.pipeline.scene_job import SceneJob
from splateval.pipeline.settings import PathLike, Settings
from splateval.pipeline.work import Outcome, Recipe, Task, make_batches
from splateval.scenes.walker import find_scenes
from splateval.scores.model import RunResult, SceneResult


class Listener:
    """Hears how a run is going. Work is counted in pixels, since views differ in size."""

    def started(self, views: int, pixels: int) -> None:
        """Not called if there is nothing to score."""

    def advanced(self, views: int, pixels: int) -> None:
        """These were just finished."""

    def noted(self, message: str) -> None:
        """Something that explains a wait."""

    def finished(self, scene: SceneResult) -> None:
        """Called in the order in which the scenes were given."""


def evaluate_paths(paths: Iterable[PathLike], settings: Settings, listener: Listener) -> RunResult:
    scenes = [SceneJob(scene, settings) for scene in find_scenes(paths, settings.split, settings.methods)]
    return Run(scenes, settings, listener).complete()


class Run:
    def __init__(self, scenes: list[SceneJob], settings: Settings, listener: Listener) -> None:
        self._settings, self._listener = settings, listener
        self._unreported = deque(scenes)
        self._result = RunResult([], 0)
        self._owners: list[tuple[SceneJob, MethodJob, str, Task]] = []

    def complete(self) -> RunResult:
        try:
            self._report_finished()
            if self._unreported:
                with closing(self._executor()) as executor:
                    self._score(executor)
        finally:
            for scene in self._unreported:  # after Ctrl-C or a lost device, keep what is finished
                if scene.unsaved:
                    scene.save()
        return self._result

    def _executor(self) -> Any:
        if self._settings.cluster:
            from splateval.pipeline.cluster import ClusterExecutor

            return ClusterExecutor(self._settings.cluster, self._listener.noted)
        from splateval.pipeline.local import LocalExecutor

        return LocalExecutor()

    def _list_tasks(self) -> tuple[Recipe, list[Task]]:
        self._owners = []
        for scene in self._unreported:
            for method in scene.methods:
                self._owners += [(scene, method, name, task) for name, task in method.tasks(len(self._owners))]
        tasks = [task for *_, task in self._owners]
        settings, keys = self._settings, {key for task in tasks for key in task.keys}
        metrics = {metric.key: metric for metric in settings.metrics if metric.key in keys}
        pixels = sum(task.pixels for task in tasks)
        return Recipe(
            metrics, settings.preparation, settings.weights, settings.devices, settings.precision, pixels
        ), tasks

    def _score(self, executor: Any) -> None:
        recipe, tasks = self._list_tasks()
        weights = executor.load(recipe, tasks)
        if unavailable := {key: error for key, error in weights.items() if isinstance(error, SplatevalError)}:
            for method in (method for scene in self._unreported for method in scene.methods):
                for key, error in unavailable.items():
                    method.drop_metric(key, str(error))
            recipe, tasks = self._list_tasks()
        if tasks:
            self._listener.started(len(tasks), recipe.pixels)
            with closing(executor.score(recipe, make_batches(tasks))) as arrivals:
                for outcomes in arrivals:
                    self._receive(outcomes, weights)
        self._report_finished()

    def _receive(self, outcomes: list[Outcome], weights: dict[str, str | None]) -> None:
        for outcome in outcomes:
            scene, method, name, _ = self._owners[outcome.number]
            method.receive(name, outcome, weights)
            scene.unsaved = True
        self._result.views_scored += len(outcomes)
        self._listener.advanced(len(outcomes), sum(self._owners[outcome.number][3].pixels for outcome in outcomes))
        self._report_finished()
        for scene in self._unreported:
            scene.checkpoint()

    def _report_finished(self) -> None:
        while self._unreported and self._unreported[0].done:
            self._result.scenes.append(self._unreported[0].finish())
            self._unreported.popleft()
            self._listener.finished(self._result.scenes[-1])
