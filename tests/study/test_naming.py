"""The rules that give each folder its method, dataset, scene and run."""

import itertools
import re
import shlex

import pytest

from splateval.study.config import StudyConfig
from splateval.study.facts import scene_of
from splateval.study.methods import numeric_order
from splateval.study.placing import place_results
from support.stored import MIP, plain_results, scored, trained_from, write

TT = "Tanks and Temples"
DNERF = ["bouncingballs", "hellwarrior", "hook", "jumpingjacks", "lego", "mutant", "standup", "trex"]
SYNTHETIC = ["chair", "drums", "ficus", "hotdog", "lego", "materials", "mic", "ship"]
LLFF = ["fern", "flower", "fortress", "horns", "leaves", "orchids", "room", "trex"]
SURFACES = ["Barn", "Caterpillar", "Courthouse", "Ignatius", "Meetingroom", "Truck"]
A, B, C = "2024-03-01_10:00:00", "2024-03-02_11:30:00", "2024-03-03_09:15:00"


def build(root, lines):
    """Each line is `folder [gt=PIXELS] [from=SOURCE] [width=N] -> method scene [run]`. Returns what is expected."""
    expected = {}
    for line in lines.split(";"):
        (folder, *facts), result = (side.split() for side in line.split("->"))
        facts = dict(fact.split("=", 1) for fact in facts)
        if "gt" in facts:
            scored(root / folder, 25, facts["gt"], width=int(facts.get("width", 48)))
        trained_from(plain_results(root / folder, 25), facts.get("from"))
        expected[folder] = result
    return expected


def placed(root, **options):
    study = place_results(StudyConfig(paths=[str(root)], **options))
    rows = {
        p.entry.place.relative_to(root).as_posix(): [p.method, re.sub(r"unknown scene|scene-\w+", "?", p.scene), p.run]
        for p in study.placements
    }
    return {folder: list(filter(None, row)) for folder, row in rows.items()}, study


