"""`splateval check`."""

import argparse
from pathlib import Path

from splateval.cli.baseline import add_gate_options, score_runs
from splateval.cli.console import BAD_INPUT, REGRESSION, SUCCESS, complain_all, deliver
from splateval.cli.options import settings_from
from splateval.config import read_config
from splateval.errors import InputError, SplatevalError
from splateval.gate.tolerances import GateConfig
from splateval.gate.verdict import Verdict, judge
from splateval.metrics.protocol import BUILT_IN
from splateval.present import verdicts
from splateval.store.baseline import read_baseline

_FILES = {"junit": verdicts.as_junit, "json": verdicts.as_json, "markdown": verdicts.as_markdown}
_STATUS = {"pass": SUCCESS, "regression": REGRESSION, "error": BAD_INPUT}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--baseline", type=Path, default=Path("baseline.json"), metavar="FILE", help="default: baseline.json")
    add("-c", "--config", type=Path, metavar="YAML", help="tolerances; see configs/gate.yaml")
    add("--junit", type=Path, metavar="FILE", help="also write JUnit XML")
    add("--json", type=Path, metavar="FILE", help="also write JSON")
    add("--markdown", type=Path, metavar="FILE", help="also write a summary for a pull request")
    add("--report", type=Path, metavar="DIR", help="write an HTML report of the views that regressed")
    add_gate_options(parser)


def run(options: argparse.Namespace) -> int:
    targets = {path: write for name, write in _FILES.items() if (path := getattr(options, name))}
    if options.baseline.resolve() in map(Path.resolve, targets):
        raise InputError(f"{options.baseline} is the baseline. Write the verdict to another file.")
    try:
        verdict = _check(options)
    except SplatevalError as error:  # an earlier verdict must not stay in the files
        verdict = Verdict(errors=[str(error)])
    if options.report:
        from splateval.present.html.regressions import write_regressions

        try:
            write_regressions(options.report, verdict)
        except SplatevalError as error:
            verdict.errors.append(str(error))
    complain_all(note=verdict.notes, error=verdict.errors)
    if "-" not in map(str, targets):
        deliver(verdicts.as_text(verdict), None)
    for path, write in targets.items():
        deliver(write(verdict), path)
    return _STATUS[verdict.outcome]


def _check(options: argparse.Namespace) -> Verdict:
    baseline = read_baseline(options.baseline)
    config = read_config(options.config, GateConfig) if options.config else GateConfig()
    config.check_names(baseline)
    if not options.protocol and baseline.protocol not in BUILT_IN:
        raise InputError(f"the baseline follows the protocol {baseline.protocol}. Give its file with --protocol.")
    recorded = {"split": baseline.split, "protocol": baseline.protocol, "methods": baseline.methods}
    for name, value in (recorded | {"metrics": baseline.keys()}).items():
        setattr(options, name, getattr(options, name) or value)
    settings = settings_from(options)
    result, named = score_runs(options, settings)
    verdict = judge(baseline, named, settings.metrics, config, settings.variant)
    verdict.errors[:0] = result.failures
    verdict.notes += [message for scene in result.scenes for message in scene.messages("warnings")]
    return verdict
