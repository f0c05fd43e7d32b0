import json
from math import inf, nan

import pytest
from hypothesis import given
from hypothesis import strategies as st

from splateval.gate.matching import match_scenes
from splateval.gate.recording import record_scene
from splateval.gate.rules import judge
from splateval.gate.tolerances import GateConfig
from splateval.present import verdicts
from splateval.scores.findings import Finding
from splateval.store.baseline import Baseline
from support.results import LPIPS, method, scene

SWAPPED = Finding("channel-order", "Red and <blue> are swapped.", accepted=True)
LOSSY = Finding("lossy", "The renders are JPEG files.")


def verdict_on(old, new, accepted=()):
    baseline = Baseline({"garden": record_scene("garden", [scene(old)])})
    return judge(baseline, match_scenes(baseline, [scene(new)]), GateConfig(), accepted)


def lpips(values):
    return method(values, "LPIPS", LPIPS, "lpips/1")


@pytest.mark.parametrize(
    ("old", "new", "outcome"),
    [
        (method([30, 30]), method([30, 30]), "passed"),
        (method([30, 30]), method([29.91, 29.91]), "passed"),
        (method([30, 30]), method([29.89, 29.89]), "regressed"),
        (method([30, 30]), method([29.51, 30.49]), "passed"),
        (method([30, 30]), method([29.49, 35]), "regressed"),
        (method([30, 30]), method([30.11, 30.11]), "improved"),
        (lpips([0.2, 0.2]), lpips([0.203, 0.203]), "regressed"),
        (lpips([0.2, 0.2]), lpips([0.197, 0.197]), "improved"),
        (method([inf, 30]), method([inf, 30]), "passed"),
        (method([inf, 30]), method([inf, 29.8]), "regressed"),
        (method([inf, 30]), method([90, 30]), "regressed"),
        (method([20, 30]), method([20, 30], names="view{}.jpg"), "passed"),
        (method([20, 30]), method([30, 20], names="view{}.jpg"), "regressed"),
    ],
)
def test_outcomes(old, new, outcome):
    verdict = verdict_on(old, new)
    assert [check.outcome for check in verdict.checks] == [outcome] and not verdict.errors
    assert verdict.outcome == ("regression" if outcome == "regressed" else "pass")


@pytest.mark.parametrize(
    ("new", "cause"),
    [
        (method([30]), "different views (2 and 1)"),
        (method([30, 30, 30]), "different views (2 and 3)"),
        (method([30, 30], truth="b"), "different ground truth"),
        (method([30, 30], signature="psnr/2"), "different PSNR signatures (psnr/1; psnr/2)"),
        (lpips([0.1, 0.1]), "no current PSNR"),
        (lpips([0.1, 0.1]), "the baseline has no LPIPS"),
        (method([30, nan]), "NaN"),
        (method([30, inf]), "1.png are too good to be true"),
        (method([51, 30]), "0.png are too good to be true"),
        (method([31, 30], findings=[Finding("identical", "", ("0.png",))]), "0.png are too good to be true"),
        (method([30, 30], findings=[SWAPPED]), "--accept channel-order"),
    ],
)
def test_what_cannot_be_compared(new, cause):
    verdict = verdict_on(method([30, 30]), new)
    assert verdict.outcome == "error" and not verdict.checks and cause in "\n".join(verdict.errors)


@pytest.mark.parametrize("write", [verdicts.as_text, verdicts.as_markdown, verdicts.as_json, verdicts.as_junit])
@pytest.mark.parametrize(
    ("before", "now"), [([SWAPPED], [SWAPPED, LOSSY]), ([SWAPPED], [LOSSY]), ([], [SWAPPED, LOSSY])]
)
def test_findings_travel_into_every_format(write, before, now):
    verdict = verdict_on(method([30], findings=before), method([30], findings=now), ["channel-order"])
    text = write(verdict)
    assert verdict.outcome == "pass" and all(part in text for part in ("channel-order", "lossy", "JPEG files"))
    assert "<blue>" not in text or write in (verdicts.as_text, verdicts.as_json)
    in_baseline = {f["name"]: f["in_baseline"] for f in json.loads(verdicts.as_json(verdict))["findings"]}
    assert in_baseline == {"channel-order": SWAPPED not in now, "lossy": False}


@given(st.lists(st.tuples(st.floats(10, 40), st.floats(-1, 1)), min_size=1, max_size=8))
def test_a_regression_is_a_view_or_the_mean_beyond_its_tolerance(views):
    old, new = [value for value, _ in views], [value - loss for value, loss in views]
    losses = [a - b for a, b in zip(old, new, strict=True)]
    margin = max(max(losses) - 0.5, sum(losses) / len(losses) - 0.1)
    assert abs(margin) < 1e-9 or verdict_on(method(old), method(new)).outcome == (
        "regression" if margin > 0 else "pass"
    )
