import pytest
from hypothesis import given
from hypothesis import strategies as st

from splateval.present.html.labels import colour, short_labels

LONG = "ours_densify_abs_grad_opacity_reset"


@pytest.mark.parametrize(
    ("labels", "expected"),
    [
        (["3DGS", "Mip-Splatting"], ["3DGS", "Mip-Splatting"]),
        ([f"{LONG}_lambda_0.01", f"{LONG}_lambda_0.1"], ["ours\u2026lambda_0.01", "ours\u2026lambda_0.1"]),
        ([f"ours_lr_0.1_{LONG}", f"ours_lr_0.2_{LONG}"], ["\u2026lr_0.1_\u2026", "\u2026lr_0.2_\u2026"]),
        ([f"first_{LONG}", f"second_{LONG}"], ["first\u2026opacity_reset", "second\u2026opacity_reset"]),
        (["x" * 40], ["x" * 40]),
    ],
)
def test_long_names_keep_what_tells_them_apart(labels, expected):
    assert short_labels(labels) == expected


@given(st.lists(st.lists(st.sampled_from(["a_", "b_", "densify_grad_", "0.1-", "X"]), max_size=9).map("".join)))
def test_different_names_never_look_the_same(labels):
    assert len(set(short_labels(labels))) == len(set(labels))


def test_colours_do_not_repeat():
    assert len({colour(place) for place in range(100)}) == 100
