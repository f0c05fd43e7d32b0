"""Ranks a column, unless its cells cannot be compared."""

import math

from splateval.scores.comparability import convention_difference, view_difference
from splateval.scores.model import MethodResult
from splateval.scores.numbers import printed
from splateval.study.marks import Mark
from splateval.study.model import UNKNOWN_SCENE, Cell, Column, Method, SceneId, Study
from splateval.words import listing

ANYWAY = "To compare them all the same, give --rank-anyway."
Cells = list[tuple[Method, Cell]]


class Ranker:
    def __init__(self, study: Study, anyway: bool) -> None:
        self._study, self._anyway = study, anyway
        self._unlike: dict[tuple[SceneId, tuple[str, ...]], dict[str, str]] = {}

    def comparable(self, column: Column, cells: Cells) -> bool:
        """Marks the cells whose views differ from the first's, and tells the study what stands in the way."""
        if UNKNOWN_SCENE in column.group.scenes:
            return False
        cells = [(method, cell) for method, cell in cells if cell.value is not None]
        faults = [] if column.quantity.is_cost else self._view_faults(column, cells)
        if len(cells) > 1:
            faults += _convention_faults(column, cells) + _value_faults(column, cells)
        if self._anyway:
            return True
        for fault in faults:
            self._study.fail(f"not ranked: {fault} {ANYWAY}")
        return not faults

    def rank(self, column: Column, cells: Cells) -> None:
        """By the printed values, so that what looks equal ties."""
        info, decimals = column.quantity.info, column.quantity.decimals
        shown = [(float(printed(c.value, decimals(c.value))), m, c) for m, c in cells if c.value is not None]
        if not self.comparable(column, cells) or info.higher_is_better is None or len(shown) < 2:
            return
        shown.sort(key=lambda item: item[0], reverse=info.higher_is_better)
        podium = list(dict.fromkeys(value for value, _, _ in shown))[:3]
        for value, _, cell in shown:
            cell.rank = podium.index(value) + 1 if value in podium else None
        self.note_noise(column, shown[0][1:], shown[1][1:])

    def note_noise(self, column: Column, first: tuple[Method, Cell], second: tuple[Method, Cell]) -> None:
        if not column.quantity.is_cost and within_noise(first[1], second[1]):
            self._study.note(
                f"on {column.group.title}, the {column.heading} gap between {first[0].label} and {second[0].label}"
                " is within the noise of repeated runs."
            )

    def _view_faults(self, column: Column, cells: Cells) -> list[str]:
        faults = []
        for scene in column.group.scenes:
            present = {method.name: (method, cell) for method, cell in cells if scene in method.runs}
            case = scene, tuple(present)
            if case not in self._unlike:
                self._unlike[case] = _unlike_views(scene, [method for method, _ in present.values()])
            for name, fault in self._unlike[case].items():
                present[name][1].mark(Mark.UNLIKE)
                faults.append(fault)
        return faults


def _unlike_views(scene: SceneId, methods: list[Method]) -> dict[str, str]:
    """Files say more or less about their views, so each result is held against the first of every such kind."""
    firsts: dict[tuple[bool, ...], tuple[str, MethodResult]] = {}
    faults = {}
    for method in methods:
        for result in (entry.result for entry in method.runs[scene]):
            for name, first in firsts.values():
                if found := view_difference(first, result):
                    who = f"the runs of {name}" if name == method.name else f"{name} and {method.name}"
                    faults[method.name] = f"on {scene.name}, {who} have {found.message}. Render from the same data."
                    break
            else:
                kind = bool(result.ground_truth), bool(result.views), bool(result.truth_hash)
                firsts.setdefault(kind, (method.name, result))
    return faults


def _convention_faults(column: Column, cells: Cells) -> list[str]:
    first, *others = (entry.result for _, cell in cells for entry in cell.sources)
    if column.quantity.is_cost or not any(convention_difference(first, r, column.quantity.key) for r in others):
        return []
    unknown = [method.name for method, cell in cells if Mark.UNKNOWN in cell.reasons]
    return [
        f"nothing says how the numbers of {listing(unknown)} were computed. Score their renders,"
        " or declare it with --convention 3dgs (or another protocol) or in a config."
    ]


def _value_faults(column: Column, cells: Cells) -> list[str]:
    faults = []
    for method, cell in cells:
        if Mark.STALE in cell.reasons:
            faults.append(f"the {column.quantity.key} of {method.name} is older than its images. Compute it again.")
        for entry in cell.sources:
            if entry.odd_step == "run":
                faults.append(
                    f"{entry.place} ends at step {entry.step}, unlike the other runs. Finish it, choose a step with"
                    " --checkpoint, or give its method a `checkpoint` in the config."
                )
    return faults


def within_noise(a: Cell, b: Cell) -> bool:
    """A two-sided t-test at 95%. A method that ran once is taken to vary as the other does."""
    repeated = [cell for cell in (a, b) if cell.deviation is not None]
    if not repeated or a.value is None or b.value is None:
        return False
    variance = sum((cell.deviation or repeated[0].deviation or 0) ** 2 / max(cell.runs[0], 1) for cell in (a, b))
    gap = a.value - b.value
    if not variance or not math.isfinite(gap):
        return gap == 0
    return p_value(gap / math.sqrt(variance), sum(cell.runs[0] - 1 for cell in repeated)) >= 0.05


def p_value(t: float, freedom: int) -> float:
    """Of Student's t, two-sided. mpmath comes with torch, and loads much faster than SciPy."""
    from mpmath import betainc  # type: ignore[import-untyped]

    return float(betainc(freedom / 2, 0.5, 0, freedom / (freedom + t * t), regularized=True))
