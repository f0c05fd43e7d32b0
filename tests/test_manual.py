"""The manual's examples run and print what it shows, and its links and lists are whole."""

import re
import shlex
import shutil
import subprocess
import sys

import pytest

import splateval
from splateval.cli.main import _parser
from splateval.metrics.protocol import BUILT_IN
from splateval.metrics.table import BUILT_IN_KEYS
from splateval.pipeline.options import OPTIONS
from splateval.scenes.layouts import built_in
from splateval.scores.findings import INFORMING, REFUSING
from support.scenes import ROOT

PAGES = [*sorted(ROOT.glob("*.md")), *sorted((ROOT / "docs").glob("*.md"))]
NUMBER = re.compile(r"(?<![\w.])\d+\.\d+")


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE)


def shows(shown, printed):
    """Numbers must agree to four digits, spacing is free, and `...` stands for anything."""
    parts = [r"\s+".join(map(re.escape, NUMBER.sub("\0", part).split())) for part in shown.split("...")]
    match = re.fullmatch(r"\s*" + r".*?".join(parts).replace("\0", r"(\d+\.\d+)") + r"\s*", printed, re.DOTALL)
    numbers = [number for part in shown.split("...") for number in NUMBER.findall(part)]
    return bool(match) and [*map(float, match.groups())] == pytest.approx([*map(float, numbers)], rel=2e-4, abs=1e-5)


def test_the_comparison_can_fail():
    assert shows("PSNR:  31.25\n...\nb", "PSNR: 31.2501\nx\nb\n")
    assert not shows("PSNR: 31.25", "PSNR: 31.35") and not shows("a", "a b")


@pytest.fixture
def run(cli, tmp_path, monkeypatch):
    """Our own commands run in this process, unless they need a shell. `2>&1` adds the messages."""
    results = shutil.ignore_patterns("results*.json", "per_view*.json", "evaluation*.json")
    shutil.copytree(ROOT / "examples", tmp_path / "examples", ignore=results)
    shutil.copytree(ROOT / "examples/paper", tmp_path / "examples/paper", dirs_exist_ok=True)
    shutil.copytree(ROOT / "configs", tmp_path / "configs")
    shutil.copy(ROOT / "metrics.py", tmp_path)
    monkeypatch.chdir(tmp_path)

    def run(command):
        ours = re.fullmatch(r"(?:splateval|(python metrics\.py)) ((?:'[^']*'|[^|<>;&*$'])*)", command)
        if ours:
            return cli(*(["score"] if ours[1] else []), *shlex.split(ours[2], comments=True)).out
        return subprocess.run(["bash", "-c", command], stdout=subprocess.PIPE, text=True).stdout

    return run


@pytest.mark.parametrize("page", [p for p in PAGES if blocks(p, "(?:console|python)")], ids=lambda page: page.name)
def test_examples(page, run):
    for block in blocks(page, "console"):
        for step in re.split(r"^\$ ", block.replace("\\\n", " "), flags=re.MULTILINE)[1:]:
            command, _, shown = step.partition("\n")
            printed = run(command)
            assert shows(shown, printed), f"$ {command}\n{printed}"
    if code := "\n".join(blocks(page, "python")):
        assert subprocess.run([sys.executable, "-c", code]).returncode == 0


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere_and_commands_parse(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        path = page.parent / target if target else page
        assert path.exists(), target
        headings = re.findall(r"^#+ (.*)", path.read_text().lower(), re.MULTILINE) if anchor else []
        assert not anchor or anchor in [re.sub(r"[^\w -]", "", text).replace(" ", "-") for text in headings], anchor
    for block in blocks(page, "sh"):
        for command in (shlex.split(line, comments=True) for line in block.replace("\\\n", " ").splitlines()):
            assert command[:1] != ["splateval"] or _parser(command[1]).parse_args(command[1:]).run


@pytest.mark.parametrize(
    ("page", "names"),
    [
        ("metrics.md", [*BUILT_IN_KEYS, *BUILT_IN]),
        ("troubleshooting.md", [*REFUSING, *INFORMING]),
        ("layouts.md", [layout.name for layout in built_in().layouts]),
    ],
)
def test_lists_are_whole(page, names):
    text = (ROOT / "docs" / page).read_text()
    assert [name for name in names if f"`{name}`" not in text] == []


def test_every_scoring_option_is_described():
    text = "".join(page.read_text() for page in PAGES if page.parent.name == "docs")
    assert [name for name in OPTIONS if f"--{name.replace('_', '-')}" not in text] == []


def test_the_api_reference_is_whole():
    listed = re.findall(r"^::: .*\.(\w+)$", (ROOT / "docs/api.md").read_text(), re.MULTILINE)
    assert sorted(listed) == sorted(splateval.__all__)
