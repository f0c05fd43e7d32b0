import pickle
import re
import tracemalloc

import numpy as np
import pytest

from splateval.images.findings.preview import preview_of
from splateval.images.findings.search import FindingSearch, explain_sizes
from splateval.images.formats import Samples
from splateval.images.options import Preparation, Reading
from splateval.images.picture import Picture, read_samples
from splateval.images.prepare import Pair
from support import formulas, slips
from support.scenes import degraded, pair, texture
from support.slips import refusals, search

PAIRS = [pair(64, 64, seed) for seed in range(12)]
RENDER, TRUTH = PAIRS[0]


def stated_psnrs(finding):
    return [float(number) for number in re.findall(r"([\d.]+) dB", finding.message)]


@pytest.fixture(scope="module")
def example():
    return slips.Sources()


@pytest.fixture(scope="module")
def real(data):
    return slips.Sources(data)


@pytest.mark.parametrize("kind", slips.HONEST)
def test_a_bad_model_is_no_slip(kind, example):
    assert [slips.outcome(slips.HONEST[kind], example, kind, seed) for seed in range(3)] == [[]] * 3


@pytest.mark.parametrize("kind", slips.SPOILT)
def test_each_slip_is_named(kind, example):
    name, make = slips.SPOILT[kind]
    assert [slips.outcome(make, example, kind, seed) for seed in range(3)] == [[name]] * 3


@pytest.mark.parametrize("path", ["chair/test/ours_30000", "models/lego/model/test/ours_1"])
def test_real_failed_trainings_score(path, real):
    assert search(real.folder(path)) == []


def test_a_slip_shows_even_in_a_poor_model(real):
    pairs = real.folder("models/lego/model/test/ours_1")
    assert refusals([(render[..., ::-1], truth) for render, truth in pairs]) == ["channel-order"]
    assert refusals([(pairs[view + 1][0], pairs[view][1]) for view in range(12)]) == ["pairing"]


@pytest.mark.parametrize("offset", [-3, -1, 0, 1, 2])
def test_a_coarsely_coded_clip_that_is_some_frames_off(offset, real):
    frames = real.clip()
    found = search([(frames[frame + offset][0], frames[frame][1]) for frame in range(3, 117)])
    assert [f"numbered {abs(offset)} off" in finding.message for finding in found] == ([True] if offset else [])


@pytest.mark.parametrize(
    ("name", "words", "spoil"),
    [
        ("channel-order", "as BGR", lambda image: image[..., ::-1]),
        ("channel-order", "as GBR", lambda image: image[..., [1, 2, 0]]),
        ("orientation", "upside down", np.flipud),
        ("orientation", "left to right", np.fliplr),
        ("orientation", "upside down and read as BGR", lambda image: image[::-1, :, ::-1]),
        ("orientation", "90 degrees clockwise", np.rot90),
        ("orientation", "90 degrees anticlockwise", lambda image: np.rot90(image, -1)),
        ("gamma", "look linear", lambda image: (image / 255) ** 2.2),
        ("gamma", "once more", lambda image: (image / 255) ** (1 / 2.2)),
        ("bit-depth", "--data-range 1023", lambda image: np.uint16(np.rint(image * (1023 / 255)))),
        ("bit-depth", "--data-range 0.00392157", lambda image: image / 255**2),
    ],
)
def test_one_spoilt_pair_is_stated_with_both_psnrs(name, words, spoil):
    render = degraded(TRUTH, 3)
    spoilt = spoil(render)
    as_read = spoilt * {"uint8": 1, "uint16": 1 / 257, "float64": 255}[spoilt.dtype.name]
    for others in ([], PAIRS[1:]):
        (finding,) = search([(spoilt, TRUTH), *others])
        assert (finding.name, finding.views) == (name, ("00000.png",)) and words in finding.message
        expected = [formulas.psnr(as_read, TRUTH), formulas.psnr(render, TRUTH)]
        assert stated_psnrs(finding) == pytest.approx(expected, abs=0.05)


