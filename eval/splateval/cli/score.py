"""`splateval score`, and metrics.py."""

import argparse
from collections import Counter
from contextlib import closing

from splateval.cli.console import BAD_INPUT, SUCCESS, complain, say
from splateval.cli.options import add_scene_options, add_scoring_options, settings_from
from splateval.pipeline.settings import Settings
from splateval.words import counted, listing


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_scene_options(parser)
    parser.add_argument(
        "--dry-run", action="store_true", help="list scenes, methods, sizes and problems; score nothing"
    )
    add_scoring_options(parser)


def run(options: argparse.Namespace) -> int:
    settings = settings_from(options)
    if options.dry_run:
        return _dry_run(options.model_paths, settings)
    from splateval.cli.progress import SceneProgress
    from splateval.pipeline.evaluate import evaluate_paths

    with closing(SceneProgress(options.quiet, values=True)) as progress:
        result = evaluate_paths(options.model_paths, settings, progress)
    if result.failures and len(result.scenes) > 1:
        failed = [scene.path for scene in result.scenes if scene.messages("failures")]
        complain("error", f"{len(failed)} of {len(result.scenes)} scenes are incomplete: {listing(failed)}")
    return BAD_INPUT if result.failures else SUCCESS


def _dry_run(paths: list[str], settings: Settings) -> int:
    from splateval.pipeline.inspection import inspect_method
    from splateval.pipeline.scene_job import is_archived, open_store, stored_name
    from splateval.scenes.walker import find_scenes

    status = SUCCESS
    for scene in find_scenes(paths, settings.split, settings.methods):
        say(f"Scene: {scene.label}")
        problems = [f"{scene.label}: {problem}" for problem in scene.problems]
        contents = open_store(scene, settings).read()
        for method in scene.methods:
            method.name = stored_name(method, contents.evaluation.methods)
            if is_archived(method, contents):
                say(f"  {method.name}: its renders are gone; the stored values are kept")
                continue
            stored = contents.evaluation.methods.get(method.name)
            views, faults = inspect_method(scene, method, settings, stored, with_hash=False)
            sizes = Counter(f"{view.width}x{view.height}" for view in views.values())
            facts = [counted(len(method.views), "view"), listing(sizes), f"{method.layout} layout"]
            say(f"  {method.name}: {', '.join(filter(None, facts))}")
            problems += [f"{scene.label}, method {method.name}: {fault}" for fault in faults]
        for problem in problems:
            complain("error", problem)
            status = BAD_INPUT
    return status
