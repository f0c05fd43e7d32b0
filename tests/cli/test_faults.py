"""No input gives a traceback or the status of a regression, and no output destroys an input."""

import os
import shutil
import subprocess

import numpy as np
import pytest

from support.scenes import PROGRAM, make_scene, read


@pytest.mark.parametrize("redirection", [">&-", ">/dev/full"])
def test_a_standard_output_that_takes_nothing(scene, redirection):
    command = ["sh", "-c", f'exec "$@" {redirection}', "sh", *PROGRAM, "-m", scene, "--metrics", "PSNR"]
    done = subprocess.run(command, stderr=subprocess.PIPE, text=True)
    assert done.returncode == 2 and "standard output" in done.stderr and "Traceback" not in done.stderr
    assert len(read(scene / "results.json")) == 2


def spoil_name(method):
    for side in ("renders", "gt"):
        os.rename(method / side / "00000.png", os.fsencode(method / side) + b"/caf\xe9.png")


def spoil_with_loop(method):
    (method / "renders/00000.png").unlink()
    (method / "renders/00000.png").symlink_to("00000.png")


def spoil_with_empty_array(method):
    (method / "renders/00000.png").unlink()
    np.save(method / "renders/00000.npy", np.zeros((20, 20, 0)))


def spoil_method_name(method):
    os.rename(method, os.fsencode(method.parent) + b"/caf\xe9")


def spoil_results(method):
    (method.parents[1] / "evaluation.json").symlink_to("evaluation.json")


@pytest.mark.parametrize(
    "spoil", [spoil_name, spoil_method_name, spoil_with_loop, spoil_with_empty_array, spoil_results]
)
def test_other_scenes_are_still_scored(tmp_path, spoil):
    bad, good = (make_scene(tmp_path / name, {"ours": 5}, views=1) for name in ("a", "b"))
    spoil(bad / "test/ours")
    (tmp_path / "loop").symlink_to("loop")
    done = subprocess.run([*PROGRAM, "-m", tmp_path, "--metrics", "PSNR"], capture_output=True, text=True)
    assert done.returncode == 2 and "splateval failed" not in done.stderr and "Traceback" not in done.stderr
    assert read(good / "results.json") and not (bad / "results.json").exists()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("metrics: " + "[" * 5000 + "]" * 5000, "nest"),
        ("metrics: [2024-13-45]", "no metric '2024-13-45'"),
        ("metrics: [PSNR]\nmetrics: [SSIM]", "line 2: the key metrics stands twice"),
        ("metrics: &a [*a]", "too deeply nested"),
        (
            "a: &a [0, 0, 0, 0]\n"
            + "".join(
                f"{b}: &{b} [*{a}, *{a}, *{a}, *{a}]\n" for a, b in zip("abcdefghijk", "bcdefghijkl", strict=True)
            ),
            "too large",
        ),
        ("metrics: [PSNR]\npreparation:\n  luma: full\n  crop_bordr: 3", "line 4: there is no key crop_bordr. Did you"),
        ("metrics: [PSNR]\npreparation:\n  luma: half", "Give one of: studio, full"),
        ("metrics: !!python/object:os.system x", "line 1"),
    ],
    ids=lambda value: value[:24],
)
def test_wrong_yaml(score, scene, text, message):
    (scene / "p.yaml").write_text(text)
    ran = score(scene, "--protocol", scene / "p.yaml")
    assert ran.status == 2 and message in ran.err


def test_a_fault_of_our_own(score, scene, monkeypatch):
    monkeypatch.delenv("SPLATEVAL_DEBUG", raising=False)
    monkeypatch.setattr("splateval.pipeline.evaluate.find_scenes", lambda *_: 1 / 0)
    ran = score(scene)
    assert ran.status == 2 and "ZeroDivisionError" in ran.err


@pytest.mark.parametrize("target", ["test/ours_7000/gt/00000.png", "results.json", "evaluation.json", "link"])
def test_compare_destroys_nothing(cli, score, scene, target):
    score(scene)
    (scene / "link").symlink_to("per_view.json")
    before = (scene / target).read_bytes()
    folders = [scene / "test/ours_7000" / side for side in ("renders", "gt")]
    for paths in (folders, [folder / "00000.png" for folder in folders]):
        assert cli("compare", *paths, "--metrics", "PSNR", "-o", scene / target).status == 2
        assert (scene / target).read_bytes() == before


@pytest.mark.parametrize("target", ["p.yaml", "splateval.yaml", "m/00000.png"])
def test_compare_spares_its_other_inputs(cli, scene, monkeypatch, target):
    monkeypatch.chdir(shutil.copytree(scene / "test/ours_7000/gt", scene / "m").parent)
    (scene / "p.yaml").write_text("metrics: [PSNR]\npreparation: {mask_policy: black}")
    (scene / "splateval.yaml").write_text("masks: m\nprotocol: p.yaml")
    ran = cli("compare", "test/ours_7000/renders", "test/ours_7000/gt", "-o", target)
    assert ran.status == 2 and "one of the inputs" in ran.err
