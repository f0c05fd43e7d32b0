"""CSV and .xlsx files, and numbers quoted from papers."""

import json

import openpyxl
import pytest

from splateval.store.readers.units import parse_heading, parse_value
from support.stored import MIP, plain_results, write

TT = "Tanks and Temples"


@pytest.fixture
def mine(tmp_path):
    for scene, psnr in (("truck", 26), ("train", 22)):
        plain_results(tmp_path / "output/mine" / scene, psnr)
    return tmp_path / "output"


def values(found, method):
    rows = [row for table in found.tables for row in table["rows"] if row["method"] == method]
    return {(c["dataset"], c["metric"]): c["value"] for row in rows for c in row["cells"] if c["value"] is not None}


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("Submethod,PSNR,Size [Bytes]\nCafé,25.187,411000000 # mean, rounded\n", "utf-8"),
        ("Submethod,PSNR,Size [Bytes]\r\nCafé,25.187,4.11E+08\r\n,,\r\n", "utf-8-sig"),
        ("sep=;\nTable 1;;\n\nMethod;psnr ↑;Size (MB)\nCafé;25,187;411\n", "utf-8"),
        ("Submethod;PSNR;Size [Bytes]\rCafé;25,187;411.000.000\r", "cp1252"),
        ('Submethod\tPSNR (dB)\tSize [Bytes]\nCafé\t 25.187 \t"411,000,000"\nMean\t1\t1', "utf-16"),
        ("Scene,Method,PSNR,Size,SSIM\nTruck,Café,25.187,0.411 GB,n/a\n", "utf-8"),
        ("Dataset,Method,PSNR,size_mb\ntruck,Café,25.187,411\n", "utf-8"),
        ("Method,PSNR,Size [MB]\n" + "# a long remark\n" * 70_000 + "Café,25.187,411\n", "utf-8"),
    ],
    ids=range(8),
)
def test_a_csv_however_it_was_saved(table, tmp_path, text, encoding):
    (tmp_path / "truck.csv").write_bytes(text.encode(encoding))
    assert values(table(tmp_path, "--costs"), "Café") == {("truck", "PSNR"): 25.187, ("truck", "Size"): 411}


@pytest.mark.parametrize(
    ("heading", "text", "key", "value"),
    [
        ("#Gaussians", "1,783,867", "Gaussians", 1_783_867),
        ("Gaussians (millions)", "1.8", "Gaussians", 1.8e6),
        ("#G", "250k", "Gaussians", 250_000),
        ("Storage [MiB]", "2", "Size", 2 * 1024**2),
        ("Train", "41m33s", "Training", 41 * 60 + 33),
        ("Training time", "1:02:03", "Training", 3723),
        ("Training (h)", "1,5", "Training", 5400),
        ("FPS↑", "0.06", "FPS", 0.06),
        (r"LPIPS$\downarrow$", "0,214", "LPIPS", 0.214),
        ("Mem", "2.1GB", "Mem", 2100),
        ("ATE [cm]", "0.36", "ATE", 0.36),
    ],
)
def test_headings_and_units(heading, text, key, value):
    assert (parse_heading(heading).key, parse_value(text, parse_heading(heading))[0]) == (key, pytest.approx(value))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Method,PSNR\na,25,187", "more cells"),
        ("Method,PSNR\na,high", "not a number"),
        ("Method,PSNR\n,25", "no name"),
        ("Method,PSNR\na,25\na,26", "two different rows"),
        ("Method,PSNR,psnr\na,25,26", "two columns PSNR"),
        ("Method,PSNR,SSIM\na,0.8,18.97", "SSIM is 18.97, which is impossible"),
        ('Method,PSNR,FPS\na,25,"1,234"', "decimals or thousands"),
        ("Method,PSNR,Gaussians\na,25,1.8", "Gaussians needs a unit"),
        ("Method,PSNR,Gaussians\na,25,1.783", "Gaussians needs a unit"),
        ("Method,PSNR,Size\na,25,411", "Size needs a unit"),
        ("Method,PSNR,Train\na,25,41", "Training needs a unit"),
        ("Who,Score\na,25", "found no results in"),
    ],
)
def test_a_doubtful_csv_is_refused(table, mine, tmp_path, text, message):
    found = table(mine, write(tmp_path / "truck.csv", text), "--costs", "--convention", "3dgs")
    assert found.status == 2 and message in found.err and "truck" in found.err


def test_every_column_is_used_or_named(table, tmp_path):
    sheet = write(tmp_path / "truck.csv", "Method,PSNR,Mem,Venue,Train\na,25,3.5,CVPR,41\n")
    assert all(name in table(sheet).err for name in ("Mem", "Venue", "Training needs a unit"))
    assert values(table(sheet, "--metrics", "mem"), "a") == {("truck", "Mem"): 3.5}


QUOTES = {
    "long": "Method,Dataset,PSNR\nOld,T&T,23.14\nOLD.,mipnerf360,27.21\n",
    "wide": "Method,Tanks and Temples PSNR,Mip-NeRF 360 PSNR\nOld,23.14,27.21\n",
    "printed": ",Tanks&Temples,,Mip-NeRF360,\n,PSNR↑,SSIM↑,PSNR↑,SSIM↑\nOld,23.14,-,27.21,-\n",
}


