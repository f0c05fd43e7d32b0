"""Every page shows the same numbers and marks."""

import shutil

import av
import numpy as np
import pytest
from playwright.sync_api import expect

from support.reports import HOSTILE, VIEWS, address, document, psnr_of, rows, run, settled
from support.scenes import degraded, load, make_scene, save, texture

METHODS = [HOSTILE, "base", "ours"]


def test_means_and_ranks_are_the_same_on_every_page(visit, report, results):
    values = {m: {s: np.mean([psnr_of(results / m / s, v) for v in VIEWS]) for s in ("hall", "yard")} for m in METHODS}
    overall = [f"{np.mean(list(values[method].values())):.2f}" for method in METHODS]
    yard = [f"{values[method]['yard']:.2f}" for method in METHODS]
    page = visit(report)
    assert [row[1] for row in rows(page, "Results")] == [row[2] for row in rows(page, "Gaps")] == overall
    assert page.locator(".ranked").first.locator(".method").last.get_attribute("title") == "ours"
    page.click("nav >> text=yard")
    assert [row[1] for row in rows(page, "Means")] == yard
    ranks = page.locator(".ranked td:nth-child(2) span")
    expect(ranks).to_have_class(["rank-3", "rank-2", "rank-1"])
    page = visit(report, page="versus", method="ours", against="base")
    whole, _, scene = rows(page, "PSNR")
    assert whole[1:3] == overall[:0:-1] and scene[1:3] == yard[:0:-1] and scene[-1] == "7 of 8"


@pytest.mark.parametrize("form", ["LaTeX", "Markdown", "CSV"])
def test_a_table_is_copied_as_the_command_prints_it(visit, report, results, cli, form):
    page = visit(report)
    page.locator(f"button:text('{form}')").first.click()
    expect(page.locator("#toast")).to_contain_text(form)
    printed = cli("table", results, "--format", form.lower()).out
    assert page.evaluate("navigator.clipboard.readText()").strip() == printed.replace("\r\n", "\n").strip()


def test_without_a_clipboard_the_text_is_offered(visit, report):
    page = visit(report)
    page.evaluate("delete Navigator.prototype.clipboard")
    page.click("text=Copy link")
    expect(page.locator("dialog textarea")).to_have_value(page.url)


def test_the_list_sorts_and_keeps_the_focus(visit, report, results):
    page = visit(report, page="scene", scene="yard", method="ours")
    expected = [f"{value:.2f}" for value in sorted(psnr_of(results / "ours/yard", view) for view in VIEWS)]
    page.click("[aria-label=Views] button:text('PSNR \u2191')")
    assert [row[1] for row in rows(page, "Views")] == expected
    page.keyboard.press("Enter")
    assert [row[1] for row in rows(page, "Views")] == expected[::-1]


def test_wins_and_losses_open_both_methods(visit, report):
    page = visit(report, page="versus", method="ours", against="base")
    expect(page.locator(".halves h2")).to_have_text(["Best wins (15 of 16)", "Worst losses (1 of 16)"])
    page.click("[aria-label^='Worst losses'] a")
    expect(page.locator("h1")).to_contain_text("yard / 00005.png")
    expect(page.locator(".label .method")).to_have_text(["ours", "base"])


def test_points_lie_at_their_values_name_themselves_and_open_their_views(visit, report, results):
    page = visit(report, page="scene", scene="yard")
    page.locator(".area").scroll_into_view_if_needed()
    middles = "nodes => nodes.map(n => [n.textContent, n.getBoundingClientRect()]).map(([t, b]) => [t, b.x + b.width / 2, b.y + b.height / 2])"  # noqa: E501
    ticks = page.locator(".ticks.from-bottom span").evaluate_all(middles)
    line = np.polyfit([y for _, _, y in ticks], [float(text) for text, _, _ in ticks], 1)
    points = page.locator(".area .marker").evaluate_all(middles)
    expected = [psnr_of(results / method / "yard", view) for method in METHODS for view in VIEWS]
    assert np.polyval(line, [y for _, _, y in points]) == pytest.approx(expected, abs=0.1)
    page.mouse.move(*points[8 + 3][1:])
    expect(page.locator("#tooltip")).to_have_text(f"base00003.pngPSNR {expected[8 + 3]:.2f}")
    page.mouse.down()
    page.mouse.up()
    assert address(page).items() >= {"view": "00003.png", "method": "base"}.items()
    page = visit(report, page="scene", scene="yard")
    for key in ("ArrowRight", "ArrowRight", "ArrowUp", "Enter"):
        page.locator(".area").press(key)
    assert address(page).items() >= {"view": "00001.png", "method": "ours"}.items()
    page.go_back()
    page.locator(".dots .point").last.click()
    assert address(page).items() >= {"view": "00005.png", "method": "ours"}.items()


