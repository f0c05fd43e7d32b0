"""Result files of other programs."""

import base64

import numpy as np
import pytest

from splateval.api.results import load
from support.scenes import read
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


def test_checkpoints(table, tmp_path):
    write(tmp_path / "truck/results.json", {"ours_30000": {"PSNR": 25}, "ours_7000": {"PSNR": 23}})
    write(tmp_path / "train/results.json", {"ours_7000": {"PSNR": 19}})
    last = table(tmp_path)
    assert last.column(TT, "value") == [22] and "mixes checkpoints" in last.err
    assert table(tmp_path, "--checkpoint", "7000").column(TT, "value") == [21]
    assert table(tmp_path, "--checkpoint", "all").methods == ["ours_7000", "ours_30000"]
    assert "7000, 30000" in table(tmp_path, "--checkpoint", "5").err


def test_a_damaged_file_is_named_and_the_rest_is_shown(table, tmp_path):
    plain_results(tmp_path / "truck", 25)
    write(tmp_path / "train/results.json", '{"ours')
    write(tmp_path / "notes/cameras.json", "[1, 2]")
    found = table(tmp_path)
    assert found.status == 2 and "train" in found.err and "cameras" not in found.err
    assert found.column("truck", "value") == [25]


@pytest.mark.parametrize(
    ("files", "step"),
    [
        ({"metrics.json": {"mean_psnr": 25.5, "mean_ssim": 0.8, "std_psnr": 1}}, None),
        ({"results_test.json": {"ours_50000": {"PSNR": 25.5}}}, 50000),
        ({"metrics/val-step=30000.csv": "name,loss,psnr\na.jpg,1,25\nb.jpg,1,26\n,,\nMEAN,1,25.5\n"}, 30000),
        ({"metrics.csv": "iteration,psnr,ssim,time_per_image\n7000,20,0.7,1\n30000,25.5,0.8,1\n"}, 30000),
        ({"scores_all_avg.json": {"psnr": 25.5, "ssim": 0.8, "encoder": [1, 2]}}, None),
        ({"test_preds/metric_psnr_250000.txt": "25 26", "test_preds/metric_ssim_250000.txt": "0.7 0.9"}, 250000),
    ],
    ids=["3DGRUT", "street_gaussians", "lightning", "LichtFeld", "MVSplat", "multinerf"],
)
def test_other_trainers(tmp_path, files, step):
    for name, content in files.items():
        write(tmp_path / "mine/garden" / name, content)
    (record,) = load(tmp_path / "mine")
    assert [record[key] for key in ("method", "scene", "checkpoint", "PSNR")] == ["mine", "garden", step, 25.5]


def test_lightnings_test_split_goes_before_its_validation(tmp_path):
    for split, psnr in (("val", 20), ("test", 25)):
        rows = f"name,loss,rgb_diff,ssim,psnr,lpips\nr_0,0.1,0.1,0.9,{psnr},0.1\n,,,,,\nMEAN,0.1,0.1,0.9,{psnr},0.1\n"
        write(tmp_path / f"mine/lego/metrics/{split}-step=30000.csv", rows)
    assert [[record["PSNR"] for record in load(tmp_path, split=split)] for split in ("test", "val")] == [[25], [20]]


def test_todays_nerfbaselines_names_its_scene(tmp_path):
    metadata = {"render_dataset_metadata": {"scene": "lego", "id": "blender"}}
    write(
        tmp_path / "x/results-30000.json",
        {"nb_info": {"method": "m"}, "metrics": {"psnr": 30}, "metrics_raw": {}} | metadata,
    )
    assert [(r["method"], r["dataset"], r["scene"]) for r in load(tmp_path)] == [("m", "NeRF-Synthetic", "lego")]


def test_what_is_not_read_is_named(table, tmp_path):
    model = plain_results(tmp_path / "truck", 25)
    write(model / "results_eval.json", {"ours_30000": {"PSNR": 20}})
    write(model / "backup/old.json", {"ours_30000": {"PSNR": 21}})
    write(model / "stats/val_step29999.json", {"psnr": 22})
    write(model / "log.csv", "iteration,psnr\n1,9\n")
    (model / "test/ours_40000/gt").mkdir(parents=True)
    (model / "test/ours_40000/renders").mkdir()
    found = table(tmp_path)
    assert all(name in found.err for name in ("among: eval", "old.json", "val_step29999", "log.csv", "ours_40000"))
    assert (found.status, found.column("truck", "value")) == (0, [25])
    assert table(model / "backup/old.json").column("truck", "value") == [21]