TREES = {
    "method over scene": "a/truck -> a truck; b/Truck -> b truck; b/train -> b train",
    "scene over method": "truck/a -> a truck; truck/b -> b truck",
    "dataset folders": "a/tandt/truck -> a truck; db/a/playroom -> a playroom; tandt_db/b/truck -> b truck",
    "shared folders": "exp/a/truck/out -> a truck; exp/b/truck/out -> b truck",
    "a method called db": "db/garden -> db garden; db/playroom -> db playroom; mcmc/playroom -> mcmc playroom",
    "db twice": "db/db/playroom -> db playroom; db/tandt/truck -> db truck; a/db/playroom -> a playroom",
    "a method called train": "train/garden -> train garden; train/yard from=/d/yard -> train yard",
    "other names": "hypernerf/vrig-peel-banana -> output banana; nerf_ds/as_novel_view -> output as",
    "in names": "truck_a -> a truck; train_a -> a train; b-truck -> b truck",
    "beside its scene": "garden -> output garden; garden_nodens -> nodens garden",
    "in names, by pixels": "garden_a gt=1 -> a garden; garden_b gt=1 -> b garden",
    "no room": "living_room gt=1 -> output living_room; dining_room gt=2 -> output dining_room",
    "random folders": "7dc68038-2 from=/d/360/garden -> 7dc68038-2 garden; 0a1b2c3d-4 from=/d/yard/ -> 0a1b2c3d-4 yard",
    "random folders, by pixels": "7dc68038-2 gt=1 -> 7dc68038-2 ?; 0a1b2c3d-2 gt=1 -> 0a1b2c3d-2 ?;"
    " 11112222-3 gt=2 -> 11112222-3 ?",
    "windows and colmap": r"a from=D:\data\yard\colmap -> a yard; b from=/d/yard/dense/0 -> b yard",
    "the record beats the folder": "a/bicycle from=/d/garden -> bicycle garden; a/stump -> a stump",
    "a scratch copy of the data": "a/garden from=/tmp/job7 -> a garden",
    "equal pixels": "a/garden gt=1 -> a garden; exp7 gt=1 from=/d/copy -> exp7 garden",
    "new scenes": "yard/a gt=1 -> a yard; yard/b gt=1 -> b yard; attic/a gt=2 -> a attic; attic/b gt=2 -> b attic",
    "new scenes in names": "yard_a gt=1 -> a yard; yard_b gt=1 -> b yard;"
    " my_attic_a gt=2 -> a my_attic; my_attic_b gt=2 -> b my_attic",
    "one method's new scenes": "yard gt=1 -> output yard; attic gt=2 -> output attic",
    "proven elsewhere": "a/yard from=/d/yard -> a yard; b/yard -> b yard",
    "among scenes": "a/truck -> a truck; b/truck -> b truck; a/yard -> a yard; b/yard -> b yard;"
    " a/hall -> a hall; b/hall -> b hall",
    "seeds": "a/truck/seed0 -> a truck seed0; a/seed_1/truck -> a truck seed_1; seed=2_a/truck -> a truck seed=2",
    "runs are no seeds": "truck/run_3000 -> run_3000 truck; truck/run_30000 -> run_30000 truck",
    "Scaffold-GS": f"tandt/truck/base/{A} -> base truck; tandt/train/base/{B} -> base train",
    "its folder of Deep Blending": f"blending/playroom/base/{A} -> base playroom; tandt/truck/base/{B} -> base truck",
    "one scene, two runs": "run_3000 gt=1 -> run_3000 output; run_30000 gt=1 -> run_30000 output",
    "ScanNet++": "a/8b5caf3398 gt=1 -> a 8b5caf3398; b/8b5caf3398 gt=1 -> b 8b5caf3398",
    "a bug and its fix": f"truck/base/{A} -> {A} truck; truck/base/{B} -> {B} truck; train/base/{C} -> base train",
    "stamps over scenes": f"{A}/truck -> {A} truck; {B}/train -> {B} train",
    "HAC": "tandt/truck/0.004 -> 0.004 truck; tandt/truck/0.0005 -> 0.0005 truck",
    "3DGRUT": "a/truck-0103_101010 -> a truck; a/train-0103_111010 -> a train",
    "stamps before scenes": "a/20240301-101010_truck -> a truck; b/20240302-101010_truck -> b truck",
    "ScanNet++'s cameras": "a from=/d/8b5caf3398/dslr -> a 8b5caf3398; b from=/d/b20a261fdf/dslr -> b b20a261fdf",
    "a scratch folder for every scene": "a/garden from=/tmp -> a garden; a/stump from=/tmp -> a stump",
    "sparse views": "yard_3v from=/d/yard/3_views -> 3v yard; yard_6v from=/d/yard/6_views -> 6v yard",
    "prepared data": "a/yard from=/d/yard_colmap -> a yard; b/yard from=/d/yard -> b yard",
    "datasets in names": "a_tandt/truck -> a truck; a_db/playroom -> a playroom; b_db/playroom -> b_db playroom",
    "Mip-Splatting": "benchmark_360v2_ours/garden -> benchmark_ours garden;"
    " benchmark_nerf_synthetic_ours/ship -> benchmark_ours ship",
    "a method that ends in db": "a/truck -> a truck; a_tt/truck -> a_tt truck; a_db/playroom -> a_db playroom",
    "own datasets": "a/zip/nyc from=/d/zip/nyc -> a nyc; a/lab/yard from=/d/lab/yard -> a yard;"
    " b/tandt/truck -> b truck; b/zip/nyc from=/d/zip/nyc -> b nyc",
    "data that is an ablation": "vggt/yard from=/d/vggt/yard -> vggt yard; gps/yard from=/d/gps/yard -> gps yard",
    "DTU by number": "a/24 from=/d/scan24 -> a scan24; a/37 from=/d/scan37 -> a scan37",
    "a model above others": ". -> output output; exp1/garden -> exp1 garden",
}  # fmt: skip
UNCLEAR = {
    "a grid": ("a/yard -> ; b/yard -> ; a/attic -> ; b/attic -> ", 2),
    "a list": ("yard -> ; attic -> ", 2),
    "three levels": ("x/a/yard -> ; x/b/yard -> ; y/a/attic -> ; y/a/yard -> ", 3),
    "seeds": ("a/yard/seed0 -> ; a/yard/seed1 -> ; a/attic/seed0 -> ", 2),
    "halves of names": ("garden_a -> ; garden_b -> ", 4),
    "beside a scene": ("a/garden -> ; a/exp1 -> ; a/exp2 -> ", 1),
    "hashes": ("8b5caf3398 gt=1 -> ; b20a261fdf gt=2 -> ", 2),
    "two sizes": ("r2 gt=1 width=96 -> ; r4 gt=2 -> ", 2),
    "white and black": ("yard/white gt=1 -> ; yard/black gt=2 -> ", 2),
    "a folder of training views": ("yard from=/d/yard/train -> ; attic from=/d/attic/train -> ", 2),
    "two backgrounds": ("base/yard gt=1 -> ; mine/yard gt=2 -> ", 2),
}


