"""From paths to a study."""

from collections import defaultdict
from collections.abc import Iterable
from fnmatch import fnmatchcase

from splateval.errors import InputError
from splateval.metrics.protocol import protocol_name, protocol_signatures, variant_name
from splateval.scenes.benchmarks import BENCHMARKS, known_scene
from splateval.store.readers.entry import Entry
from splateval.store.readers.scored import changed_image, later_checkpoint
from splateval.store.readers.search import Search
from splateval.study.config import MethodConfig, StudyConfig
from splateval.study.model import Method, Study
from splateval.study.naming import Label, SceneId, name_entries
from splateval.study.quantities import choose_quantities
from splateval.words import alternatives, listing, natural_key, natural_order

Labelled = list[tuple[Label, Entry]]


def load_study(config: StudyConfig, show_checkpoints: bool = False) -> Study:
    """With `show_checkpoints`, a lone method's checkpoints are set against each other unless one is asked for."""
    if not config.paths:
        raise InputError("no paths were given. Name folders that hold results.")
    search = Search(config.split, config.variant or variant_name(config.split, protocol_name(config.protocol)))
    search.add(config.paths)
    labels, notes = name_entries(search.entries, search.roots, config.pattern)
    study = Study([], [], [], notes, search.errors, {entry.file for entry in search.entries})
    if search.unscored:
        study.note(f"not scored yet: {listing(map(str, search.unscored))}. Run `splateval score` on them.")
    labelled = _of_scenes(list(zip(labels, search.entries, strict=True)), config.scenes)
    names = {label.method for label, _ in labelled}
    alone = show_checkpoints and len(names) == 1 and not names & set(config.methods)
    checkpoint = config.checkpoint or ("all" if alone else "last")
    labelled = _at_checkpoint(labelled, checkpoint)
    if isinstance(checkpoint, int) and (lacking := names - {label.method for label, _ in labelled}):
        study.note(f"{listing(natural_order(lacking))} has no checkpoint {checkpoint}, and is left out.")
    study.scenes = sorted({label.scene for label, _ in labelled}, key=_scene_order)
    wanted = config.method_configs() or {"*": MethodConfig()}
    for name, options in _chosen_methods(natural_order({label.method for label, _ in labelled}), wanted).items():
        method = Method(name, options.label or name, options.cite, latex=options.latex)
        study.methods.append(method)
        _fill(study, method, [pair for pair in labelled if pair[0].method == name])
        if convention := options.convention or config.convention:
            _declare(method, convention)
    if checkpoint == "last":
        _note_checkpoints(study)
    study.quantities = choose_quantities(study, config)
    return study


def _scene_order(scene: SceneId) -> tuple[object, ...]:
    if scene.dataset in BENCHMARKS:
        return 0, list(BENCHMARKS).index(scene.dataset), BENCHMARKS[scene.dataset].scenes.index(scene.name)
    return 1, natural_key(scene.dataset), natural_key(scene.name)


def _of_scenes(labelled: Labelled, names: Iterable[str]) -> Labelled:
    present = {label.scene.name for label, _ in labelled}
    wanted = {known_scene(name) or name for name in names}
    for name in sorted(wanted - present):
        raise InputError(f"there are no results for a scene {name}.{alternatives(name, natural_order(present))}")
    return [(label, entry) for label, entry in labelled if not wanted or label.scene.name in wanted]


def _at_checkpoint(labelled: Labelled, wanted: int | str) -> Labelled:
    """A last checkpoint that failed is still the last: an earlier one never stands in for it."""
    steps = sorted({entry.step for _, entry in labelled if entry.step is not None})
    if wanted == "all":
        alone = len({label.method for label, _ in labelled}) == 1
        return [
            (label._replace(method=entry.name or str(entry.step) if alone else f"{label.method} @{entry.step}"), entry)
            if entry.step is not None and len(steps) > 1
            else (label, entry)
            for label, entry in labelled
        ]
    if isinstance(wanted, int):
        # gsplat and nerfstudio count steps from zero.
        if not {wanted, wanted - 1} & set(steps):
            raise InputError(
                f"no run has the checkpoint {wanted}. There are: {listing(map(str, steps), 12) or 'none'}."
            )
        labelled = [(label, entry) for label, entry in labelled if entry.step in (wanted, wanted - 1, None)]
    last: dict[object, int] = defaultdict(int)
    for label, entry in labelled:
        last[label, entry.place] = max(last[label, entry.place], entry.step or 0)
    return [(label, entry) for label, entry in labelled if (entry.step or 0) == last[label, entry.place]]


def _chosen_methods(names: list[str], wanted: dict[str, MethodConfig]) -> dict[str, MethodConfig]:
    chosen: dict[str, MethodConfig] = {}
    for pattern, options in wanted.items():
        fitting = [pattern] if pattern in names else [name for name in names if fnmatchcase(name, pattern)]
        if not fitting:
            raise InputError(f"no method is called {pattern}.{alternatives(pattern, names)}")
        chosen |= {name: options for name in fitting if name not in chosen}
    return chosen


def _fill(study: Study, method: Method, labelled: Labelled) -> None:
    claims: dict[Label, list[Entry]] = defaultdict(list)
    for label, entry in sorted(labelled, key=lambda pair: natural_key(pair[0].run)):
        claims[label].append(entry)
    spoilt = set()
    for label, (entry, *rivals) in claims.items():
        if rivals:
            raise InputError(
                f"{entry.file} and {rivals[0].file} both seem to hold {method.name} on {label.scene.name}."
                " Give one of them, or a --pattern that tells them apart, such as '{method}/{scene}/{run}'."
            )
        if changed := changed_image(entry):
            entry.problem = f"{changed} has changed or been added since the scoring. Score it again."
        if entry.problem:
            study.fail(f"{entry.place}, method {entry.name} is left out, since {entry.problem}")
            spoilt.add(label.scene)
        method.runs.setdefault(label.scene, []).append(entry)
    method.runs = {scene: runs for scene, runs in method.runs.items() if scene not in spoilt}


def _note_checkpoints(study: Study) -> None:
    """A run that stopped early looks like any other in a table."""
    at_step: dict[int, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for method in study.methods:
        for scene, entry in ((scene, entry) for scene, runs in method.runs.items() for entry in runs):
            if entry.step is not None:
                at_step[entry.step + (entry.step % 10 == 9)][method.name].append(scene.name)
            if later := later_checkpoint(entry):
                study.note(
                    f"{entry.place} has a later checkpoint, {later}, which is not scored. Run `splateval score`."
                )
    if len(at_step) > 1:
        runs = {
            step: [f"{name} on {listing(scenes, 2)}" for name, scenes in found.items()]
            for step, found in at_step.items()
        }
        mix = "; ".join(f"{step} for {listing(runs[step], 3)}" for step in sorted(runs))
        study.note(f"this mixes checkpoints: {mix}. Choose one with --checkpoint.")


def _declare(method: Method, convention: str) -> None:
    signatures = protocol_signatures(convention)
    for entry in method.entries():
        for key, measure in entry.result.scores.items():
            measure.signature = measure.signature or signatures.get(key)
