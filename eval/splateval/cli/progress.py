"""The progress bar, and the lines that a run prints as it goes."""

import sys
from contextlib import AbstractContextManager, nullcontext
from typing import Any

from splateval.cli.console import complain, complain_all, inform, say
from splateval.pipeline.evaluate import Listener
from splateval.scores.model import MethodResult, SceneResult
from splateval.scores.statistics import summarise_frames
from splateval.words import counted


class Progress(Listener):
    """One bar for the whole run, and only on a terminal. Names the devices, and each method's number of views."""

    def __init__(self, quiet: bool, names_methods: bool = True) -> None:
        self._quiet, self._names_methods = quiet, names_methods
        self._bar: Any = None
        self._views = self._total_views = 0

    def started(self, views: int, pixels: int) -> None:
        if not self._quiet and sys.stderr and sys.stderr.isatty():
            from tqdm import tqdm

            self._total_views = views
            layout = "{desc} {percentage:3.0f}%|{bar}| {elapsed} elapsed, {remaining} left"
            self._bar = tqdm(total=pixels, desc=f"0/{views} views", bar_format=layout, leave=False, dynamic_ncols=True)

    def advanced(self, views: int, pixels: int) -> None:
        if self._bar is not None and views:
            self._views += views
            self._bar.set_description_str(f"{self._views}/{self._total_views} views", refresh=False)
            self._bar.update(pixels)

    def noted(self, message: str) -> None:
        with self.paused():
            complain("note", message)

    def devices_chosen(self, names: list[str]) -> None:
        self._inform(f"Device: {', '.join(names) or 'none is needed, since all scores are stored'}")

    def finished(self, scene: SceneResult) -> None:
        for method in scene.methods.values():
            if method.views:
                where = f"{scene.path}, method {method.name}" if self._names_methods else scene.path
                self._inform(f"{where}: {describe_views(method)}")

    def _inform(self, line: str) -> None:
        if not self._quiet:
            with self.paused():
                inform(line)

    def paused(self) -> AbstractContextManager[Any]:
        return nullcontext() if self._bar is None else self._bar.external_write_mode()

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()


def describe_views(method: MethodResult) -> str:
    views = method.views.values()
    text = counted(len(views), "frame" if any(view.frame is not None for view in views) else "view")
    if shares := [view.coverage for view in views if view.coverage is not None]:
        text += f", of which the masks keep {sum(shares) / len(shares):.1%}"
    return text


def _worst_frames(method: MethodResult) -> list[str]:
    times = {name: view.time for name, view in method.views.items() if view.time is not None}
    lines = []
    for key, values in method.per_view.items() if times else ():
        found = summarise_frames(values, times, bool(method.scores[key].info.higher_is_better))
        worst = ", ".join(f"{frame['value']:.4g} at {frame['time']:.2f} s" for frame in found["worst_frames"][:3])
        lines.append(f"  {key} has the 5th percentile {found['p5']:.4g}, and is worst with {worst}")
    return lines


class SceneProgress(Progress):
    """Also prints each scene's results in the original's words, and its warnings and errors."""

    def __init__(self, quiet: bool) -> None:
        super().__init__(quiet)
        self._opening = [""]

    def finished(self, scene: SceneResult) -> None:
        super().finished(scene)
        lines = [*self._opening, f"Scene: {scene.path}"]
        self._opening = []
        for method in scene.methods.values():
            width = max(map(len, ["LPIPS", *method.metrics]))
            lines += [f"Method: {method.name}", *(f"  {k:<{width}}: {v:>12.7f}" for k, v in method.metrics.items())]
            lines += [*_worst_frames(method), ""]
        with self.paused():
            if not self._quiet:
                say("\n".join(lines))
            complain_all(warning=scene.messages("warnings"), error=scene.messages("failures"))
