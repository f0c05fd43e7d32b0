"""Settles from evidence what no file records: the world that a model lies in, its axes, and antialiasing."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from splateval.scenes.cameras.dataset import DatasetView
from splateval.scenes.cameras.worlds import HALF_TURNS, World
from splateval.splats.evidence import FITS, FITS_WELL, Agreement, Fit, fit, fits_better, is_flat, shows_antialiasing
from splateval.splats.rasterizer import Rasterizer
from splateval.splats.record import Settings
from splateval.splats.rules import Rules


class Evidence:
    """Images that the model's renders should look like. They are loaded when asked for, and flat ones are left out."""

    def __init__(self, name: str, load: Callable[[], list[tuple[DatasetView, np.ndarray]]]) -> None:
        self.name, self._load = name, load

    @cached_property
    def pairs(self) -> list[tuple[DatasetView, np.ndarray]]:
        return [(view, image) for view, image in self._load() if not is_flat(image)]


class Known(NamedTuple):
    """A setting, and the words that say how it is known."""

    value: bool
    reason: str


@dataclass
class Settler:
    """Holds the defaults until evidence speaks clearly against them. `notes` say what was settled, and how.

    `follows_gsplat` chooses the rasteriser. Until it is set, gsplat's is used in a trainer's world.
    """

    rasterizer: Rasterizer
    rules: Rules
    world: World
    follows_gsplat: bool | None = None
    notes: list[str] = field(default_factory=list)
    _fits: dict[tuple[Evidence, Settings], Fit] = field(default_factory=dict)

    @property
    def settings(self) -> Settings:
        return self._settings(self.world, self.rules)

    def fit(self, evidence: Evidence, world: World | None = None) -> Fit:
        # A filter changes too little to matter here, so that one measurement serves before and after it is settled.
        key = evidence, self._settings(world or self.world, self.rules.with_filter("none"))
        if key not in self._fits:
            settings = self._settings(world or self.world, self.rules)
            renders = [self._render(view, settings) for view, _ in evidence.pairs]
            self._fits[key] = fit(renders, [image for _, image in evidence.pairs])
        return self._fits[key]

    def settle_world(self, evidence: Sequence[Evidence], others: Callable[[], list[World]], is_export: bool) -> None:
        """The first evidence that the model fits in any world decides. `others` are the trainers' worlds."""
        for item in evidence:
            if item.pairs and self._choose_world(item, others, is_export):
                reason = f"which fits {item.name}"
                break
        else:
            reason = "since nothing shows otherwise"
        if self.world.trainer:
            self.notes.append(f"World: normalised as by {self.world.trainer}, {reason}.")
        if self.world.axes:
            self.notes.append(f"Axes: {self.world.axes} negated, {reason}.")
        elif is_export:
            self.notes.append(f"Axes: the file's own, {reason}.")

    def _choose_world(self, evidence: Evidence, others: Callable[[], list[World]], is_export: bool) -> bool:
        def score(world: World) -> float:
            return self.fit(evidence, world).in_place

        def challenge(worlds: list[World], holder: World) -> World:
            leader = max(worlds, key=score)
            return leader if fits_better(score(leader), score(holder)) else holder

        start = best = self.world
        if is_export:
            best = challenge([start.turned(HALF_TURNS[1])], best)
        if score(best) < FITS_WELL:
            turns = HALF_TURNS[:2] if is_export else HALF_TURNS[:1]
            worlds = [start.turned(axes) for axes in HALF_TURNS] + [w.turned(axes) for axes in turns for w in others()]
            best = challenge(worlds, best)
        if score(best) < FITS:
            return False
        self.world = best
        return True

    def settle_rasteriser(self, evidence: Evidence) -> None:
        """For a model that the original code may not have trained. The two differ most in the principal point."""
        default = self.settings.rules.principal_point
        errors = {}
        for choice in (default, not default):
            self.follows_gsplat, errors[choice] = choice, Agreement()
            for view, image in evidence.pairs:
                errors[choice].add(self._render(view, self.settings), image)
        is_other = errors[not default].psnr > errors[default].psnr + 1
        self.follows_gsplat = default != is_other
        name = (
            "gsplat's, with the principal point" if self.follows_gsplat else "the original, without the principal point"
        )
        if is_other or default:
            self.notes.append(f"Rasteriser: {name}{f', which fits {evidence.name} better' if is_other else ''}.")

    def antialiasing_in(self, evidence: Evidence) -> Known | None:
        """Every view must tell the same."""
        plain, antialiased = (self._settings(self.world, self.rules.with_filter(f)) for f in ("none", "antialiased"))
        answers = set()
        for view, image in evidence.pairs:
            render = self._render(view, plain)
            answer = shows_antialiasing(render, self._render(view, antialiased), image)
            answers.add(answer if fit([render], [image]).in_place >= FITS_WELL else None)
            if None in answers or len(answers) > 1:
                return None
            if not answer:  # the default stays, whatever the other views tell
                break
        return Known(bool(answers.pop()), f"as {evidence.name} show") if answers else None

    def set_antialiasing(self, known: Known | None, mip_kernel_size: float | None) -> None:
        """With a kernel size, the model is Mip-Splatting's."""
        value, reason = known or Known(False, "since nothing shows that the model needs it")
        if value and mip_kernel_size is not None:
            self.rules = self.rules.with_filter("mip", mip_kernel_size)
            self.notes.append(f"Antialiasing: Mip-Splatting's, with kernel size {mip_kernel_size:g}, {reason}.")
        else:
            self.rules = self.rules.with_filter("antialiased" if value else "none")
            self.notes.append(f"Antialiasing: {'on' if value else 'off'}, {reason}.")

    def _render(self, view: DatasetView, settings: Settings) -> np.ndarray:
        return view.finish(self.rasterizer.render_view(view, settings))

    def _settings(self, world: World, rules: Rules) -> Settings:
        follows_gsplat = bool(world.trainer) if self.follows_gsplat is None else self.follows_gsplat
        if follows_gsplat:
            rules = rules.as_gsplat()
        elif world.trainer:
            rules = replace(rules, near=rules.near * world.scale)
        return Settings(rules, tuple(map(tuple, world.transform.tolist())), world.trainer, world.axes)
