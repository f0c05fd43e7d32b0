import shlex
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
    assert list(document) == sorted(document) and document["format_version"] == 2 and str(tmp_path) not in text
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
    assert check("-c", write(tmp_path / "c.yaml", "tolerances: {PSNR: {mean: 1%}}")).status == 0
    for wrong in (
        "scenes: {gardn: {}}",
        "tolerances: {PSRN: {}}",
        "tolerances: {PSNR: {mean: .nan}}",
        "tolerance: 1",
        "tolerances: {PSNR: {mean: 0.1}, psnr: {mean: 9}}",
    ):
        assert check("-c", write(tmp_path / "c.yaml", wrong)).status == 2


def test_an_improvement_passes_and_is_reported(check, output):
    rerender(output / "<a&b>", 0, 2)
    ran = check()
    assert ran.status == 0 and "Improved" in ran.out


def test_infinite_psnr_on_either_side(check, record, output):
    rerender(output / "garden", 0, 0)
    assert check().status == 2 and record(output).status == 0 and check().status == 0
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
        (remove_view, ["--fewer-views"], "(40 and 39): only one has 00001"),
        (lambda output: make_scene(output / "garden", {"ours": 5}, views=41), [], "only one has 00040"),
        (lambda output: make_scene(output / "garden", {"ours": 5}, seed=5), [], "different ground truth"),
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


def test_the_printed_command_accepts_one_scene_and_keeps_the_others(cli, check, output, tmp_path):
    file = tmp_path / "baseline.json"
    before = read(file)["scenes"]
    rerender(output / "garden", 1, 6)
    rerender(output / "garden", 7, 9)
    rerender(output / "<a&b>", 0, 9)
    assert "--scenes garden" in check(path=output / "garden").err
    files = {name: tmp_path / f"verdict.{name}" for name in ("junit", "json", "markdown")}
    ran = check("--scenes", "garden", *(part for name, path in files.items() for part in (f"--{name}", path)))
    verdict, worst = read(files["json"]), str(output / "garden/test/ours/renders/00007.png")
    assert ran.status == 1 and verdict["worst_image"] == worst and {c["scene"] for c in verdict["checks"]} == {"garden"}
    for text in (ran.out, files["junit"].read_text(), files["markdown"].read_text().replace("\\", "")):
        assert f"Worst image: {worst}" in text and verdict["accept"] in text
    assert cli(*shlex.split(verdict["accept"])[1:]).status == 0
    after = read(file)["scenes"]
    assert after["<a&b>"] == before["<a&b>"] and after["garden"] != before["garden"]
    assert [check("--scenes", name, path=output / name).status for name in ("garden", "<a&b>", "yard")] == [0, 1, 2]


def test_recording_drops_no_scene_unasked(check, record, output, tmp_path):
    file = tmp_path / "baseline.json"
    before, ran = file.read_text(), record(output / "garden")
    assert ran.status == 2 and "--update" in ran.err and file.read_text() == before
    assert record(output / "garden", "--update", "--crop-border", 2).status == 2 and file.read_text() == before
    assert record(make_scene(tmp_path / "yard", seed=3), "--update").status == 0
    assert set(read(file)["scenes"]) == {"garden", "<a&b>", "yard"}
    assert record(output / "garden", "--replace").status == 0 and list(read(file)["scenes"]) == ["garden"]


def test_a_fresh_machine_scores_as_the_baseline_was_scored(cli, score, tmp_path, monkeypatch):
    scene = make_scene(tmp_path / "here/garden", {"ours": 5})
    for path in list(scene.glob("test/ours/*/*.png")):
        save(path, load(path)[..., 0].astype("uint16") * 16)
    protocol = write(tmp_path / "here/mine.yaml", "metrics: [PSNR]")
    options = ("--protocol", protocol, "--roi", "2,2,30,30", "--data-range", 4095)
    assert cli("baseline", "-m", scene, *options, "-o", tmp_path / "here/baseline.json").status == 0
    assert str(tmp_path) not in (tmp_path / "here/baseline.json").read_text()
    shutil.copytree(tmp_path / "here", tmp_path / "there", ignore=shutil.ignore_patterns("*_mine*.json"))
    shutil.rmtree(tmp_path / "here")
    ran = cli("check", "-m", tmp_path / "there", "--baseline", tmp_path / "there/baseline.json")
    assert (ran.status, ran.out) == (0, "Passed: 1 check within tolerance\n")


