"""Averaging, ranking, and what must not be ranked."""

import math
import random
import statistics
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from splateval.scores.numbers import decimal_mean, printed
from splateval.study.ranking import p_value
from support.scenes import degraded, load, make_scene, modules_loaded_by, save
from support.stored import MIP, plain_results, write

TT = "Tanks and Temples"


@given(st.lists(st.integers(0, 50_000), min_size=1, max_size=9))
def test_rounding_comes_last_and_ties_go_up(thousandths):
    hundredths = math.floor(Fraction(sum(thousandths), 10 * len(thousandths)) + Fraction(1, 2))
    assert printed(decimal_mean([n / 1000 for n in thousandths]), 2) == f"{hundredths // 100}.{hundredths % 100:02}"


def test_ranks_follow_direction_and_printed_values(table, tmp_path):
    rows = {"a": (25.001, 0.3), "b": (25.004, 0.1), "c": (24, 0.2), "d": (math.inf, 0.4), "e": (23, 0.1004)}
    for method, (psnr, lpips) in rows.items():
        plain_results(tmp_path / method / "truck", psnr, LPIPS=lpips)
    found = table(tmp_path)
    assert found.column("truck", "rank") == [2, 2, 3, 1, None]
    assert found.column("truck", "rank", "LPIPS") == [3, 1, 2, None, 1]


def test_a_missing_scene_or_nan_gives_no_mean(table, tmp_path):
    for scene in MIP:
        plain_results(tmp_path / "all" / scene, 27)
        plain_results(tmp_path / "nan" / scene, math.nan if scene == "room" else 28)
        if scene not in ("flowers", "treehill"):
            plain_results(tmp_path / "seven" / scene, 29)
    found = table(tmp_path)
    assert found.column("Mip-NeRF 360", "value") == [27, None, None] and "flowers, treehill" in found.err
    assert found.column("Mip-NeRF 360", "missing") == [[], ["room"], ["flowers", "treehill"]]


def test_repeated_runs(table, tmp_path):
    runs = {"a": [25.0, 25.3, 24.8], "b": [25.1, 25.4, 25.0], "c": [20.0, 20.1, 20.2]}
    for method, values in runs.items():
        for seed, value in enumerate(values):
            plain_results(tmp_path / method / f"seed{seed}/truck", value)
            plain_results(tmp_path / method / f"seed{seed}/train", value - 4)
    found = table(tmp_path, "--baseline", "a")
    assert found.column(TT, "value") == pytest.approx([statistics.mean(values) - 2 for values in runs.values()])
    assert found.column(TT, "deviation") == pytest.approx([statistics.stdev(values) for values in runs.values()])
    assert found.cell("a", TT)["runs"] == [3, 3]
    assert stats.ttest_ind(runs["a"], runs["b"]).pvalue > 0.05 and "between b and a is within the noise" in found.err
    assert "between c and" not in found.err


def test_the_paired_bootstrap_agrees_with_scipy(table, tmp_path):
    draw = random.Random(0)
    base = [draw.gauss(25, 3) for _ in range(30)]
    ours = [value + draw.gauss(0.3, 0.5) for value in base]
    for method, views in (("base", base), ("ours", ours)):
        plain_results(tmp_path / method / "truck", statistics.mean(views), views)
    first, again, other = (table(tmp_path, "--baseline", "base", "--bootstrap", "--seed", seed) for seed in (0, 0, 1))
    cell, gaps = first.cell("ours", "truck"), np.subtract(ours, base)
    expected = stats.bootstrap([gaps], np.mean, method="percentile", random_state=0).confidence_interval
    assert cell["interval"] == pytest.approx(expected, abs=0.01) and cell["difference"] == pytest.approx(gaps.mean())
    assert cell == again.cell("ours", "truck") != other.cell("ours", "truck")
    assert "bootstrap of the views" in " ".join(first.tables[0]["legend"])


