"""Collects the previews of one method, and says what they show."""

import heapq
from collections import defaultdict
from collections.abc import Iterable, Sequence
from statistics import median

import numpy as np

from splateval.images.findings.arrangement import TAG_REMEDY, explain_sizes, rearrangements
from splateval.images.findings.background import background_slips
from splateval.images.findings.depth import DarkTruths, one_sided_depths
from splateval.images.findings.fit import Fit, as_fractions, mean_square, pooled, variance
from splateval.images.findings.gamma import gamma_slips
from splateval.images.findings.pairing import (
    distances_between,
    find_partners,
    fits_no_other_view,
    pairing_slip,
)
from splateval.images.findings.panels import panel_slip
from splateval.images.findings.placeholder import is_placeholder, placeholder_finding
from splateval.images.findings.preview import GRID, Preview
from splateval.images.findings.slip import Reader, Slip, describe
from splateval.scores.findings import Finding
from splateval.words import listing

__all__ = ["FindingSearch", "explain_sizes"]

# A slip makes a view fit badly, so only the worst views are searched for one.
_MOST_SUSPECTS, _MOST_CANVASES = 64, 3
# Beyond this many views, their thumbnails are smaller.
_MANY_VIEWS = 8192
# In smaller images, a rearranged render can fit by chance.
_LEAST_SIDE = 12

_FACTS = {
    "lossy": "The renders were saved with lossy compression, which changes their scores ({}). Save them as PNG.",
    "identical": "Renders equal their ground truth, so PSNR is infinite ({}).",
    "blank-renders": "Renders are blank: they have one flat colour ({}).",
    "blank-gt": "The ground truth is blank: it has one flat colour ({}).",
    "repeated-gt": "Several views have the same ground truth ({}).",
    "rotation-tag": "A rotation tag is ignored, and pixels are compared in stored order ({}).",
    "out-of-range": "Some values lie outside the data range, and are scored as they are ({})."
    " Clamp the renders, or mask pixels that have no data.",
}


