"""The report on a phone, under real touch events."""

import numpy as np
import pytest
from playwright.sync_api import expect

from support.reports import address, run, settled

VIEW = {"page": "view", "scene": "yard", "view": "00002.png"}


def touch(page, *fingers, steps=5):
    """Each finger moves from its first point to its second."""
    session = page.context.new_cdp_session(page)
    paths = np.array([np.linspace(start, end, steps) for start, end in fingers])
    for step in range(steps):
        points = [{"x": x, "y": y} for x, y in paths[:, step].tolist()]
        session.send("Input.dispatchTouchEvent", {"type": "touchMove" if step else "touchStart", "touchPoints": points})
    session.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})


def spot(page, x, y):
    """The share of the image's width and height at a point of the screen."""
    box = page.locator(".picture").first.bounding_box()
    return (x - box["x"]) / box["width"], (y - box["y"]) / box["height"]


def test_the_image_comes_first(visit, report):
    page = visit(report, "phone", **VIEW)
    stage = settled(page).bounding_box()
    assert (
        stage["y"] < 120 and stage["width"] == 390 and page.locator(".controls").first.bounding_box()["y"] > stage["y"]
    )


def test_a_pinch_keeps_the_spot_between_the_fingers(visit, report):
    page = visit(report, "phone", **VIEW)
    settled(page)
    before = spot(page, 100, 250)
    touch(page, ((80, 250), (70, 270)), ((120, 250), (190, 270)))
    assert page.locator(".picture").first.bounding_box()["width"] == pytest.approx(3 * 390, rel=0.02)
    assert spot(page, 130, 270) == pytest.approx(before, abs=0.01)
    touch(page, ((130, 270), (90, 200)))
    assert spot(page, 90, 200) == pytest.approx(before, abs=0.01)
    assert page.evaluate("[scrollY, visualViewport.scale]") == [0, 1]
    for _ in range(2):
        touch(page, ((90, 200), (90, 200)), steps=1)
    assert page.locator(".picture").first.bounding_box()["width"] == pytest.approx(390, abs=1)


def test_one_finger_wipes_turns_the_view_or_scrolls(visit, report):
    page = visit(report, "phone", **VIEW)
    settled(page)
    touch(page, ((195 + 19, 200), (312, 230)))
    assert address(page).items() >= {"wipe": "80", "view": "00002.png"}.items()
    touch(page, ((200, 250), (60, 260)))
    expect(page.locator("output")).to_have_text("4 of 8")
    touch(page, ((100, 350), (100, 150)))
    page.wait_for_function("scrollY > 50")


def test_names_stay_beside_their_numbers(visit, report):
    page = visit(report, "phone")
    table = page.locator("[aria-label='Each scene'] .scroll").first
    before = table.locator("tbody th").first.bounding_box()
    assert table.evaluate("node => { node.scrollLeft = 999; return node.scrollLeft }") > 0
    assert table.locator("tbody th").first.bounding_box() == before
    for place in ("Two methods", "yard"):
        page.select_option("[aria-label='Go to']", label=place)
        assert page.evaluate("document.documentElement.scrollWidth") == 390


def test_a_first_tap_names_a_point_and_a_second_opens_it(visit, report):
    page = visit(report, "phone", page="scene", scene="yard")
    page.locator(".area").scroll_into_view_if_needed()
    ring = page.locator(".area .ring").last.bounding_box()
    page.touchscreen.tap(ring["x"] + 7, ring["y"] + 7)
    expect(page.locator("#tooltip")).to_contain_text("ours00005.png")
    page.touchscreen.tap(ring["x"] + 7, ring["y"] + 7)
    expect(page.locator("h1")).to_contain_text("00005.png")


def test_every_chart_fits_and_a_wide_table_keeps_its_heading_in_sight(visit, tmp_path):
    headings = "Method,Dataset,Scene,PSNR,SSIM,LPIPS,FPS,Size (MB),Training (min)"
    lines = [f"m{n},Ours,{scene},2{n},0.8{n},0.1{n},10{n},70{n},3{n}" for n in (1, 2) for scene in ("yard", "hall")]
    (tmp_path / "all.csv").write_text("\n".join([headings, *lines]))
    assert run("report", tmp_path / "all.csv", "--convention", "3dgs", "--costs", "-o", tmp_path / "report") == 0
    page = visit(tmp_path / "report", "phone")
    hidden = page.locator(".scroll:has(.dots)").evaluate_all("all => all.map(n => n.scrollWidth - n.clientWidth)")
    assert hidden == [0] * 6
    table = page.locator(".scroll").first
    for scrolled in (0, 999):
        table.evaluate("(node, left) => { node.scrollLeft = left }", scrolled)
        heading = table.locator(".group > span").bounding_box()
        assert 120 < heading["x"] < 390 - heading["width"]
