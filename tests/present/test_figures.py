import shutil

import numpy as np
import pytest
import yaml
from PIL import Image
from pypdf import PdfReader

from support import formulas
from support.scenes import ROOT, load, make_scene, save
from support.stored import write


@pytest.fixture
def flawed(score, tmp_path):
    """Two methods that differ most in one patch of one view."""
    scene = make_scene(tmp_path / "yard", {"$a_b$": 3, "_<b>": 3}, size=(96, 144))
    path = scene / "test/_<b>/renders/00002.png"
    pixels = load(path)
    pixels[60:72, 100:112] ^= 128
    save(path, pixels)
    score(scene)
    return scene


def test_it_finds_the_flaw_and_embeds_true_pixels(cli, flawed, tmp_path):
    assert cli("figure", flawed, "--rows", 1, "-o", tmp_path / "f.pdf").status == 0
    (row,) = yaml.safe_load((tmp_path / "f.yaml").read_text())["rows"]
    x, y, w, h = next(box for box in row["boxes"] if box[0] <= 100 and box[0] + box[2] >= 112)
    assert row["view"] == "00002.png" and y <= 60 and y + h >= 72
    (page,) = PdfReader(tmp_path / "f.pdf").pages
    render, truth = (load(flawed / f"test/_<b>/{side}/00002.png") for side in ("renders", "gt"))
    inset = np.asarray(Image.fromarray(render[y : y + h, x : x + w]).resize((320, 320), Image.Resampling.NEAREST))
    embedded = [np.asarray(image.image.convert("RGB"))[::-1] for image in page.images]
    assert all(any(np.array_equal(wanted, image) for image in embedded) for wanted in (render, truth, inset))
    text = page.extract_text()
    assert all(part in text for part in ("$a_b$", "_<b>", f"{formulas.psnr(render, truth):.2f}"))
    for font in page["/Resources"]["/Font"].values():
        assert "/FontFile2" in font["/DescendantFonts"][0].get_object()["/FontDescriptor"]
    assert float(page.mediabox.width) == 6.875 * 72


def test_the_written_yaml_reproduces_the_figure_and_edits_survive(cli, flawed, tmp_path):
    first, second, config = tmp_path / "out/f.png", tmp_path / "again.png", tmp_path / "out/f.yaml"
    cli("figure", flawed, "--error-maps", "--rows", 1, "--width", "single", "-o", first)
    assert cli("figure", "-c", config, "-o", second).status == 0
    assert first.read_bytes() == second.read_bytes() and Image.open(first).width == 1300
    write(config, "# mine")
    assert "f-2.yaml" in cli("figure", flawed, "-o", first).out and config.read_text() == "# mine"


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("{scene: yrd}", "Did you mean yard"),
        ("{scene: yard, view: 9.png}", "no view 9.png"),
        ("{scene: yard, view: 00001}", "file name"),
        ("{scene: yard, boxes: [[140, 0, 9, 9]]}", "leaves the 144x96"),
    ],
)
def test_wrong_rows(cli, flawed, tmp_path, row, message):
    ran = cli("figure", flawed, "-c", write(tmp_path / "c.yaml", f"rows: [{row}]"), "-o", tmp_path / "f.pdf")
    assert ran.status == 2 and message in ran.err


@pytest.mark.parametrize("kind", ["comparison", "bars", "curves"])
def test_other_ground_truth_is_not_drawn(cli, score, flawed, tmp_path, kind):
    score(make_scene(flawed, {"c": 3}, size=(96, 144), seed=1))
    ran = cli("figure", flawed, "--kind", kind, "-o", tmp_path / "f.pdf")
    assert ran.status == 2 and "different ground truth" in ran.err and not (tmp_path / "f.pdf").exists()
    assert cli("figure", flawed, "--kind", kind, "-o", tmp_path / "f.pdf", "--rank-anyway").status == 0
    assert "\u2021 Scored on different ground truth" in PdfReader(tmp_path / "f.pdf").pages[0].extract_text()


def pdf_text(path):
    return PdfReader(path).pages[0].extract_text()