def test_print_clips_nothing(visit, report):
    page = visit(report)
    page.emulate_media(media="print")
    page.set_viewport_size({"width": 700, "height": 1000})
    right = page.locator("table").evaluate_all("all => Math.max(...all.map(t => t.getBoundingClientRect().right))")
    assert right <= 700 and not page.is_visible("nav")
    page.emulate_media(media="screen")
    page.set_viewport_size({"width": 1280, "height": 800})


@pytest.fixture(scope="module")
def awkward(tmp_path_factory):
    """Two runs of `ours`; a `rival` with other ground truth in the yard and no hall; and `plain` without SSIM."""
    root = tmp_path_factory.mktemp("awkward")
    for seed, scene in enumerate(("yard", "hall")):
        for folder, noise in {"ours/{}/seed0": 3, "ours/{}/seed1": 12, "plain/{}": 5}.items():
            make_scene(root / "results" / folder.format(scene), {"ours_30000": noise}, seed=seed)
    make_scene(root / "results/rival/yard", {"ours_30000": 4}, seed=7)
    run("score", "-q", "-m", root / "results/ours", root / "results/rival", "--metrics", "SSIM", "PSNR")
    run("score", "-q", "-m", root / "results/plain", "--metrics", "PSNR")
    shutil.rmtree(root / "results/plain/hall/test")
    assert run("report", root / "results", "-o", root / "report") == 2
    return root


def test_repeated_runs_are_averaged_on_every_page(visit, awkward):
    runs = [[psnr_of(awkward / f"results/ours/yard/seed{run}", view) for view in VIEWS[:3]] for run in (0, 1)]
    views = [f"{value:.2f}" for value in np.mean(runs, 0)]
    page = visit(awkward / "report", page="versus", method="ours", against="plain", scene="yard")
    assert rows(page, "PSNR")[0][1] == f"{np.mean(runs):.2f} \u00b1 {np.std(np.mean(runs, 1), ddof=1):.2f}"
    assert sorted(row[1] for row in rows(page, "Worst losses")) == sorted(views)
    page.click("nav >> text=yard")
    assert [row[1] for row in rows(page, "Views")] == views
    page.click("[aria-label=Views] a")
    assert rows(page, "Scores")[0][1] == views[0]


def test_other_ground_truth_is_marked_on_every_page(visit, awkward):
    page = visit(awkward / "report", page="scene", scene="yard", method="rival")
    assert "different ground truth" in page.locator(".message").first.inner_text()
    assert rows(page, "Means")[2][1].endswith("\u2021") and all(
        row[1].endswith("\u2021") for row in rows(page, "Views")
    )
    page.click("[aria-label=Views] a")
    expect(page.locator(".label")).to_contain_text(["\u2021", "Ground truth of rival"])
    expect(page.locator(".below")).to_contain_text("\u2021 Scored on different ground truth")
    expect(page.locator("main .rank-1")).to_have_count(0)
    page.click("nav >> text=Two methods")
    assert [row[-1] for row in rows(page, "PSNR")] == [
        "Not compared: rival has no results on hall.",
        "Not compared: views, ground truth or convention differ.",
    ]


def test_what_is_missing_is_named_with_its_true_reason(visit, awkward):
    page = visit(awkward / "report", page="view", scene="hall", view="00000.png", method="rival", against="plain")
    settled(page)
    reasons = ["rival has no results on hall.", "The image files of plain were gone when this report was built."]
    expect(page.locator(".notice")).to_have_text(reasons)
    page = visit(awkward / "report", page="versus", method="ours", against="plain", metric="SSIM")
    assert rows(page, "SSIM")[0][-1] == "Not compared: plain has no SSIM."


