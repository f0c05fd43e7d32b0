"""Result files of other programs, and how folders get their roles."""

import base64
import json

import numpy as np
import pytest

from support.scenes import make_scene, read
from support.stored import MIP, plain_results, write

KEYS = ("PSNR", "SSIM", "LPIPS")
TT = "Tanks and Temples"


def test_the_papers_nine_means(table, data):
    found = table(data / "results/survey/3dgs")
    printed = {"Mip-NeRF 360": "27.21 0.815 0.214", TT: "23.14 0.841 0.183", "Deep Blending": "29.41 0.903 0.243"}
    assert {name: " ".join(found.cell("3DGS-30K", name, key)["text"] for key in KEYS) for name in printed} == printed
    assert found.status == 0 and found.cell("3DGS-30K", TT)["unknown"]


def test_groups_and_a_labelled_subset(table, data):
    groups = table(data / "results/survey/3dgs", "--datasets", "outdoor", "indoor")
    assert [groups.column(f"Mip-NeRF 360 {part}", "text") for part in ("outdoor", "indoor")] == [["24.64"], ["30.41"]]
    seven = table(data / "results/survey/3dgs", "--scenes", *set(MIP) - {"flowers", "treehill"})
    assert seven.column("Mip-NeRF 360 (7 of 9 scenes)", "text") == ["28.69"]


def test_nerfbaselines(table, data):
    found, folder = table(data / "results/nerfbaselines"), data / "results/nerfbaselines/zipnerf/mipnerf360"
    cell = found.cell("zipnerf", "Mip-NeRF 360", "LPIPS")
    assert cell["value"] == pytest.approx(np.mean([read(path)["metrics"]["lpips"] for path in folder.iterdir()]))
    assert cell["rank"] == 1 and "net:alex|input:scaled" in cell["conventions"][0]
    views = np.frombuffer(base64.b64decode(read(folder / "room.json")["metrics_raw"]["psnr"]), "<f4")
    median = table(folder / "room.json", "--statistic", "median").cell("zipnerf", "room")
    assert [median["value"], *median["quartiles"]] == pytest.approx(np.quantile(views, [0.5, 0.25, 0.75]))


def test_forks_gsplat_and_nerfstudio(table, data):
    extra = table(data / "results/extra-key", "--metrics", "psnr", "memory", "--per-scene")
    assert [extra.cell("extra-key", "train", key)["text"] for key in ("PSNR", "Memory")] == ["22.13", "257.569"]
    assert table(data / "results/4dgaussians/hook").column("hook", "text", "LPIPS-alex") == ["0.017"]
    assert table(data / "results/mip-splatting/results.json").column("mip-splatting", "text") == ["25.92"]
    assert table(data / "results/nerfstudio").cell("splatfacto", "Apollo")["text"] == "14.07"
    book = table(data / "gsplat-book", "--costs", "--checkpoint", "7000")
    texts = [book.column("gsplat-book", "text", key) for key in ("PSNR", "Gaussians", "FPS", "Training")]
    assert texts == [["24.63"], ["1.29"], ["259.3"], ["1.8"]]


@pytest.mark.parametrize(
    "layout",
    ["{m}/{s}", "{s}/{m}", "{m}/tandt/{s}", "tandt/{m}/{s}", "{s}_{m}", "{m}-{s}", "{m}/{s}/seed0", "exp/{m}/{s}/out"],
)
def test_folders_get_their_roles(table, tmp_path, layout):
    for method, gain in (("base", 0), ("mine_v2", 2)):
        for scene, psnr in (("truck", 25), ("train", 21)):
            plain_results(tmp_path / "output" / layout.format(m=method, s=scene), psnr + gain)
    found = table(tmp_path / "output")
    assert (found.methods, found.column(TT, "value"), found.err) == (["base", "mine_v2"], [23, 25], "")


def test_unknown_scenes_are_assumed_aloud_or_follow_a_pattern(table, tmp_path):
    for scene, psnr in (("yard", 20), ("attic", 30)):
        for method, gain in (("a", 0), ("b", 1)):
            plain_results(tmp_path / scene / method, psnr + gain)
    assert "assumed" in table(tmp_path).err and "--pattern" in table(tmp_path).err
    found = table(tmp_path, "--pattern", "{scene}/{method}")
    assert (found.column("Other scenes", "value"), found.err) == ([25, 26], "")
    assert "does not fit" in table(tmp_path, "--pattern", "x/{scene}").err


