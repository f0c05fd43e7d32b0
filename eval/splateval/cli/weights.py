"""`splateval weights`."""

import argparse

from splateval.cli.console import SUCCESS, say
from splateval.pipeline.settings import weights_folder

NETS = ("vgg", "alex", "squeeze", "inception", "niqe", "brisque")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--dir", help="a folder to carry to the offline machine (default: $SPLATEVAL_WEIGHTS, or the caches)"
    )
    parser.add_argument("--nets", nargs="+", choices=NETS, default=["vgg"], help="default: vgg")


def run(options: argparse.Namespace) -> int:
    from splateval.metrics.weights import FILES

    for net in options.nets:
        for file in FILES.values():
            if file.net == net:
                say(f"{net}: verified {file.export(weights_folder(options.dir))}")
    return SUCCESS
