"""A video stands wherever a folder of frames does."""

import json

import av
import numpy as np
import pytest

import splateval
from splateval.images.video import VideoReader, probe
from support import formulas
from support.scenes import degraded, read, save
from support.videos import lossless, panning, write_video, yuv_frame

TRUTHS = panning()
RENDERS = [degraded(truth, 4 + number, number) for number, truth in enumerate(TRUTHS)]
PSNRS = [formulas.psnr(*pair) for pair in zip(RENDERS, TRUTHS, strict=True)]


@pytest.fixture
def compare(cli):
    def run(*arguments):
        ran = cli("compare", *arguments, "--format", "json")
        assert ran.status == 0, ran.err
        return json.loads(ran.out)

    return run


def folder_of(path, frames):
    for number, frame in enumerate(frames):
        save(path / f"frame{number + 1}.png", frame)
    return path


def values(document, key):
    return list(document["per_view"][key].values())


def test_ffmpegs_luma_psnr_and_vmaf(compare, data):
    clips = [data / f"video/carphone_{name}.mp4" for name in ("distorted", "pristine")]
    expected = read(data / "video/expected.json")
    found = compare(*clips, "--luma", "--metrics", "PSNR")
    assert values(found, "PSNR") == pytest.approx(next(v for k, v in expected.items() if "PSNR" in k), abs=1e-4)
    assert found["signatures"]["PSNR"].endswith("luma-stored")
    assert values(compare(*clips, "--metrics", "VMAF"), "VMAF") == pytest.approx(expected["VMAF"], abs=0.01)


@pytest.mark.parametrize("sides", [(lossless, lossless), (lossless, folder_of), (folder_of, lossless)])
def test_frames_pair_by_order(compare, tmp_path, sides):
    paths = [tmp_path / (name + ".mp4" * (write is lossless)) for name, write in zip("ab", sides, strict=True)]
    found = compare(sides[0](paths[0], RENDERS), sides[1](paths[1], TRUTHS), "--metrics", "PSNR", "Flicker")
    assert values(found, "PSNR") == pytest.approx(PSNRS)
    changes = [np.diff(np.array(side, float), axis=0) for side in (RENDERS, TRUTHS)]
    assert values(found, "Flicker") == pytest.approx([formulas.psnr(*pair) for pair in zip(*changes, strict=True)])
    assert [view["time"] for view in found["views"].values()] == pytest.approx(np.arange(12) / 25)
    statistics = found["statistics"]["PSNR"]
    assert statistics["p5"] == pytest.approx(np.percentile(PSNRS, 5))
    assert statistics["worst_frames"][0] == {"view": "00011", "time": 0.44, "value": pytest.approx(min(PSNRS))}


@pytest.mark.parametrize("bits", [8, 10])
@pytest.mark.parametrize(
    ("name", "codec", "options", "matrix", "full"),
    [
        ("a.mp4", "libx264", {"qp": "0"}, 1, False),
        ("a.mkv", "ffv1", {}, 9, True),
        ("a.webm", "libvpx-vp9", {"lossless": "1", "cpu-used": "8"}, 1, True),
        ("a.y4m", "rawvideo", {}, 2, False),
    ],
)
def test_colours_follow_the_tags(compare, tmp_path, bits, name, codec, options, matrix, full):
    """The frames are encoded by the formulas of BT.601, BT.709 and BT.2020."""
    if (codec, bits) == ("libvpx-vp9", 10):
        pytest.skip("the libvpx in PyAV encodes 8 bits only")
    red, blue = {1: (0.2126, 0.0722), 2: (0.299, 0.114), 9: (0.2627, 0.0593)}[matrix]
    step, frames = 2 ** (bits - 8), []
    for r, g, b in (truth.transpose(2, 0, 1) / 255 for truth in TRUTHS[:2]):
        y = red * r + (1 - red - blue) * g + blue * b
        chroma = np.stack([(b - y) / (2 - 2 * blue), (r - y) / (2 - 2 * red)]) * (2**bits - 1 if full else 224 * step)
        planes = np.concatenate([[y * (2**bits - 1) if full else (16 + 219 * y) * step], chroma + 128 * step])
        frames.append(yuv_frame(np.rint(planes).clip(0, 2**bits - 1), bits))
    tags = {"colorspace": matrix, "color_range": 2 if full else 1}
    clip = write_video(tmp_path / name, frames, codec, frames[0].format.name, options, {"strict": "-1"}, **tags)
    found = compare(clip, folder_of(tmp_path / "gt", TRUTHS[:2]), "--metrics", "PSNR")
    assert found["metrics"]["PSNR"] > (51 if bits == 8 else 63)  # only the rounding of the levels is left


