"""`splateval weights`."""

import argparse

from splateval.cli.console import SUCCESS, say
from splateval.pipeline.settings import weights_folder


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--dir", help="a folder to carry to the offline machine (default: $SPLATEVAL_WEIGHTS, or the caches)"
    )
    parser.add_argument(
        "--nets", nargs="+", choices=("vgg", "alex", "squeeze", "inception"), default=["vgg"], help="default: vgg"
    )


def run(options: argparse.Namespace) -> int:
    from splateval.metrics.networks.sources import fetch_weights

    for net in options.nets:
        say(f"{net}: verified {fetch_weights(net, weights_folder(options.dir))}")
    return SUCCESS
