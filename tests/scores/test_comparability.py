"""The one rule for whether two results may be set against each other."""

import pytest

from splateval.scores.comparability import counterparts, difference
from splateval.scores.model import MethodResult, MetricInfo, Scores, ViewResult
from splateval.scores.signature import Signature

ZERO, VALID = (Signature("ssim", options=(("border", border),)) for border in ("zero", "valid"))


def result(views="", signature=ZERO, **fields):
    """`views` is such as "a.png:1 b.png:2": each name, and the fingerprint of its ground truth if that is known."""
    parts = (view.partition(":") for view in views.split())
    found = {name: ViewResult(fingerprint=truth or None) for name, _, truth in parts}
    return MethodResult("m", {"SSIM": Scores(MetricInfo(), signature, 0.5)}, found, **fields)


CASES = {
    "the same": (result("a.png:1 b.png:2"), result("a.png:1 b.png:2"), None),
    "the same pixels under other names": (result("a.png:1 b.png:2"), result("y.jpg:2 x.jpg:1"), None),
    "other pixels": (result("a.png:1 b.png:2"), result("a.png:1 b.png:3"), "ground truth"),
    "fewer views": (result("a.png:1 b.png:2"), result("a.png:1"), "views"),
    "names alone, with other suffixes": (result("a.png b.png"), result("a.jpg:1 b.jpg:2"), None),
    "other names, and no pixels": (result("a.png b.png"), result("a.png c.png"), "views"),
    "numbered views": (result("#0 #1"), result("a.png b.png"), None),
    "fewer numbered views": (result("#0"), result("a.png b.png"), "views"),
    "no views known": (result(), result("a.png:1"), None),
    "other hashes of all files": (result(truth_hash="x"), result(truth_hash="y"), "ground truth"),
    "other signatures": (result(), result(signature=VALID), "signature"),
    "one signature unknown": (result(), result(signature=None), "unknown convention"),
    "both from one program": (result(signature=None, origin="CSV"), result(signature=None, origin="CSV"), None),
    "from two programs": (result(signature=None, origin="CSV"), result(signature=None), "unknown convention"),
}


@pytest.mark.parametrize("case", CASES)
def test_differences_in_both_directions(case):
    a, b, kind = CASES[case]
    found = difference(a, b, "SSIM"), difference(b, a, "SSIM")
    assert [item and item.kind for item in found] == [kind, kind]


def test_views_are_matched_by_pixels_before_names():
    assert counterparts(result("a.png:1 b.png:2"), result("a.png:2 b.png:1")) == {"a.png": "b.png", "b.png": "a.png"}
    assert counterparts(result("a.png b.png"), result("b.jpg")) == {"b.png": "b.jpg"}