@pytest.mark.parametrize(
    ("order", "words"),
    [
        ([*range(1, 12), 0], "numbered 1 off"),
        ([0, 1, 10, 11, *range(2, 10)], "sorted as text"),
        ([0, 7, 2, 3, 4, 5, 6, 1, 8, 9, 10, 11], "00001.png shows the ground truth of 00007.png"),
        ([0, 1, 2, 2, *range(4, 12)], "00003.png shows the ground truth of 00002.png"),
    ],
)
def test_views_paired_wrongly(order, words):
    (finding,) = search([(PAIRS[shown][0], truth) for shown, (_, truth) in zip(order, PAIRS, strict=True)])
    assert finding.name == "pairing" and words in finding.message
    assert stated_psnrs(finding)[1] == pytest.approx(formulas.psnr(RENDER, TRUTH), abs=0.4)


@pytest.mark.parametrize("bits", [8, 10, 12, 14])
@pytest.mark.parametrize("no_data", [False, True])
def test_few_bits_on_both_sides_are_refused_until_the_range_is_given(bits, no_data):
    largest = 2**bits - 1
    sides = [np.uint16(np.rint(image * (largest / 255))) for image in (RENDER, TRUTH)]
    for side in sides if no_data else []:
        side[0, :3] = 65535
    (finding,) = search([sides])
    assert f"--data-range {largest} " in finding.message
    assert stated_psnrs(finding)[1] == pytest.approx(formulas.psnr(RENDER, TRUTH), abs=0.02)
    assert refusals([sides], reading=Reading(data_range=largest)) == []
    assert refusals([sides], reading=Reading(data_range=65535)) == []


def test_a_sensor_that_exceeds_its_twelve_bits(data):
    (finding,) = search([[read_samples(data / f"multiband/singapore_{side}.tif") for side in ("pred", "org")]])
    assert "--data-range 4095" in finding.message
    assert stated_psnrs(finding)[0] == 47.96  # 23.879 at 4095, by the tests of image-similarity-measures


