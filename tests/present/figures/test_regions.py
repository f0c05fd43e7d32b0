import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from splateval.images.prepare import Pair
from splateval.present.figures.regions import pick_boxes
from support.scenes import degraded, texture


def pairs(truth, *renders):
    return [Pair(render, truth, 255) for render in renders]


def test_boxes_avoid_the_sky_and_the_border_where_errors_are_largest():
    truth = texture(240, 360)
    truth[:90] = 255
    render = degraded(truth, 2)
    render[:90] = 100
    render[-10:] = render[:, -10:] = 0
    render[150:180, 100:130] = degraded(truth, 12)[150:180, 100:130]
    boxes = pick_boxes(pairs(truth, render, degraded(truth, 2)), None, False)
    assert all(y + h / 2 > 90 and y + h <= 220 and x + w <= 340 for x, y, w, h in boxes)
    assert any(x <= 115 < x + w and y <= 165 < y + h for x, y, w, h in boxes)


@given(st.integers(1, 200), st.integers(1, 200), st.sampled_from([None, 0, 1]), st.booleans())
def test_boxes_lie_inside_any_image_and_apart(height, width, highlighted, failures):
    truth = texture(height, width)
    covered = np.zeros((height, width), int)
    boxes = pick_boxes(pairs(truth, degraded(truth), truth), highlighted, failures)
    for x, y, w, h in boxes:
        covered[y : y + h, x : x + w] += 1
    assert covered.max() == 1 and covered.sum() == sum(w * h for _, _, w, h in boxes)
