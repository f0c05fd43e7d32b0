"""Which dataset each scene belongs to: the one that its file or folders name, or that its method's scenes fit."""

from collections import defaultdict
from collections.abc import Collection, Iterable

from splateval.scenes.benchmarks import BENCHMARKS, Benchmark, benchmarks_called, benchmarks_with
from splateval.study.draft import Draft, spans_of
from splateval.study.facts import cut, shared_length
from splateval.study.model import OTHER_SCENES, UNKNOWN_SCENE
from splateval.words import listing, plain


def take_dataset_folders(drafts: list[Draft]) -> None:
    """Takes folders such as tandt out of the paths. Above a garden, db is a method's: Deep Blending has no garden."""
    strangers = {
        tuple(draft.parts[: place + 1])
        for draft in drafts
        for place, part in enumerate(draft.parts)
        if benchmarks_called(part) and (having := benchmarks_with(draft.scene or ""))
        if not set(having) & set(benchmarks_called(part))
    }
    drafts = [draft for draft in drafts if draft.is_placed and not draft.by_pattern]
    own = _own_dataset_folders(drafts)
    for draft in drafts:
        paths = {place: tuple(draft.parts[: place + 1]) for place in range(draft.start, len(draft.parts))}
        for place in reversed(paths):
            if paths[place] in own or (benchmarks_called(draft.parts[place]) and paths[place] not in strangers):
                name = draft.parts.pop(place)
                if paths[place] in own or not benchmarks_with(draft.scene or ""):
                    draft.dataset = draft.dataset or draft.entry.dataset or name
                if draft.below is not None and place < draft.below:
                    draft.below -= 1
    _take_dataset_words(drafts)


def _own_dataset_folders(drafts: list[Draft]) -> set[tuple[str, ...]]:
    """Folders such as scannet: named as the data's folder is, beside another dataset's, with scenes of their own."""
    inside, homes, side_by_side = defaultdict(set), defaultdict(set), defaultdict(set)
    for draft in drafts:
        name = draft.source[-2] if len(draft.source) > 1 and draft.source[-2] in draft.parts[draft.start :] else ""
        homes[draft.scene].add(name)
        for place, part in enumerate(draft.parts):
            if part == name or benchmarks_called(part):
                side_by_side[tuple(draft.parts[:place])].add(part)
            if part == name and not benchmarks_called(part):
                inside[tuple(draft.parts[: place + 1])].add(draft.scene or "")
    found = set()
    for path, scenes in inside.items():
        new = [scene for scene in scenes if not benchmarks_with(scene) and len(homes[scene]) == 1]
        if len(side_by_side[path[:-1]]) > 1 and len(new) > len(scenes) / 2:
            found.add(path)
    return found


def _take_dataset_words(drafts: list[Draft]) -> None:
    """mine_tandt and mine_db are one method, if each holds only its dataset and there is no folder mine."""
    folders = defaultdict(list)
    for draft in drafts:
        for place in range(draft.start, len(draft.parts)):
            folders[tuple(draft.parts[: place + 1])].append(draft)
    alike: dict[tuple[str, ...], dict[tuple[str, ...], Benchmark]] = defaultdict(dict)
    for path, inside in folders.items():
        for name, place, start, end in spans_of(inside[0]):
            holding = [b for b in benchmarks_called(name) if all(draft.scene in b.scenes for draft in inside)]
            if holding and place == len(path) - 1 and name != path[-1]:
                alike[(*path[:-1], cut(path[-1], start, end))][path] = holding[0]
                break
    for joint, found in alike.items():
        if len(set(found.values())) == len(found) > 1 and joint not in folders:
            for path, benchmark in found.items():
                for draft in folders[path]:
                    draft.parts[len(path) - 1], draft.dataset = joint[-1], benchmark.name


