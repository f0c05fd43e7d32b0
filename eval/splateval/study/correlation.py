"""How well each metric agrees with people: rank correlations, and Pearson and RMSE after VQEG's logistic fit."""

import math
import warnings
from collections import defaultdict
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import optimize, special, stats

from splateval.errors import InputError
from splateval.scores.comparability import convention_difference, view_difference
from splateval.store.readers.entry import Entry
from splateval.study.config import StudyConfig
from splateval.study.marks import Mark, marks_of
from splateval.study.model import Quantity, SceneId, Study
from splateval.study.opinions import Stimulus
from splateval.words import counted, listing

STATISTICS = ("Spearman", "Kendall", "Pearson", "RMSE")
RESAMPLES = 1000
FEWEST = 3
_FEWEST_FOR_FIT = 5  # one more than the curve has parameters
_ENOUGH_FOR_FIT = 20
_BATCH = 100  # resamples at a time
# In standard deviations of the metric. A narrower curve is a step that only fits noise, and a wider one is a line.
_NARROWEST, _WIDEST, _FURTHEST = 0.05, 100, 10


class Logistic(NamedTuple):
    """rating = base + rise / (1 + exp(-(value - centre) / width))"""

    base: float
    rise: float
    centre: float
    width: float

    def __call__(self, values: np.ndarray) -> np.ndarray:
        return self.base + self.rise * special.expit((values - self.centre) / self.width)


class Estimate(NamedTuple):
    """With its 95% bootstrap interval."""

    value: float
    low: float
    high: float


@dataclass
class Agreement:
    """`values` are the metric's for `stimuli`. With too few of them, there is no `curve`, Pearson or RMSE."""

    quantity: Quantity
    stimuli: list[Stimulus]
    values: np.ndarray
    statistics: dict[str, Estimate]
    curve: Logistic | None


def correlate(study: Study, stimuli: list[Stimulus], config: StudyConfig) -> list[Agreement]:
    """What is left out, and why, goes to the study's notes and errors."""
    if len({stimulus.rating for stimulus in stimuli}) < 2:
        raise InputError("all ratings are equal, so nothing can agree with them. Check their column.")
    agreements = []
    for quantity in study.quantities:
        key = quantity.key
        known = [(stimulus, value) for stimulus in stimuli if (value := stimulus.value(key)) is not None]
        rated, values = [stimulus for stimulus, _ in known], np.array([value for _, value in known])
        ratings = np.array([stimulus.rating for stimulus in rated])
        if len(rated) < len(stimuli):
            study.note(f"{key} has a value for only {len(rated)} of the {len(stimuli)} ratings.")
        if len(rated) < FEWEST or len(set(values)) < 2 or len(set(ratings)) < 2:
            study.note(f"{key} is left out, since it needs {FEWEST} ratings, and values that differ.")
        elif not config.rank_anyway and (difference := _difference(rated, quantity)):
            study.fail(f"{key} is left out, since {difference}. Score them alike, or give --rank-anyway.")
        else:
            _note_doubts(study, rated, quantity)
            values = values / quantity.info.scale
            agreements.append(Agreement(quantity, rated, values, *agreement(values, ratings, config.seed)))
    if any(found.curve and len(found.values) < _ENOUGH_FOR_FIT for found in agreements):
        study.note(
            f"with fewer than {_ENOUGH_FOR_FIT} ratings, the logistic fit flatters. Prefer Spearman and Kendall."
        )
    if any(found.curve is None for found in agreements):
        study.note(f"Pearson and RMSE need a logistic fit, and that needs {_FEWEST_FOR_FIT} finite values.")
    return agreements


def _difference(stimuli: list[Stimulus], quantity: Quantity) -> str | None:
    """All must be computed alike, and the methods of one scene on the same ground truth."""
    if quantity.is_cost:
        return None
    runs = {entry: (s.method.name, scene) for s in stimuli for scene in s.scenes for entry in s.method.runs[scene]}
    first = next(iter(runs))
    first_of_scene: dict[SceneId, Entry] = {}
    for entry, (name, scene) in runs.items():
        peer = first_of_scene.setdefault(scene, entry)
        if difference := convention_difference(first.result, entry.result, quantity.key):
            return f"{runs[first][0]} and {name} have {difference.message}"
        if difference := view_difference(peer.result, entry.result):
            return f"{runs[peer][0]} and {name} have {difference.message} on {scene.name}"
    return None


def _note_doubts(study: Study, stimuli: list[Stimulus], quantity: Quantity) -> None:
    methods: dict[Mark, dict[str, None]] = defaultdict(dict)
    for entry, name in {entry: s.method.name for s in stimuli for entry in s.entries}.items():
        for mark, causes in marks_of(entry, quantity.key, quantity.is_cost).items():
            methods[mark][f"{name} ({listing(causes)})" if causes else name] = None
    for mark, names in methods.items():
        study.note(f"{mark.meaning.lower()}, for {counted(len(names), 'method')}: {listing(names)}.")


