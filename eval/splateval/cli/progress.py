"""The progress bar, and the lines that a run prints as it goes."""

import sys
import time
from contextlib import AbstractContextManager, nullcontext
from typing import Any

from splateval.cli.console import complain, complain_all, say
from splateval.pipeline.evaluate import Listener
from splateval.scores.model import SceneResult


class Progress(Listener):
    """One bar for the whole run, and only on a terminal."""

    def __init__(self, quiet: bool) -> None:
        self._quiet = quiet
        self._bar: Any = None
        self._views = self._total_views = 0
        self._origin: tuple[float, int] | None = None

    def started(self, views: int, pixels: int) -> None:
        if not self._quiet and sys.stderr.isatty():
            from tqdm import tqdm

            self._total_views = views
            layout = "{desc} {percentage:3.0f}%|{bar}| {elapsed} elapsed{postfix}"
            self._bar = tqdm(total=pixels, desc=f"0/{views} views", bar_format=layout, leave=False, dynamic_ncols=True)

    def advanced(self, views: int, pixels: int) -> None:
        if self._bar is not None and views:
            now = time.monotonic()
            # The first batch also paid for start-up, so the pace is measured from its end.
            self._origin = self._origin or (now, self._bar.n + pixels)
            since, done = now - self._origin[0], self._bar.n + pixels - self._origin[1]
            self._views += views
            self._bar.set_description_str(f"{self._views}/{self._total_views} views", refresh=False)
            if done:
                left = (self._bar.total - self._bar.n - pixels) * since / done
                self._bar.set_postfix_str(f"{self._bar.format_interval(left)} left", refresh=False)
            self._bar.update(pixels)

    def noted(self, message: str) -> None:
        with self.paused():
            complain("note", message)

    def paused(self) -> AbstractContextManager[Any]:
        return nullcontext() if self._bar is None else self._bar.external_write_mode()

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()


class SceneProgress(Progress):
    """Also prints each scene's warnings and errors, and with `values` its results in the original's words."""

    def __init__(self, quiet: bool, values: bool) -> None:
        super().__init__(quiet)
        self._values = values and not quiet
        self._opening = [""]

    def finished(self, scene: SceneResult) -> None:
        lines = [*self._opening, f"Scene: {scene.path}"]
        self._opening = []
        for method in scene.methods.values():
            width = max(map(len, ["LPIPS", *method.metrics]))
            lines += [f"Method: {method.name}", *(f"  {k:<{width}}: {v:>12.7f}" for k, v in method.metrics.items()), ""]
        with self.paused():
            if self._values:
                say("\n".join(lines))
            complain_all(warning=scene.messages("warnings"), error=scene.messages("failures"))
