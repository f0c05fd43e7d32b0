"""Properties of tables over generated trees, whose true methods, scenes and runs are known."""

import random
import statistics
from typing import NamedTuple

import pytest

from splateval.study.config import StudyConfig
from splateval.study.loading import load_study
from splateval.study.model import UNKNOWN_SCENE
from splateval.study.summary import Summary
from support.stored import plain_results, scored, trained_from

DATASETS = {
    "tandt": ["truck", "train"],
    "db": ["drjohnson", "playroom"],
    "hypernerf": ["broom2", "3dprinter", "chicken", "banana"],
    "": ["yard", "old_attic", "living_room"],
}
METHODS = ["base", "mine_v2", "0.004", "run1", "run2", "budget_1000", "res1600", "w-o_depth"]
LAYOUTS = [
    "{method}/{scene}", "{scene}/{method}", "{dataset}/{scene}/{method}", "{method}/{dataset}/{scene}",
    "{scene}_{method}", "{dataset}/{scene}/{method}/{stamp}", "exp/{method}/{scene}/out",
    "{random}", "{method}/{random}", "{method}/{scene}_{stamp}", "{method}_{dataset}/{scene}",
]  # fmt: skip
SEEDS = range(60)


class Run(NamedTuple):
    folder: str
    method: str
    dataset: str
    scene: str
    psnr: float


def generate(seed):
    """The runs of a tree, and which facts its folders hold."""
    draw = random.Random(seed)
    layout, facts = LAYOUTS[seed % len(LAYOUTS)], draw.choice([(), ("pixels",), ("source",), ("pixels", "source")])
    repeats = draw.choice([[""], [""], ["/seed0", "/seed1"]]) if "random" not in layout else [""]
    runs = []
    datasets = draw.sample(sorted(DATASETS), 2)
    for method in draw.sample(METHODS, draw.randint(1, 3)):
        for dataset in datasets:
            for scene in (scene for scene in DATASETS[dataset] if draw.random() < 0.93):
                stamp, name = (
                    f"2024-05-{len(runs) % 28 + 1:02}_10:{len(runs) % 60:02}:00",
                    f"{draw.getrandbits(32):08x}-a",
                )
                folder = layout.format(method=method, dataset=dataset, scene=scene, stamp=stamp, random=name).strip("/")
                runs += [Run(folder + repeat, method, dataset, scene, draw.uniform(15, 35)) for repeat in repeats]
    return runs, facts, layout


def save(root, runs, facts):
    for run in runs:
        if "pixels" in facts:
            scored(root / run.folder, run.psnr, run.scene)
        trained_from(plain_results(root / run.folder, run.psnr), "source" in facts and f"/data/{run.scene}")


def summarise(root, runs):
    """The study, and each number of its table with the runs behind it."""
    config = StudyConfig(paths=[str(root)])
    study, by_folder = load_study(config), {root / run.folder: run for run in runs}
    summary = Summary(study, config)
    groups = [group for dataset in summary.datasets for group in (dataset, *summary.scenes_of(dataset))]
    cells = [cell for column in summary.columns(groups, study.quantities) for cell in summary.cells(column)]
    numbers = {frozenset(by_folder[entry.place] for entry in cell.sources): cell.value for cell in cells if cell.value}
    return study, numbers


@pytest.mark.parametrize("seed", SEEDS)
def test_no_table_is_wrong_and_nothing_vanishes(tmp_path, seed):
    runs, facts, layout = generate(seed)
    save(tmp_path / "output", runs, facts)
    study, numbers = summarise(tmp_path / "output", runs)
    assert set().union(*numbers) == set(runs)
    for behind, value in numbers.items():
        methods = {run.method for run in behind}
        assert len(methods) == 1
        scenes = {run.scene for run in behind}
        means = [statistics.mean(run.psnr for run in behind if run.scene == scene) for scene in scenes]
        assert value == pytest.approx(statistics.mean(means))
        # One truck_base among new scenes may be a new scene too, as living_room is.
        is_unconfirmed = (layout, facts, methods) == ("{scene}_{method}", ("pixels",), {run.method for run in runs})
        if len(scenes) > 1 and not is_unconfirmed:
            (dataset,) = {run.dataset for run in behind}
            assert not dataset or scenes == set(DATASETS[dataset])
    assert bool(study.errors) == (UNKNOWN_SCENE in study.scenes)
    if "source" in facts and "random" not in layout and "_{dataset}" not in layout:
        assert {method.name for method in study.methods} == {run.method for run in runs} or len(study.methods) == 1


@pytest.mark.parametrize("seed", SEEDS[:30])
def test_adding_a_method_changes_no_other_number(tmp_path, seed):
    runs, facts, _ = generate(seed + 1000)
    added = [run for run in runs if run.method == runs[-1].method]
    others = [run for run in runs if run not in added] or added[:-1]
    save(tmp_path / "output", others, facts)
    before = summarise(tmp_path / "output", runs)[1]
    save(tmp_path / "output", added, facts)
    after = summarise(tmp_path / "output", runs)[1]
    for behind, value in after.items():
        # A number that is new may only come from having learnt which scene a folder is.
        assert value == before.get(behind, value)
        assert len({run.method for run in behind}) == 1
    benchmarks = [behind for behind in before if all(run.dataset for run in behind) and len(others) < len(runs) - 1]
    assert all(behind in after for behind in benchmarks)


@pytest.mark.parametrize("seed", SEEDS[:22])
def test_a_stray_folder_enters_no_benchmarks_number(tmp_path, seed):
    runs, facts, _ = generate(seed + 2000)
    save(tmp_path / "output", runs, facts)
    before = summarise(tmp_path / "output", runs)[1]
    draw = random.Random(seed)
    model = draw.choice([run for run in runs if run.dataset])
    stray = model._replace(folder=draw.choice(["debug", model.folder + "/old", model.folder + "_bak"]), psnr=5)
    save(tmp_path / "output", [stray], facts)
    after = summarise(tmp_path / "output", [*runs, stray])[1]
    assert {behind for behind in after if stray in behind} == {frozenset([stray])}
    assert all(after.get(behind) == value for behind, value in before.items() if all(run.dataset for run in behind))
