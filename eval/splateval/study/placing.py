"""From paths to what each result is: its method, dataset, scene and run."""

from collections.abc import Collection
from pathlib import Path

from splateval.errors import InputError
from splateval.metrics.protocol import protocol_name, variant_name
from splateval.store.readers.search import Search
from splateval.study.config import StudyConfig
from splateval.study.datasets import find_datasets, take_dataset_folders
from splateval.study.methods import group_into_rows, name_rows, take_repeats
from splateval.study.model import UNKNOWN_SCENE, Placement, Study
from splateval.study.naming import find_scenes
from splateval.study.sheets import keep_rivals_apart, quoted_in_config
from splateval.words import listing


def place_results(config: StudyConfig, ignore: Collection[Path] = ()) -> Study:
    """A study that has only its placements, notes and errors so far."""
    variant = variant_name(config.split, protocol_name(config.protocol)) if config.variant is None else config.variant
    search = Search(config.split, variant, list(config.column_configs()), {path.resolve() for path in ignore})
    search.add(config.paths)
    study = Study([], [], [], search.notes, search.errors, {entry.file for entry in search.entries})
    if unscored := dict.fromkeys(f"{e.place} {e.name}".rstrip() for e in search.entries if e.pending):
        study.note(f"not scored yet: {listing(unscored)}. Run `splateval score` on them.")
    if any(not entry.pending for entry in search.entries):
        study.placements = _placements(search, config, study)
    study.placements = keep_rivals_apart(study.placements + quoted_in_config(config.method_configs(), study.placements))
    if not config.paths and not study.placements:
        raise InputError("no paths were given. Name folders that hold results.")
    if not study.placements:
        raise InputError("\n".join(study.errors + study.notes) or f"found no results in {listing(config.paths)}.")
    return study


def _placements(search: Search, config: StudyConfig, study: Study) -> list[Placement]:
    patterns = [config.pattern] if isinstance(config.pattern, str) else config.pattern or []
    drafts, questions = find_scenes(search.entries, search.roots, list(filter(None, patterns)))
    if config.repeats:
        take_repeats([draft for draft in drafts if draft.is_placed])
    take_dataset_folders(drafts)
    rows = group_into_rows(drafts, study.notes)
    wanted = [given.dataset or title for title, given in config.dataset_configs().items()]
    study.errors += questions + find_datasets(rows.values(), wanted)
    names = name_rows(rows)
    placements = []
    for identity, row in rows.items():
        for draft in row:
            entry, scene = draft.entry, draft.scene if draft.is_placed else UNKNOWN_SCENE.name
            if config.split != "test":
                entry.standard_views = 0
            reason = entry.problem if entry.pending else "; ".join(draft.reasons)
            run = draft.run + entry.run
            placements.append(Placement(entry, names.get(identity, ""), draft.dataset or "", scene, run, reason or ""))
    return placements
