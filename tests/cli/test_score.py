import fcntl
import json
import os
import pty
import re
import shutil
import struct
import subprocess
import sys
import termios

import numpy as np
import pytest

from splateval import __version__
from splateval.pipeline import scoring
from support import formulas
from support.networks import reference_lpips
from support.scenes import PROGRAM, ROOT, load, modules_loaded_by, read, writable_copy

TOLERANCES = {"SSIM": 1e-5, "PSNR": 1e-4, "LPIPS": 1e-5}


@pytest.mark.parametrize("name", ["chair", "garden"])
def test_published_numbers(data, tmp_path, name):
    scene = writable_copy(data / name, tmp_path / name)
    subprocess.run([*PROGRAM, "--model_paths", scene], check=True)
    for expected_file in (data / "expected" / name).glob("*.json"):
        ours, expected = read(scene / expected_file.name), read(expected_file)
        assert re.sub(r"\d+\.\d+", "#", (scene / expected_file.name).read_text()) == re.sub(
            r"\d+\.\d+", "#", expected_file.read_text().strip()
        )
        for method, values in expected.items():
            for key, tolerance in TOLERANCES.items():
                assert ours[method][key] == pytest.approx(values[key], abs=tolerance)


@pytest.mark.parametrize("compiled", [False, True])
def test_output_is_the_originals(cli, scene, monkeypatch, compiled):
    monkeypatch.setattr("splateval.backends.choice.should_compile", lambda *_: compiled)
    ran = cli("score", "--model_paths", scene)
    results, lines = read(scene / "results.json"), ["", f"Scene: {scene}"]
    assert (scene / "results.json").read_text() == json.dumps(results, indent=1)
    for method in ("ours_7000", "ours_30000"):
        pairs = [
            [load(scene / "test" / method / side / f"{view:05}.png") for side in ("renders", "gt")] for view in range(3)
        ]
        expected = [
            np.mean([metric(*pair) for pair in pairs]) for metric in (formulas.ssim, formulas.psnr, reference_lpips)
        ]
        ssim, psnr, lpips = results[method].values()
        assert [ssim, psnr, lpips] == pytest.approx(expected, abs=1e-5) and float(np.float32(psnr)) == psnr
        lines += [
            f"Method: {method}",
            f"  SSIM : {ssim:>12.7f}",
            f"  PSNR : {psnr:>12.7f}",
            f"  LPIPS: {lpips:>12.7f}",
            "",
        ]
    assert (ran.status, ran.out) == (0, "\n".join(lines) + "\n")
    assert ran.err.splitlines() == [
        f"Device: cpu ({'compiled' if compiled else 'torch'})",
        *(f"{scene}, method {method}: 3 views" for method in results),
    ]


def test_shared_ground_truth_is_one_image(score, scene, monkeypatch):
    uploads, upload = [], scoring.upload_pairs
    monkeypatch.setattr(scoring, "upload_pairs", lambda *arguments: uploads.append(upload(*arguments)) or uploads[-1])
    score(scene)
    (pairs,) = uploads
    assert len(pairs.truths) == 6 and len({id(truth) for truth in pairs.truths}) == 3


def test_copied_into_a_fork(scene, tmp_path):
    for name in ("utils", "scene", "eval", "lpips"):
        (tmp_path / "fork" / name).mkdir(parents=True)
        (tmp_path / "fork" / name / "__init__.py").write_text("raise SystemExit('imported the fork')")
    shutil.copy(ROOT / "metrics.py", tmp_path / "fork")
    subprocess.run([sys.executable, "metrics.py", "-m", scene], cwd=tmp_path / "fork", check=True)
    assert list(read(scene / "results.json")["ours_7000"]) == ["SSIM", "PSNR", "LPIPS"]


def test_a_small_first_job_compiles_nothing_and_needs_no_torchvision(scene, tmp_path, monkeypatch):
    monkeypatch.setenv("SPLATEVAL_CACHE", str(tmp_path / "cache"))
    assert not {"numba", "torchvision"} & modules_loaded_by("score", "-m", scene)
    assert (scene / "results.json").exists()


def test_help_is_light_and_version_prints(cli):
    code = "import sys; from splateval.cli.main import _parser; _parser('score').format_help(); print(*sys.modules)"
    assert (
        "numpy"
        not in subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    )
    assert cli("score", "--version").out == cli("--version").out == f"splateval {__version__}\n"


def test_a_terminal_gets_a_bar_and_quiet_gets_nothing(score, scene):
    ours, theirs = pty.openpty()
    fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("4H", 24, 80, 0, 0))
    subprocess.run([*PROGRAM, "-m", scene, "--metrics", "PSNR"], stderr=theirs, check=True)
    os.close(theirs)
    assert b"0/6 views" in os.read(ours, 4096)
    ran = score(scene, "--quiet", "--force")
    assert (ran.out, ran.err) == ("", "")


def test_a_metric_that_cannot_apply_leaves_the_others(score, scene):
    ran = score(scene, "--metrics", "ms-ssim,psnr")
    assert ran.status == 2 and "161x161" in ran.err
    assert list(read(scene / "results.json")["ours_7000"]) == ["PSNR"]


def test_names_and_sizes_are_checked_before_a_network_loads(cli, scene, tmp_path):
    for method in scene.glob("test/*"):
        (method / "renders/00000.png").unlink()
    ran = cli("score", "-m", scene, "--weights", tmp_path / "empty")
    assert ran.status == 2 and "no render" in ran.err and "weights" not in ran.err.replace(str(tmp_path), "")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--device", "cuda:99"], "finds no device"),
        (["--device", "tpu"], "no device"),
        (["--data-range", "0"], "positive"),
        (["--split", "../x"], "plain folder name"),
        (["--crop-border", "-1"], "crop_border"),
        (["--crop-border", "30"], "nothing is left"),
        (["--roi", "40,0,20,20"], "leaves"),
        (["--protocol", "nerf"], "nerfbaselines"),
    ],
)
def test_wrong_options(score, scene, arguments, message):
    ran = score(scene, *arguments)
    assert ran.status == 2 and message in ran.err
