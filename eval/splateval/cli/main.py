"""Picks the command, and turns its outcome into an exit status."""

import argparse
import atexit
import gc
import logging
import os
import sys
import traceback
from collections.abc import Sequence
from importlib import import_module
from typing import Any, NoReturn

from splateval import __version__
from splateval.cli.console import BAD_INPUT, INTERRUPTED, check_standard_output, complain
from splateval.errors import SplatevalError

COMMANDS = {
    "score": "score scenes, and write results.json, per_view.json and evaluation.json",
    "compare": "score two images, folders, videos or Gaussian files, and print the result",
    "render": "render a trained model's views, without CUDA",
    "table": "make paper tables from stored results",
    "baseline": "record scores to gate against",
    "check": "compare scores with a baseline, for CI",
    "report": "write an HTML report",
    "figure": "draw comparison figures and charts",
    "correlate": "compare metrics with people's opinion scores",
    "metrics": "list the metrics",
    "weights": "fetch and verify network weights ahead of an offline run",
}
_WITHOUT_PROJECT = ("metrics", "weights", "render")


class _Parser(argparse.ArgumentParser):
    """Takes --snake_case for every --kebab-case option."""

    def parse_known_args(self, args: Any = None, namespace: Any = None) -> Any:
        def kebab(argument: str) -> str:
            name, equals, value = argument.partition("=")
            return name.replace("_", "-") + equals + value if name.startswith("--") else argument

        return super().parse_known_args([kebab(argument) for argument in args], namespace)


def _parser(command: str | None) -> argparse.ArgumentParser:
    """Only the chosen command's module is imported."""
    parser = _Parser(prog="splateval", description="Scores Gaussian-splatting renders against their ground truth.")
    parser.add_argument("--version", action="version", version=f"splateval {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name, summary in COMMANDS.items():
        subparser = commands.add_parser(name, help=summary, description=f"{summary[0].upper()}{summary[1:]}.")
        if name == command:
            module = import_module(f"splateval.cli.{name}")
            module.add_arguments(subparser)
            subparser.add_argument("--version", action="version", version=f"splateval {__version__}")
            if name not in _WITHOUT_PROJECT:
                subparser.add_argument("--no-project", action="store_true", help="ignore splateval.yaml")
            subparser.set_defaults(run=module.run, project=None)
    return parser


def main(arguments: Sequence[str]) -> int:
    """Status 1 is kept for a regression, so every fault, even our own, gives 2."""
    try:
        options = _parser(arguments[0] if arguments else None).parse_args(arguments)
        if not getattr(options, "no_project", True):
            from splateval.cli.project import find_project

            options.project = find_project()
        if options.project:
            complain("note", f"using the defaults in {options.project.path}")
        status = options.run(options)
        check_standard_output()
        return status
    except SplatevalError as error:
        complain("error", str(error))
    except KeyboardInterrupt:
        complain("interrupted", "finished views are kept; run again to resume")
        return INTERRUPTED
    except Exception as error:
        if os.environ.get("SPLATEVAL_DEBUG"):
            raise
        complain("error", _unexpected(error))
    return BAD_INPUT


def _unexpected(error: Exception) -> str:
    if isinstance(error, MemoryError):
        return "the memory ran out. Free some, and run again to resume."
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename}: {error.strerror}. Check the path."
    place = traceback.extract_tb(error.__traceback__)[-1]
    where = f"{os.path.basename(place.filename)}:{place.lineno}"
    return f"splateval failed with {error!r} at {where}. Please report it; SPLATEVAL_DEBUG=1 shows more."


def run_program(*first_arguments: str) -> NoReturn:
    """The entry point of a process."""
    for stream in filter(None, (sys.stdout, sys.stderr)):
        stream.reconfigure(encoding="utf-8", errors="backslashreplace")  # type: ignore[union-attr]
    for library in ("imagecodecs", "tifffile", "huggingface_hub", "fontTools"):  # their failures reach us as errors
        logging.getLogger(library).setLevel(logging.ERROR)
    gc.set_threshold(100_000)  # imports make many objects, and little garbage
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "4")  # its idle threads would spin on our cores
    status = main([*first_arguments, *sys.argv[1:]])
    if status == INTERRUPTED:
        atexit._run_exitfuncs()  # removes temporary folders
        os._exit(status)  # a normal exit would wait for the threads that are still computing
    gc.freeze()  # spares a last walk over every object
    sys.exit(status)
