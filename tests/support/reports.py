"""Result trees for the report's tests, and what its pages show."""

import io
import json
import re
from urllib.parse import parse_qsl, urlsplit

import numpy as np
from PIL import Image

from splateval.cli.main import main
from support import formulas
from support.scenes import load

HOSTILE = "<img src=x onerror=alert(1)>&#$x$"
VIEWS = [f"{view:05}.png" for view in range(8)]
TRUTH = "*gt*"


def run(*arguments):
    return main([str(argument) for argument in arguments])


def psnr_of(model, view):
    folder = model / "test/ours_30000"
    return formulas.psnr(load(folder / "renders" / view), load(folder / "gt" / view))


def document(report):
    text = (report / "index.html").read_text(encoding="utf-8")
    return json.loads(re.search(r'<script id="data" type="application/json">(.*?)</script>', text)[1])


def address(page):
    return dict(parse_qsl(urlsplit(page.evaluate("location.href")).fragment))


def settled(page):
    """The stage, once its images are there."""
    return page.wait_for_selector(".stage[aria-busy=false]")


def pixels(element):
    return np.asarray(Image.open(io.BytesIO(element.screenshot())).convert("RGB"))


def rows(page, card):
    """The texts of the first table of a card."""
    body = page.locator(f"section[aria-label^='{card}'] tbody").first
    return body.evaluate("body => [...body.rows].map(row => [...row.cells].map(cell => cell.textContent))")
