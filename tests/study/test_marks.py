"""What keeps results from being ranked, and the marks that every format shows."""

import pytest

from support.scenes import make_scene, read
from support.stored import plain_results, scored, write

TT = "Tanks and Temples"
WHOLE = {"truck": 32, "train": 38}


def tree(root, **odd):
    """base and mine on two scenes, with `odd` arguments for base on truck."""
    for method, psnr in (("base", 25), ("mine", 26)):
        for scene, views in WHOLE.items():
            own = odd if (method, scene) == ("base", "truck") else {}
            scored(root / method / scene, psnr, **{"truth": scene, "views": views} | own)
    return root


@pytest.mark.parametrize(
    ("odd", "marks", "ranks", "words"),
    [
        ({}, [], [2, 1], ""),
        ({"name": "ours_29999"}, [], [2, 1], ""),
        ({"name": "ours_7000"}, ["checkpoint"], [None, None], "step 7000 on truck"),
        ({"warnings": ["renders are JPEG files"]}, ["finding"], [2, 1], "despite a finding"),
        ({"views": 4}, ["fewer_views"], [None, None], "4 of 32 on truck"),
        ({"truth": "smaller"}, [], [None, None], "different ground truth"),
    ],
)
def test_marks_and_ranks(cli, table, tmp_path, odd, marks, ranks, words):
    found = table(tree(tmp_path, **odd))
    assert (list(found.cell("base", TT)["marks"]), found.column(TT, "rank")) == (marks, ranks)
    assert found.status == (0 if ranks[0] else 2) and table(tmp_path, "--rank-anyway").column(TT, "rank") == [2, 1]
    assert all(warning in found.err for warning in odd.get("warnings", ()))
    for form in ("text", "markdown", "latex", "csv", "html"):
        assert words in cli("table", tmp_path, "--format", form, "--legend", "marks").out


def test_a_method_that_always_stops_earlier_is_marked_and_ranked(table, tmp_path):
    for scene in WHOLE:
        plain_results(tmp_path / "fast" / scene, 25, name="ours_7000")
        plain_results(tmp_path / "slow" / scene, 26)
    found = table(tmp_path, "--convention", "3dgs")
    assert (found.column(TT, "marks"), found.column(TT, "rank")) == ([{"checkpoint": ["step 7000"]}, {}], [2, 1])
    config = write(tmp_path / "c.yaml", "convention: 3dgs\nmethods: {fast: {checkpoint: 7000}, slow: }")
    assert table(tmp_path, "-c", config).column(TT, "marks") == [{}, {}]
    assert "fast has no checkpoint 30000" in table(tmp_path, "--checkpoint", 30000).err


def test_step_zero_is_a_checkpoint(table, tmp_path):
    write(tmp_path / "truck/results.json", {"ours_0": {"PSNR": 9}, "ours_30000": {"PSNR": 25}})
    assert table(tmp_path, "--checkpoint", 0).column("truck", "value") == [9]


@pytest.mark.parametrize(
    ("file", "content", "words"),
    [
        ("results.json", "{}", "holds no numbers"),
        ("results.json", '{"ours_30000": {"PSNR": NaN}}', "holds no numbers"),
        ("results.json", '{"ours_30000": {"SSIM": 18.97, "PSNR": 0.8}}', "impossible"),
        ("results.json", '{"ours', "not valid JSON"),
        ("test/ours_30000/renders/00000.png", "", "not scored yet"),
    ],
)
def test_a_scene_without_numbers_is_named_and_withholds_the_mean(table, tmp_path, file, content, words):
    for scene in ("yard", "attic"):
        scored(tmp_path / "mine" / scene, 25, scene)
    write(tmp_path / "mine/cellar" / file, content)
    (tmp_path / "mine/cellar/test/ours_30000/gt").mkdir(parents=True)
    found = table(tmp_path)
    assert "cellar" in found.err and words in found.err
    assert [cell["dataset"] for cell in found.tables[0]["rows"][0]["cells"] if cell["value"]] == ["attic", "yard"]


def test_a_forks_key_that_outlived_its_images_is_marked_and_not_ranked(cli, table, score, tmp_path):
    for method in ("a", "b"):
        model = make_scene(tmp_path / method / "yard", {"ours_100": 5}, views=1)
        score(model)
        write(model / "results.json", {"ours_100": read(model / "results.json")["ours_100"] | {"Depth": 0.5}})
    score(make_scene(model, {"ours_100": 20}, views=1))
    config = write(tmp_path / "c.yaml", "metrics: {Depth: {better: lower}}")
    found = table(tmp_path, "-c", config)
    assert found.column("yard", "marks", "Depth") == [{}, {"stale": ["Depth"]}]
    assert (found.status, found.column("yard", "rank", "Depth")) == (2, [None, None])
    assert "0.500$^{?}$" in cli("table", tmp_path, "-c", config, "--format", "latex").out
