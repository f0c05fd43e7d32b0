"""One browser and a few reports serve all tests."""

import shutil
from urllib.parse import urlencode

import pytest
from playwright.sync_api import sync_playwright

from support.reports import HOSTILE, run
from support.scenes import degraded, load, make_scene, save

DESKTOP = {"viewport": {"width": 1280, "height": 800}, "permissions": ["clipboard-read", "clipboard-write"]}
PHONE = {"viewport": {"width": 390, "height": 720}, "has_touch": True, "is_mobile": True}


@pytest.fixture(scope="package")
def browser():
    program = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if not program:
        pytest.skip("needs Chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=["--disable-background-networking"])


def _tab(browser, options):
    page = browser.new_context(**options).new_page()
    page.set_default_timeout(15_000)
    yield page
    page.context.close()


@pytest.fixture(scope="module")
def desktop(browser):
    yield from _tab(browser, DESKTOP)


@pytest.fixture(scope="module")
def phone(browser):
    yield from _tab(browser, PHONE)


@pytest.fixture
def visit(request):
    """Opens a report at an address, and fails the test on any script error or any request outside the report."""
    faults, listeners = [], []

    def open_report(report, device="desktop", **state):
        tab = request.getfixturevalue(device)
        for event, listener in listeners:
            tab.remove_listener(event, listener)
        listeners[:] = {
            "pageerror": lambda error: faults.append(error),
            "dialog": lambda dialog: faults.append(dialog),
            "request": lambda sent: sent.url.startswith((report.as_uri(), "data:")) or faults.append(sent),
        }.items()
        for event, listener in listeners:
            tab.on(event, listener)
        # Another query makes the browser load the page anew.
        open_report.count += 1
        open_report.tab = tab
        tab.goto(f"{(report / 'index.html').as_uri()}?{id(request)}-{open_report.count}#{urlencode(state)}")
        return tab

    open_report.count = 0
    yield open_report
    for event, listener in listeners:
        open_report.tab.remove_listener(event, listener)
    assert faults == []


@pytest.fixture(scope="session")
def results(tmp_path_factory):
    """Three methods on two scenes. `ours` is best, except on one view of the yard."""
    root = tmp_path_factory.mktemp("results")
    for seed, scene in enumerate(("yard", "hall")):
        for method, noise in {"base": 6, "ours": 3, HOSTILE: 9}.items():
            make_scene(root / method / scene, {"ours_30000": noise}, views=8, size=(96, 144), seed=seed)
    folder = root / "ours/yard/test/ours_30000"
    save(folder / "renders/00005.png", degraded(load(folder / "gt/00005.png"), 30))
    assert run("score", "-q", "-m", root, "--metrics", "SSIM", "PSNR") == 0
    return root


@pytest.fixture(scope="session")
def report(results):
    """Moved after it was built."""
    built = results.with_name(f"{results.name}-report")
    assert run("report", results, "-o", built) == 0
    return built.rename(built.with_name(f"{built.name} moved"))