@pytest.fixture
def two(tmp_path):
    return [make_scene(tmp_path / "out" / name / "truck", {"ours_100": noise}) for name, noise in (("a", 3), ("b", 9))]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"size": (20, 24)}, "48x40 and 24x20"),
        ({"seed": 1}, "other pixels"),
        ({"views": 4}, "different views (3 and 4)"),
    ],
)
def test_other_ground_truth_is_not_ranked(table, score, two, tmp_path, change, message):
    make_scene(two[1], {"ours_100": 9}, **change)
    score(*two)
    found = table(tmp_path / "out", "--baseline", "a")
    assert found.status == 2 and message in found.err and "--rank-anyway" in found.err
    assert found.column("truck", "rank") == found.column("truck", "difference") == [None, None]
    forced = table(tmp_path / "out", "--rank-anyway")
    assert (forced.status, forced.column("truck", "rank"), forced.column("truck", "unlike")) == (
        0,
        [1, 2],
        [False, True],
    )


def test_the_same_pixels_in_other_files_are_ranked(table, score, two, tmp_path):
    for path in list(two[1].rglob("*.png")):
        save(path.with_name(f"view{path.stem}.bmp"), load(path))
        path.unlink()
    score(*two)
    assert table(tmp_path / "out", "--baseline", "a", "--bootstrap").cell("b", "truck")["interval"][1] < 0


def test_two_conventions_never_share_a_column(table, score, two, tmp_path):
    score(two[0])
    write(two[1] / "output.json", {"method_name": "splatfacto", "results": {"ssim": 0.9, "psnr": 20}})
    found = table(tmp_path / "out")
    ssim = [[c["value"] is None for c in row["cells"] if c["metric"] == "SSIM"] for row in found.tables[0]["rows"]]
    assert found.status == 2 and ssim == [[False, True], [True, False]] and "no padding" in found.err
    assert found.column("truck", "rank") == [1, 2]


def test_an_unknown_convention_is_marked_until_declared(table, score, two, tmp_path):
    score(*two)
    (two[1] / "evaluation.json").unlink()
    found = table(tmp_path / "out")
    assert (found.status, found.column("truck", "unknown"), found.column("truck", "rank")) == (
        2,
        [False, True],
        [None] * 2,
    )
    config = write(tmp_path / "table.yaml", "paths: [out]\nmethods: {b: {convention: 3dgs}, a: }")
    declared = table("-c", config)
    assert (declared.status, declared.methods, declared.column("truck", "rank")) == (0, ["b", "a"], [2, 1])


def test_corrected_scores_and_other_splits_keep_apart(table, score, two):
    make_scene(two[0], {"ours_100": 30}, split="train")
    score(two[0], "--metrics", "PSNR", "PSNR-cc")
    score(two[0], "--split", "train")
    assert [column["metric"] for column in table(two[0], "--metrics", "all").tables[0]["columns"]] == [
        "PSNR",
        "PSNR-cc",
    ]
    assert table(two[0], "--split", "train").column("truck", "value") < table(two[0]).column("truck", "value")


@pytest.mark.parametrize("rescored", [False, True])
def test_old_numbers_of_a_changed_or_failed_method_are_not_used(table, score, two, tmp_path, rescored):
    make_scene(two[1], {"ours_10": 20})
    score(*two)
    render = two[1] / "test/ours_100/renders/00000.png"
    save(render, degraded(load(render), 40)[:-1])
    if rescored:
        score(*two)
    found = table(tmp_path / "out")
    assert found.status == 2 and "00000.png" in found.err and found.cell("b", "truck")["value"] is None


def test_no_heavy_library_is_loaded(score, two):
    score(*two)
    assert not {"torch", "numba", "matplotlib", "openpyxl", "mpmath"} & modules_loaded_by("table", *two)


@pytest.mark.parametrize("freedom", [1, 2, 5, 6, 30, 200])
def test_p_values_equal_scipys(freedom):
    ts = [0, 0.5, 2, 12.7, 300]
    assert [p_value(t, freedom) for t in ts] == pytest.approx(2 * stats.t.sf(ts, freedom))