@pytest.mark.parametrize("metric", ["PSNR", "SSIM"])
def test_renders_copied_from_the_ground_truth_fail(cli, scene, tmp_path, metric):
    cli("baseline", "-m", scene, "--metrics", metric, "-o", tmp_path / "baseline.json")
    for path in scene.glob("test/ours_30000/gt/*"):
        save(path.parents[1] / "renders" / path.name, load(path), compress_level=1)
    ran = cli("check", "-m", scene, "--baseline", tmp_path / "baseline.json")
    assert ran.status == 2 and "too good to be true" in ran.err


def test_a_scene_whose_renders_are_gone_is_not_recorded(score, record, output, tmp_path):
    score(output)
    shutil.rmtree(output / "garden/test/ours/renders")
    ran = record(output)
    assert ran.status == 2 and "garden has no renders" in ran.err and not (tmp_path / "baseline.json").exists()


@pytest.mark.parametrize(
    ("recorded", "checked"),
    [
        ("garden/base/2025-01-02_03:04:05", "garden/base/2025-02-03_10:20:30"),
        ("3f9a1c2b-7", "77c0ffee-1"),
        ("job-1234/model", "k7Qx/out"),
    ],
)
def test_a_new_path_for_each_run_is_matched_by_scene(cli, record, tmp_path, recorded, checked):
    def make(folder, name, noise):
        make_scene(tmp_path / folder / "other", {"ours": 5}, seed=1)
        return make_scene(tmp_path / folder / name, {"ours": noise}).parents[name.count("/")]

    assert record(make("first", recorded, 5)).status == 0
    for noise, status in ((5, 0), (9, 1)):
        folder = make(f"noise{noise}", checked, noise)
        assert cli("check", "-m", folder, "--baseline", tmp_path / "baseline.json").status == status


def save_ply(scene, count, padding=0):
    write(
        scene / "point_cloud/iteration_7000/point_cloud.ply",
        f"ply\nelement vertex {count}\nend_header\n{' ' * padding}",
    )


def test_costs_have_relative_tolerances(cli, record, tmp_path):
    scene = make_scene(tmp_path / "garden", {"ours_7000": 5})
    assert "found no Gaussians" in record(scene, "--costs").err
    save_ply(scene, 1_000_000, 1000)
    write(scene / "fps.txt", "100")
    config = write(tmp_path / "c.yaml", "costs: {FPS: {file: fps.txt}}")
    assert record(scene, "-c", config, "--costs").status == 0

    def check(*options):
        ran = cli("check", "-m", scene, "--baseline", tmp_path / "baseline.json", *options)
        return ran.status, [line.split()[2:] for line in ran.out.partition("\n\n")[0].splitlines()[2:]]

    save_ply(scene, 1_040_000, 1040)
    write(scene / "fps.txt", "85")
    assert check() == (0, [])
    save_ply(scene, 1_200_000, 1000)
    write(scene / "fps.txt", "70")
    assert check() == (
        1,
        [["Gaussians", "(millions)", "1.000", "1.200", "+20.0%", "5%"], ["FPS", "100.00", "70.00", "-30.0%", "20%"]],
    )
    assert check("-c", write(config, "tolerances: {gaussians: {mean: 25%}, FPS: {mean: 31%}}"))[0] == 0
    assert check("-c", write(config, "tolerances: {FPS: {mean: 0.5}}"))[0] == 2
    save_ply(scene, 0, 1000)
    assert check()[0] == 2
    save_ply(scene, 1_000_000, 1000)
    (scene / "fps.txt").unlink()
    assert check()[0] == 2


