import av
import numpy as np
import pytest

from support import formulas
from support.scenes import load, make_scene, save
from support.stored import write

RED, BLUE = (200, 30, 40), (20, 60, 220)


def decode(path):
    with av.open(str(path)) as file:
        stream = file.streams.video[0]
        return stream.codec_context, stream.average_rate, [frame.to_ndarray(format="rgb24") for frame in file.decode()]


def fly_through(folder, colour, frames=3, size=(361, 401)):
    """Each frame is a little greener than the last."""
    for number in range(frames):
        save(folder / f"{number + 9}.png", np.full((*size, 3), np.add(colour, (0, 5 * number, 0)), np.uint8))
    return folder


def test_fly_throughs_side_by_side_keep_their_colours_and_order(cli, tmp_path):
    folders = fly_through(tmp_path / "a/path/renders", RED).parent, fly_through(tmp_path / "b/path", BLUE)
    assert cli("figure", *folders, "--kind", "video", "-o", tmp_path / "v.mp4").status == 0
    codec, rate, frames = decode(tmp_path / "v.mp4")
    tags = codec.colorspace, codec.color_primaries, codec.color_trc, codec.color_range
    assert (codec.name, codec.pix_fmt, rate, tags) == ("h264", "yuv420p", 30, (1, 1, 13, 1))
    assert len(frames) == 3 and frames[0].shape == (362, 802, 3)
    for number, frame in enumerate(frames):
        assert np.abs(frame[200, [200, 600]] - np.add([RED, BLUE], (0, 5 * number, 0))).max() <= 3
    assert frames[0][8:22, 8:24].min(2).max() > 150  # the white letter of the label
    with av.open(str(tmp_path / "v.mp4")) as file:
        luma = next(file.decode()).to_ndarray()[200, 200]
    assert luma == pytest.approx(16 + 219 / 255 * np.dot(RED, (0.2126, 0.7152, 0.0722)), abs=1)  # ITU-R BT.709
    data = (tmp_path / "v.mp4").read_bytes()
    assert data.index(b"moov") < data.index(b"mdat")


def test_the_wipe_crosses_the_picture(cli, tmp_path):
    folders = [fly_through(tmp_path / name, colour, 1, (37, 91)) for name, colour in (("a", RED), ("b", BLUE))]
    assert (
        cli("figure", *folders, "--kind", "video", "--layout", "wipe", "--fps", 1, "-o", tmp_path / "v.mp4").status == 0
    )
    _, rate, frames = decode(tmp_path / "v.mp4")
    shares = [(frame[74, :, 0] > 128).mean() for frame in frames]
    assert len(frames) == rate == 24 and shares == sorted(shares) and shares[0] < 0.15 and shares[-1] > 0.85
    assert all(np.abs(frame[74, [5, -5]] - np.array([RED, BLUE])).max() <= 4 for frame in frames)


def test_views_are_shown_with_their_ground_truth_and_scores(cli, score, tmp_path):
    scene = make_scene(tmp_path / "yard", {"ours": 2}, views=2, size=(120, 360))
    for path in scene.glob("test/ours/renders/*"):
        save(path, load(path) // 2)
    score(scene)
    videos = []
    for options in ([], ["--scores"]):
        assert cli("figure", scene, "--kind", "video", "-o", tmp_path / "v.mp4", *options).status == 0
        _, rate, frames = decode(tmp_path / "v.mp4")
        videos.append(frames)
    assert len(frames) == 2 * rate
    for view, frame in enumerate((frames[0], frames[-1])):
        shown = np.hstack([load(scene / f"test/ours/{side}/{view:05}.png") for side in ("renders", "gt")])
        assert formulas.psnr(frame[30:90], shown[30:90]) > 24
    assert videos[0][0][100:112, 8:100].min(2).max() < 150 < videos[1][0][100:112, 8:100].min(2).max()


@pytest.mark.parametrize(
    ("other", "options", "message"),
    [
        ({"frames": 2}, [], "has 3 frames, and"),
        ({"size": (20, 30)}, [], "is 30x20"),
        ({}, ["--labels", "one"], "1 label for 2 paths"),
        ({}, ["--scores"], "fly-throughs have none"),
    ],
)
def test_a_video_that_cannot_be_made_leaves_the_old_one(cli, tmp_path, other, options, message):
    folders = (
        fly_through(tmp_path / "a", RED, size=(8, 8)),
        fly_through(tmp_path / "b", BLUE, **{"size": (8, 8)} | other),
    )
    old = write(tmp_path / "out/v.mp4", "old")
    ran = cli("figure", *folders, "--kind", "video", "-o", old, *options)
    assert ran.status == 2 and message in ran.err and [path.read_text() for path in old.parent.iterdir()] == ["old"]


def test_a_video_may_stand_for_a_folder_of_frames(cli, tmp_path):
    folder = fly_through(tmp_path / "a", RED, size=(360, 400))
    cli("figure", folder, "--kind", "video", "--fps", 25, "-o", tmp_path / "a.mp4")
    assert cli("figure", tmp_path / "a.mp4", folder, "--kind", "video", "-o", tmp_path / "v.mp4").status == 0
    _, rate, frames = decode(tmp_path / "v.mp4")
    assert rate == 25 and np.abs(frames[2][200, [200, 600]] - np.add(RED, (0, 10, 0))).max() <= 4
    assert "one of the inputs" in cli("figure", tmp_path / "a.mp4", "--kind", "video", "-o", tmp_path / "a.mp4").err