def test_ground_truth_tells_scenes_from_methods(table, score, tmp_path):
    for seed, scene in enumerate(("yard", "attic")):
        for method, noise in (("a", 3), ("b", 9)):
            make_scene(tmp_path / scene / method, {"ours_100": noise}, seed=seed)
    score(tmp_path)
    found = table(tmp_path)
    assert (found.methods, found.column("Other scenes", "rank"), found.err) == (["a", "b"], [1, 2], "")


def test_room_goes_with_its_neighbours(table, tmp_path):
    for scene in MIP:
        plain_results(tmp_path / "m/360" / scene, 30)
    for scene in ("fern", "flower", "fortress", "horns", "leaves", "orchids", "room", "trex"):
        plain_results(tmp_path / "m/llff" / scene, 20)
    found = table(tmp_path)
    assert (found.column("Mip-NeRF 360", "value"), found.column("LLFF", "value")) == ([30], [20])


def test_checkpoints(table, tmp_path):
    write(tmp_path / "truck/results.json", {"ours_30000": {"PSNR": 25}, "ours_7000": {"PSNR": 23}})
    write(tmp_path / "train/results.json", {"ours_7000": {"PSNR": 19}})
    last = table(tmp_path)
    assert last.column(TT, "value") == [22] and "mixes checkpoints" in last.err
    assert table(tmp_path, "--checkpoint", "7000").column(TT, "value") == [21]
    assert table(tmp_path, "--checkpoint", "all").methods == ["ours_7000", "ours_30000"]
    assert "7000, 30000" in table(tmp_path, "--checkpoint", "5").err


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("Submethod,PSNR,Size [Bytes]\nCafé,25.187,411000000 # mean\n", "utf-8"),
        ("Submethod,PSNR,Size [Bytes]\r\nCafé,25.187,4.11E+08\r\n,,\r\n", "utf-8-sig"),
        ("sep=;\nTable 1;;\n\nMethod;psnr ↑;Size (MB)\nCafé;25,187;411\n", "utf-8"),
        ("Submethod;PSNR;Size [Bytes]\rCafé;25,187;411.000.000\r", "cp1252"),
        ('Submethod\tPSNR (dB)\tSize [Bytes]\nCafé\t 25.187 \t"411,000,000"\nMean\t1\t1', "utf-16"),
        ("Scene,Method,PSNR,Size [Bytes],SSIM\nTruck,Café,25.187,411000000,n/a\n", "utf-8"),
    ],
)
def test_a_csv_however_it_was_saved(table, tmp_path, text, encoding):
    (tmp_path / "truck.csv").write_bytes(text.encode(encoding))
    found = table(tmp_path, "--costs")
    assert [found.cell("Café", "truck", key)["value"] for key in ("PSNR", "Size")] == [25.187, 411]


@pytest.mark.parametrize(
    ("rows", "message"),
    [("a,25,187", "more cells"), ("a,high", "not a number"), (",25", "no name"), ("a,25\na,26", "two different rows")],
)
def test_a_doubtful_csv_is_refused(table, tmp_path, rows, message):
    found = table(write(tmp_path / "truck.csv", f"Method,PSNR\n{rows}\n"))
    assert found.status == 2 and message in found.err


def test_a_damaged_file_is_named_and_the_rest_is_shown(table, tmp_path):
    plain_results(tmp_path / "truck", 25)
    write(tmp_path / "train/results.json", '{"ours')
    write(tmp_path / "notes/cameras.json", "[1, 2]")
    found = table(tmp_path)
    assert found.status == 2 and "train" in found.err and "cameras" not in found.err
    assert found.column("truck", "value") == [25]


