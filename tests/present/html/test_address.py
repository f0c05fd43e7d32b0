"""The address holds the whole state, by names."""

import numpy as np
import pytest
from playwright.sync_api import expect

from support.reports import HOSTILE, TRUTH, address, pixels, rows, run, settled


def test_a_copied_link_shows_the_same_pixels_in_another_build(visit, report, results, tmp_path):
    page = visit(report, page="view", scene="yard", view="00002.png")
    page.select_option("[aria-label=Right]", "ours")
    page.click("button:text('SSIM')")
    for key in ("+", "+", "ArrowRight", "ArrowDown"):
        page.keyboard.press(key)
    page.get_by_role("slider").press("ArrowLeft")
    page.click("text=Copy link")
    fragment = page.evaluate("navigator.clipboard.readText()").partition("#")[2]
    before, state = pixels(settled(page)), address(page)
    assert state.items() >= {"method": HOSTILE, "against": "ours", "map": "ssim", "zoom": "1600", "wipe": "45"}.items()
    assert page.url.endswith(fragment)
    run("report", results, "-o", tmp_path, "--methods", "ours", "base", "*", "--scenes", "yard")
    page = visit(tmp_path, **state)
    assert np.array_equal(pixels(settled(page))[40:], before[40:])  # below the labels, whose colours follow the order


def test_reload_and_back_keep_every_choice(visit, report):
    page = visit(report, page="scene", scene="yard")
    page.select_option("[aria-label=Method]", "ours")
    page.select_option("[aria-label=Show]", "base")
    page.click("[aria-label='Over the views'] button:text('SSIM')")
    page.click("[aria-label='Show base']")
    page.click("[aria-label=Views] button:text('PSNR')")
    chosen = page.inner_html("main")
    page.reload()
    assert page.inner_html("main") == chosen
    worst = page.locator("[aria-label=Views] a").first
    worst.scroll_into_view_if_needed()
    scrolled = page.evaluate("scrollY")
    worst.click()
    expect(page).to_have_title(f"yard / 00005.png \u00b7 {report.name.removesuffix(' moved')}")
    assert scrolled > 0 == page.evaluate("scrollY")
    page.go_back()
    assert page.inner_html("main") == chosen and rows(page, "Views")[0][0] == "00005.png"
    page.wait_for_function(f"scrollY === {scrolled}")


@pytest.mark.parametrize(
    ("state", "named"),
    [
        ({"page": "scene", "scene": "attic"}, "The scene attic"),
        ({"page": "view", "scene": "yard", "view": "9.png"}, "The view 9.png of yard"),
        ({"page": "view", "scene": "yard", "view": "00001.png", "method": "old"}, "The method old"),
        ({"page": "versus", "against": "constructor"}, "The method constructor"),
        ({"page": "versus", "metric": "LPIPS"}, "The metric LPIPS"),
        ({"view/0/3": ""}, "This address"),
    ],
)
def test_nothing_stands_in_for_an_unknown_name(visit, report, state, named):
    page = visit(report, **state)
    assert page.inner_text(".error") == f"{named} is not in this report."
    page.click("text=Go on without it")
    expect(page.locator(".error")).to_have_count(0)


def test_nonsense_in_the_address_still_shows_the_image(visit, report):
    page = visit(report, page="view", scene="yard", view="00001.png", against=TRUTH, zoom="1e999", x="x", wipe="no")
    stage, picture = settled(page).bounding_box(), page.locator(".picture").first.bounding_box()
    assert (picture["x"], picture["y"]) == pytest.approx((stage["x"], stage["y"]), abs=1)


def test_the_theme_follows_the_system_until_one_is_chosen(visit, report):
    page = visit(report)
    page.emulate_media(color_scheme="dark")
    expect(page.locator("html")).to_have_css("color-scheme", "dark")
    page.click("#theme")
    page.reload()
    expect(page.locator("html")).to_have_css("color-scheme", "light")
