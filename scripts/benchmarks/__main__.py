"""Runs suites. A suite is any file in this folder that defines `run(bench)`; its docstring describes it."""

import argparse
import ast
import os
import sys
import tempfile
from importlib import import_module
from pathlib import Path

from benchmarks.inputs import Bench
from benchmarks.timing import KEEP_FREED_MEMORY, ROOT, describe_machine


def find_suites() -> dict[str, str]:
    """Each suite's name and summary. The files are only parsed, since some import torch and the peers."""
    suites = {}
    for path in sorted(Path(__file__).parent.glob("*.py")):
        module = ast.parse(path.read_bytes())
        if any(isinstance(node, ast.FunctionDef) and node.name == "run" for node in module.body):
            suites[path.stem] = (ast.get_docstring(module) or "").partition("\n")[0]
    return suites


def main() -> None:
    suites = find_suites()
    summaries = "\n".join(f"  {name:10} {summary}" for name, summary in suites.items())
    parser = argparse.ArgumentParser(
        "scripts/benchmark", epilog=f"suites:\n{summaries}", formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument(
        "suites", nargs="+", choices=[*suites, "all"], metavar="SUITE", help="some of those below, or all"
    )
    data = Path(os.environ.get("SPLATEVAL_TEST_DATA", ""))
    scenes = [scene for scene in (data / "chair", data / "garden") if scene.is_dir()]
    parser.add_argument(
        "--scenes", nargs="+", type=Path, default=scenes or [ROOT / "examples/marbles"],
        help="in the 3DGS layout; other inputs are cut from the last (default: those in $SPLATEVAL_TEST_DATA)",
    )  # fmt: skip
    parser.add_argument("--repeats", type=int, default=3, help="rounds, of which the best counts (default: 3)")
    parser.add_argument("--only", default="", metavar="TEXT", help="only the cases whose names hold this")
    options = parser.parse_args()
    if not KEEP_FREED_MEMORY.keys() <= os.environ.keys():
        # glibc reads its settings only when a process starts, and some rivals run inside this one.
        os.execve(sys.executable, sys.orig_argv, KEEP_FREED_MEMORY | dict(os.environ))
    print(describe_machine())
    for name in suites if "all" in options.suites else options.suites:
        print(f"\n## {name}: {suites[name]}\n", flush=True)
        with tempfile.TemporaryDirectory() as folder:
            import_module(f"benchmarks.{name}").run(Bench(options.scenes, Path(folder), options.repeats, options.only))


main()
