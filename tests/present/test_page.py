"""The report in a real browser."""

import io
import shutil

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect, sync_playwright

from support import formulas
from support.scenes import degraded, load, make_scene, save, texture
from support.stored import write

HOSTILE = "<img src=x onerror=alert(1)>{{7*7}}$x$"


@pytest.fixture(scope="module")
def browser():
    program = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if not program:
        pytest.skip("needs Chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=["--disable-background-networking"])


@pytest.fixture
def visit(browser, tmp_path):
    """Opens a report after moving it, and fails the test on any error or any request outside it."""
    page, faults, moved = browser.new_page(), [], tmp_path / "moved here"
    page.on("console", lambda message: faults.append(message.text))
    page.on("pageerror", faults.append)
    page.on("dialog", faults.append)
    page.on("requestfailed", lambda request: "ABORTED" in request.failure or faults.append(request))
    page.on("request", lambda request: request.url.startswith(moved.as_uri()) or faults.append(request))

    def open_report(folder):
        page.goto((folder.rename(moved) / "index.html").as_uri())
        return page

    yield open_report
    page.close()
    assert faults == []


@pytest.fixture
def yard(score, tmp_path):
    scene = make_scene(tmp_path / "yard", {"base": 6, HOSTILE: 3}, views=8, size=(48, 64))
    save(scene / f"test/{HOSTILE}/renders/00005.png", degraded(load(scene / "test/base/gt/00005.png"), 30))
    score(scene)
    return scene


@pytest.fixture
def page(cli, visit, yard, tmp_path):
    assert cli("report", yard, "-o", tmp_path / "report").status == 0
    return visit(tmp_path / "report")


def test_overview_and_themes(page):
    assert page.locator(".ranked th.name").all_inner_texts() == ["Method", HOSTILE, "base"]
    assert page.locator(".charts svg").count() == 2 and "border:zero" in page.inner_text("main")
    background = "getComputedStyle(document.body).backgroundColor"
    light = page.evaluate(background)
    page.emulate_media(color_scheme="dark")
    expect(page.locator("body")).not_to_have_css("background-color", light)
    page.click("#theme")
    assert page.evaluate(background) == light


def test_the_list_sorts_and_the_worst_view_is_a_link(page, yard):
    page.click("nav >> text=yard")
    page.click("#views >> text=PSNR")
    pairs = [[load(yard / f"test/{HOSTILE}/{side}/{view:05}.png") for side in ("renders", "gt")] for view in range(8)]
    expected = [f"{value:.2f}" for value in sorted(formulas.psnr(*pair) for pair in pairs)]
    assert page.locator("#views td:nth-child(2)").all_inner_texts() == expected
    page.keyboard.press("Enter")
    assert page.locator("#views td:nth-child(2)").all_inner_texts() == expected[::-1]
    page.locator(".charts a use").first.click()
    expect(page.locator("h1")).to_contain_text("00005.png")


def test_wins_and_losses(page):
    page.click("text=Two methods")
    expect(page.locator("#win h2")).to_have_text("Best wins (1 of 8)")
    page.select_option("[aria-label='This method']", label=HOSTILE)
    page.select_option("[aria-label=Against]", label="base")
    page.click("#loss a")
    expect(page.locator(".pane span")).to_have_text([HOSTILE, "base"])


def test_the_viewer_from_the_keyboard_and_the_mouse(page, yard):
    page.click("nav >> text=yard")
    page.locator(".thumbnails a", has_text="worst").press("Enter")
    labels = page.locator(".pane span")
    expect(labels).to_have_text([HOSTILE, "Ground truth"])
    for key, expected in (("2", ["base", "Ground truth"]), ("f", ["Ground truth", "base"])):
        page.keyboard.press(key)
        expect(labels).to_have_text(expected)
    page.get_by_label("Wipe").press("End")
    page.locator(".stage").focus()
    for key in ("+", "+", "ArrowRight"):
        page.keyboard.press(key)
    shot = np.asarray(Image.open(io.BytesIO(page.locator(".stage").screenshot())).convert("RGB"))
    truth = set(map(tuple, load(yard / "test/base/gt/00005.png").reshape(-1, 3)))
    assert len(seen := set(map(tuple, shot[60:300, 100:500].reshape(-1, 3)))) > 20 and seen <= truth
    page.keyboard.press("g")
    places = "[...document.querySelectorAll('.pane img')].map(image => image.style.cssText)"
    before = page.evaluate(places)
    page.locator(".pane").nth(1).hover()
    page.mouse.down()
    page.mouse.move(500, 300)
    page.mouse.up()
    after = page.evaluate(places)
    assert len(after) == 3 and len(set(after)) == 1 and after != before
    page.keyboard.press("m")
    expect(page.locator(".scale")).to_contain_text("Absolute error")
    page.keyboard.press("n")
    expect(page.locator("h1")).not_to_contain_text("00005.png")
    page.keyboard.press("Escape")
    expect(page.locator("#views")).to_be_visible()


def test_disagreeing_metrics_are_flagged(cli, score, visit, tmp_path):
    scene = make_scene(tmp_path / "yard", {"ours": 8}, views=8)
    truth = save(scene / "test/ours/gt/00003.png", texture() // 2 + 40)
    save(scene / "test/ours/renders/00003.png", load(truth) + np.uint8([40, 0, 0]))
    score(scene, "--metrics", "SSIM", "SAM")
    cli("report", scene, "-o", tmp_path / "report")
    page = visit(tmp_path / "report")
    page.click("nav >> text=yard")
    expect(page.locator("#views tr", has_text="good SSIM, bad SAM")).to_contain_text("00003.png")


def test_other_ground_truth_is_not_compared(cli, score, visit, yard, tmp_path):
    score(make_scene(yard, {"base": 6}, views=8, seed=1))
    assert cli("report", yard, "-o", tmp_path / "report").status == 2
    page = visit(tmp_path / "report")
    assert "different ground truth" in page.inner_text(".error")
    page.click("text=Two methods")
    expect(page.locator(".error")).to_contain_text("Not compared")


@pytest.mark.parametrize("regress", [True, False])
def test_the_report_of_a_check(cli, visit, yard, tmp_path, regress):
    cli("baseline", "-m", yard, "--metrics", "PSNR", "-o", tmp_path / "b.json")
    if regress:
        save(yard / "test/base/renders/00002.png", degraded(load(yard / "test/base/gt/00002.png"), 20))
    assert (
        cli("check", "-m", yard, "--baseline", tmp_path / "b.json", "--report", tmp_path / "report").status == regress
    )
    page = visit(tmp_path / "report")
    assert page.inner_text("h1").startswith("Regression" if regress else "Passed")
    expect(page.locator(".thumbnails a")).to_contain_text(["00002.png"] * regress)


def test_results_without_views(cli, visit, data, tmp_path):
    assert cli("report", data / "results/survey/hemgs/DeepBlending", "-o", tmp_path / "report").status == 0
    page = visit(tmp_path / "report")
    page.click("nav >> text=playroom")
    expect(page.locator("main")).to_contain_text("no values of single views")


def test_budget_all_views_and_other_files(cli, yard, tmp_path):
    report = tmp_path / "report"
    mine = write(report / "splateval-images/mine.png", "")
    cli("report", yard, "-o", report, "--all-views", "--lpips-maps")
    stored = {path.read_bytes() for path in report.rglob("*.png")}
    assert '"lpips": "splateval-images' in (report / "index.html").read_text() and stored >= {
        path.read_bytes() for path in yard.rglob("*.png")
    }
    assert "budget" in cli("report", yard, "-o", report, "--budget", 0.06).err
    assert 0 < sum(path.stat().st_size for path in report.rglob("*.png")) <= 60_000 and mine.exists()
    write(report / "index.html", "my own page")
    assert cli("report", yard, "-o", report).status == 2 and (report / "index.html").read_text() == "my own page"


def test_the_originals_results_find_their_images(cli, yard, tmp_path):
    (yard / "evaluation.json").unlink()
    assert "8 views" in cli("report", yard, "-o", tmp_path / "report", "--all-views").out