def agreement(values: np.ndarray, ratings: np.ndarray, seed: int) -> tuple[dict[str, Estimate], Logistic | None]:
    """Intervals are percentiles over resampled stimuli. An infinite value has a rank, and lies on the asymptote."""
    finite = values[np.isfinite(values)]
    fit = _Fit(values, ratings) if len(finite) >= _FEWEST_FOR_FIT and np.ptp(finite) else None

    def statistics(samples: np.ndarray) -> np.ndarray:
        """(samples, statistics), for rows of indices."""
        x, y = values[samples], ratings[samples]
        spearman = _pearson(stats.rankdata(x, axis=1), stats.rankdata(y, axis=1))
        kendall = [stats.kendalltau(a, b, method="asymptotic")[0] for a, b in zip(x, y, strict=True)]
        if not fit:
            return np.column_stack([spearman, kendall])
        pearson = fit.best(samples)[1]
        return np.column_stack([spearman, kendall, pearson, y.std(1) * np.sqrt(1 - pearson**2)])

    random, count = np.random.default_rng(seed), len(values)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # a resample may be constant, and then counts as NaN
        (point,) = statistics(np.arange(count)[None])
        resampled = [statistics(random.integers(count, size=(_BATCH, count))) for _ in range(RESAMPLES // _BATCH)]
        low, high = np.nanpercentile(np.concatenate(resampled), [2.5, 97.5], axis=0)
    estimates = (Estimate(*map(float, numbers)) for numbers in zip(point, low, high, strict=True))
    return dict(zip(STATISTICS, estimates, strict=False)), fit.curve if fit else None


def _pearson(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    x, y = x - x.mean(1, keepdims=True), y - y.mean(1, keepdims=True)
    return (x * y).sum(1) / np.sqrt((x * x).sum(1) * (y * y).sum(1))


class _Fit:
    """Base and rise follow from a linear regression, so only centre and width are searched, first on a grid.

    That finds the best curve without a starting guess, and fits all resamples at once by a product of matrices.
    """

    def __init__(self, values: np.ndarray, ratings: np.ndarray) -> None:
        finite = values[np.isfinite(values)]
        middle, spread = finite.mean(), finite.std()
        self._values, self._ratings = (values - middle) / spread, stats.zscore(ratings)
        centres = np.quantile((finite - middle) / spread, np.linspace(0, 1, 21))
        centres = np.r_[centres, centres[0] - [1, 3], centres[-1] + [1, 3]]
        bounds = [centres.min() - _FURTHEST, math.log(_NARROWEST)], [centres.max() + _FURTHEST, math.log(_WIDEST)]
        grid = _grid(centres, np.log(np.geomspace(1.1 * _NARROWEST, _WIDEST / 10, 16)))
        self._shapes = self._standard_shapes(grid)
        start = grid[self.best(np.arange(len(values))[None])[0][0]]
        best = optimize.least_squares(self._residuals, start, bounds=bounds, xtol=1e-12, ftol=1e-12).x
        steps = np.linspace(-1, 1, 15) ** 3  # dense near the best curve, where those of the resamples lie
        nearby = _grid(best[0] + steps * math.exp(best[1]), best[1] + steps).clip(*bounds)
        self._shapes = np.vstack([self._standard_shapes(nearby), self._shapes])
        centre, width = best[0] * spread + middle, math.exp(best[1]) * spread * _side(best[0])
        line = stats.linregress(special.expit((values - centre) / width), ratings)
        self.curve = Logistic(*map(float, (line.intercept, line.slope, centre, width)))

    def best(self, samples: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For each row of indices, the best shape and its Pearson correlation with the ratings."""
        count = len(self._values)
        shares = np.array([np.bincount(sample, minlength=count) for sample in samples]) / count
        ratings = self._ratings - (shares @ self._ratings)[:, None]
        variances = shares @ np.square(self._shapes).T - np.square(shares @ self._shapes.T)
        explained = np.square((shares * ratings) @ self._shapes.T) / np.maximum(variances, 1e-9)
        return explained.argmax(1), np.sqrt(explained.max(1) / (shares * ratings**2).sum(1)).clip(max=1)

    def _standard_shapes(self, grid: np.ndarray) -> np.ndarray:
        """A row for each (centre, log width), with mean 0 and variance 1."""
        centres, widths = grid[:, :1], np.exp(grid[:, 1:])
        shapes = special.expit((self._values - centres) / (widths * _side(centres)))
        shapes -= shapes.mean(1, keepdims=True)
        return shapes / np.maximum(shapes.std(1, keepdims=True), 1e-150)

    def _residuals(self, parameters: np.ndarray) -> np.ndarray:
        (shape,) = self._standard_shapes(parameters[None])
        return self._ratings - shape * (shape * self._ratings).mean()


def _grid(centres: np.ndarray, log_widths: np.ndarray) -> np.ndarray:
    return np.stack(np.meshgrid(centres, log_widths), -1).reshape(-1, 2)


def _side(centre: np.ndarray) -> np.ndarray:
    """The sign of the width that puts the values on the tail near 0, where floats are finer than near 1."""
    return np.copysign(1, centre)
