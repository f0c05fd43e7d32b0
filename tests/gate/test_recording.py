from math import inf

import pytest

from splateval.errors import InputError
from splateval.gate.recording import record_scene, updated
from splateval.store.baseline import Baseline, Tolerance
from support.results import method, scene


def record(*runs):
    return record_scene("garden", [scene(run) for run in runs])


@pytest.mark.parametrize(
    ("runs", "mean", "tolerance"),
    [
        ([[30, 32]], 31, None),
        ([[30, 32], [30, 32]], 31, Tolerance(0.1, 0.5)),
        # 3 s sqrt(1 + 1/n), with s = 0.2 for the means and 0.4 for the second view.
        ([[30, 31.6], [30, 32], [30, 32.4]], 31, Tolerance(0.693, 1.39)),
        ([[inf, 30], [inf, 30]], inf, Tolerance(0.1, 0.5)),
    ],
)
def test_the_mean_and_the_proposed_tolerance(runs, mean, tolerance):
    recorded = record(*map(method, runs))["ours"]
    assert recorded.result.metrics["PSNR"] == pytest.approx(mean) and recorded.tolerances.get("PSNR") == tolerance


@pytest.mark.parametrize(
    ("other", "cause"),
    [
        (method([10] * 50), "too far apart"),
        (method([29] * 50), "too far apart"),
        (method([10] + [30] * 49), "view 0.png goes from 10.000 to 30.000"),
        (method([inf] * 50), "too far apart"),
        (method([30] * 50, truth="b"), "different ground truth"),
        (method([30] * 49), "different views"),
        (method([30] * 50, "Other"), "lack Other, PSNR"),
    ],
)
def test_runs_that_are_no_repeats_are_refused(other, cause):
    with pytest.raises(InputError, match=cause):
        record(method([30] * 50), other)


def test_accepting_one_run_keeps_the_tolerances_of_the_repeats():
    baseline = Baseline({"garden": record(method([30]), method([30.2]), method([30.4]))})
    recorded = updated(baseline, {"garden": record(method([28]))}, keep_methods=False).scenes["garden"]["ours"]
    assert recorded.result.metrics == {"PSNR": 28} and recorded.tolerances["PSNR"].mean == 0.693
