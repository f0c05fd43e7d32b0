"""Puts numbers from sheets and from the config into the rows of the methods that they name."""

from collections import defaultdict
from dataclasses import replace
from pathlib import Path

from splateval.errors import InputError
from splateval.scenes.benchmarks import benchmarks_with, known_scene
from splateval.scores.model import MethodResult
from splateval.store.readers.entry import SHEET, Entry
from splateval.store.readers.sheets import enter_value
from splateval.store.readers.units import parse_heading
from splateval.study.config import MethodConfig
from splateval.study.datasets import quoted_dataset
from splateval.study.model import OTHER_SCENES, Placement

CONFIG = Path("the config")


def quoted_in_config(methods: dict[str, MethodConfig], found: list[Placement]) -> list[Placement]:
    """Each `quoted` block has numbers by the name of a dataset, or of a scene that has results or is a benchmark's."""
    scenes = {placement.scene: placement.dataset for placement in found}
    placements = []
    for name, config in methods.items():
        if not isinstance(config.quoted, dict):
            continue
        for where, values in config.quoted.items():
            entry = Entry(CONFIG, CONFIG, MethodResult(name, origin=SHEET), method=name, quoted=True)
            for key, value in values.items():
                if value is not None:
                    enter_value(entry, parse_heading(key), str(value), f"{CONFIG}, {name} on {where}")
            scene = known_scene(where) or (where if where in scenes else None)
            if scene:
                dataset = scenes.get(scene) or next((b.name for b in benchmarks_with(scene)), OTHER_SCENES)
            else:
                dataset = quoted_dataset(where, set(scenes.values()))
            placements.append(Placement(entry, name, dataset, scene, "", "quoted in the config"))
    return placements


def is_typed(entry: Entry) -> bool:
    return entry.result.origin == SHEET and bool(entry.method or entry.model is None)


def keep_rivals_apart(placements: list[Placement]) -> list[Placement]:
    """A sheet adds to the method of its name, unless both give the same quantity for a dataset."""
    own: dict[tuple[str, str], set[str]] = defaultdict(set)
    for placement in placements:
        if not is_typed(placement.entry):
            own[placement.method, placement.dataset].update(placement.entry.result.scores)
    rivals = set()
    for entry, method, dataset, *_ in placements:
        if is_typed(entry) and (both := own[method, dataset] & entry.result.scores.keys()):
            if entry.file is CONFIG:
                raise InputError(f"{method} has its own {min(both)} on {dataset}. Quote under another name.")
            rivals.add(method)
    return [
        p._replace(method=f"{p.method} ({'quoted' if p.entry.quoted else 'sheet'})")
        if p.method in rivals and is_typed(p.entry)
        else p
        for p in placements
    ]


def joined(entries: list[Entry]) -> list[Entry]:
    """The entries of one run on one scene or dataset, with those of sheets merged into the first where they can be."""
    first, *others = sorted(entries, key=is_typed)
    kept = [first]
    for entry in others:
        if is_typed(entry) and not entry.result.scores.keys() & first.result.scores.keys():
            add_to(first, entry)
        else:
            kept.append(entry)
    return kept


def add_to(entry: Entry, typed: Entry) -> None:
    entry.result.scores |= {key: replace(scores) for key, scores in typed.result.scores.items()}
    entry.unclear |= typed.unclear
    entry.problem = entry.problem or typed.problem
    if typed.quoted:
        entry.quoted_keys |= typed.result.scores.keys()