def test_luma_of_two_depths(compare, tmp_path):
    levels = np.stack([image.transpose(2, 0, 1) for image in (RENDERS[0], TRUTHS[0])]).astype(int)
    deep = write_video(tmp_path / "a.mkv", [yuv_frame(levels[0] * 4 + 1, 10)], "ffv1", "yuv444p10le")
    plain = write_video(tmp_path / "b.mkv", [yuv_frame(levels[1])], "ffv1", "yuv444p")
    expected = 10 * np.log10(1023**2 / np.mean((levels[0, 0] * 4 + 1 - levels[1, 0] * 4) ** 2))
    assert compare(deep, plain, "--luma", "--metrics", "PSNR")["metrics"]["PSNR"] == pytest.approx(expected)


@pytest.mark.parametrize(
    ("name", "codec", "muxer"),
    [
        ("a.mp4", "libx264", {"movflags": "faststart"}),
        ("a.mkv", "libx264", {}),
        ("a.webm", "libvpx", {}),
        ("a.y4m", "rawvideo", {}),
    ],
)
@pytest.mark.parametrize("share", [0.55, 0.95])
def test_a_file_that_is_cut_short(cli, tmp_path, name, codec, muxer, share):
    clip = write_video(tmp_path / name, RENDERS * 3, codec, muxer=muxer)
    assert len(probe(clip).times) == 36
    clip.write_bytes(clip.read_bytes()[: int(clip.stat().st_size * share)])
    ran = cli("compare", clip, clip, "--metrics", "PSNR")
    assert ran.status == 2 and "cut short: it holds" in ran.err and not ran.out


@pytest.mark.parametrize(
    ("frames", "message"),
    [
        (RENDERS[:9], "has 9 frames, but"),
        ([render[:, :60].copy() for render in RENDERS], "60x48 but the ground truth is 64x48"),
        (RENDERS[2:] + panning(14)[-2:], "--accept pairing"),
    ],
)
def test_videos_that_do_not_match(cli, tmp_path, frames, message):
    ran = cli(
        "compare", lossless(tmp_path / "a.mp4", frames), lossless(tmp_path / "b.mp4", TRUTHS), "--metrics", "PSNR"
    )
    assert ran.status == 2 and ran.err.count(message) == 1 and not ran.out


def test_what_is_no_video(cli, tmp_path):
    (tmp_path / "a.mp4").write_text("#EXTM3U\n#EXTINF:1,\nb.mp4\n")
    assert "cannot be read" in cli("compare", tmp_path / "a.mp4", lossless(tmp_path / "b.mp4", TRUTHS)).err


def test_frames_in_any_order(tmp_path):
    clip = write_video(tmp_path / "a.mp4", panning(60), options={"g": "8", "bf": "3", "x264-params": "open-gop=1"})
    with av.open(str(clip)) as container:
        expected = [frame.to_ndarray() for frame in container.decode(video=0)]
    reader = VideoReader(clip)
    for index in np.random.default_rng(0).integers(60, size=20).tolist():
        np.testing.assert_array_equal(reader.request(index).result().to_ndarray(), expected[index])