@pytest.mark.parametrize(
    "pairs",
    [
        [(RENDER // 40, TRUTH // 40)],
        [(RENDER // 40 * np.uint16(257), TRUTH // 40 * np.uint16(257))],
        [(RENDER / 2550, TRUTH / 2550)],
        [(RENDER // 20, TRUTH * np.uint16(13))],
        [(PAIRS[1][0] * np.uint16(16), TRUTH * np.uint16(250))],
        [(RENDER * np.uint16(16), TRUTH * np.uint16(16)), [side * np.uint16(250) for side in PAIRS[1]]],
    ],
    ids=["8 bits", "8 bits scaled up", "floats", "an 8-bit render as dark", "a dark failure", "one dark view"],
)
def test_dark_images_that_score(pairs):
    assert refusals(pairs) == []


@pytest.mark.parametrize(
    ("panels", "gap", "option"),
    [
        ("gr-", 0, "--panels=gt,render,-."),
        ("g-r", 0, "--panels=gt,-,render."),
        ("gr--", 0, "--panels=gt,render,-,-."),
        ("g-r-", 0, "--panels=gt,-,render,-."),
        ("gr", 4, "--panels=gt,render --panel-gap 4."),
    ],
)
def test_canvases_that_were_split_in_halves(panels, gap, option):
    render, truth = pair(50, 70)
    images = [{"g": truth, "r": render, "-": texture(50, 70, 9 + n)}[role] for n, role in enumerate(panels)]
    canvas = np.hstack([np.pad(image, [(0, 0), (gap, 0), (0, 0)], constant_values=255) for image in images])[:, gap:]
    (finding,) = search([np.hsplit(canvas, 2)[::-1]], canvas=True)
    assert finding.name == "panels" and option in finding.message
    assert stated_psnrs(finding)[1] == pytest.approx(formulas.psnr(render, truth), abs=0.01)


def test_a_fly_through_among_real_views():
    pairs = [(render, truth if view < 4 else texture(64, 64, 99)) for view, (render, truth) in enumerate(PAIRS)]
    placeholder, repeated = search(pairs)
    assert (placeholder.name, repeated.name) == ("placeholder-gt", "repeated-gt")
    assert placeholder.views == tuple(f"{view:05}.png" for view in range(4, 12))


def test_what_a_mask_or_crop_removes_is_no_slip():
    sides = [
        np.pad(image, [(8, 8), (8, 8), (0, 0)], constant_values=level) for image, level in ((RENDER, 255), (TRUTH, 0))
    ]
    mask = np.pad(np.ones((64, 64), np.float32), 8)
    assert refusals([sides]) == ["background"]
    for options in (
        {"preparation": Preparation(crop_border=8)},
        {"preparation": Preparation(mask_policy="black"), "mask": mask},
    ):
        assert refusals([sides], **options) == []
        assert refusals([(sides[0][..., ::-1], sides[1])], **options) == ["channel-order"]


@pytest.mark.parametrize("preparation", [Preparation(right_half=True), Preparation(luma="studio", crop_border=4)])
def test_a_slip_is_seen_behind_a_crop_or_luma(preparation):
    assert refusals([(RENDER[:, ::-1], TRUTH)], preparation=preparation) == ["orientation"]
    assert refusals([(RENDER[..., ::-1], TRUTH)], preparation=preparation) == ["channel-order"]


def test_a_rotation_tag_is_the_remedy():
    (finding, _) = search([(RENDER, Samples(np.rot90(TRUTH, 2), orientation=3))])
    assert finding.name == "orientation" and "rotation tag" in finding.message
    render, truth = pair(40, 60)
    finding = explain_sizes(Picture(render, 255), Picture(np.rot90(truth), 255, orientation=6))
    assert "rotation tag" in finding.message
    assert stated_psnrs(finding) == pytest.approx([formulas.psnr(render, truth)], abs=0.01)
    assert explain_sizes(Picture(render, 255), Picture(texture(60, 40, seed=5), 255)) is None


@pytest.mark.parametrize(
    ("name", "pairs"),
    [
        ("lossy", [(Samples(RENDER, lossy=True), TRUTH)]),
        ("identical", [(TRUTH, TRUTH)]),
        ("blank-renders", [(0 * RENDER, TRUTH)]),
        ("blank-gt", [(RENDER, 0 * TRUTH)]),
        ("repeated-gt", [(RENDER, TRUTH), (degraded(TRUTH, 30), TRUTH)]),
        ("rotation-tag", [(RENDER, Samples(TRUTH, orientation=6))]),
        ("out-of-range", [(RENDER / 250, TRUTH)]),
    ],
)
def test_findings_that_only_inform(name, pairs):
    assert [(finding.name, finding.refuses) for finding in search(pairs)] == [(name, False)]


def test_tiny_images_of_any_number_of_bands_score():
    random = np.random.default_rng(0)
    for seed in range(60):
        size, bands = random.integers(1, 30, 2), random.choice([1, 2, 3, 6])
        pairs = [(texture(*size, seed, bands), texture(*size, 100 + seed + view, bands)) for view in range(3)]
        assert refusals(pairs, canvas=seed % 2 == 0) == []


def test_memory_stays_small_for_many_views():
    pictures = [Picture(side, 255) for side in (RENDER, TRUTH)]
    sent = pickle.dumps(preview_of(*pictures, Pair(RENDER, TRUTH, 255), canvas=False))
    names = [str(view) for view in range(40_000)]
    tracemalloc.start()
    found = FindingSearch(names)
    empty = tracemalloc.get_traced_memory()[0]
    for name in names[:1000]:
        found.add(name, pickle.loads(sent), name)
    per_view = (tracemalloc.get_traced_memory()[0] - empty) / 1000
    tracemalloc.stop()
    assert len(sent) < 16_000 and empty < 20e6 and per_view < 1500