@pytest.mark.parametrize("case", TREES)
def test_trees(tmp_path, case):
    expected = build(tmp_path / "output", TREES[case])
    found, study = placed(tmp_path / "output")
    assert (found, study.errors) == (expected, [])


@pytest.mark.parametrize("case", UNCLEAR)
def test_where_readings_remain_each_offered_pattern_works(table, tmp_path, case):
    lines, count = UNCLEAR[case]
    build(tmp_path / "output", lines)
    asked = table(tmp_path / "output")
    means = [column for found in asked.tables for column in found["columns"] if len(column["scenes"]) > 1]
    cells = [cell for found in asked.tables for row in found["rows"] for cell in row["cells"] if cell["value"]]
    assert asked.status == 2 and not means and not any(cell["rank"] for cell in cells)
    assert len(cells) == len({re.sub(r"/seed\d", "", line.split()[0]) for line in lines.split(";")})
    offers = re.findall(r"--pattern (\S+) \(scenes? (.*?)\)", asked.err)
    assert len(offers) == count
    for quoted, scenes in offers:
        found, study = placed(tmp_path / "output", pattern=shlex.split(quoted)[0])
        assert not study.errors and set(scenes.split(", ")) <= {row[1] for row in found.values()}
        assert len(set(map(tuple, found.values()))) == len(found)


@pytest.mark.parametrize(
    "lines",
    [
        "a/yard_seed0 -> a yard 0; a/yard_seed1 -> a yard 1; b/attic_seed0 -> b attic 0",
        "a_seed0/yard -> a yard 0; a_seed1/yard -> a yard 1; b_seed0/attic -> b attic 0",
        "a/yard_seed0 -> a yard seed0; a/yard_seed1 -> a yard seed1; a/attic -> a attic",
        f"a/yard/{A} -> a yard; a/attic/{B} -> a attic; b/yard/{C} -> b yard",
        "a/tandt/truck -> a truck; b/tandt/truck -> b truck; a/yard -> a yard; a/attic -> a attic",
        "a/truck -> a truck; b/truck -> b truck; a/lab/yard -> a yard; a/lab/hall -> a hall; b/lab/yard -> b yard",
        "a/yard -> a yard; a/attic -> a attic; old/yard/b -> b yard; old/attic/b -> b attic",
    ],
)
def test_the_true_reading_is_among_those_offered(table, tmp_path, lines):
    expected = build(tmp_path / "output", lines)
    questions = [re.findall(r"--pattern '(\S+)'", line) for line in table(tmp_path / "output").err.splitlines()]
    choices = [list(patterns) for patterns in itertools.product(*filter(None, questions))]
    assert all(choices) and expected in [placed(tmp_path / "output", pattern=choice)[0] for choice in choices]


