"""Ranks a column, unless its cells cannot be compared."""

import math
from itertools import combinations

from splateval.present.tables.model import Cell, Column
from splateval.scores.comparability import difference
from splateval.scores.numbers import printed
from splateval.study.model import Method, Study
from splateval.study.naming import SceneId
from splateval.words import listing

ANYWAY = "To compare them all the same, give --rank-anyway."


class Ranker:
    """Knows which methods saw different views on which scenes."""

    def __init__(self, study: Study, anyway: bool) -> None:
        self._study, self._anyway = study, anyway
        self._conflicts = {scene: self._find_conflicts(scene) for scene in study.scenes}

    def _find_conflicts(self, scene: SceneId) -> dict[tuple[str, str], str]:
        runs = [(method.name, entry) for method in self._study.methods for entry in method.runs.get(scene, [])]
        pairs = combinations(runs, 2)
        return {
            (first, second): found.message
            for (first, a), (second, b) in pairs
            if (found := difference(a.result, b.result))
        }

    def comparable(self, column: Column, cells: list[tuple[Method, Cell]]) -> bool:
        """Marks the cells that stand apart from the first, and says why."""
        present = {method.name: cell for method, cell in cells if cell.value is not None}
        if column.quantity.is_cost:
            return True
        faults: list[str] = []
        apart: set[str] = set()
        for scene in column.group.scenes:
            for (first, second), cause in self._conflicts.get(scene, {}).items():
                if first in present and second in present and first not in apart - {second}:
                    present[second].unlike = True
                    apart.add(second)
                    who = f"the runs of {first}" if first == second else f"{first} and {second}"
                    faults.append(f"on {scene.name}, {who} have {cause}. Render them from the same data.")
        if len({convention for cell in present.values() for convention in cell.conventions}) > 1 and len(present) > 1:
            unknown = [name for name, cell in present.items() if cell.unknown]
            if unknown:
                faults.append(
                    f"nothing says how the numbers of {listing(unknown)} were computed. Score their renders,"
                    " or declare it with --convention 3dgs (or another protocol) or in a config."
                )
        for fault in [] if self._anyway else faults:
            self._study.fail(f"not ranked: {fault} {ANYWAY}")
        return self._anyway or not faults

    def rank(self, column: Column, cells: list[tuple[Method, Cell]]) -> None:
        """By the printed values, so that what looks equal ties."""
        kind = column.quantity.info
        shown = [(float(printed(c.value, kind.decimals)), m, c) for m, c in cells if c.value is not None]
        shown = [item for item in shown if not math.isnan(item[0])]
        if not self.comparable(column, cells) or kind.higher_is_better is None or len(shown) < 2:
            return
        shown.sort(key=lambda item: item[0], reverse=kind.higher_is_better)
        podium = list(dict.fromkeys(value for value, _, _ in shown))[:3]
        for value, _, cell in shown:
            cell.rank = podium.index(value) + 1 if value in podium else None
        (_, best, first), (_, next_best, second) = shown[:2]
        if not column.quantity.is_cost and within_noise(first, second):
            self._study.note(
                f"on {column.group.title}, the {column.heading} gap between {best.label} and {next_best.label}"
                " is within the noise of repeated runs."
            )


def within_noise(a: Cell, b: Cell) -> bool:
    """A t-test at 95%. A method that ran once is taken to vary as the other does."""
    repeated = [cell for cell in (a, b) if cell.deviation is not None]
    if not repeated or a.value is None or b.value is None:
        return False
    spreads = [(cell.deviation or repeated[0].deviation or 0) ** 2 / cell.runs[0] for cell in (a, b)]
    freedom = sum(cell.runs[0] - 1 for cell in repeated)
    return abs(a.value - b.value) <= student_95(freedom) * math.sqrt(sum(spreads))


def student_95(freedom: int) -> float:
    """The two-sided critical value of t. From 6 on, by the Cornish-Fisher expansion."""
    if freedom < 6:
        return (12.706, 4.303, 3.182, 2.776, 2.571)[freedom - 1]
    return 1.96 + 2.3723 / freedom + 2.8225 / freedom**2 + 2.5558 / freedom**3
