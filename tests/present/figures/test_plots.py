"""What the charts hold is read back from matplotlib's artists."""

import statistics

import pytest
from matplotlib.colors import to_hex

from splateval.errors import InputError
from splateval.present.figures.config import FigureConfig
from splateval.present.figures.drawing import load_page
from splateval.present.figures.plots import PLOTS
from splateval.present.figures.style import house_style
from splateval.study.config import MethodConfig
from support import formulas
from support.scenes import load, make_scene
from support.stored import plain_results, write

SWEEP = """Method,PSNR,Size [Bytes],FPS
hac_0.004,26.5,10e6,150
hac_0.0005,27.5,30e6,110
hac_0.002,27,15e6,130
$3DGS$,27.2,700e6,100
"""


def draw(kind, *paths, page=None, **options):
    with house_style(7):
        return PLOTS[kind](page or load_page(FigureConfig(paths=list(map(str, paths)), kind=kind, **options)))


def points(line):
    return [tuple(point) for point in line.get_xydata()]


def legend(figure):
    return [text.get_text() for text in figure.legends[0].get_texts()]


@pytest.fixture
def sweep(tmp_path):
    return write(tmp_path / "yard.csv", SWEEP)


def test_each_bar_is_as_long_as_its_methods_value(sweep):
    figure = draw("bars", sweep, convention="3dgs", methods=["hac_0.004", "$3DGS$"])
    (axes,) = figure.axes
    assert [bar.get_width() for bar in axes.patches] == [26.5, 27.2]
    assert [text.get_text() for text in axes.texts] == ["26.50", "27.20"] and legend(figure) == [
        "hac_0.004",
        r"\$3DGS\$",
    ]
    colours = [handle.get_color() for handle in figure.legends[0].legend_handles]
    assert [to_hex(bar.get_facecolor()) for bar in axes.patches] == colours


def test_a_sweep_is_one_line_against_its_cost(sweep):
    figure = draw("rate-distortion", sweep, convention="3dgs")
    (axes,) = figure.axes
    lines = dict(zip(legend(figure), map(points, axes.lines), strict=True))
    assert lines == {"hac": [(10, 26.5), (15, 27), (30, 27.5)], r"\$3DGS\$": [(700, 27.2)]}
    assert (axes.get_xscale(), axes.get_xlabel(), axes.get_title()) == ("log", "Size (MB) \u2193", "yard")
    figure = draw("rate-distortion", sweep, against="fps", sweeps={"All": "*"})
    assert points(figure.axes[0].lines[0]) == [(100, 27.2), (110, 27.5), (130, 27), (150, 26.5)]
    assert figure.axes[0].get_xscale() == "linear" and legend(figure) == ["All\u2020"]
    with pytest.raises(InputError, match="no Gaussians"):
        draw("rate-distortion", sweep, against="Gaussians")


def test_the_survey_gives_the_papers_point(data):
    """Table 1 of Kerbl et al. 2023: 27.21 dB at 734 MB."""
    figure = draw("rate-distortion", data / "results/survey", datasets=["Mip-NeRF 360"], metrics=["PSNR"])
    alone, sweep = map(points, figure.axes[0].lines)
    assert alone == [pytest.approx((734, 27.21), abs=0.01)] and len(sweep) == 2


def test_training_curves_have_a_band_over_seeds(tmp_path):
    values = {7000: [24, 25, 26.5], 15000: [27, 27.2, 27.4], 30000: [28, 28.1, 28.5]}
    for seed in range(3):
        for method, lower in (("mine", 0), ("base", 2)):
            results = {f"ours_{step}": {"PSNR": runs[seed] - lower} for step, runs in values.items()}
            write(tmp_path / f"{method}/garden/seed{seed}/results.json", results)
    figure = draw("training", tmp_path, convention="3dgs", methods={"mine": MethodConfig(label="Ours"), "base": None})
    (axes,) = figure.axes
    assert legend(figure) == ["Ours", "base"] and "standard deviation" in figure.get_supxlabel()
    for line, band, lower in zip(axes.lines, axes.collections, (0, 2), strict=True):
        means = {step: statistics.mean(runs) - lower for step, runs in values.items()}
        assert dict(points(line)) == pytest.approx(means)
        for step, runs in values.items():
            edges = [y for x, y in band.get_paths()[0].vertices if x == step]
            spread = statistics.stdev(runs)
            assert (min(edges), max(edges)) == pytest.approx((means[step] - spread, means[step] + spread))
    with pytest.raises(InputError, match="several checkpoints"):
        draw("training", plain_results(tmp_path / "one/garden", 30))


def test_a_run_that_stopped_early_is_marked(cli, tmp_path):
    for method, steps in (("base", (30000, 7000)), ("mine", (30000, 30000))):
        for scene, step in zip(("truck", "train"), steps, strict=True):
            plain_results(tmp_path / method / scene, 25, name=f"ours_{step}")
    figure = draw("bars", tmp_path, convention="3dgs")
    assert legend(figure) == ["base\u00a7", "mine"] and "step 7000 on train" in figure.get_supxlabel()
    assert cli("figure", tmp_path, "--kind", "bars", "-o", tmp_path / "f.pdf").status == 2
    assert (tmp_path / "f.pdf").exists()


def test_curves_hold_each_views_score_and_ring_the_worst(score, tmp_path):
    scene = make_scene(tmp_path / "yard", {"ours": 9}, views=4)
    score(scene)
    images = ([load(scene / f"test/ours/{side}/{view:05}.png") for side in ("renders", "gt")] for view in range(4))
    expected = [formulas.psnr(*pair) for pair in images]
    worst = expected.index(min(expected))
    page = load_page(FigureConfig(paths=[str(scene)], kind="curves", metrics=["PSNR"]))
    curve, ring = draw("curves", page=page).axes[0].lines
    assert list(curve.get_ydata()) == pytest.approx(expected) and points(ring) == [points(curve)[worst]]

    for number, view in enumerate(page.study.entries()[0].result.views.values()):
        view.time = 60 + number / 4
    (axes,) = draw("curves", page=page).axes
    assert list(axes.lines[0].get_xdata()) == [60, 60.25, 60.5, 60.75] and axes.get_xlabel() == "Time (s)"
    assert [(text.get_text(), text.xy[0]) for text in axes.texts] == [(f"1:00.{25 * worst:02}", 60 + worst / 4)]
