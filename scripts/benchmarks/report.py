"""The HTML report of ten methods on 13 scenes: building it, and opening each kind of page in Chromium."""

import shutil
from functools import partial

from playwright.sync_api import Browser, sync_playwright

from benchmarks.inputs import Bench
from benchmarks.stored import QUICK, paper_tree
from benchmarks.timing import SPLATEVAL, duration, process, show, usage

PAGES = {"Overview": "overview", "scene": "scene&scene=room", "Two methods": "versus", "viewer": "view&scene=room"}
_PAINTED = "new Promise(done => requestAnimationFrame(() => setTimeout(() => done(performance.now() / 1000))))"


def _seconds_to_paint(browser: Browser, address: str) -> float:
    """From the start of the navigation, in a new tab without a cache."""
    with browser.new_context(viewport={"width": 1280, "height": 800}) as context:
        page = context.new_page()
        page.goto(address)
        page.wait_for_function("document.querySelector('.card') && !document.querySelector('[aria-busy=true]')")
        return page.evaluate(_PAINTED)


def run(bench: Bench) -> None:
    results, report = paper_tree(bench, "small", 64, 48, 10), bench.folder / "report"
    process(*SPLATEVAL, "score", "-m", results, *QUICK)()
    build = partial(usage, *SPLATEVAL, "report", results, "-o", report)
    show("build, with images of all 3,780 renders of 64x48", build())
    show("build again", build())
    show("index.html", f"{(report / 'index.html').stat().st_size / 1e6:.1f} MB")
    view = min((results / "method0/room").rglob("*.png")).name
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=["--disable-background-networking"]
        )
        for name, page in PAGES.items():
            address = f"{(report / 'index.html').as_uri()}#page={page}&view={view}"
            show(f"open: {name}", duration(min(_seconds_to_paint(browser, address) for _ in range(bench.repeats))))