@pytest.mark.parametrize("name", ["results.json", "evaluation.json", "test/ours/gt/00000.png", "cfg_args", "../c.yaml"])
def test_no_verdict_replaces_an_input(cli, record, tmp_path, name):
    scene, config = make_scene(tmp_path / "garden", {"ours": 5}), write(tmp_path / "c.yaml", "tolerances: {}")
    write(scene / "cfg_args", "Namespace(eval=True)")
    record(scene)
    before = (scene / name).read_bytes()
    (scene / "results.json").unlink()  # so that the check itself writes it
    ran = cli("check", "-m", scene, "--baseline", tmp_path / "baseline.json", "-c", config, "--json", scene / name)
    assert ran.status == 2 and (scene / name).read_bytes() == before
    assert (
        cli("baseline", "-m", scene, *QUICK, "-o", scene / name).status == 2 and (scene / name).read_bytes() == before
    )


def test_a_verdict_replaces_an_earlier_one(check, output):
    options = [part for name in ("junit", "json", "markdown") for part in (f"--{name}", output / f"verdict.{name}")]
    assert check(*options).status == 0
    rerender(output / "garden", 0, 9)
    assert check(*options).status == 1 and all("00000.png" in path.read_text() for path in options[1::2])


def test_what_the_results_remember_travels_to_a_fresh_machine(cli, score, record, tmp_path):
    scenes = [make_scene(tmp_path / "out" / name, {"ours": 5}, seed=seed) for seed, name in enumerate(("a", "b"))]

    def swap_channels(scene):
        for path in scene.glob("test/ours/renders/*"):
            save(path, load(path)[..., ::-1])

    swap_channels(scenes[0])
    assert score(scenes[0], "--accept", "channel-order").status == 0 and record(*scenes).status == 0
    for path in tmp_path.glob("out/*/*.json"):
        path.unlink()
    ran = cli("check", "-m", *scenes, "--baseline", tmp_path / "baseline.json")
    assert ran.status == 0 and "a, method ours: [channel-order, accepted]" in ran.out
    swap_channels(scenes[1])
    ran = cli("check", "-m", *scenes, "--baseline", tmp_path / "baseline.json")
    assert ran.status == 2 and "--accept channel-order" in ran.err


def test_each_scene_is_read_as_it_was_recorded(cli, score, record, tmp_path):
    file = tmp_path / "baseline.json"
    for seed, (name, factor) in enumerate({"twelve": 16, "fourteen": 64, "sixteen": 257}.items()):
        scene = make_scene(tmp_path / "out" / name, {"ours": 5}, seed=seed)
        for path in list(scene.glob("test/ours/*/*.png")):
            save(path, load(path)[..., 0].astype("uint16") * factor)
    assert score(tmp_path / "out/twelve", "--data-range", 4095).status == 0
    assert record(tmp_path / "out/twelve", tmp_path / "out/sixteen").status == 0
    assert record(tmp_path / "out/fourteen", "--update", "--data-range", 16383).status == 0
    fresh = shutil.copytree(tmp_path / "out", tmp_path / "fresh", ignore=shutil.ignore_patterns("*.json"))
    (fresh / "twelve").rename(fresh / "77c0ffee-1")
    ran = cli("check", "-m", fresh, "--baseline", file)
    assert (ran.status, ran.out) == (0, "Passed: 6 checks within tolerance\n")


@pytest.mark.parametrize(("options", "lost"), [(["--metrics", "PSNR"], "the SSIM of ours_7000"), ([], "ours_30000")])
def test_accepting_never_stops_a_check(cli, record, scene, tmp_path, options, lost):
    file = tmp_path / "baseline.json"
    assert record(scene).status == 0
    before = file.read_text()
    if not options:
        shutil.rmtree(scene / "test/ours_30000")
    ran = cli("check", "-m", scene, "--baseline", file, *options)
    assert ran.status == 2 and "--update" not in ran.out
    ran = cli("baseline", "-m", scene, "-o", file, "--update", *options)
    assert ran.status == 2 and lost in ran.err and file.read_text() == before


def test_one_job_checks_every_experiment_on_its_scene(cli, record, tmp_path):
    for seed, name in enumerate(("yard", "courtyard")):
        for experiment in ("base", "mine"):
            make_scene(tmp_path / "out" / name / experiment, {"ours": 5}, seed=seed)
    record(tmp_path / "out")
    ran = cli("check", "-m", tmp_path / "out/yard", "--scenes", "yard", "--baseline", tmp_path / "baseline.json")
    assert (ran.status, ran.out) == (0, "Passed: 4 checks within tolerance\n")
