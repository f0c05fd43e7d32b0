"""The sets of scenes that a table averages over."""

from splateval.errors import InputError
from splateval.present.tables.config import TableConfig
from splateval.present.tables.model import Group
from splateval.study.benchmarks import BENCHMARKS, benchmarks_called, known_scene
from splateval.study.model import Study
from splateval.study.naming import OTHER_SCENES, SceneId
from splateval.words import alternatives, plain


def choose_groups(study: Study, config: TableConfig) -> list[Group]:
    wholes, parts = {}, {}
    for dataset in dict.fromkeys(scene.dataset for scene in study.scenes):
        benchmark = BENCHMARKS.get(dataset)
        present = [scene.name for scene in study.scenes if scene.dataset == dataset]
        title = present[0] if dataset == OTHER_SCENES and len(present) == 1 else dataset
        wholes[dataset] = _group(title, dataset, benchmark.scenes if benchmark else present, study, config)
        for part, names in benchmark.groups.items() if benchmark else ():
            if set(names) & set(present):
                parts[f"{dataset} {part}"] = _group(f"{dataset} {part}", dataset, names, study, config)
    if not config.datasets:
        return list((parts | wholes if config.groups else wholes).values())
    wanted = config.datasets if isinstance(config.datasets, dict) else dict.fromkeys(config.datasets)
    return [_configured(title, content, wholes | parts, study) for title, content in wanted.items()]


def _group(title: str, dataset: str, names: list[str], study: Study, config: TableConfig) -> Group:
    """A benchmark keeps the scenes that have no results, so that it gets no mean, unless a subset was chosen."""
    scenes = [SceneId(dataset, name) for name in names]
    chosen = [scene for scene in scenes if scene in study.scenes] if config.scenes else scenes
    return Group(title if chosen == scenes else f"{title} ({len(chosen)} of {len(scenes)} scenes)", tuple(chosen))


def _configured(title: str, content: list[str] | str | None, known: dict[str, Group], study: Study) -> Group:
    if isinstance(content, list):
        by_name = {scene.name: scene for scene in reversed(study.scenes)}
        scenes = tuple(dict.fromkeys(by_name.get(known_scene(n) or n, SceneId(title, n)) for n in content))
        whole = next((b for b in benchmarks_called(title) if len(scenes) < len(b.scenes)), None)
        if not scenes:
            raise InputError(f"the dataset {title} lists no scenes. Name some.")
        return Group(f"{title} ({len(scenes)} of {len(whole.scenes)} scenes)" if whole else title, scenes)
    name = content or title
    spellings = {plain(name), *(plain(benchmark.name) for benchmark in benchmarks_called(name))}
    for dataset, group in known.items():
        if spellings & {plain(dataset), dataset.rpartition(" ")[2]}:
            return group._replace(title=group.title.replace(dataset, title)) if content else group
    raise InputError(f"there are no results for a dataset {name}.{alternatives(name, known)}")
