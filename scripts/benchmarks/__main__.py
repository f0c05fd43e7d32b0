import argparse
import os
import tempfile
from importlib import import_module
from pathlib import Path

from benchmarks.inputs import Bench
from benchmarks.timing import describe_machine

SUITES = {
    "job": "the default job as a whole process, beside baselines A, B and C and a scikit-image loop",
    "lpips": "LPIPS per view in the steady state, beside B, C and the floor",
    "memory": "peak memory, start-up and compilation",
    "bank": "each metric beside its fastest peer",
    "features": "sizes, formats, masks, protocols and one core",
    "stored": "runs with nothing to do, tables, the gate, the report and figures",
    "scale": "many views, the cluster, and the decode rate",
}


def main() -> None:
    summaries = "\n".join(f"  {name:9} {summary}" for name, summary in SUITES.items())
    parser = argparse.ArgumentParser(
        "scripts/benchmark", epilog=f"suites:\n{summaries}", formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument(
        "suites", nargs="+", choices=[*SUITES, "all"], metavar="SUITE", help="some of those below, or all"
    )
    data = Path(os.environ.get("SPLATEVAL_TEST_DATA", ""))
    scenes = [scene for scene in (data / "chair", data / "garden") if scene.is_dir()]
    parser.add_argument(
        "--scenes", nargs="+", type=Path, default=scenes or [Path(__file__).parents[2] / "examples/marbles"],
        help="in the 3DGS layout; other inputs are cut from the last (default: those in $SPLATEVAL_TEST_DATA)",
    )  # fmt: skip
    parser.add_argument("--repeats", type=int, default=3, help="rounds, of which the median counts (default: 3)")
    parser.add_argument("--only", default="", metavar="TEXT", help="only the cases whose names hold this")
    options = parser.parse_args()
    print(describe_machine())
    for name in SUITES if "all" in options.suites else options.suites:
        print(f"\n## {name}: {SUITES[name]}\n", flush=True)
        with tempfile.TemporaryDirectory() as folder:
            import_module(f"benchmarks.{name}").run(Bench(options.scenes, Path(folder), options.repeats, options.only))


main()
