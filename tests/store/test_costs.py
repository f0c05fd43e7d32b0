"""A cost is right, or it is not shown."""

import json

import pytest

from splateval.errors import InputError
from splateval.store.readers.costs import read_costs
from support.stored import plain_results, ply, sized, write

CLOUD = "point_cloud/iteration_7000"
ANCHORS = ("x", "f_offset_0", "f_anchor_feat_0")


def costs(model, name="ours_7000"):
    return {key: scores.mean for key, scores in read_costs(model, name).items()}


@pytest.mark.parametrize(
    ("properties", "files", "expected"),
    [
        (
            ("x",),
            {"point_cloud/iteration_30000/point_cloud.ply": 9, f"{CLOUD}/a.sog": 9},
            {"Gaussians": 50, "Size": 1000},
        ),
        (
            ("x",),
            {f"{CLOUD}/deformation.pth": 200, f"{CLOUD}/deformation_accum.pth": 9},
            {"Gaussians": 50, "Size": 1200},
        ),
        (("x",), {"deform/iteration_7000/deform.pth": 300}, {"Gaussians": 50, "Size": 1300}),
        (ANCHORS, {f"{CLOUD}/cov_mlp.pt": 20, f"{CLOUD}/color_mlp.pt": 30}, {"Size": 1050}),
        (ANCHORS, {f"{CLOUD}/checkpoint.pth": 20, "bitstreams/feat_0.b": 70, "bitstreams/hash.b": 7}, {"Size": 77}),
        (ANCHORS, {"point_cloud/iteration_30000/point_cloud.ply": 9, "bitstreams/hash.b": 7}, {}),
        (("x",), {f"{CLOUD}/point_cloud.npz": 20}, {"Gaussians": 50}),
    ],
    ids=["3DGS", "4DGaussians", "Deformable-3DGS", "Scaffold-GS", "HAC", "HAC, earlier", "unknown files"],
)
def test_forks(tmp_path, properties, files, expected):
    ply(tmp_path / CLOUD / "point_cloud.ply", 50, 1000, properties)
    for name, size in files.items():
        sized(tmp_path / name, size)
    assert costs(tmp_path) == expected and costs(tmp_path, "ours_7000_pruned") == {}


def test_a_ply_that_was_cut_off_has_no_size(tmp_path):
    ply(tmp_path / CLOUD / "point_cloud.ply", 1000, 11_000, ("x", "y", "z"))
    with pytest.raises(InputError, match="too short for its 1,000 vertices"):
        costs(tmp_path)


def test_an_export_has_its_own_size(tmp_path):
    ply(tmp_path / CLOUD / "point_cloud.ply", 50, 1000)
    write(tmp_path / "test/scene.sog/render.json", {"model": {"path": "scene.sog", "bytes": 60, "gaussians": 48}})
    assert costs(tmp_path, "scene.sog") == {"Gaussians": 48, "Size": 60}


def test_gsplat_on_several_gpus(tmp_path):
    write(tmp_path / "stats/val_step6999.json", {"psnr": 25, "num_GS": 10, "ellipse_time": 0.01})
    write(tmp_path / "stats/train_step6999.json", {"ellipse_time": 90})
    assert costs(tmp_path, "step6999") == {"Gaussians": 10, "FPS": 100, "Training": 90}
    ply(tmp_path / "ply/point_cloud_6999.ply", 10, 500)
    for rank in range(4):
        write(tmp_path / f"stats/train_step6999_rank{rank}.json", {"num_GS": 10 + rank, "ellipse_time": 60})
    assert costs(tmp_path, "step6999") == {"Gaussians": 46, "Training": 60}


@pytest.fixture
def declared(table, tmp_path):
    def run(**config):
        return table(tmp_path / "mine", "-c", write(tmp_path / "c.yaml", json.dumps(config)))

    for scene in ("truck", "train"):
        model = plain_results(tmp_path / "mine" / scene, 25, name="ours_7000", Size=12.5)
        ply(model / CLOUD / "point_cloud.ply", 1_250_000, 9_000_000)
        sized(model / "packed/7000/a.bin", 300_000)
        sized(model / "mlp.pt", 200_000)
        write(model / "test/ours_7000/fps.txt", "FPS: 134.5\n")
        write(model / "mesh.txt", "precision: 0.9\nF-score: 0.75\n")
        write(model / "timing.json", {"train": {"seconds": 90}})
    return run


def test_declared_columns(declared):
    columns = {
        "FPS": {"file": "test/{name}/fps.txt"},
        "Training": {"file": "timing.json", "key": "train/seconds"},
        "F1": {"file": "mesh.txt", "key": "F-score"},
        "Size": {"files": ["packed/{step}/*.bin", "*.pt", "packed"]},
    }
    cells = declared(metrics=columns, costs=True).tables[0]["rows"][0]["cells"]
    expected = {"FPS": 134.5, "Training": 1.5, "F1": 0.75, "Size": 0.5, "Gaussians": 1.25}
    assert {cell["metric"]: cell["value"] for cell in cells} == expected


def test_a_size_that_one_scene_lacks_is_an_error(declared, tmp_path):
    (tmp_path / "mine/train/mlp.pt").unlink()
    found = declared(methods={"mine": {"size": ["packed", "*.pt"]}}, costs=True)
    assert found.status == 2 and "train lacks packed and *.pt" in found.err
    assert found.column("Tanks and Temples", "value", "Size") == [None]


def test_a_forks_own_size_has_no_unit_until_it_is_declared(declared):
    assert "does not give the unit of its Size" in declared(costs=True).err
    found = declared(metrics={"Size": {"file": "results.json", "key": "{name}/Size", "unit": "MB", "scale": 1}})
    assert (found.status, found.column("Tanks and Temples", "value", "Size")) == (0, [12.5])


def test_a_cost_shown_once_and_with_enough_digits(table, tmp_path):
    rows = ["a,truck,25,0.05", "a,train,21,0.07", "a,garden,27,0.12", "b,yard,20,134.04"]
    sheet = write(tmp_path / "n.csv", "\n".join(["Method,Scene,PSNR,FPS", *rows]))
    assert table(sheet, "--costs").cell("a", "Tanks and Temples", "FPS")["text"] == "0.060"
    config = write(tmp_path / "c.yaml", "datasets: {X: [truck, train], Y: [garden]}\ncosts_once: true")
    cells = table(sheet, "-c", config).tables[0]["rows"][0]["cells"]
    assert [(cell["dataset"], cell["text"]) for cell in cells] == [
        ("X", "23.00"),
        ("Y", "27.00"),
        ("All scenes", "0.080"),
    ]
