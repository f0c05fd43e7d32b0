import pytest

from splateval.errors import InputError
from splateval.present.figures.sweeps import find_sweeps
from splateval.study.model import Method


def sweeps(names, declared=None):
    return {line.label: line.rows for line in find_sweeps([Method(name, name) for name in names], declared or {})}


@pytest.mark.parametrize(
    ("names", "label"),
    [
        (["hac/0.004", "hac/0.0005"], "hac"),
        (["hac_lambda4e-3", "hac_lambda0.0005"], "hac_lambda"),
        (["budget_500k", "budget_2M"], "budget"),
        (["HEMGS-lowrate", "HEMGS-highrate"], "HEMGS"),
        (["budget_1000", "budget_2000"], "budget"),
        (["Ours (small)", "Ours (large)"], "Ours"),
        (["Ours (k=2)", "Ours (k=4)"], "Ours"),
        (["lambda0.1_bits8", "lambda0.2_bits8"], "lambda_bits8"),
        (["lambda0.1_bits8", "lambda0.2_bits4"], None),
        (["a=1", "b=2"], None),
        (["exp_1", "exp_2"], None),
        (["ours/2025-01-02", "ours/2025-03-04"], None),
        (["gsplat-1.4", "gsplat-1.5"], None),
        (["ours_v0.1", "ours_v0.2"], None),
        (["Small-GS", "Large-GS"], None),
        (["Ours-S", "Ours-M"], None),
        (["2-DGS", "3-DGS"], None),
        (["0.001", "0.004"], "0.001 to 0.004"),
        (["2DGS", "3DGS"], None),
        (["Mip-NeRF", "Mip-Splatting"], None),
        (["exp1", "exp2"], None),
        (["Mip-NeRF", "Mip-NeRF 360"], None),
        (["hac/0.004", "mine/0.004"], None),
    ],
)
def test_rows_that_differ_only_in_a_setting_are_joined(names, label):
    assert sweeps(names) == ({label: [0, 1]} if label else {names[0]: [0], names[1]: [1]})


def test_declared_sweeps_replace_the_rule():
    assert sweeps(["a_1", "a_2", "tiny", "huge"], {"Ours": ["tiny", "h*"]}) == {"a_1": [0], "a_2": [1], "Ours": [2, 3]}
    with pytest.raises(InputError, match="no method fits"):
        sweeps(["a"], {"Ours": "b*"})
