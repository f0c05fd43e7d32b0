"""The manual's examples run, and its links and lists are whole."""

import re
import shlex
import shutil
import subprocess
import sys

import pytest

from splateval.cli.main import _parser
from splateval.metrics.protocol import BUILT_IN
from splateval.metrics.table import BUILT_IN_KEYS
from support.scenes import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def commands(page):
    return [shlex.split(line, comments=True) for line in re.findall(r"^splateval ([a-z]+ .*)", page.read_text(), re.M)]


@pytest.fixture
def checkout(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples", ignore=shutil.ignore_patterns("[erp]*.json"))
    monkeypatch.chdir(tmp_path)


def test_the_python_examples(checkout):
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text(), re.DOTALL)
    assert len(blocks) == 4 and subprocess.run([sys.executable, "-c", "\n".join(blocks)]).returncode == 0


def test_the_readmes_commands(cli, checkout):
    statuses = [cli(*command).status for command in (["score", "-m", "examples/marbles"], *commands(PAGES[0]))]
    assert statuses == [0] * 5


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere_and_commands_parse(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        path = page.parent / target if target else page
        assert path.exists()
        assert not anchor or f"# {anchor.replace('-', ' ')}\n" in path.read_text().lower()
    for block in re.findall(r"```sh\n(.*?)```", page.read_text(), re.DOTALL):
        for command in (shlex.split(line, comments=True) for line in block.splitlines()):
            assert command[:1] != ["splateval"] or _parser(command[1]).parse_args(command[1:]).run


def test_every_metric_and_protocol_is_described():
    text = (ROOT / "docs/metrics.md").read_text()
    assert [name for name in (*BUILT_IN_KEYS, *BUILT_IN) if f"`{name}`" not in text] == []


def test_gpu_check_runs_with_the_cpu_in_the_gpus_place(seeded_weights):
    options = ["--weights", seeded_weights, "--device", "cpu", "--views", "1", "--size", "48", "32"]
    done = subprocess.run([sys.executable, ROOT / "scripts/gpu_check", *options], capture_output=True, text=True)
    assert done.returncode == 0 and done.stdout.count("agrees") == 2 and "extrapolated" in done.stdout, done.stderr