class FindingSearch:
    """`names` are the method's views in order. They may be added in any order, and some may be left out."""

    def __init__(self, names: Sequence[str]) -> None:
        self._names = list(names)
        self._places = {name: place for place, name in enumerate(names)}
        self._block = 2 if len(names) <= _MANY_VIEWS else 4
        self._thumbnails = np.zeros((2, len(names), GRID // self._block, GRID // self._block), np.uint8)
        self._has_thumbnail = np.zeros(len(names), bool)
        self._suspects: list[tuple[float, str, Preview]] = []
        self._facts: dict[str, set[str]] = defaultdict(set)
        self._by_truth: dict[str, list[str]] = defaultdict(list)
        self._dark_truths = DarkTruths()

    def add(self, name: str, preview: Preview, gt_pixels: str) -> None:
        for fact in preview.facts:
            self._facts[fact].add(name)
        self._by_truth[gt_pixels].append(name)
        self._dark_truths.add(name, preview)
        if min(preview.size) < _LEAST_SIDE:
            return
        saved, place = as_fractions(preview.saved), self._places[name]
        grey = pooled((saved.reshape(-1, 3) @ np.full(3, 85, np.float32)).reshape(2, GRID, GRID, 1), self._block)
        self._thumbnails[:, place], self._has_thumbnail[place] = grey[..., 0].clip(0, 255) + 0.5, True
        render, truth = saved if preview.scored is None else as_fractions(preview.scored)
        keep = heapq.heappush if len(self._suspects) < _MOST_SUSPECTS else heapq.heappushpop
        keep(self._suspects, (mean_square(render - truth), name, preview))

    def findings(self, read: Reader) -> list[Finding]:
        """`read` gives the render and ground truth of a view as they were given to `preview_of`."""
        found = self._wrong_panels(read) or self._slips(read)
        repeated = {name for names in self._by_truth.values() if len(names) > 1 for name in names}
        facts = self._facts | {"repeated-gt": repeated}
        for name, message in _FACTS.items():
            if views := self._in_order(facts.get(name, ())):
                found.append(Finding(name, message.format(listing(views)), tuple(views)))
        return found

    def _in_order(self, names: Iterable[str]) -> list[str]:
        return sorted(names, key=self._places.__getitem__)

    def _wrong_panels(self, read: Reader) -> list[Finding]:
        canvases = [(name, preview) for _, name, preview in sorted(self._suspects, reverse=True) if preview.canvas]
        for name, preview in canvases[:_MOST_CANVASES]:
            render, truth = read(name)
            if slip := panel_slip(render.pixels, truth.pixels, truth.data_range):
                alike = self._in_order(other for other, seen in canvases if seen.size == preview.size)
                return [describe(slip, alike, read)]
            halves = pooled(as_fractions(preview.saved))
            if mean_square(halves[0] - halves[1]) < 0.25 * variance(halves[1]):
                break  # they show the same thing, and all others fit better still
        return []

    def _slips(self, read: Reader) -> list[Finding]:
        """Each view gets one explanation at most."""
        spoilt = self._view_slips()
        if all(slip.name != "bit-depth" for slip in spoilt) and (dark := self._dark_truths.find()):
            spoilt = {dark[0]: dark[1]}
        found = []
        for slip, names in spoilt.items():
            is_tagged = slip.name == "orientation" and names & self._facts["rotation-tag"]
            found.append(describe(slip._replace(remedy=TAG_REMEDY) if is_tagged else slip, self._in_order(names), read))
        unexplained = self._has_thumbnail.copy()
        unexplained[[self._places[name] for names in spoilt.values() for name in names]] = False
        if placeholders := self._placeholders(unexplained):
            others = [name for name in self._names if name not in placeholders and unexplained[self._places[name]]]
            found.append(placeholder_finding(self._in_order(placeholders), others, read))
            unexplained[[self._places[name] for name in placeholders]] = False
        return found + self._wrong_pairs(np.flatnonzero(unexplained), read)

    def _view_slips(self) -> dict[Slip, set[str]]:
        """For each name of a finding, the slip that most views show."""
        fits: dict[Slip, dict[str, Fit]] = defaultdict(dict)
        for _, name, preview in sorted(self._suspects):
            if candidates := [(slip, fit) for slip, fit in _explanations(preview) if fit.is_likely]:
                slip, fit = min(candidates, key=lambda candidate: candidate[1].after / candidate[1].variance)
                if slip.name != "orientation" or self._is_flip_of_its_own_view(name, slip):
                    fits[slip][name] = fit
        errors = {name: error for error, name, _ in self._suspects}
        spoilt: dict[Slip, set[str]] = {}
        for slip, views in sorted(fits.items(), key=lambda item: -len(item[1])):
            most_agree = len(views) >= max(3, 0.6 * len(errors))
            # Where all views fit badly, a few will fit better in some other way by chance.
            usual = median(errors.values()) if len(views) < len(errors) / 2 else 0
            stands_out = any(fit.is_clear and errors[name] > 1.5 * usual for name, fit in views.items())
            if (most_agree or stands_out) and all(slip.name != other.name for other in spoilt):
                spoilt[slip] = set(views)
        return spoilt

    def _is_flip_of_its_own_view(self, name: str, slip: Slip) -> bool:
        place = self._places[name]
        render, truth = self._thumbnails[:, place, :, :, None]
        return fits_no_other_view(render, place, slip.undo(render, truth)[0], self._thumbnails[1])

    def _placeholders(self, unexplained: np.ndarray) -> set[str]:
        groups = [sorted(self._places[name] for name in names) for names in self._by_truth.values()]
        shared = [places for places in groups if len(places) > 1 and unexplained[places].any()]
        if not shared:
            return set()
        renders, truths = self._thumbnails
        alone = sorted(places[0] for places in groups if len(places) == 1)
        usual = float(np.median(distances_between(renders[alone], truths[alone]))) if alone else None
        placeholders = [places for places in shared if is_placeholder(renders[places], truths[places[0]], usual)]
        return {self._names[place] for places in placeholders for place in places}

    def _wrong_pairs(self, places: np.ndarray, read: Reader) -> list[Finding]:
        partners = find_partners(*self._thumbnails[:, places]) if len(places) > 1 else {}
        if not partners:
            return []
        names = [self._names[place] for place in places]
        by_name = {names[place]: names[partner] for place, partner in partners.items()}
        return [describe(pairing_slip(partners, names), list(by_name), read, by_name)]


def _explanations(preview: Preview) -> list[tuple[Slip, Fit]]:
    """The slips that might explain one view. What a crop or mask has removed needs no explanation."""

    def value_slips(grids: np.ndarray, is_square: bool) -> tuple[list[tuple[Slip, Fit]], np.ndarray]:
        render, truth = pooled(grids)
        error = render - truth
        found = [*rearrangements(render, truth, is_square), *gamma_slips(grids[0], grids[1], error)]
        return [*found, *one_sided_depths(preview, grids, error)], error

    grids = as_fractions(preview.saved)
    found, error = value_slips(grids, preview.size[0] == preview.size[1])
    if preview.scored is not None:
        grids = as_fractions(preview.scored)
        after_masking, error = value_slips(grids, is_square=False)
        found = [(slip, fit) for slip, fit in found if mean_square(error) > fit.after] + after_masking
    return [*found, *background_slips(grids[0], grids[1], error)]
