"""`splateval score`, and metrics.py."""

import argparse
from contextlib import closing

from splateval.cli.console import BAD_INPUT, SUCCESS, complain, complain_all, say
from splateval.cli.options import add_scene_options, add_scoring_options, render_if_asked, settings_from
from splateval.errors import InputError
from splateval.pipeline.settings import Settings
from splateval.words import counted, listing


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_scene_options(parser)
    parser.add_argument(
        "--dry-run", action="store_true", help="list scenes, methods, sizes and problems; score nothing"
    )
    parser.add_argument("--n-views", metavar="N", help="InstantSplat passes it; it changes no image metric")
    add_scoring_options(parser)


def run(options: argparse.Namespace) -> int:
    from splateval.cli.progress import SceneProgress
    from splateval.pipeline.evaluate import evaluate_paths

    settings = settings_from(options)
    if options.dry_run:
        if options.render:
            raise InputError("--dry-run writes nothing, so it cannot --render. Give one of them.")
        return _dry_run(options.model_paths, settings)
    if options.n_views:
        complain("note", "pose errors are not computed, so --n_views has no effect. Stored ones are kept.")
    is_rendered = render_if_asked(options, settings)
    with closing(SceneProgress(options.quiet)) as progress:
        result = evaluate_paths(options.model_paths, settings, progress)
    if result.failures and len(result.scenes) > 1:
        failed = [scene.path for scene in result.scenes if scene.messages("failures")]
        complain("error", f"{len(failed)} of {len(result.scenes)} scenes are incomplete: {listing(failed)}")
    return SUCCESS if is_rendered and not result.failures else BAD_INPUT


def _dry_run(paths: list[str], settings: Settings) -> int:
    from splateval.pipeline.evaluate import plan_paths

    status = SUCCESS
    for plan in plan_paths(paths, settings):
        label = plan.scene.label
        say(f"Scene: {label}")
        failures = [f"{label}: {failure}" for failure in plan.failures]
        for name in plan.archived:
            say(f"  {name}: its renders are gone; the stored values are kept")
        for method in plan.methods:
            result, views = method.result, method.result.views
            sizes = listing(dict.fromkeys(f"{view.width}x{view.height}" for view in views.values()))
            to_score = len(views) if method.sequences else sum(bool(keys) for keys in method.needs.values())
            facts = [counted(len(views or method.method.views), "view"), sizes, f"{result.layout} layout"]
            say(f"  {result.name}: {', '.join(filter(None, facts))}, {to_score} to score")
            failures += [f"{label}, method {result.name}: {failure}" for failure in result.failures]
        complain_all(note=plan.notes, error=failures)
        if failures:
            status = BAD_INPUT
    return status
