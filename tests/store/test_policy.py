"""The rule of reuse, case by case."""

import pytest

from splateval.scores.model import FileRecord, MethodResult, MetricInfo, Panels, Scores, ViewResult
from splateval.scores.signature import IN_ORDER, Signature
from splateval.store.policy import is_unchanged, merged

READING = {"background": "1,1,1", "data_range": "type"}


def view(render="r", gt="g", mask=None, path="0.png", **facts):
    files = [FileRecord(path, 1, content) if content else None for content in (render, gt, mask)]
    return ViewResult(8, 8, *files, **facts)


def result(views, signature=None, values=None):
    scores = Scores(MetricInfo(), signature or Signature("psnr"), per_view=values or {})
    if values:
        scores.mean, scores.device = sum(values.values()) / len(values), "cpu"
    return MethodResult("ours", {"PSNR": scores}, views)


@pytest.mark.parametrize(
    ("before", "now", "is_kept"),
    [
        (view(), view(), True),
        (view(), view(path="moved.png"), True),
        (view(reading={"background": "1,1,1"}), view(), True),
        (view(reading={"background": "0,0,0"}), view(), False),
        (view(reading={"data_range": "4095"}), view(), False),
        (view(), view(render="new"), False),
        (view(), view(gt="new"), False),
        (view(), view(gt=None), False),
        (view(mask="m"), view(mask="new"), False),
        (view(panels=Panels()), view(panels=Panels(3, 0, 2)), False),
        (view(frame=0), view(frame=1), False),
    ],
)
def test_a_views_score_holds_while_its_inputs_do(before, now, is_kept):
    stored, current = result({"a": view(), "b": before}, values={"a": 20, "b": 30}), result({"a": view(), "b": now})
    scores = merged(current, stored, READING).scores["PSNR"]
    assert (scores.per_view, scores.mean) == (({"a": 20, "b": 30}, 25) if is_kept else ({"a": 20}, None))
    assert is_unchanged(current, stored, READING) == is_kept


@pytest.mark.parametrize(
    "signature",
    [
        Signature("mse"),
        Signature("psnr", 2),
        Signature("psnr", options=(("correction", "affine"),)),
        Signature("psnr", parts=(("mse", 2),)),
        Signature("psnr", preparation=("luma",)),
        Signature("psnr", precision="fast"),
    ],
)
def test_no_score_holds_under_another_signature(signature):
    stored = result({"a": view()}, values={"a": 20})
    assert merged(result({"a": view()}, signature), stored, READING).scores["PSNR"].per_view == {}


@pytest.mark.parametrize(("second", "kept"), [(view(), {"b": 30}), (view(render="new"), {})])
def test_scores_of_a_sequence_hold_or_fall_together(second, kept):
    signature = Signature("flicker", options=(IN_ORDER,))
    stored = result({"a": view(), "b": view()}, signature, {"b": 30})
    assert merged(result({"a": second, "b": view()}, signature), stored, READING).scores["PSNR"].per_view == kept
