"""Playwright cannot drive Debian's Firefox, so Marionette does."""

import base64
import io
import shutil

import numpy as np
import pytest
from marionette_driver import By, Wait
from marionette_driver.marionette import Marionette
from PIL import Image

from support.scenes import load


@pytest.fixture
def firefox(tmp_path):
    program = shutil.which("firefox-esr")
    if not program:
        pytest.skip("needs Firefox ESR")
    browser = Marionette(bin=program, port=0, headless=True, gecko_log=str(tmp_path / "log"), workspace=str(tmp_path))
    browser.start_session()
    browser.timeout.implicit = 15
    yield browser
    browser.quit(in_app=False)
    browser.cleanup()


def test_from_the_overview_to_a_views_own_pixels_and_back(firefox, report, results):
    firefox.navigate((report / "index.html").as_uri())
    firefox.find_element(By.LINK_TEXT, "yard").click()
    firefox.find_elements(By.CSS_SELECTOR, ".dots .point")[-1].click()
    firefox.find_element(By.CSS_SELECTOR, ".stage[aria-busy=false]").send_keys("++")
    Wait(firefox).until(lambda _: "zoom=" in firefox.get_url())
    firefox.refresh()
    stage = firefox.find_element(By.CSS_SELECTOR, ".stage.zoomed[aria-busy=false]")
    shown = np.asarray(Image.open(io.BytesIO(base64.b64decode(firefox.screenshot(stage)))).convert("RGB"))
    render = load(results / "ours/yard/test/ours_30000/renders/00005.png")
    seen = set(map(tuple, shown[50:250, 20:300].reshape(-1, 3)))
    assert len(seen) > 50 and seen <= set(map(tuple, render.reshape(-1, 3)))
    firefox.go_back()
    assert firefox.find_element(By.TAG_NAME, "h1").text == "yard"