def picked(cli, scene, *options):
    assert cli("figure", scene, "--rows", 1, "-o", scene / "f.pdf", *options).status == 0
    (row,) = yaml.safe_load((scene / "f.yaml").read_text())["rows"]
    (scene / "f.yaml").unlink()
    return row


def covers(row, left, top):
    return any(x <= left + 6 < x + w and y <= top + 6 < y + h for x, y, w, h in row["boxes"])


def test_a_highlighted_method_picks_its_wins_or_its_failures(cli, score, tmp_path):
    scene = make_scene(tmp_path / "yard", {"mine": 3, "rival": 3}, size=(96, 144))
    for method, view, top, left, bits in (("rival", 0, 30, 40, 32), ("mine", 0, 60, 70, 8), ("mine", 2, 50, 100, 128)):
        pixels = load(path := scene / f"test/{method}/renders/{view:05}.png")
        pixels[top : top + 12, left : left + 12] ^= bits
        save(path, pixels)
    score(scene)
    assert picked(cli, scene)["view"] == "00002.png"
    wins, losses = (picked(cli, scene, "--highlight-method", "mine", *more) for more in ([], ["--failures"]))
    assert wins["view"] == "00000.png" and covers(wins, 40, 30) and not covers(wins, 70, 60)
    assert losses["view"] == "00002.png" and covers(losses, 100, 50)
    assert "--highlight-method" in cli("figure", scene, "--failures", "-o", tmp_path / "f.pdf").err
    assert "Did you mean mine" in cli("figure", scene, "--highlight-method", "mien", "-o", tmp_path / "f.pdf").err


def test_no_figure_replaces_an_image_or_results(cli, flawed):
    target = flawed / "test/_<b>/gt/00000.png"
    before = target.read_bytes()
    assert cli("figure", flawed, "--kind", "bars", "-o", target).status == 2 and target.read_bytes() == before


def test_one_config_serves_tables_and_figures_with_math(cli, flawed, tmp_path):
    methods = {"$a_b$": {"latex": r"$\lambda = 2$ \& more"}, "_<b>": {"label": "Plain", "latex": r"\ourmacro"}}
    entries = {"methods": methods, "caption": "Results", "baseline": "Plain", "error_maps": True, "row_count": 1}
    config = write(tmp_path / "c.yaml", yaml.safe_dump(entries))
    assert r"$\lambda = 2$" in cli("table", flawed, "-c", config, "--format", "latex").out
    ran = cli("figure", flawed, "-c", config, "-o", tmp_path / "f.pdf")
    text = pdf_text(tmp_path / "f.pdf")
    assert "\u03bb" in text and "& more" in text and "Plain" in text and "\\" not in text and "ourmacro" in ran.err


@pytest.mark.parametrize("kind", ["comparison", "bars", "curves"])
def test_a_finding_is_marked_and_explained(cli, score, tmp_path, kind):
    scene = make_scene(tmp_path / "yard", {"good": 3, "blank": 3})
    for path in scene.glob("test/blank/renders/*"):
        save(path, load(path) * 0)
    score(scene)
    assert cli("figure", scene, "--kind", kind, "-o", tmp_path / "f.pdf").status == 0
    text = pdf_text(tmp_path / "f.pdf")
    assert "! Scored despite a finding" in text and text.count("!") > 1 and "good!" not in text


def test_the_example_config(cli, marbles, tmp_path):
    shutil.copytree(ROOT / "tests/store/version-1", marbles, dirs_exist_ok=True)  # its scores
    assert cli("figure", marbles, "-c", ROOT / "configs/figure.yaml", "-o", tmp_path / "f.pdf").status == 0
    assert "30k steps" in PdfReader(tmp_path / "f.pdf").pages[0].extract_text()


def test_a_comparison_without_the_ground_truth(cli, flawed, tmp_path):
    assert cli("figure", flawed, "--no-gt", "--rows", 1, "-o", tmp_path / "f.pdf").status == 0
    text = pdf_text(tmp_path / "f.pdf")
    assert (
        "Ground truth" not in text and "PSNR / SSIM" in text and len(PdfReader(tmp_path / "f.pdf").pages[0].images) == 6
    )
