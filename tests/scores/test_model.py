import pytest
from hypothesis import given
from hypothesis import strategies as st

import splateval
from splateval.scores.signature import Signature, parse_signature
from support.scenes import load, read, read_strict, save

WORDS = st.text("abc_.-19", min_size=1)
FORMULAS = st.tuples(WORDS, st.integers(1, 20))


@given(
    FORMULAS,
    st.dictionaries(WORDS, WORDS),
    st.lists(FORMULAS),
    st.lists(WORDS),
    st.sampled_from(["exact", "fast"]),
)
def test_a_signature_survives_its_text(formula, options, parts, steps, precision):
    signature = Signature(*formula, tuple(options.items()), tuple(parts), tuple(steps), precision)
    assert parse_signature(str(signature)) == signature


@pytest.mark.parametrize("text", ["", "psnr", "psnr/x", "/1", "avge/1|parts:ssim"])
def test_what_is_no_signature(text):
    with pytest.raises(ValueError, match="not a formula"):
        parse_signature(text)


def test_a_run_converts_to_strict_json(scene):
    save(scene / "test/ours_7000/renders/00000.png", load(scene / "test/ours_7000/gt/00000.png"))
    methods = read_strict(splateval.evaluate(scene, metrics="PSNR").to_json())["scenes"][0]["methods"]
    assert methods["ours_30000"]["per_view"] == read(scene / "per_view.json")["ours_30000"]
    assert methods["ours_7000"]["metrics"] == {"PSNR": "Infinity"}
    assert [finding["name"] for finding in methods["ours_7000"]["findings"]] == ["identical"]
