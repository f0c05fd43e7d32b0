"""From paths to a study."""

from collections import Counter, defaultdict
from collections.abc import Collection
from fnmatch import fnmatchcase
from pathlib import Path

from msgspec.structs import replace

from splateval.errors import InputError
from splateval.metrics.protocol import protocol_signatures
from splateval.scenes.benchmarks import BENCHMARKS, known_scene
from splateval.store.freshness import changed_image
from splateval.store.readers.entry import Entry
from splateval.study.checkpoints import at_checkpoint, check_exists, mark_odd_steps, rounded
from splateval.study.config import MethodConfig, StudyConfig
from splateval.study.methods import numeric_order
from splateval.study.model import Method, Placement, SceneId, Study
from splateval.study.placing import place_results
from splateval.study.quantities import choose_quantities
from splateval.study.sheets import add_to, is_typed, joined
from splateval.words import alternatives, listing, natural_key, natural_order

Rows = dict[str, tuple[str, int | None]]  # the method and the step that each row shows


def load_study(config: StudyConfig, show_checkpoints: bool = False, ignore: Collection[Path] = ()) -> Study:
    """With `show_checkpoints`, a lone method's checkpoints are set against each other unless one is asked for.

    Files in `ignore` are not read, wherever they lie.
    """
    study = place_results(config, ignore)
    rows = _rows(study.placements)
    checkpoint = config.checkpoint
    if checkpoint is None:
        is_alone = show_checkpoints and len(rows) == 1 and not rows.keys() & set(config.methods)
        checkpoint = "all" if is_alone else "last"
    check_exists(study.placements, checkpoint)
    scenes = _chosen_scenes(study.placements, config.scenes)
    methods: Rows = _each_checkpoint(rows) if checkpoint == "all" else {name: (name, None) for name in rows}
    options = _chosen_methods(methods, config.method_configs() or {"*": MethodConfig()}, study)
    steps: Counter[tuple[str, int]] = Counter()
    for name, given in options.items():
        base, step = methods[name]
        own = given.checkpoint if checkpoint == "last" else None
        chosen = at_checkpoint(rows[base], next(s for s in (step, own, checkpoint) if s is not None))
        if all(placement.entry.pending for placement in chosen):
            study.note(f"{name} has no checkpoint {checkpoint if own is None else own}, and is left out.")
            continue
        steps.update((name, rounded(p.entry.step)) for p in chosen if p.entry.step is not None and not p.entry.pending)
        chosen = [placement for placement in chosen if not scenes or placement.scene in (*scenes, None)]
        if chosen:
            method = Method(name, given.label or name, given.cite, latex=given.latex, base=base, step=step)
            method.checks, method.group = given.checks, given.group
            _fill(study, method, chosen)
            _declare(method, given, config)
    study.scenes = sorted(set(study.scenes), key=_scene_order)
    if checkpoint == "last":
        declared = {name for name, given in options.items() if given.checkpoint is not None}
        mark_odd_steps(study, declared, steps)
    study.quantities = choose_quantities(study, config, options)
    return study


def _rows(placements: list[Placement]) -> dict[str, list[Placement]]:
    """Quoted methods come first, as in papers."""
    rows = defaultdict(list)
    for placement in placements:
        if placement.method:
            rows[placement.method].append(placement)
    quoted = {name for name, row in rows.items() if all(placement.entry.quoted for placement in row)}
    return {name: rows[name] for name in sorted(rows, key=lambda name: (name not in quoted, numeric_order(name)))}


def _scene_order(scene: SceneId) -> tuple[object, ...]:
    if scene.dataset in BENCHMARKS:
        return 0, list(BENCHMARKS).index(scene.dataset), BENCHMARKS[scene.dataset].scenes.index(scene.name)
    return 1, natural_key(scene.dataset), natural_key(scene.name)


def _chosen_scenes(placements: list[Placement], names: list[str]) -> list[str]:
    present = natural_order({placement.scene for placement in placements if placement.scene})
    wanted = [known_scene(name) or name for name in names]
    for name in wanted:
        if name not in present:
            raise InputError(f"there are no results for a scene {name}.{alternatives(name, present)}")
    return wanted


