"""The viewer, with mouse and keyboard."""

import shutil

import numpy as np
import pytest
import yaml
from playwright.sync_api import expect

from support.reports import TRUTH, address, document, pixels, run, settled
from support.scenes import load, make_scene, save

VIEW = {"page": "view", "scene": "yard", "view": "00002.png", "method": "ours"}


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)
    settled(page)


def boxes(page):
    return [picture.bounding_box() for picture in page.locator(".picture").all()]


def test_the_wipe_shows_the_files_own_pixels_at_the_named_spot(visit, report, results):
    page = visit(report, **VIEW, zoom=1600, x=50, y=40)
    shown = pixels(settled(page))
    middle = np.array(shown.shape[:2]) // 2
    for side, columns in (("renders", np.arange(25, 47)), ("gt", np.arange(53, 75))):
        lines = np.arange(30, 55)
        samples = shown[np.ix_(middle[0] + (lines - 40) * 16 + 8, middle[1] + (columns - 50) * 16 + 8)]
        assert np.array_equal(
            samples, load(results / f"ours/yard/test/ours_30000/{side}/00002.png")[np.ix_(lines, columns)]
        )


def test_the_spot_stays_from_view_to_view_and_the_image_stays_in_sight(visit, report):
    page = visit(report, **VIEW)
    stage = settled(page).bounding_box()
    fitted = boxes(page)
    page.mouse.move(stage["x"] + 200, stage["y"] + 20)
    page.mouse.wheel(0, -900)
    expect(page.locator(".stage.zoomed")).to_be_visible()
    page.mouse.down()
    page.mouse.move(1200, 700)
    page.mouse.up()
    corner = boxes(page)
    assert (corner[0]["x"], corner[0]["y"]) == pytest.approx((stage["x"], stage["y"]), abs=1)
    page.click("[aria-label='Next view']")
    press(page, "Enter")
    expect(page.locator("output")).to_have_text("5 of 8")
    assert boxes(page)[0] == pytest.approx(corner[0], abs=1)
    press(page, "-", "-", "-", "-")
    small = boxes(page)[0]
    assert small["x"] + small["width"] / 2 == pytest.approx(stage["x"] + stage["width"] / 2, abs=1)
    press(page, "0")
    assert boxes(page) == fitted


def test_keys(visit, report):
    page = visit(report, **VIEW)
    steps = [
        ("2", {"method": "base", "against": TRUTH}),
        ("j", {"method": "ours"}),
        ("f", {"method": TRUTH, "against": "ours"}),
        ("m", {"map": "error"}),
        ("ArrowRight", {"view": "00003.png"}),
        ("p", {"view": "00002.png"}),
        ("g", {"layout": "grid"}),
        ("Escape", {"page": "scene", "scene": "yard"}),
    ]
    for key, expected in steps:
        page.keyboard.press(key)
        assert address(page).items() >= expected.items(), key


def test_arrows_pan_after_a_method_was_chosen(visit, report):
    page = visit(report, **VIEW, zoom=1600, x=50, y=40)
    page.focus("[aria-label=Left]")
    page.select_option("[aria-label=Left]", "base")
    settled(page)
    before = boxes(page)[0]
    press(page, "ArrowDown", "ArrowRight")
    assert boxes(page)[0] == pytest.approx(before | {"x": before["x"] - 60, "y": before["y"] - 60}, abs=1)
    assert address(page)["method"] == "base"


def test_side_by_side_panes_move_together(visit, report):
    page = visit(report, **VIEW, layout="grid", zoom=800)
    settled(page)
    page.locator(".pane").nth(1).hover()
    page.mouse.down()
    page.mouse.move(600, 150)
    page.mouse.up()
    panes = [pane.bounding_box() for pane in page.locator(".pane").all()]
    offsets = {(round(b["x"] - p["x"]), round(b["y"] - p["y"])) for b, p in zip(boxes(page), panes, strict=True)}
    assert len(panes) == 4 and len(offsets) == 1 and offsets != {(0, 0)}