@pytest.mark.parametrize(
    ("options", "lines"),
    [
        ({"repeats": True}, f"a/truck/run1 -> a truck run1; a/truck/{A} -> a truck {A}"),
        ({"pattern": "{scene}/{run}"}, "yard/x -> ours yard x; yard/y -> ours yard y"),
        (
            {"pattern": "{method}/*"},
            "aaaaaaaa-1 from=/d/truck -> output truck; bbbbbbbb-2 from=/d/train -> output train",
        ),
        ({"pattern": "own/{scene}/{method}"}, "own/yard/a -> a yard; b/truck -> b truck"),
    ],
)
def test_declarations(tmp_path, options, lines):
    expected = build(tmp_path / "output", lines)
    assert placed(tmp_path / "output", **options)[0] == expected


def test_a_pattern_that_fits_nothing_is_refused(table, tmp_path):
    assert "does not fit" in table(plain_results(tmp_path / "yard", 25), "--pattern", "x/{scene}").err


@pytest.mark.parametrize(
    ("folders", "datasets"),
    [
        ({"m": DNERF}, {"D-NeRF": 8}),
        ({"m": SYNTHETIC, "n": DNERF}, {"NeRF-Synthetic": 8, "D-NeRF": 8}),
        ({"m": ["lego", "trex"]}, {"D-NeRF": 2}),
        ({"m": DNERF, "n": ["lego"]}, {"D-NeRF": 9}),
        ({"m/dnerf": DNERF, "m/blender": SYNTHETIC}, {"NeRF-Synthetic": 8, "D-NeRF": 8}),
        ({"m/360": MIP, "m/llff": LLFF}, {"Mip-NeRF 360": 9, "LLFF": 8}),
        ({"tnt": SURFACES}, {f"{TT} surfaces": 6}),
        ({"m/tnt": SURFACES, "m/tandt": ["truck", "train"]}, {f"{TT} surfaces": 6, TT: 2}),
        ({"m/360": MIP, "m/ff": LLFF}, {"Mip-NeRF 360": 9, "LLFF": 8}),
        ({"tnt": ["truck", "train", "Family"]}, {TT: 2, f"{TT} (further scenes)": 1}),
        ({"m": ["scan24", "scan40", "dtu_scan55"]}, {"DTU surfaces": 3}),
        ({"m": ["room0", "office_1"], "n": ["coffee_martini", "flame_salmon_1"]}, {"Replica": 2, "Neural 3D Video": 2}),
    ],
)
def test_the_benchmark_is_the_one_that_the_scenes_fit(tmp_path, folders, datasets):
    for folder, scenes in folders.items():
        for scene in scenes:
            plain_results(tmp_path / "output" / folder / scene, 25)
    study = placed(tmp_path / "output")[1]
    found = [placement.dataset for placement in study.placements]
    assert ({name: found.count(name) for name in found}, study.errors) == (datasets, [])


def test_a_scene_that_would_complete_two_benchmarks_is_asked_about(table, tmp_path):
    for scene in {*MIP, "fern"}:
        plain_results(tmp_path / scene, 25)
    asked = table(tmp_path)
    assert asked.status == 2 and "--datasets 'Mip-NeRF 360' or --datasets 'LLFF'" in asked.err
    assert table(tmp_path, "--datasets", "Mip-NeRF 360").column("Mip-NeRF 360", "value") == [25]
    trained_from(tmp_path / "room", "/data/nerf_llff_data/room")
    assert "without room" in table(tmp_path).err


def test_a_lone_scene_is_asked_about_where_other_methods_have_both_its_benchmarks(table, tmp_path):
    for folder in ("a/lego", "a/ship", "b/lego", "c/lego", "c/hook"):
        plain_results(tmp_path / folder, 25)
    asked = table(tmp_path)
    assert asked.status == 2 and "b/lego may be of NeRF-Synthetic, D-NeRF" in asked.err
    assert table(tmp_path, "--datasets", "D-NeRF").status == 0