def _each_checkpoint(rows: dict[str, list[Placement]]) -> Rows:
    entries = {name: [p.entry for p in row if not p.entry.pending] for name, row in rows.items()}
    all_steps = {entry.step for row in entries.values() for entry in row} - {None}
    methods: Rows = {}
    for name, row in entries.items():
        steps = {entry.step: entry for entry in row if entry.step is not None}
        for step in sorted(steps):
            if len(all_steps) == 1:
                label = name
            elif len(rows) > 1:
                label = f"{name} @{step}"
            else:
                label = str(step) if steps[step].name in ("", name) else steps[step].name
            methods[label] = name, step
        if not steps:
            methods[name] = name, None
    return methods


def _chosen_methods(methods: Rows, wanted: dict[str, MethodConfig], study: Study) -> dict[str, MethodConfig]:
    """A method's name also chooses the rows of all its checkpoints."""
    chosen: dict[str, MethodConfig] = {}
    for pattern, given in wanted.items():
        fitting = [name for name, (base, _) in methods.items() if pattern in (name, base)]
        if len(fitting) > 1 and given.label:
            chosen |= {name: _at_step(given, methods[name][1]) for name in fitting}
            continue
        fitting = fitting or [name for name in methods if fnmatchcase(name, pattern) and name not in wanted]
        if not fitting and not any(fnmatchcase(name, pattern) for name in methods):
            raise InputError(f"no method is called {pattern}.{alternatives(pattern, methods)}")
        chosen |= {name: given for name in fitting if name not in chosen}
    if others := [name for name in methods if name not in chosen]:
        study.note(f"not among the chosen methods: {listing(others)}.")
    return chosen


def _at_step(given: MethodConfig, step: int | None) -> MethodConfig:
    return replace(given, label=f"{given.label} @{step}", latex=given.latex and f"{given.latex} @{step}")


def _fill(study: Study, method: Method, placements: list[Placement]) -> None:
    """A scene on which any run has a problem stays empty, and still counts as one of its dataset's."""
    claims: dict[tuple[str, str | None], dict[str, list[Entry]]] = defaultdict(lambda: defaultdict(list))
    for placement in sorted(placements, key=lambda placement: natural_key(placement.run)):
        runs = claims[placement.dataset, placement.scene]
        if not placement.entry.pending:
            runs[placement.run].append(placement.entry)
    for (dataset, scene), runs in claims.items():
        entries = _one_for_each_run(runs, f"{method.name} on {scene or dataset}")
        for entry in entries:
            if entry.model and entry.result.source and (changed := changed_image(entry.result, entry.model)):
                entry.problem = f"{changed} has changed or been added since the scoring. Score it again."
            if entry.problem:
                study.fail(f"{entry.place}{entry.name and f', method {entry.name}'} is left out, since {entry.problem}")
        if scene:
            study.scenes.append(SceneId(dataset, scene))
        if not entries or any(entry.problem for entry in entries):
            continue
        if scene:
            method.runs[SceneId(dataset, scene)] = entries
        elif len(entries) > 1:
            raise InputError(f"{entries[0].file} has several means of {method.name} on {dataset}. Keep one.")
        else:
            method.quoted[dataset] = entries[0]
    if doubts := [f"{entry.place}: {doubt}" for entry in method.entries() for doubt in entry.result.doubts]:
        others = f" ({len(doubts) - 1} more are stored with the results.)" if len(doubts) > 1 else ""
        study.note(f"{method.name} is marked for {doubts[0]}{others}")
    study.methods.append(method)


def _one_for_each_run(runs: dict[str, list[Entry]], what: str) -> list[Entry]:
    """A sheet's row that names no run adds to every run."""
    extras = runs.pop("", []) if len(runs) > 1 and all(map(is_typed, runs.get("", []))) else []
    entries = []
    for claimants in runs.values():
        entry, *rivals = joined(claimants)
        rivals += [extra for extra in extras if extra.result.scores.keys() & entry.result.scores.keys()]
        if rivals:
            raise InputError(
                f"{entry.file} and {rivals[0].file} both seem to hold {what}."
                " Give one of them, or a --pattern that tells them apart, such as '{method}/{scene}/{run}'."
            )
        for extra in extras:
            add_to(entry, extra)
        entries.append(entry)
    return entries


def _declare(method: Method, given: MethodConfig, config: StudyConfig) -> None:
    """What the config says about numbers whose files do not."""
    convention = given.convention or config.convention
    signatures = protocol_signatures(convention) if convention else {}
    for entry in method.entries():
        entry.quoted = entry.quoted or given.quoted is True
        for key, scores in entry.result.scores.items():
            scores.signature = scores.signature or signatures.get(key)