def test_the_spot_is_copied_as_a_row_of_a_figure(visit, report, results, tmp_path):
    page = visit(report, **VIEW, zoom=3200, x=50, y=40)
    stage = settled(page).bounding_box()
    page.click("text=Copy as figure row")
    text = page.evaluate("navigator.clipboard.readText()")
    (row,) = yaml.safe_load(text)
    width, height = stage["width"] // 32, stage["height"] // 32
    assert (row["scene"], row["view"]) == ("yard", "00002.png")
    assert row["boxes"] == [pytest.approx([50 - width / 2, 40 - height / 2, width, height], abs=0.5)]
    (tmp_path / "figure.yaml").write_text(f"paths: [{results}]\nmethods: [base, ours]\nrows:\n{text}")
    assert run("figure", "--config", tmp_path / "figure.yaml", "-o", tmp_path / "figure.pdf") == 0


def test_a_slow_image_leaves_the_old_one_in_place_and_the_next_view_is_preloaded(visit, report):
    views = document(report)["scenes"][1]["views"]
    slow, coming = views[2]["images"][1]["render"], views[3]["images"][2]["render"]
    page, held = visit(report), []
    page.route(f"**/{slow}", lambda route: held.append(route))
    with page.expect_request(f"**/{coming}"):
        visit(report, **VIEW)
    page.keyboard.press("2")
    expect(page.locator(".stage")).to_have_attribute("aria-busy", "true")
    expect(page.locator(".label .method")).to_have_text(["ours", "Ground truth"])
    assert page.locator(".pane img").evaluate_all("all => all.map(image => image.naturalWidth)") == [144, 144]
    held[0].continue_()
    expect(page.locator(".label .method")).to_have_text(["base", "Ground truth"])
    page.unroute_all()


def test_a_page_without_its_images_says_so(visit, report, tmp_path):
    shutil.copy(report / "index.html", tmp_path)
    page = visit(tmp_path, **VIEW)
    expect(page.locator(".notice").first).to_contain_text("Keep its folder beside index.html")


def test_views_beyond_the_budget_are_not_skipped_unsaid(visit, results, tmp_path):
    run("report", results, "-o", tmp_path, "--scenes", "yard", "--budget", 0.3)
    page = visit(tmp_path, **VIEW)
    expect(page.locator(".notice")).to_contain_text("--budget")
    press(page, "n")
    expect(page.locator("output")).to_have_text("4 of 8")
    press(page, "Shift+N")
    expect(page.locator("output")).to_have_text("6 of 8")
    expect(page.locator(".pane img")).to_have_count(2)


def test_the_scored_region_is_outlined(visit, tmp_path):
    scene = make_scene(tmp_path / "yard", {"ours": 4}, views=1, size=(64, 96))
    mask = np.zeros((64, 96), np.uint8)
    mask[:, :40] = 255
    save(tmp_path / "masks/00000.png", mask)
    options = ["--roi", "20,10,48,32", "--masks", tmp_path / "masks", "--mask-policy", "black"]
    assert run("score", "-q", "-m", scene, "--metrics", "PSNR", *options) == 0
    variant = next(scene.glob("results_*.json")).stem.removeprefix("results_")
    assert run("report", scene, "--variant", variant, "-o", tmp_path / "report") == 0
    page = visit(tmp_path / "report", page="view", scene="yard", view="00000.png", wipe=100, zoom=800)
    settled(page)
    shown = pixels(page.locator(".picture").first)[4::8, 4::8][:64, :96]
    scored = np.zeros((64, 96), bool)
    scored[10:42, 20:40] = True
    render = load(scene / "test/ours/renders/00000.png")
    assert np.array_equal((shown == render).all(-1) & render.any(-1), scored & render.any(-1))
    press(page, "r")
    expect(page.locator(".outline")).to_have_count(0)


def test_a_view_with_one_methods_image_opens_it_and_says_what_it_lacks(visit, results, tmp_path):
    run("report", results, "-o", tmp_path, "--scenes", "yard", "--budget", 0.1)
    views = document(tmp_path)["scenes"][0]["views"]
    (view,) = (view for view in views if view["images"])
    (own,) = (images["name"] for images in view["images"] if "render" in images)
    page = visit(tmp_path, page="scene", scene="yard", method=own, against="base" if own == "ours" else "ours")
    page.click(f"a.view:has-text('{view['name']}')")
    assert address(page).items() >= {"method": own, "against": TRUTH}.items()
    expect(page.locator(".pane img")).to_have_count(2)
    press(page, "m")
    expect(page.locator(".notice")).to_contain_text("This map did not fit")
    press(page, "j")
    expect(page.locator(".notice")).to_contain_text("This image did not fit")
    press(page, "m", "m", "g")
    expect(page.locator(".label")).to_contain_text(["PSNR", "Ground truth", "2 methods"])
