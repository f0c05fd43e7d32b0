import csv
import io
import re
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


def compiled(folder, body=None, font="times"):
    """The text of paper.tex, and the size in points of its smallest numbers. With `body`, in a page of CVPR's."""
    if not shutil.which("pdflatex"):
        pytest.skip("needs pdflatex")
    if body:
        preamble = (ROOT / "examples/paper/paper.tex").read_text().partition(r"\usepackage{times")[0]
        packages = "".join(dict.fromkeys(re.findall(r"\\usepackage\S+", body)))
        packages += rf"\usepackage{{{font}}}" if font else ""
        write(folder / "paper.tex", f"{preamble}{packages}\\begin{{document}}A\n{body}\\end{{document}}")
    done = subprocess.run(
        ["pdflatex", "-halt-on-error", "paper"], cwd=folder, capture_output=True, stdin=subprocess.DEVNULL
    )
    assert done.returncode == 0, done.stdout[-800:]
    sizes = set()

    def measure(text, matrix, _, font, size):
        if re.search(r"\d\.\d\d", text):
            sizes.add(round(size * matrix[0] * 72.27 / 72, 1))

    text = "".join(page.extract_text(visitor_text=measure) for page in PdfReader(folder / "paper.pdf").pages)
    assert b"Overfull" not in done.stdout
    return text, min(sizes)


@pytest.mark.parametrize(
    "options", [[], ["--per-scene", "--highlight", "colour"], ["--baseline", "<b>", "--bootstrap"]]
)
def test_latex_compiles_and_names_stay_text(cli, output, tmp_path, options):
    text, _ = compiled(tmp_path, cli("table", output, "--format", "latex", "--convention", "3dgs", *options).out)
    assert all(part in text for part in ("& 50%", "=SUM(A1)", "<b>", "input{x}", "23.05", "3DGS"))


def test_the_example_config_fits_a_page(cli, data, tmp_path):
    ran = cli("table", data / "results/survey", "-c", ROOT / "configs/table.yaml", "-o", tmp_path / "main.tex")
    source = (tmp_path / "main.tex").read_text()
    text, _ = compiled(tmp_path, source)
    assert ran.status == 0 and r"3DGS~\cite{kerbl2023gaussians} & \textit{27.21} & \textbf{0.815}" in source
    assert "Tanks&Temples" in text.replace(" ", "")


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


def test_the_example_paper(cli, data, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(ROOT / "examples/paper", tmp_path / "paper"))
    shutil.copytree(data / "results/survey", "results/survey")
    for name in ("main", "ablation", "appendix"):
        ran = cli("table", "--config", f"{name}.yaml", "-o", f"{name}.tex")
        assert (ran.status, ran.err) == (0, "")
    text, points = compiled(tmp_path / "paper")
    main, ablation = (tmp_path / "paper/main.tex").read_text(), (tmp_path / "paper/ablation.tex").read_text()
    assert points >= 7 and all(part in text for part in ("27.21", "0.815", "0.060", "Quoted from a paper", "treehill"))
    assert main.count("begin{tabular}") == 1 and main.count("midrule\n") == 2 and "Protocol" not in main
    assert "HEMGS$_\\mathrm{high}$ &" in main and "VoxelGrid$^{*}$" in main
    assert "begin{table}" in ablation and ablation.count("checkmark") == 3 and ablation.count("Size") == 1


def test_a_table_that_is_too_wide_keeps_its_size_and_says_what_to_drop(cli, output, tmp_path):
    ran = cli("table", output, "--baseline", "<b>", "--width", "single", "--format", "latex")
    assert "drop the columns SSIM, LPIPS" in ran.err or "drop the columns LPIPS" in ran.err
    assert ran.out.count("begin{tabular}") > 1 and compiled(tmp_path, ran.out)[1] >= 7


def test_a_tight_table_keeps_its_size_in_computer_modern(cli, tmp_path):
    sheet = ROOT / "examples/paper/quoted.csv"
    ran = cli("table", sheet, "--costs", "--datasets", "360", "tandt", "db", "--format", "latex")
    assert compiled(tmp_path, ran.out, font=None)[1] >= 7 and "ptm" in ran.out


def test_other_alphabets_compile_or_are_named(cli, tmp_path):
    for name in ("\u03bb=0.2", "t\u22640.5 Mu\u0308ller\xb2", "\u9ad8\u65af", "[x]"):
        plain_results(tmp_path / "out" / name / "truck", 25.5)
    ran = cli("table", tmp_path / "out", "--format", "latex", "--caption", "\u0394 \u2192 50% \u2014 done")
    text, _ = compiled(tmp_path, ran.out)
    assert ran.out.isascii() and "cannot set \u9ad8\u65af" in ran.err and "\u03bb" in text and "\u2264" in text


def test_the_tabular_alone_and_no_deviation_of_zero(cli, output):
    source = cli("table", output, "--format", "latex", "--tabular-only").out
    lines = [line for line in source.splitlines() if not line.startswith("%")]
    assert lines[0].startswith(r"\begin{tabular}") and lines[-1] == r"\end{tabular}" and "Unknown convention" in source
    assert "0.07" in source and "0.000" not in source


def test_one_config_serves_tables_and_figures_and_its_errors_name_the_line(cli, output, tmp_path):
    assert cli("table", output, "-c", write(tmp_path / "c.yaml", "kind: bars\nrow_count: 2\n")).status == 0
    ran = cli("table", output, "-c", write(tmp_path / "c.yaml", "metrics:\n  PSNR:\n    decimal: 1\n"))
    assert ran.status == 2 and "line 3" in ran.err and "decimals, better" in ran.err


def test_the_projects_file_holds_a_config(cli, output, tmp_path, monkeypatch):
    write(tmp_path / "splateval.yaml", "tables:\n  paths: [out]\n  metrics: {PSNR: {label: Peak}}\n")
    monkeypatch.chdir(output)
    assert "Peak" in cli("table").out and "SSIM" not in cli("table").out