def find_datasets(rows: Iterable[list[Draft]], wanted: Collection[str]) -> list[str]:
    """Sets each draft's dataset. `wanted` are those that the user asked for. Returns what has to be asked."""
    rows = list(rows)
    options = {draft: _options(draft) for row in rows for draft in row if draft.scene}
    by_truth = {draft.truth: found for draft, found in options.items() if draft.truth and len(found) == 1}
    for draft, found in options.items():
        same = by_truth.get(draft.truth or "")
        if len(found) > 1 and same and same[0] in found:
            options[draft] = same
    asked = [benchmark for name in wanted for benchmark in benchmarks_called(name)]
    questions = [question for row in rows for question in _fit(row, options, asked)]
    # A scene whose method has no other gets no mean anyway, and stands with the other methods' results.
    usual = defaultdict(set)
    for draft, found in options.items():
        if len(found) == 1:
            usual[draft.scene].add(found[0])
    for draft, found in options.items():
        fitting = [benchmark for benchmark in found if benchmark in usual[draft.scene]] or found[:1]
        if len(fitting) > 1:
            questions.append(_which_of(fitting, draft))
        if len(fitting) != 1:
            draft.dataset = _own_dataset(draft.dataset or draft.entry.dataset)
            continue
        benchmark = fitting[0]
        draft.dataset, draft.entry.standard_views = benchmark.name, benchmark.test_views(draft.scene or "")
    present = {draft.dataset for draft in options}
    for draft in (draft for row in rows for draft in row if not draft.scene):
        draft.dataset = quoted_dataset(draft.entry.dataset or "", present) if draft.is_placed else UNKNOWN_SCENE.dataset
    return list(dict.fromkeys(questions))


def quoted_dataset(name: str, present: Collection[str | None]) -> str:
    """The usual name of the dataset that a quoted mean is of."""
    whole, bracket, subset = name.partition(" (")
    called = benchmarks_called(whole)
    exact = [benchmark for benchmark in called if plain(benchmark.name) == plain(whole)]
    fitting = exact or [benchmark for benchmark in called if benchmark.name in present] or called
    if fitting:
        return fitting[0].name + bracket + subset
    for benchmark in BENCHMARKS.values():
        for part in benchmark.groups:
            if plain(name) in (part, *(plain(folder + part) for folder in (benchmark.name, *benchmark.folders))):
                return f"{benchmark.name} {part}"
    return name


def _options(draft: Draft) -> list[Benchmark]:
    """The benchmarks that it can be of, after what its own file, training data and folders say."""
    having = benchmarks_with(draft.scene or "")
    if given := draft.dataset or draft.entry.dataset:
        return [benchmark for benchmark in having if benchmark in benchmarks_called(given)]
    if len(having) < 2:
        return having
    for name in (*reversed(draft.source), *reversed(draft.entry.place.parts)):
        if named := [benchmark for benchmark in having if benchmark in benchmarks_called(name)]:
            draft.reasons.append(f"{name} names the dataset")
            return named
    return having


def _own_dataset(given: str | None) -> str:
    called = benchmarks_called(given or "")
    return f"{called[0].name} (further scenes)" if called else given or OTHER_SCENES


def _fit(row: list[Draft], options: dict[Draft, list[Benchmark]], asked: list[Benchmark]) -> list[str]:
    """Narrows the options of the scenes that several benchmarks have, by the row's other scenes."""
    certain, possible, places = defaultdict(set), defaultdict(set), defaultdict(list)
    for draft in row:
        for benchmark in options.get(draft, ()):
            possible[benchmark].add(draft.scene)
            if len(options[draft]) == 1:
                certain[benchmark].add(draft.scene)
                places[benchmark].append(draft.entry.place.parts)
    questions = []
    for draft in (draft for draft in row if len(options.get(draft, ())) > 1):
        scene, views = draft.scene or "", len(draft.entry.result.views)
        found = [benchmark for benchmark in options[draft] if scene not in certain[benchmark]] or options[draft]
        # How much of its path it shares with the closest scene that only this benchmark has.
        near = {b: max(shared_length([draft.entry.place.parts, p]) for p in places[b]) for b in found if certain[b]}
        nearest = [benchmark for benchmark in near if near[benchmark] == max(near.values())]
        fitting = nearest or [b for b in found if len(possible[b]) > 1] or found
        fitting = [b for b in fitting if views and b.test_views(scene) == views] or fitting
        fitting = [benchmark for benchmark in fitting if benchmark in asked] or fitting
        if len(fitting) > 1 and any(possible[benchmark] >= set(benchmark.scenes) for benchmark in fitting):
            questions.append(_which_of(fitting, draft))
            fitting = []
        elif len(possible[best := max(fitting, key=lambda benchmark: len(possible[benchmark]))]) > 1:
            fitting = [best]
        if len(fitting) == 1:
            draft.reasons.append(f"its method's scenes fit {fitting[0].name}")
        options[draft] = fitting
    return questions


def _which_of(benchmarks: list[Benchmark], draft: Draft) -> str:
    options = " or ".join(f"--datasets '{benchmark.name}'" for benchmark in benchmarks)
    return (
        f"{draft.entry.place} may be of {listing(b.name for b in benchmarks)}, so it enters neither's mean."
        f" Give {options}, or move it into a folder that is named after its dataset."
    )
