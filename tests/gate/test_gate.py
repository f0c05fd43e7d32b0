import shutil
import statistics
from xml.etree import ElementTree

import pytest

from support import formulas
from support.scenes import ROOT, degraded, load, make_scene, modules_loaded_by, read, read_strict, save
from support.stored import write

QUICK = ("--metrics", "SSIM", "PSNR")


@pytest.fixture
def output(tmp_path):
    for seed, name in enumerate(("garden", "<a&b>")):
        make_scene(tmp_path / "output" / name, {"ours": 5}, views=40 if name == "garden" else 2, seed=seed)
    return tmp_path / "output"


@pytest.fixture
def record(cli, tmp_path):
    return lambda *paths: cli("baseline", "-m", *paths, *QUICK, "-o", tmp_path / "baseline.json")


@pytest.fixture
def check(cli, record, output, tmp_path):
    assert record(output).status == 0
    return lambda *extra, path=output: cli("check", "-m", path, "--baseline", tmp_path / "baseline.json", *extra)


def rerender(scene, view, noise):
    """Returns the change in PSNR."""
    render, truth = (scene / f"test/ours/{side}/{view:05}.png" for side in ("renders", "gt"))
    before = formulas.psnr(load(render), load(truth))
    return formulas.psnr(load(save(render, degraded(load(truth), noise, view))), load(truth)) - before


def test_a_baseline_is_sorted_strict_and_portable(check, record, output, tmp_path):
    text = (tmp_path / "baseline.json").read_text()
    document = read_strict(text)
    assert list(document) == sorted(document) and document["format_version"] == 1 and str(tmp_path) not in text
    moved = shutil.copytree(output, tmp_path / "elsewhere", ignore=shutil.ignore_patterns("*.json"))
    assert check(path=moved).status == 0 and (moved / "garden/results.json").exists()
    assert record(*moved.iterdir()).status == 0 and (tmp_path / "baseline.json").read_text() == text
    assert not {"torch", "numba"} & modules_loaded_by("check", "-m", moved, "--baseline", tmp_path / "baseline.json")


def test_one_view_of_forty_regresses(check, output, tmp_path):
    small, large = rerender(output / "garden", 3, 5.5), rerender(output / "garden", 7, 6.5)
    files = {name: tmp_path / f"verdict.{name}" for name in ("junit", "json", "markdown")}
    ran = check(*(part for name, path in files.items() for part in (f"--{name}", path)))
    assert ran.status == 1 and ran.out.index("00007.png") < ran.out.index("00003.png") and f"{large:.3f}" in ran.out
    (psnr,) = (c for c in read(files["json"])["checks"] if (c["scene"], c["metric"]) == ("garden", "PSNR"))
    assert psnr["mean"]["loss"] < 0.1
    assert [view["loss"] for view in psnr["regressed_views"]] == pytest.approx([-large, -small], abs=1e-4)
    suite = ElementTree.parse(files["junit"]).find("testsuite")
    assert len(suite.findall("testcase/failure")) == int(suite.get("failures")) > 0
    assert "<a&b>" in {case.get("classname") for case in suite} and "&lt;a&amp;b&gt;" in files["markdown"].read_text()


def test_the_mean_regresses_and_a_config_overrides(check, output, tmp_path):
    for view in range(40):
        rerender(output / "garden", view, 5.1)
    assert check().status == 1 and "00000.png" not in check().out
    assert check("-c", write(tmp_path / "c.yaml", "scenes: {garden: {psnr: {mean: 0.3}}}")).status == 0
    tight = "tolerances: {PSNR: {mean: 9}}\nscenes: {garden: {PSNR: {mean: 1e-2}}}"
    assert check("-c", write(tmp_path / "c.yaml", tight)).status == 1
    for wrong in ("scenes: {gardn: {}}", "tolerances: {PSRN: {}}", "tolerances: {PSNR: {mean: .nan}}", "tolerance: 1"):
        assert check("-c", write(tmp_path / "c.yaml", wrong)).status == 2


def test_an_improvement_passes_and_is_reported(check, output):
    rerender(output / "<a&b>", 0, 2)
    ran = check()
    assert ran.status == 0 and "Improved" in ran.out


def test_infinite_psnr_on_either_side(check, record, output):
    rerender(output / "garden", 0, 0)
    assert check().status == 0 and record(output).status == 0 and check().status == 0
    for view in range(1, 40):
        rerender(output / "garden", view, 5.1)
    assert check().status == 1
    record(output)
    rerender(output / "garden", 0, 1)
    assert check().status == 1 and "-inf" in check().out


def remove_view(output):
    for path in output.glob("garden/test/ours/*/00001.png"):
        path.unlink()


