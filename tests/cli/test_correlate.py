import shutil

import numpy as np
import pytest
from pypdf import PdfReader
from scipy import stats

from splateval.cli.main import main
from splateval.study import correlation
from support.scenes import make_scene, read, read_strict, save, texture

NOISE = {"A": 3, "B": 6, "C": 10, "D": 16, "E": 25}
SCENES = ("alley", "barnyard")


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    folder = tmp_path_factory.mktemp("results")
    for method, noise in NOISE.items():
        for seed, scene in enumerate(SCENES):
            make_scene(folder / method / scene, {"ours_30000": noise}, views=2, seed=seed)
    assert main(["score", "-m", str(folder), "--metrics", "PSNR", "MAE"]) == 0
    return folder


@pytest.fixture
def correlate(cli, results, tmp_path, monkeypatch):
    monkeypatch.setattr(correlation, "RESAMPLES", 100)
    monkeypatch.chdir(tmp_path)

    def run(text, *options):
        (tmp_path / "opinions.csv").write_text(text)
        return cli("correlate", results, "opinions.csv", *(options or ("--format", "json", "--no-plot")))

    return run


def psnr(results, method, scene, view=None):
    if view is None:
        return read(results / method / scene / "results.json")["ours_30000"]["PSNR"]
    return read(results / method / scene / "per_view.json")["ours_30000"]["PSNR"][f"{view:05}.png"]


def sheet(header, subjects):
    ratings = np.random.default_rng(0).uniform(1, 5, len(subjects)).round(2)
    lines = (",".join(map(str, (*subject, rating))) for subject, rating in zip(subjects, ratings, strict=True))
    return "\n".join([header, *lines, ""]), ratings


def points(ran, field):
    return [point[field] for point in read_strict(ran.out)["metrics"]["PSNR"]["points"]]


@pytest.mark.parametrize("spelling", ["{:05}.png", "{:05}", "{}"])
def test_ratings_of_views(correlate, results, spelling):
    subjects = [(method, scene, view) for method in reversed(NOISE) for scene in SCENES for view in (1, 0)]
    text, ratings = sheet("Method,Scene,Image,MOS", [(m.lower(), s, spelling.format(v)) for m, s, v in subjects])
    ran, values = correlate(text), [psnr(results, *subject) for subject in subjects]
    assert ran.status == 0 and points(ran, "value") == values and points(ran, "rating") == ratings.tolist()
    metrics = read_strict(ran.out)["metrics"]
    assert metrics["PSNR"]["spearman"]["value"] == pytest.approx(stats.spearmanr(values, ratings)[0])
    assert set(metrics) == {"PSNR", "MAE"}


def test_ratings_of_scenes_and_of_methods(correlate, results):
    subjects = [(method, scene) for method in NOISE for scene in SCENES]
    values = [psnr(results, *subject) for subject in subjects]
    assert points(correlate(sheet("method,scene,JOD", subjects)[0]), "value") == pytest.approx(values)
    ran = correlate(sheet("method,score", [(method,) for method in NOISE])[0])
    assert points(ran, "value") == pytest.approx(np.reshape(values, (-1, 2)).mean(1))


def test_raters_are_averaged_and_unmatched_rows_are_named(correlate):
    ran = correlate("rater;method;rating\n1;A;5\n2;A;4\n1;B;3,5\n1;C;2\n1;D;\n1;Z;1\n2;Z;1\n")
    assert ran.status == 0 and points(ran, "rating") == [4.5, 3.5, 2]
    assert "line 6 is left out, since it has no rating" in ran.err
    assert "lines 7, 8 are left out, since there is no method 'Z'" in ran.err and "E on alley" in ran.err


def test_ratings_inside_the_results_are_not_taken_for_results(cli, results, tmp_path):
    folder = shutil.copytree(results, tmp_path / "results")
    (folder / "mos.csv").write_text(sheet("method,scene,MOS", [(method, "alley") for method in "ABC"])[0])
    ran = cli("correlate", folder, folder / "mos.csv", "--format", "csv", "--no-plot")
    assert ran.status == 0 and [line.split(",")[:2] for line in ran.out.splitlines()[1:]] == [
        ["PSNR", "3"],
        ["MAE", "3"],
    ]


def test_the_table_and_the_plot(correlate, tmp_path):
    ran = correlate("method,MOS\nA,5\nB,4\nC,2\nD,3\nE,1\n", "--metrics", "PSNR", "MAE")
    assert [line.split()[:3] for line in ran.out.splitlines()[1:]] == [["PSNR", "5", "0.900"], ["MAE", "5", "-0.900"]]
    text = PdfReader(tmp_path / "correlation.pdf").pages[0].extract_text()
    assert all(words in text for words in ("PSNR (dB)", "MAE", "MOS", "Spearman 0.90", "Spearman -0.90"))


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("a,b\n1,2\n", (), "has no header"),
        ("method,stars\nA,1\n", (), "Give --rating"),
        ("method,MOS,DMOS\nA,1,2\n", (), "Choose one with --rating"),
        ("method,MOS\nA,good\n", (), "line 2: the rating 'good' is not a number"),
        ("method,MOS\nA,1\nA,2\n", (), "lines 2 and 3 both rate A"),
        ("method,MOS\nA,1\na,2\n", (), "lines 2 and 3 name the same result"),
        ("method,view,MOS\nA,00000,1\n", (), "line 2 fits several results: A on alley, A on barnyard"),
        ("method,MOS\nA,1\nB,2\n", (), "at least 3"),
        ("method,MOS\nA,1\nB,1\nC,1\n", (), "all ratings are equal"),
        ("method,MOS\nA,1\nB,2\nC,3\n", ("-o", "opinions.csv"), "one of the inputs"),
    ],
)
def test_what_is_unclear_is_refused(correlate, text, options, message):
    ran = correlate(text, *options)
    assert ran.status == 2 and message in ran.err and not ran.out


def test_the_plot_replaces_only_an_earlier_figure(correlate, tmp_path):
    photo = save(tmp_path / "gt.png", texture())
    before = photo.read_bytes()
    assert (
        "earlier figure" in correlate("method,MOS\nA,5\nB,4\nC,2\n", "--plot", photo).err
        and photo.read_bytes() == before
    )
