"""Results in memory, for tests of the rules that read them."""

import statistics

from splateval.scores.model import MethodResult, MetricInfo, SceneResult, Scores, ViewResult
from splateval.scores.signature import parse_signature

PSNR = MetricInfo(higher_is_better=True, decimals=2, unit="dB", tolerance=0.1)
LPIPS = MetricInfo(higher_is_better=False, tolerance=0.002)


def method(values, key="PSNR", info=PSNR, signature="psnr/1", truth="a", names="{}.png", findings=()):
    """`values` are those of its views. Results with the same `truth` share their ground truth."""
    per_view = {names.format(place): float(value) for place, value in enumerate(values)}
    views = {name: ViewResult(fingerprint=f"{truth}{place}") for place, name in enumerate(per_view)}
    scores = Scores(info, parse_signature(signature), statistics.fmean(per_view.values()), per_view)
    return MethodResult("ours", {key: scores}, views, findings=list(findings))


def scene(result, name="garden", root="/output"):
    return SceneResult(f"{root}/{name}", name, None, {result.name: result})