def test_videos_in_a_scene(cli, tmp_path):
    scene = tmp_path / "s"
    (
        lossless(scene / "gt.mp4", TRUTHS),
        lossless(scene / "out/a.mp4", RENDERS),
        lossless(scene / "out/b.mp4", RENDERS[:-1] + TRUTHS[-1:]),
    )
    options = {"renders": "out/{method}.mp4", "gt": "gt.mp4", "metrics": "PSNR VMAF Flicker"}
    assert [splateval.evaluate(scene, **options).views_scored > 0 for _ in range(2)] == [True, False]
    assert list(read(scene / "per_view.json")["a"]["PSNR"].values()) == pytest.approx(PSNRS)
    flags = ["-m", scene, "--renders", options["renders"], "--gt", "gt.mp4", "--metrics", "PSNR", "VMAF", "Flicker"]
    assert f"and is worst with {min(PSNRS):.4g} at 0.44 s" in cli("score", *flags).out
    assert cli("baseline", *flags, "--methods", "a", "-o", tmp_path / "b.json").status == 0
    assert cli("table", scene, "--metrics", "all").status == cli("report", scene, "-o", tmp_path / "r").status == 0
    lossless(scene / "out/a.mp4", [degraded(render, 9) for render in RENDERS])
    assert cli("table", scene).status == 2
    assert cli("check", "-m", scene, "--baseline", tmp_path / "b.json").status == 1


def test_unordered_views_have_no_motion(cli, compare, tmp_path):
    folders = folder_of(tmp_path / "a", RENDERS[:3]), folder_of(tmp_path / "b", TRUTHS[:3])
    still, moving = (compare(*folders, "--metrics", "VMAF", *order) for order in ([], ["--ordered"]))
    assert still["signatures"] != moving["signatures"]
    # The first frame of a video has no motion either, and motion raises the score of the others.
    assert values(still, "VMAF")[0] == pytest.approx(values(moving, "VMAF")[0], abs=1e-4)
    assert values(still, "VMAF")[1] < values(moving, "VMAF")[1]
    assert "--ordered" in cli("compare", *folders, "--metrics", "Flicker").err


def test_a_fly_through_needs_no_ground_truth(cli, compare, data, tmp_path):
    frames, weights = panning(2, (200, 200)), ["--weights", data / "blind"]
    expected = np.mean([splateval.niqe(frame, weights=data / "blind") for frame in frames])
    for path in (folder_of(tmp_path / "s/test/spiral/renders", frames), lossless(tmp_path / "a.mp4", frames)):
        assert compare(path, *weights)["metrics"]["NIQE"] == pytest.approx(expected, abs=1e-4)
    ran = cli("score", "-m", tmp_path / "s", "--metrics", "NIQE", "PSNR", *weights)
    assert ran.status == 0 and "no PSNR" in ran.err and "identical" not in ran.err
    assert read(tmp_path / "s/results.json") == {"spiral": {"NIQE": pytest.approx(expected, abs=1e-4)}}
    assert cli("table", tmp_path / "s").status == 0


def test_a_dropped_frame_is_no_cut(tmp_path):
    with av.open(str(tmp_path / "a.mkv"), "w") as container:
        stream = container.add_stream("ffv1", rate=25)
        stream.codec_context.width, stream.codec_context.height = 64, 48
        for number in (*range(27), 28, 29):
            frame = av.VideoFrame.from_ndarray(TRUTHS[0], format="rgb24")
            frame.pts = number
            container.mux(stream.encode(frame))
    assert probe(tmp_path / "a.mkv").times[-3:] == [1.04, 1.12, 1.16]


def test_a_video_of_canvases(compare, tmp_path):
    clip = lossless(tmp_path / "a.mp4", [np.hstack(pair) for pair in zip(TRUTHS, RENDERS, strict=True)])
    assert values(compare(clip, "--panels", "gt,render", "--metrics", "PSNR"), "PSNR") == pytest.approx(PSNRS)


def test_vmaf_of_rgb_is_that_of_ffmpegs_conversion(compare, tmp_path):
    sides = {"a": RENDERS[:3], "b": TRUTHS[:3]}
    clips = [write_video(tmp_path / f"{name}.y4m", frames, "rawvideo") for name, frames in sides.items()]
    folders = [folder_of(tmp_path / name, frames) for name, frames in sides.items()]
    expected = values(compare(*clips, "--metrics", "VMAF"), "VMAF")
    assert values(compare(*folders, "--metrics", "VMAF", "--ordered"), "VMAF") == pytest.approx(expected, abs=0.05)
