"""Real kills, real concurrent writers, a real full disk."""

import random
import shutil
import signal
import subprocess
import sys
import time

import pytest

import splateval
from support.scenes import PROGRAM, degraded, load, make_scene, read, save

QUICK = ["--metrics", "SSIM", "PSNR"]
# Saves after every view, so that most kills land inside a write.
EAGER = """
import sys, time
from splateval.pipeline import scene_job, work
from splateval.store.store import Store
from splateval.cli.main import run_program
scene_job._CHECKPOINT_SECONDS = scene_job._WORK_PER_SAVE = 0
work._MOST_VIEWS = 1
run_program("score")
"""


def scored_views(scene):
    methods = read(scene / "evaluation.json")["methods"].values() if (scene / "evaluation.json").exists() else []
    return sum("scores" in view for method in methods for view in method["views"].values())


def wait_until(condition, process):
    while not condition():
        assert process.poll() is None
        time.sleep(0.002)


def test_sigkill_at_any_moment_leaves_valid_files_and_resumes(tmp_path):
    methods = {f"ours_{number}": number for number in range(1, 5)}
    scene, control = (make_scene(tmp_path / name, methods, views=100, size=(16, 16)) for name in ("scene", "control"))
    splateval.evaluate(control, metrics="SSIM PSNR")
    delays = random.Random(0)
    for _ in range(5):
        done = scored_views(scene)
        process = subprocess.Popen([sys.executable, "-c", EAGER, "-m", scene, *QUICK], stdout=subprocess.DEVNULL)
        wait_until(lambda done=done: scored_views(scene) > done, process)
        time.sleep(delays.uniform(0, 0.03))
        process.kill()
        process.wait()
        assert all(isinstance(read(path), dict) for path in scene.glob("*.json"))
    left = 400 - scored_views(scene)
    assert splateval.evaluate(scene, metrics="SSIM PSNR").views_scored == left < 400
    for method, values in read(control / "results.json").items():
        assert read(scene / "results.json")[method] == pytest.approx(values, abs=1e-5)
    assert not list(scene.glob(".*.tmp"))


def test_ctrl_c_keeps_finished_views_and_shows_no_traceback(tmp_path):
    scene = make_scene(tmp_path / "scene", {"ours": 5}, views=300, size=(64, 64))
    process = subprocess.Popen([sys.executable, "-c", EAGER, "-m", scene], stderr=subprocess.PIPE, text=True)
    wait_until(lambda: scored_views(scene), process)
    process.send_signal(signal.SIGINT)
    assert "Traceback" not in process.communicate()[1] and process.returncode == 130
    assert 0 < scored_views(scene) < 300 and not (scene / "results.json").exists()


def test_writers_side_by_side_all_keep_their_results(tmp_path):
    methods = {f"ours_{number}": number for number in range(1, 4)}
    scene = make_scene(tmp_path / "scene", methods, views=60, size=(16, 16))
    jobs = [["--methods", method, *QUICK] for method in methods] + [["--metrics", "MAE"]]
    processes = [subprocess.Popen([sys.executable, "-c", EAGER, "-q", "-m", scene, *job]) for job in jobs]
    assert [process.wait() for process in processes] == [0] * 4
    assert {name: list(values) for name, values in read(scene / "results.json").items()} == {
        name: ["SSIM", "PSNR", "MAE"] for name in methods
    }
    assert splateval.evaluate(scene, metrics="SSIM PSNR MAE").views_scored == 0


@pytest.fixture
def on_small_disk(tmp_path):
    """Runs a shell script in a copy of tmp_path/content on a 512 KB disk, then copies the disk to tmp_path/after.

    The disk exists only in the script's own mount namespace, so the machine's mounts are never touched.
    """
    private = ["unshare", "--map-root-user", "--mount"]
    if not shutil.which("unshare") or subprocess.run([*private, "true"], capture_output=True).returncode:
        pytest.skip("needs Linux user namespaces")
    (tmp_path / "disk").mkdir()

    def run(script):
        steps = f"""
            mount -t tmpfs -o size=512k tmpfs disk && cp -r content/. disk && cd disk || exit 99
            {script}
            status=$?; cp -r . ../after; exit $status
        """
        command = [*private, "sh", "-c", steps, "sh", *PROGRAM, *QUICK]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)

    return run


@pytest.mark.parametrize("spare", [0, 4096, 8192])
def test_a_full_disk_damages_nothing(score, on_small_disk, tmp_path, spare):
    scene = make_scene(tmp_path / "content/scene")
    score(scene)
    before = {path.name: path.read_bytes() for path in scene.glob("*.json")}
    save(scene / "test/ours_7000/renders/00000.png", degraded(load(scene / "test/ours_7000/gt/00000.png"), 30))
    fill = f"head -c {spare} /dev/zero >spare; head -c 1M /dev/zero >filler 2>/dev/null; rm spare"
    done = on_small_disk(f'{fill}; "$@" -m scene')
    assert done.returncode == 2 and "No space left" in done.stderr
    after = tmp_path / "after/scene"
    assert before == {path.name: path.read_bytes() for path in after.glob("*.json")} and not list(after.glob(".*.tmp"))


def test_a_read_only_scene_is_reported_before_scoring(score, on_small_disk, tmp_path):
    score(make_scene(tmp_path / "content/finished"))
    make_scene(tmp_path / "content/fresh")
    done = on_small_disk("""
        mkdir ../view && mount --bind -o ro . ../view || exit 99
        "$@" -qm ../view/finished; echo $?
        "$@" -qm ../view/fresh --output ../out; echo $?
        "$@" -m ../view/fresh""")
    assert done.stdout.split()[:2] == ["0", "0"] and (tmp_path / "out/fresh/results.json").exists()
    assert done.returncode == 2 and "--output" in done.stderr and "PSNR" not in done.stdout


def test_a_file_size_limit_damages_nothing(score, scene):
    """Like a full disk, but needs no root."""
    score(scene)
    before = (scene / "results.json").read_text()
    make_scene(scene, {"ours_1": 1})
    done = subprocess.run(
        ["sh", "-c", 'ulimit -f 4; exec "$@"', "sh", *PROGRAM, "-m", scene, *QUICK], capture_output=True, text=True
    )
    assert done.returncode == 2 and "File too large" in done.stderr and "Traceback" not in done.stderr
    assert (scene / "results.json").read_text() == before