def test_findings_and_infinite_scores_reach_every_page(visit, tmp_path):
    scene = make_scene(tmp_path / "yard", {"base": 5, "ours": 3})
    shutil.copy(scene / "test/base/gt/00001.png", scene / "test/base/renders/00001.png")
    run("score", "-q", "-m", scene, "--metrics", "PSNR")
    run("report", scene, "-o", tmp_path / "report")
    page = visit(tmp_path / "report")
    assert rows(page, "Results")[0][1] == "inf!"
    page.click("nav >> text=yard")
    assert "ground truth" in page.inner_text(".message") and rows(page, "Views")[1][1] == "inf!"
    page.click("nav >> text=Two methods")
    assert rows(page, "PSNR")[0][1] == "inf!" and "NaN" not in page.inner_html("main")
    page = visit(tmp_path / "report", page="view", scene="yard", view="00001.png")
    assert "ground truth" in page.inner_text(".message") and rows(page, "Scores")[0][1] == "inf!"


def test_disagreeing_metrics_are_flagged(tmp_path):
    scene = make_scene(tmp_path / "yard", {"ours": 8}, views=8)
    truth = save(scene / "test/ours/gt/00003.png", texture() // 2 + 40)
    save(scene / "test/ours/renders/00003.png", load(truth) + np.uint8([40, 0, 0]))
    run("score", "-q", "-m", scene, "--metrics", "SSIM", "SAM")
    run("report", scene, "-o", tmp_path / "report")
    flags = document(tmp_path / "report")["scenes"][0]["results"][0]["flags"]
    assert [view for view, flag in enumerate(flags) if flag == "good SSIM, bad SAM"] == [3]


@pytest.mark.parametrize("regress", [True, False])
def test_the_report_of_a_check(visit, tmp_path, regress):
    yard = make_scene(tmp_path / "yard", {"base": 6, "ours": 3})
    run("baseline", "-m", yard, "--metrics", "PSNR", "-o", tmp_path / "b.json")
    if regress:
        save(yard / "test/ours/renders/00002.png", degraded(load(yard / "test/ours/gt/00002.png"), 9))
    assert run("check", "-m", yard, "--baseline", tmp_path / "b.json", "--report", tmp_path / "report") == regress
    page = visit(tmp_path / "report")
    assert page.inner_text("h1").startswith("Regression" if regress else "Passed")
    expect(page.locator(".tiles a")).to_have_text(["00002.pngPSNR of ours regressed"] if regress else [])
    if regress:
        page.click("[aria-label=Regressed] a:text('00002.png')")
        expect(page.locator(".label .method")).to_have_text(["ours", "Ground truth"])
        page.keyboard.press("p")
        expect(page.locator(".notice")).to_contain_text("only of the views that regressed")


def test_results_without_views(visit, data, tmp_path):
    assert run("report", data / "results/survey/hemgs/DeepBlending", "-o", tmp_path / "report") == 0
    page = visit(tmp_path / "report")
    page.click("nav >> text=playroom")
    expect(page.locator("main")).to_contain_text("no values of single views")


def test_the_worst_frame_of_a_video_has_its_time(visit, tmp_path):
    (scene := tmp_path / "clip").mkdir()
    for name, noises in {"gt.mkv": [0] * 12, "ours.mkv": [3] * 7 + [12] + [3] * 4}.items():
        with av.open(scene / name, "w") as video:
            stream = video.add_stream("ffv1", rate=5, width=48, height=40, pix_fmt="bgr0")
            for frame, noise in enumerate(noises):
                video.mux(stream.encode(av.VideoFrame.from_ndarray(degraded(texture(seed=frame), noise), "rgb24")))
            video.mux(stream.encode())
    assert run("score", "-q", "-m", scene, "--renders", "ours.mkv", "--gt", "gt.mkv", "--metrics", "PSNR") == 0
    run("report", scene, "-o", tmp_path / "report")
    page = visit(tmp_path / "report", page="scene", scene="clip")
    assert page.inner_text(".stamp") == "0:01.40"
    page.click(".dots .point")
    source = settled(page).query_selector("img").get_attribute("src")
    assert np.array_equal(load(tmp_path / "report" / source), degraded(texture(seed=7), 12))


def test_without_ground_truth_the_methods_face_each_other(visit, data, tmp_path):
    scene = make_scene(tmp_path / "yard", {"base": 9, "ours": 3}, views=1, size=(192, 192))
    for folder in list(scene.glob("test/*/gt")):
        shutil.rmtree(folder)
    assert run("score", "-q", "-m", scene, "--metrics", "NIQE", "--weights", data / "blind") == 0
    run("report", scene, "-o", tmp_path / "report")
    page = visit(tmp_path / "report", page="view", scene="yard", view="00000.png")
    expect(page.locator(".label .method")).to_have_text(["base", "ours"])
    page.select_option("[aria-label=Right]", label="Ground truth")
    page.keyboard.press("m")
    reasons = ["A map needs a ground truth.", "This view was scored without a ground truth."]
    expect(page.locator(".notice")).to_have_text(reasons)


def test_digits_line_up_whatever_follows_them(visit, awkward):
    page = visit(awkward / "report", page="scene", scene="yard")
    ours, _, rival = (row[1] for row in rows(page, "Means"))
    assert "\u00b1" in ours and rival.endswith("\u2021")
    boxes = [number.bounding_box() for number in page.locator(".ranked td:nth-child(2) span").all()]
    assert np.ptp([box["x"] + box["width"] for box in boxes]) < 0.5


def test_a_difference_opens_both_of_its_methods(visit, report):
    page = visit(report, page="scene", scene="yard", base="base")
    for key in ("ArrowRight", "ArrowUp", "Enter"):
        page.locator(".area").press(key)
    expect(page.locator(".label .method")).to_have_text(["ours", "base"])


def test_a_phone_shows_both_means_and_their_gap_unbroken(visit, awkward):
    page = visit(awkward / "report", "phone", page="versus", method="rival", against="plain")
    heights = [name.bounding_box()["height"] for name in page.locator("th.mean .method").all()]
    assert len(heights) == 2 and max(heights) < 30
    gap = page.locator("th:has-text('Gap')").first.bounding_box()
    assert gap["x"] + gap["width"] < 390


@pytest.fixture(scope="module")
def quoting(tmp_path_factory):
    """A quoted mean, and two scored methods. One has a name that pdflatex cannot set, and blank renders of a scene."""
    root = tmp_path_factory.mktemp("quoting")
    for seed, scene in enumerate(("truck", "train")):
        for method, noise in {"base": 6, "\u9ad8\u65af": 3}.items():
            make_scene(root / "results" / method / scene, {"ours_30000": noise}, seed=seed)
    for render in root.glob("results/\u9ad8\u65af/train/test/*/renders/*"):
        save(render, load(render) * 0)
    (root / "paper.csv").write_text("Method,Dataset,PSNR\nNeRF,Tanks and Temples,21.5\n")
    run("score", "-q", "-m", root / "results", "--metrics", "PSNR")
    assert run("report", root / "paper.csv", root / "results", "--convention", "3dgs", "-o", root / "report") == 0
    return root


def test_a_quoted_mean_can_be_compared_but_is_no_default(visit, quoting):
    page = visit(quoting / "report", page="versus")
    assert address(page).items() >= {"method": "\u9ad8\u65af", "against": "base"}.items()
    page = visit(quoting / "report", page="versus", method="base", against="NeRF")
    scenes = [quoting / "results/base" / scene for scene in ("truck", "train")]
    mean = np.mean([psnr_of(scene, view) for scene in scenes for view in VIEWS[:3]])
    whole, scene, _ = rows(page, "PSNR")
    assert whole[2:4] == ["21.50*", f"{mean - 21.5:+.2f}"] and "NeRF has only a quoted mean" in scene[-1]
    legend = page.inner_text(".card .muted")
    assert legend.count("\u00b6") == 1 and "* Quoted" in legend and "!" not in legend
    page = visit(quoting / "report", page="view", scene="truck", view="00000.png", method="\u9ad8\u65af")
    page.keyboard.press("1")
    assert address(page)["method"] == "base"


def test_a_finding_is_told_once_and_latex_troubles_only_in_latex(visit, quoting):
    warnings = visit(quoting / "report").inner_text("[aria-label=Warnings]")
    assert warnings.count("blank-renders") == 1 and str(quoting) not in warnings and "pdflatex" not in warnings
    assert document(quoting / "report")["tables"][0]["texts"]["LaTeX"].startswith("% pdflatex cannot set")
