"""Which checkpoint of each run counts, and which runs end at another than the rest."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from statistics import multimode

from splateval.errors import InputError
from splateval.store.readers.entry import Entry
from splateval.study.model import Placement, Study
from splateval.words import listing


def rounded(step: int) -> int:
    """gsplat and nerfstudio count steps from zero."""
    return step + 1 if step % 10 == 9 else step


def at_checkpoint(placements: list[Placement], wanted: int | str) -> list[Placement]:
    """A last checkpoint that failed is still the last: an earlier one never stands in for it."""
    if isinstance(wanted, int):
        return [p for p in placements if p.entry.step is None or wanted in (p.entry.step, rounded(p.entry.step))]
    if wanted == "all":
        return placements
    last: dict[object, int] = {}
    for placement in placements:
        if placement.entry.step is not None and not placement.entry.pending:
            last[_run(placement)] = max(last.get(_run(placement), 0), placement.entry.step)
    return [p for p in placements if p.entry.step in (None, last.get(_run(p), p.entry.step))]


def _run(placement: Placement) -> tuple[object, ...]:
    return placement.entry.place, placement.method, placement.dataset, placement.scene, placement.run


def check_exists(placements: list[Placement], wanted: int | str) -> None:
    steps = sorted({p.entry.step for p in placements if p.entry.step is not None and not p.entry.pending})
    if isinstance(wanted, int) and wanted not in (*steps, *map(rounded, steps)):
        raise InputError(f"no run has the checkpoint {wanted}. There are: {listing(map(str, steps), 12) or 'none'}.")


def mark_odd_steps(study: Study, declared: Collection[str], steps_elsewhere: Counter[tuple[str, int]]) -> None:
    """Within each dataset, a run is odd if its method went further on another scene, or else if the rest differ.

    A method that ends at its step in two runs or more is taken to be meant that way. `steps_elsewhere` counts them.
    """
    datasets: dict[str, dict[str, list[Entry]]] = defaultdict(lambda: defaultdict(list))
    for method in (method for method in study.methods if method.name not in declared):
        for scene, runs in method.runs.items():
            datasets[scene.dataset][method.name] += [entry for entry in runs if entry.step is not None]
    for by_method in datasets.values():
        own = {name: _usual(rounded(entry.step or 0) for entry in runs) for name, runs in by_method.items() if runs}
        usual = _usual(own.values()) if own else None
        for name, step in own.items():
            for entry in by_method[name]:
                if rounded(entry.step or 0) != step:
                    entry.odd_step = "run"
                elif step != usual:
                    entry.odd_step = "method" if steps_elsewhere[name, step] > 1 else "run"
    odd = [f"{e.step} for {m.name}" for m in study.methods for e in m.entries() if e.odd_step]
    if odd:
        study.note(f"this mixes checkpoints: {listing(dict.fromkeys(odd))}. Choose one with --checkpoint.")


def _usual(steps: Iterable[int]) -> int:
    """The most frequent, and of those the latest."""
    return max(multimode(steps))
