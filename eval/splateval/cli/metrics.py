"""`splateval metrics`."""

import argparse

from splateval.cli.console import SUCCESS, say
from splateval.metrics.table import all_metrics
from splateval.present.tables.aligned import aligned


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--signatures", action="store_true", help="show each metric's options instead of its summary")


def run(options: argparse.Namespace) -> int:
    rows = [["Key", "Better", "Unit", "Smallest", "Per", "Signature" if options.signatures else "What it is"]]
    for key, metric in all_metrics().items():
        better, scope = "higher" if metric.higher_is_better else "lower", "set" if metric.reduce else "view"
        text = str(metric.signature()) if options.signatures else metric.summary
        rows.append([key, better, metric.unit, f"{metric.smallest_side} px", scope, text])
    say(aligned(rows, left=len(rows[0])))
    return SUCCESS