@pytest.mark.parametrize(
    ("damage", "options", "message"),
    [
        (lambda output: shutil.rmtree(output / "garden"), [], "scene garden of the baseline is missing"),
        (lambda output: shutil.rmtree(output / "garden/test/ours"), [], "no current scores"),
        (lambda output: make_scene(output / "new"), [], "no scene new"),
        (remove_view, ["--fewer-views"], "missing: 00001.png"),
        (lambda output: make_scene(output / "garden", {"ours": 5}, views=41), [], "baseline lacks: 00040.png"),
        (lambda output: make_scene(output / "garden", {"ours": 5}, seed=5), [], "ground truth has changed"),
        (lambda output: write(output / "garden/test/ours/renders/00000.png", "?"), [], "00000.png"),
        (lambda _: None, ["--metrics", "PSNR"], "no current SSIM"),
        (lambda _: None, ["--crop-border", "2"], "signature"),
        (lambda output: (output.parent / "baseline.json").unlink(), [], "there is no baseline"),
    ],
)
def test_nothing_passes_for_lack_of_data(check, output, tmp_path, damage, options, message):
    damage(output)
    ran = check(*options, "--junit", tmp_path / "junit.xml")
    assert ran.status == 2 and message in ran.err
    assert ElementTree.parse(tmp_path / "junit.xml").findall(".//error")


@pytest.mark.parametrize("value", ["NaN", "null", "{}"])
def test_a_baseline_without_a_number(check, tmp_path, value):
    path = tmp_path / "baseline.json"
    write(path, path.read_text().replace('"mean": ', f'"mean": {value}, "old": ', 1))
    assert check().status == 2


@pytest.mark.parametrize(("names", "options"), [(["seed0", "seed1", "seed2"], []), (["x", "y", "z"], ["--repeats"])])
def test_repeated_runs_propose_tolerances(cli, record, tmp_path, names, options):
    runs = [make_scene(tmp_path / name / "garden", {"ours": 5 + place / 4}) for place, name in enumerate(names)]
    assert "tolerances" in record(*(run.parent for run in runs), *options).out
    means = [read(run / "results.json")["ours"]["PSNR"] for run in runs]
    recorded = read(tmp_path / "baseline.json")["scenes"]["garden"]["ours"]["metrics"]["PSNR"]
    assert recorded["mean"] == pytest.approx(statistics.mean(means))
    assert recorded["tolerance"]["mean"] == pytest.approx(3 * statistics.stdev(means) * (4 / 3) ** 0.5, rel=0.01)
    worse = make_scene(tmp_path / "new/garden", {"ours": 8})
    assert [cli("check", "-m", run, "--baseline", tmp_path / "baseline.json").status for run in (runs[2], worse)] == [
        0,
        1,
    ]


def test_a_failed_run_or_a_wrong_name_overwrites_nothing(cli, check, record, output, tmp_path):
    before, results = (tmp_path / "baseline.json").read_text(), output / "garden/results.json"
    assert cli("baseline", "-m", output, *QUICK, "-o", results).status == 2 and "ours" in read(results)
    assert check("--json", tmp_path / "baseline.json").status == 2
    (output / "garden/test/ours/renders/00000.png").unlink()
    assert record(output).status == 2 and (tmp_path / "baseline.json").read_text() == before


def test_the_sample_passes_its_committed_baseline(cli, marbles):
    ran = cli("check", "-m", marbles, "--baseline", ROOT / "examples/baseline.json", "-c", ROOT / "configs/gate.yaml")
    assert (ran.status, ran.out) == (0, "Passed: 6 checks within tolerance\n")


def test_good_runs_cannot_hide_a_bad_one(cli, record, tmp_path):
    record(make_scene(tmp_path / "out/garden/seed0", {"ours": 5}))
    for seed, noise in enumerate((4, 6, 4)):
        make_scene(tmp_path / f"out/garden/seed{seed}", {"ours": noise})
    ran = cli("check", "-m", tmp_path / "out", "--baseline", tmp_path / "baseline.json")
    regressed = ran.out.partition("Improved")[0]
    assert ran.status == 1 and "seed1" in regressed and "seed0" not in regressed


def test_the_fuller_name_sets_the_tolerance(cli, record, tmp_path):
    scenes = [make_scene(tmp_path / "out" / method / "yard", {"ours": 5}) for method in ("base", "mine")]
    record(tmp_path / "out")
    rerender(scenes[1], 0, 5.1)
    config = write(tmp_path / "c.yaml", "scenes: {yard: {PSNR: {view: 9}}, mine/yard: {PSNR: {view: 0.01}}}")
    assert cli("check", "-m", *scenes, "--baseline", tmp_path / "baseline.json", "-c", config).status == 1
