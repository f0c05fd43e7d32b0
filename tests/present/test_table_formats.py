import csv
import io
import shutil
import subprocess

import pytest
from pypdf import PdfReader

from support.scenes import ROOT
from support.stored import MIP, plain_results, write

NAMES = ["a_b & 50%", "=SUM(A1)", "<b>", r"\input{x}|[$]"]


@pytest.fixture
def output(tmp_path):
    for gain, name in enumerate(NAMES):
        for scene in (*MIP, "truck", "train"):
            for run in (0, 1):
                plain_results(tmp_path / f"out/{name}/{scene}/seed{run}", 20 + gain + run / 10, SSIM=0.8, LPIPS=0.2)
    return tmp_path / "out"


def compiled(folder, body):
    if not shutil.which("pdflatex"):
        pytest.skip("needs pdflatex")
    preamble = r"\documentclass[twocolumn]{article}\usepackage[margin=2cm]{geometry}\usepackage{booktabs}"
    colours = r"\usepackage[table]{xcolor}" if "cellcolor" in body else ""
    preamble += r"\usepackage{graphicx}" * ("resizebox" in body)
    write(folder / "paper.tex", rf"{preamble}{colours}\begin{{document}}Text.{chr(10)}{body}\end{{document}}")
    done = subprocess.run(
        ["pdflatex", "-halt-on-error", "paper"], cwd=folder, capture_output=True, stdin=subprocess.DEVNULL
    )
    assert done.returncode == 0, done.stdout[-800:]
    return "".join(page.extract_text() for page in PdfReader(folder / "paper.pdf").pages), done.stdout.decode()


@pytest.mark.parametrize(
    "options", [[], ["--per-scene", "--highlight", "colour"], ["--baseline", "<b>", "--bootstrap"]]
)
def test_latex_compiles_and_names_stay_text(cli, output, tmp_path, options):
    text, _ = compiled(tmp_path, cli("table", output, "--format", "latex", "--convention", "3dgs", *options).out)
    assert all(part in text for part in ("& 50%", "=SUM(A1)", "<b>", "input{x}", "23.05", "3DGS"))


def test_the_example_config_fits_a_page(cli, data, tmp_path):
    ran = cli("table", data / "results/survey", "-c", ROOT / "configs/table.yaml", "-o", tmp_path / "main.tex")
    source = (tmp_path / "main.tex").read_text()
    text, log = compiled(tmp_path, source)
    assert ran.status == 0 and r"3DGS~\cite{kerbl2023gaussians} & \textit{27.21} & \textbf{0.815}" in source
    assert "Tanks&Temples" in text.replace(" ", "") and "Overfull" not in log


def test_names_stay_text_in_csv_markdown_and_text(cli, output):
    rows = {row["Method"]: row for row in csv.DictReader(io.StringIO(cli("table", output, "--format", "csv").out))}
    assert set(rows) == {*NAMES, "'=SUM(A1)"} - {"=SUM(A1)"}
    assert [rows["<b>"][f"Mip-NeRF 360 PSNR{part}"] for part in ("", " std", " n")] == ["22.05", "0.07", "2"]
    markdown = cli("table", output, "--format", "markdown").out
    assert (
        "| &lt;b&gt; | <ins>22.05</ins>" in markdown and r"| a\_b &amp; 50% |" in markdown and r"\|\[\$\]" in markdown
    )
    assert all(f"\n{name} " in cli("table", output).out for name in NAMES)


def test_the_surveys_layout_round_trips(cli, data, tmp_path):
    source = data / "results/survey/hemgs"
    assert cli("table", source, "--format", "survey", "-o", tmp_path).status == 0
    for path in source.rglob("*.csv"):
        theirs, ours = (list(csv.reader(file.open())) for file in (path, tmp_path / path.relative_to(source)))
        assert ours[0] == theirs[0]
        assert {row[0]: [*map(float, row[1:5])] for row in ours[1:]} == {
            r[0]: [*map(float, r[1:5])] for r in theirs[1:]
        }


def test_no_results_are_overwritten(cli, tmp_path):
    scene = plain_results(tmp_path / "mine/truck", 25.5)
    theirs = "Submethod,PSNR,SSIM,LPIPS,Size [Bytes],#Gaussians\nTheirs,24,,,, # a comment\n"
    sheet = write(tmp_path / "survey/TanksAndTemples/truck.csv", theirs)
    for _ in range(2):
        assert cli("table", scene.parent, "--format", "survey", "-o", tmp_path / "survey").status == 0
    assert cli("table", sheet, "-o", sheet).status == cli("table", scene, "-o", scene / "results.json").status == 2
    assert sheet.read_text() == theirs + "mine,25.5,,,,\n"


def test_options_narrow_a_config_and_keep_its_settings(cli, output, tmp_path):
    config = write(
        tmp_path / "c.yaml", 'methods: {"<b>": {label: B}, "*": {convention: 3dgs}}\nmetrics: {PSNR: {decimals: 1}}'
    )
    ran = cli("table", output, "-c", config, "--methods", "a_b & 50%", "--metrics", "psnr")
    assert "20.1 " in ran.out and "Protocol: 3DGS" in ran.out
    assert "\nB " in cli("table", output, "-c", config, "--methods", "<*").out
