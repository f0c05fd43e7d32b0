"""The statistics of `correlate`, against SciPy."""

import numpy as np
import pytest
from scipy import optimize, special, stats

from splateval.study import correlation
from splateval.study.correlation import agreement


def logistic(x, high, low, centre, width):
    return low + (high - low) * special.expit((x - centre) / width)


def sample(count, centre, width, seed=0):
    random = np.random.default_rng(seed)
    values = random.uniform(20, 40, count)
    return values, np.round(logistic(values, 5, 1, centre, width) + random.normal(0, 0.3, count), 1)  # with ties


def with_scipy(values, ratings, start):
    fitted = logistic(values, *optimize.curve_fit(logistic, values, ratings, start, maxfev=10**4)[0])
    ranks = stats.spearmanr(values, ratings)[0], stats.kendalltau(values, ratings)[0]
    return fitted, [*ranks, stats.pearsonr(fitted, ratings)[0], np.sqrt(np.mean((fitted - ratings) ** 2))]


@pytest.fixture(autouse=True)
def fewer_resamples(monkeypatch):
    monkeypatch.setattr(correlation, "RESAMPLES", 100)


@pytest.mark.parametrize(("centre", "width", "unit"), [(30, 2, 1), (25, -3, 1e-4), (37, 4, 1e6), (33, 0.8, 1)])
def test_statistics_and_curve(centre, width, unit):
    values, ratings = sample(60, centre, width)
    estimates, curve = agreement(values * unit, ratings, seed=0)
    fitted, expected = with_scipy(values, ratings, [5, 1, centre, width])
    assert [estimate.value for estimate in estimates.values()] == pytest.approx(expected, abs=1e-6)
    assert curve(values * unit) == pytest.approx(fitted, abs=1e-3)


def test_intervals_equal_those_of_scipys_fits_to_the_same_resamples():
    values, ratings = sample(80, 30, 2)
    samples = np.random.default_rng(7).integers(80, size=(100, 80))
    resampled = [with_scipy(values[rows], ratings[rows], [5, 1, 30, 2])[1] for rows in samples]
    intervals = np.array([estimate[1:] for estimate in agreement(values, ratings, seed=7)[0].values()])
    assert intervals == pytest.approx(np.percentile(resampled, [2.5, 97.5], axis=0).T, abs=1e-3)


def test_an_infinite_value_counts_like_a_huge_one():
    values, ratings = sample(30, 30, 2)
    estimates, _ = agreement(np.r_[values, np.inf], np.r_[ratings, 5], seed=0)
    _, expected = with_scipy(np.r_[values, 1e4], np.r_[ratings, 5], [5, 1, 30, 2])
    assert [estimate.value for estimate in estimates.values()] == pytest.approx(expected, abs=1e-6)


def test_a_line_is_fitted_as_well_as_by_regression_and_four_points_are_not_fitted():
    values = np.arange(9.0)
    assert agreement(values, 3 - values, seed=0)[0]["Pearson"].value == pytest.approx(1, abs=1e-6)
    estimates, curve = agreement(values[:4], values[[0, 2, 1, 3]], seed=0)
    assert curve is None and [estimate.value for estimate in estimates.values()] == pytest.approx([0.8, 2 / 3])
