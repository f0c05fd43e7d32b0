"""The main job: from paths to stored results."""

from collections import deque
from collections.abc import Iterable
from contextlib import closing
from dataclasses import replace
from typing import Any

from splateval.errors import SplatevalError
from splateval.pipeline.devices import precision_in_effect
from splateval.pipeline.method_job import MethodJob
from splateval.pipeline.options import PathLike
from splateval.pipeline.plan import ScenePlan, plan_scene
from splateval.pipeline.scene_job import SceneJob
from splateval.pipeline.settings import Settings
from splateval.pipeline.work import Outcome, Recipe, SaveMaps, Task, make_batches
from splateval.scenes.layouts import check_split
from splateval.scenes.model import Scene
from splateval.scenes.walker import find_scenes
from splateval.scores.model import RunResult, SceneResult


class Listener:
    """Hears how a run is going. Work is counted in pixels, since views differ in size."""

    def started(self, views: int, pixels: int) -> None:
        """Not called if there is nothing to score."""

    def advanced(self, views: int, pixels: int) -> None:
        """These were just finished."""

    def noted(self, message: str) -> None:
        """Something that explains a wait or a choice."""

    def devices_chosen(self, names: list[str]) -> None:
        """Called once, with no names if nothing has to be computed."""

    def finished(self, scene: SceneResult) -> None:
        """Called in the order in which the scenes were given."""


def evaluate_paths(paths: Iterable[PathLike], settings: Settings, listener: Listener) -> RunResult:
    return Run(scenes_at(paths, settings), settings, listener).complete()


def plan_paths(paths: Iterable[PathLike], settings: Settings) -> Iterable[ScenePlan]:
    """The dry run."""
    settings = _as_computed(settings)
    return (plan_scene(scene, settings) for scene in scenes_at(paths, settings))


def scenes_at(paths: Iterable[PathLike], settings: Settings) -> list[Scene]:
    if "renders" in settings.given:
        check_split(settings.given["renders"], settings.split)
    return find_scenes(paths, settings.search, settings.methods)


def _as_computed(settings: Settings) -> Settings:
    """A CPU that gains nothing from `fast` computes exactly, and the signature says so."""
    if settings.precision == "exact" or settings.given.get("cluster"):
        return settings
    return replace(settings, precision=precision_in_effect(settings.devices, settings.precision))


class Run:
    def __init__(
        self, scenes: list[Scene], settings: Settings, listener: Listener, *, stored: bool = True,
        save_maps: SaveMaps | None = None,
    ) -> None:  # fmt: skip
        self._settings, self._listener, self._save_maps = _as_computed(settings), listener, save_maps
        plans = (plan_scene(scene, self._settings, stored=stored) for scene in scenes)
        self._unreported = deque(SceneJob(plan, self._settings) for plan in plans)
        self._result = RunResult([], 0)
        self._owners: list[tuple[SceneJob, MethodJob, Task]] = []

    def complete(self) -> RunResult:
        for note in dict.fromkeys(note for scene in self._unreported for note in scene.notes):
            self._listener.noted(note)
        try:
            if not all(scene.done for scene in self._unreported):
                with closing(self._executor()) as executor:
                    self._score(executor)
            elif any(not job.result.failures for _, job in self._jobs()):
                self._listener.devices_chosen([])
            self._report_finished()
        finally:
            for scene in self._unreported:  # after Ctrl-C or a lost device, keep what is finished
                if scene.unsaved or scene.done:
                    scene.save()
        return self._result

    def _executor(self) -> Any:
        if address := self._settings.given.get("cluster"):
            from splateval.pipeline.cluster import ClusterExecutor

            return ClusterExecutor(address, self._listener.noted)
        from splateval.pipeline.local import LocalExecutor

        return LocalExecutor(self._listener.noted, self._listener.devices_chosen)

    def _jobs(self) -> list[tuple[SceneJob, MethodJob]]:
        return [(scene, job) for scene in self._unreported for job in scene.methods]

    def _list_tasks(self) -> tuple[Recipe, list[Task]]:
        self._owners = []
        for scene, job in self._jobs():
            self._owners += [(scene, job, task) for task in job.tasks(len(self._owners))]
        tasks = [task for *_, task in self._owners]
        keys = {key for task in tasks for key in task.keys}
        keys |= {metric.key for _, job in self._jobs() for metric in job.plan.sequences}
        settings, pixels = self._settings, sum(task.pixels for task in tasks if task.keys)
        metrics = {metric.key: metric for metric in settings.metrics if metric.key in keys}
        hardware = settings.weights, settings.devices, settings.precision
        return Recipe(metrics, settings.preparation, *hardware, pixels, self._save_maps), tasks

    def _score(self, executor: Any) -> None:
        recipe, tasks = self._list_tasks()
        weights = executor.load(recipe, tasks)
        if unavailable := {key: error for key, error in weights.items() if isinstance(error, SplatevalError)}:
            for _, job in self._jobs():
                for key, error in unavailable.items():
                    job.drop_metric(key, str(error))
            recipe, tasks = self._list_tasks()
        sequences = [(scene, job, metric) for scene, job in self._jobs() for metric in job.plan.sequences]
        frames = [view.width * view.height for _, job, _ in sequences for view in job.result.views.values()]
        self._listener.started(len(tasks) + len(frames), sum(task.pixels for task in tasks) + sum(frames))
        with closing(executor.score(recipe, make_batches(tasks))) as arrivals:
            for outcomes in arrivals:
                self._receive(outcomes, weights)
        for scene, job, metric in sequences:
            from splateval.pipeline.sequences import score_sequence

            score_sequence(job, metric, self._settings, weights[metric.key], self._frame_scored)
            scene.unsaved = True
            self._report_finished()

    def _frame_scored(self, task: Task) -> None:
        self._result.views_scored += 1
        self._listener.advanced(1, task.pixels)

    def _receive(self, outcomes: list[Outcome], weights: dict[str, str | None]) -> None:
        for outcome in outcomes:
            scene, job, task = self._owners[outcome.number]
            job.receive(task.name, outcome, weights)
            scene.unsaved = True
            self._result.views_scored += bool(task.keys)
        self._listener.advanced(len(outcomes), sum(self._owners[outcome.number][2].pixels for outcome in outcomes))
        self._report_finished()
        for scene in self._unreported:
            scene.checkpoint()

    def _report_finished(self) -> None:
        while self._unreported and self._unreported[0].done:
            self._result.scenes.append(self._unreported[0].finish())
            self._unreported.popleft()
            self._listener.finished(self._result.scenes[-1])