@pytest.mark.parametrize("form", [*QUOTES, "xlsx", "config"])
def test_quoted_means_are_marked_and_never_shown_per_scene(table, mine, tmp_path, form):
    if form == "config":
        quoted = {"Old": {"quoted": {"tandt": {"PSNR": 23.14}, "Mip-NeRF 360": {"psnr": 27.21}}}, "*": None}
        source = ["-c", write(tmp_path / "c.yaml", json.dumps({"methods": quoted}))]
    elif form == "xlsx":
        book = openpyxl.Workbook()
        for row in (["Table 1"], ["Method", "Dataset", "PSNR"], ["Old", TT, 23.14], [None, "Mip-NeRF 360", 27.21]):
            book.active.append(row)
        book.active.merge_cells("A3:A4")
        book.create_sheet("Remarks").append(["none"])
        book.save(tmp_path / "papers.xlsx")
        source = [tmp_path / "papers.xlsx"]
    else:
        source = [write(tmp_path / "papers.csv", QUOTES[form])]
    for options in ([], ["--per-scene"]):
        found = table(mine, *source, "--convention", "3dgs", *options)
        rows = [row for table in found.tables for row in table["rows"] if row["method"] == "Old"]
        assert found.status == 0 and sorted(c["value"] for r in rows for c in r["cells"] if c["value"]) == [
            23.14,
            27.21,
        ]
    found = table(mine, *source, "--convention", "3dgs")
    assert (found.cell("Old", TT)["quoted"], found.cell("mine", TT)["quoted"]) == (True, False)
    assert (found.cell("Old", TT)["rank"], found.cell("mine", TT)["rank"]) == (2, 1)


def test_a_quoted_mean_stands_for_no_subset(table, tmp_path):
    for scene in MIP:
        plain_results(tmp_path / "mine" / scene, 28)
    sheet = "Method,Dataset,PSNR\nWhole,Mip-NeRF 360,27.21\nSeven,Mip-NeRF 360 (7 of 9 scenes),28.69\n"
    write(tmp_path / "papers.csv", sheet)
    found = table(tmp_path, "--convention", "3dgs", "--scenes", *set(MIP) - {"flowers", "treehill"})
    assert found.methods == ["Seven", "Whole", "mine"]
    assert found.column("Mip-NeRF 360 (7 of 9 scenes)", "value") == [28.69, None, 28]


@pytest.mark.parametrize("options", [[], ["--per-scene"], ["--baseline", "mine", "--short-headings"]])
def test_our_own_csv_is_read_back(cli, table, mine, tmp_path, options):
    for scene, psnr in (("truck", 20), ("train", 21)):
        plain_results(mine / "=other" / scene, psnr, SSIM=0.5)
    assert cli("table", mine, "-o", tmp_path / "t.csv", *options).status == 0
    found = table(tmp_path / "t.csv")
    assert found.status == 0 and values(found, "=other") == {(TT, "PSNR"): 20.5, (TT, "SSIM"): 0.5}
    assert "finding" not in found.cell("mine", TT)["marks"]


def test_a_sheet_adds_columns_to_the_method_that_it_names(table, mine, tmp_path):
    sheet = write(
        tmp_path / "mesh.csv", "Method,Scene,Chamfer [mm]\nmine,truck,0.5\nmine,train,0.7\nB,truck,1\nB,train,2"
    )
    config = write(tmp_path / "c.yaml", "metrics: {PSNR: , Chamfer: {better: lower}}")
    found = table(mine, sheet, "-c", config)
    assert values(found, "mine") == {(TT, "PSNR"): 24, (TT, "Chamfer"): 0.6} and found.status == 0
    assert found.column(TT, "rank", "Chamfer") == [2, 1] and found.tables[0]["columns"][1]["unit"] == "mm"


def test_a_sheet_never_replaces_or_completes_measured_numbers(table, tmp_path):
    plain_results(tmp_path / "output/base/truck", 25)
    plain_results(tmp_path / "output/mine/truck", 26)
    found = table(tmp_path / "output", write(tmp_path / "papers/n.csv", "Method,Scene,PSNR\nbase,train,21\n"))
    assert found.methods == ["base", "base (sheet)", "mine"] and values(found, "base") == {("truck", "PSNR"): 25}


def test_a_sheet_of_single_views_is_named(table, mine):
    write(mine / "ratings.csv", "Method,Scene,Image,PSNR\nmine,truck,0,1\nmine,truck,1,2\n")
    found = table(mine)
    assert (found.status, found.column(TT, "value")) == (0, [24]) and "a row for each Image" in found.err


def test_other_files_in_the_tree_change_nothing(cli, mine):
    write(mine / "jobs.csv", "Method,Scene,GPU\nother,garden,0\n")
    write(mine / "log.json", '[{"psnr": 9}]')
    first = cli("table", mine, "-o", mine / "table.csv"), (mine / "table.csv").read_text()
    again = cli("table", mine, "-o", mine / "table.csv"), (mine / "table.csv").read_text()
    assert (first[0].status, again[0].status, first[1]) == (0, 0, again[1]) and "other" not in first[1]
    assert "log.json" in again[0].err and "table.csv" in again[0].err


def test_a_file_that_is_no_workbook_is_named(table, tmp_path):
    found = table(write(tmp_path / "n.xlsx", "Method,PSNR\n"))
    assert found.status == 2 and "n.xlsx is not a readable workbook" in found.err


def test_a_point_beside_decimal_commas_may_mark_thousands(table, tmp_path):
    sheet = write(tmp_path / "papers.csv", "Method;Dataset;PSNR;Size [MB]\nA;LLFF;25,19;2.300\n")
    assert "line 2: beside decimal commas, the point in 2.300" in table(sheet).err


def test_datasets_keep_their_order_where_some_are_only_quoted(table, mine):
    write(mine / "papers.csv", "Method,Dataset,PSNR\nA,Deep Blending,29\nA,Mip-NeRF 360,27\n")
    assert [column["dataset"] for column in table(mine).tables[0]["columns"]] == ["Mip-NeRF 360", TT, "Deep Blending"]