def test_costs_are_those_of_the_scored_checkpoint(table, tmp_path):
    scene = plain_results(tmp_path / "yard", 25, name="ours_7000")
    for step, count in ((7000, 1_250_000), (30000, 9)):
        ply = write(scene / f"point_cloud/iteration_{step}/point_cloud.ply", "")
        ply.write_bytes(f"ply\nformat binary_little_endian 1.0\nelement vertex {count}\n".encode().ljust(500_000))
    write(scene / "test/ours_7000/fps.txt", "FPS: 134.5\n")
    write(scene / "timing.json", {"train": {"seconds": 90}})
    columns = {"FPS": {"file": "test/{name}/fps.txt"}, "Training": {"file": "timing.json", "key": "train/seconds"}}
    found = table(scene, "--costs", "-c", write(tmp_path / "c.yaml", json.dumps({"metrics": columns})))
    values = {cell["metric"]: cell["value"] for cell in found.tables[0]["rows"][0]["cells"]}
    assert values == {"FPS": 134.5, "Training": 1.5, "Gaussians": 1.25, "Size": 0.5}


@pytest.mark.parametrize(
    ("folders", "methods", "scenes"),
    [
        ("garden garden_nodens", ["nodens", "out"], ["garden"]),
        ("yard_a yard_b attic_a attic_b", ["a", "b"], ["attic", "yard"]),
        ("a/living_room a/kitchen_table b/living_room b/kitchen_table", ["a", "b"], ["kitchen_table", "living_room"]),
        ("seed=1_a/yard seed=2_a/yard seed=1_b/yard", ["a", "b"], ["yard"]),
    ],
)
def test_harder_names(table, score, tmp_path, folders, methods, scenes):
    for folder in folders.split():
        seed = next(place for place, scene in enumerate(scenes) if scene in folder)
        make_scene(tmp_path / "out" / folder, {"ours_100": 5}, views=1, seed=seed)
    score(tmp_path / "out")
    found = table(tmp_path / "out", "--per-scene")
    shown = {scene for column in found.tables[0]["columns"] for scene in column["scenes"]}
    assert (found.methods, shown) == (methods, set(scenes))


def test_a_csv_from_elsewhere_renames_no_method(table, tmp_path):
    for method in ("base", "mine"):
        plain_results(tmp_path / "project/output" / method / "truck", 25)
    text = "Method,Dataset,Scene,Seed,PSNR\nA,Tanks and Temples,Barn,0,27\nA,Tanks and Temples,Barn,1,28\n"
    found = table(tmp_path / "project/output", write(tmp_path / "papers/numbers.csv", text))
    assert found.methods == ["A", "base", "mine"] and found.cell("A", f"{TT} (further scenes)")["value"] == 27.5


def test_runs_that_stopped_early_or_grew_are_named(table, score, tmp_path):
    scenes = [make_scene(tmp_path / m / "truck", {name: 5}) for m, name in (("a", "ours_7000"), ("b", "ours_30000"))]
    score(*scenes)
    assert "7000 for a on truck" in table(tmp_path).err
    assert "a has no checkpoint" in table(tmp_path, "--checkpoint", 30000).err
    make_scene(scenes[0], {"ours_30000": 5})
    make_scene(scenes[1], {"ours_30000": 5}, views=4)
    assert all(part in table(tmp_path).err for part in ("ours_30000, which is not scored", "00003.png"))


def test_a_method_may_be_named_like_another_dataset(table, tmp_path):
    for method, psnr in (("db", 25), ("mcmc", 26)):
        for scene in ("garden", "playroom"):
            plain_results(tmp_path / "output" / method / scene, psnr)
    assert table(tmp_path / "output").methods == ["db", "mcmc"]


def test_a_name_may_be_a_methods_and_a_datasets(table, tmp_path):
    for method in ("base", "db"):
        for scene in ("tandt/truck", "db/playroom"):
            plain_results(tmp_path / "output" / method / scene, 25)
    assert table(tmp_path / "output").methods == ["base", "db"]


def test_one_scene_at_two_sizes_is_not_averaged_as_two_scenes(table, score, tmp_path):
    for method, size in (("base", (40, 60)), ("mine", (20, 30))):
        score(make_scene(tmp_path / "output" / method / "yard", size=size))
    found = table(tmp_path / "output")
    assert (found.status, found.methods) == (2, ["base", "mine"]) and "different ground truth" in found.err
    assert table(tmp_path / "output", "--pattern", "{scene}/{method}").methods == ["yard"]