def test_the_likeliest_pattern_comes_first(table, tmp_path):
    for folder in ("garden_a", "garden_b"):
        plain_results(tmp_path / "out" / folder, 25)
    assert "Give --pattern 'out/{scene}_{method}' (scene garden), or" in table(tmp_path / "out").err


def test_ours_keeps_its_name_beside_other_renders_of_its_model(table, tmp_path):
    write(tmp_path / "real/truck/results.json", {"ours": {"PSNR": 20}, "3dgs": {"PSNR": 21}})
    plain_results(tmp_path / "other/truck", 22)
    assert table(tmp_path).methods == ["other", "real/3dgs", "real/ours"]


def test_datasets_side_by_side_are_one_method(table, tmp_path):
    for place, scene in enumerate(DNERF):
        plain_results(tmp_path / "output/dnerf" / scene, 28 + place)
    for scene in ("broom2", "3dprinter", "chicken", "banana"):
        plain_results(tmp_path / "output/hypernerf" / scene, 24, name="ours_14000")
    found = table(tmp_path / "output")
    assert (found.column("D-NeRF", "value"), found.column("HyperNeRF", "value"), found.err) == ([31.5], [24], "")


def test_a_run_without_a_seed_is_no_repeat(table, tmp_path):
    for folder, psnr in (("truck", 20), ("truck_seed1", 25), ("truck_seed2", 26)):
        plain_results(tmp_path / "a" / folder, psnr)
    assert table(tmp_path / "a").column("truck", "value") == [20, 25.5]


def test_two_runs_of_one_scene_are_not_averaged_as_two_scenes(table, tmp_path):
    for scene, psnr in (("truck", 25), ("train", 26)):
        scored(tmp_path / scene, psnr, "the same")
    found = table(tmp_path)
    assert found.status == 2 and "ground truth of truck" in found.err
    assert [column["dataset"] for column in found.tables[0]["columns"]] == ["truck", "train"]


def test_numbers_in_names_are_no_checkpoints(table, tmp_path):
    names = ["budget_1000", "budget_2000", "budget_4000", "res1600"]
    write(tmp_path / "truck/results.json", {name: {"PSNR": 20} for name in names})
    assert table(tmp_path).methods == names


def test_rows_come_in_numeric_order():
    names = ["l_1e-5", "l_0p0001", "l_0.0005", "l_0_001", "l_0.004", "l_0.02", "l_0.1", "l_7", "l_30"]
    assert sorted(set(names), key=numeric_order) == names


def test_explain_lists_every_result(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write(tmp_path / "out/a/truck/seed3/results.json", {"ours_7000": {"PSNR": 20}, "ours_30000": {"PSNR": 25}})
    trained_from(tmp_path / "out/b", "/data/tandt/train")
    rows = [re.split(r"\s{2,}", line) for line in cli("table", "out", "--explain").out.splitlines()]
    assert [row[:6] for row in rows[1:]] == [
        ["out/a/truck/seed3", "a", TT, "truck", "seed3", "7000 (not used)"],
        ["out/a/truck/seed3", "a", TT, "truck", "seed3", "30000"],
        ["out/b", "-", TT, "train", "-", "-"],
    ]
    assert "benchmark's scene" in rows[1][6] and "not scored" in rows[3][6]


def test_the_scene_of_one_folder(tmp_path):
    write(tmp_path / "x/cfg.yml", "strategy: !!python/object:a.B {}\ndata_dir: data/360_v2/garden/\n")
    folders = [tmp_path / "x", trained_from(tmp_path / "y", "/d/yard"), tmp_path / "Truck" / A, tmp_path / "z"]
    assert list(map(scene_of, folders)) == ["garden", "yard", "truck", None]
