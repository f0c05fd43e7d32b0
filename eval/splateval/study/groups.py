"""The sets of scenes that a study averages over."""

from collections import defaultdict

from splateval.errors import InputError
from splateval.scenes.benchmarks import BENCHMARKS, benchmarks_called, known_scene
from splateval.study.config import DatasetConfig, StudyConfig
from splateval.study.facts import ground_truth_of
from splateval.study.model import OTHER_SCENES, UNKNOWN_SCENE, Group, Quantity, SceneId, Study
from splateval.words import alternatives, listing, plain


def choose_groups(study: Study, config: StudyConfig) -> list[Group]:
    present: dict[str, list[str]] = defaultdict(list)
    for scene in study.scenes:
        present[scene.dataset].append(scene.name)
    quoted = list(dict.fromkeys(name for method in study.methods for name in method.quoted))
    wholes, parts = {}, {}
    for dataset in dict.fromkeys([*(name for name in BENCHMARKS if name in present or name in quoted), *present]):
        benchmark, names = BENCHMARKS.get(dataset), present[dataset]
        wholes[dataset] = _group(dataset, dataset, benchmark.scenes if benchmark else names, names, config)
        named_parts = benchmark.groups if benchmark else {}
        for part, members in named_parts.items():
            if set(members) & set(names):
                parts[f"{dataset} {part}"] = _group(f"{dataset} {part}", dataset, members, names, config)
    for name in quoted:
        if name not in wholes and name not in (group.name for group in wholes.values()):
            wholes[name] = parts.pop(name, Group(name, (), name))
    if config.datasets:
        groups = [_configured(title, given, wholes | parts, study) for title, given in config.dataset_configs().items()]
    else:
        groups = list((parts | wholes if config.groups else wholes).values())
    if UNKNOWN_SCENE in study.scenes:  # it may be one of them
        groups = [g._replace(has_mean=len(g.scenes) < 2) if g.name == OTHER_SCENES else g for g in groups]
    return groups if config.rank_anyway else [_without_twins(group, study) for group in groups]


def group_for_once(quantity: Quantity, datasets: list[Group]) -> Group:
    """What a quantity that is shown once is averaged over."""
    if isinstance(quantity.once, str):
        return _called(quantity.once, {group.title: group for group in datasets} | {g.name: g for g in datasets})
    wholes = [group for group in datasets if not any(set(group.scenes) < set(other.scenes) for other in datasets)]
    if len(wholes) == 1:
        return wholes[0]
    return Group("All scenes", tuple(scene for group in wholes for scene in group.scenes), parts=tuple(wholes))


def _group(name: str, dataset: str, scenes: list[str], present: list[str], config: StudyConfig) -> Group:
    """A benchmark keeps the scenes that have no results, so that it gets no mean, unless a subset was chosen."""
    chosen = [scene for scene in scenes if scene in present] if config.scenes and present else scenes
    if chosen != scenes:
        name = f"{name} ({len(chosen)} of {len(scenes)} scenes)"
    is_lone = dataset == OTHER_SCENES and len(scenes) == 1
    return Group(scenes[0] if is_lone else name, tuple(SceneId(dataset, scene) for scene in chosen), name)


def _configured(title: str, given: DatasetConfig, known: dict[str, Group], study: Study) -> Group:
    if given.scenes is None:
        group = _called(given.dataset or title, known)
        whole = group.name.partition(" (")[0] if group.name.endswith(" scenes)") else group.title
        label = given.label or (title if given.dataset else whole)
        subset = group.title.removeprefix(whole)  # no label hides that scenes are left out
        return group._replace(title=label + subset, latex=given.latex and given.latex + subset)
    if not given.scenes:
        raise InputError(f"the dataset {title} lists no scenes. Name some.")
    benchmarks = benchmarks_called(given.dataset or title)
    preferred = {title, given.dataset, *(benchmark.name for benchmark in benchmarks)}
    scenes = tuple(dict.fromkeys(_scene_called(name, title, preferred, study) for name in given.scenes))
    larger = [benchmark for benchmark in benchmarks if len(scenes) < len(benchmark.scenes)]
    subset = f" ({len(scenes)} of {len(larger[0].scenes)} scenes)" if larger and larger == benchmarks else ""
    name = benchmarks[0].name if benchmarks else title
    return Group((given.label or title) + subset, scenes, name + subset, given.latex and given.latex + subset)


def _scene_called(name: str, title: str, preferred: set[str | None], study: Study) -> SceneId:
    found = [scene for scene in study.scenes if scene.name in (name, known_scene(name))]
    found = [scene for scene in found if scene.dataset in preferred] or found
    if len(found) > 1:
        datasets = listing(scene.dataset for scene in found)
        raise InputError(f"{title} lists {name}, which is in {datasets}. Give one of them as its `dataset`.")
    return found[0] if found else SceneId(title, name)


def _called(name: str, known: dict[str, Group]) -> Group:
    for spelling in (name, *(benchmark.name for benchmark in benchmarks_called(name))):
        for dataset, group in known.items():
            if plain(spelling) in (plain(dataset), dataset.rpartition(" ")[2]):
                return group
    raise InputError(f"there are no results for a dataset {name}.{alternatives(name, known)}")


def _without_twins(group: Group, study: Study) -> Group:
    """Two runs of one scene are never averaged as two scenes."""
    seen: dict[str, SceneId] = {}
    for scene in group.scenes:
        for entry in (entry for method in study.methods for entry in method.runs.get(scene, ())):
            truth = ground_truth_of(entry.result)
            if truth and seen.setdefault(truth, scene) != scene:
                study.fail(
                    f"no {group.title} mean: {entry.place} counts as {scene.name}, but has the ground truth of"
                    f" {seen[truth].name}. Check which data it was trained on, or give --rank-anyway."
                )
                return group._replace(has_mean=False)
    return group
