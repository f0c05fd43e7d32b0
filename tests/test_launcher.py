"""metrics.py in a fork, under the old Pythons that $SPLATEVAL_TEST_PYTHONS lists."""

import json
import os
import runpy
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from support import formulas
from support.scenes import ROOT, load, read

OLD_PYTHONS = [path for path in os.environ.get("SPLATEVAL_TEST_PYTHONS", "").split(os.pathsep) if path]
REPORTER = "import json, os, sys; print(json.dumps([sys.argv, dict(os.environ)])); sys.exit('to stderr')"
REAL = f"import sys; sys.path.insert(0, {str(ROOT / 'eval')!r}); import splateval.cli.main as cli; cli.run_program()"


@pytest.fixture(params=OLD_PYTHONS or [None], ids=lambda path: Path(path or "a/b/c").parents[1].name)
def python(request):
    return request.param or pytest.skip("SPLATEVAL_TEST_PYTHONS is not set")


@pytest.fixture
def fork(tmp_path):
    """Its modules have the names of libraries, and fail when imported."""
    folder = tmp_path / "my fork"
    for name in ("utils", "scene", "lpips", "splateval", "msgspec", "numpy"):
        (folder / name).mkdir(parents=True)
        (folder / name / "__init__.py").write_text("raise SystemExit('imported the fork')")
    shutil.copy(ROOT / "metrics.py", folder)
    return folder


def install(path, code):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!{sys.executable}\n{code}\n")
    path.chmod(0o755)
    return path


def start(python, fork, *arguments, **variables):
    """On a machine that has nothing but what lies beside the fork."""
    environment = {"HOME": str(fork.parent / "home"), "PATH": str(fork.parent / "bin")}
    environment |= {name: os.environ[name] for name in ("PYTHONPYCACHEPREFIX",) if name in os.environ}
    environment |= {name: str(value) for name, value in variables.items()}
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    return subprocess.Popen([python, *map(str, arguments)], cwd=fork, env=environment, **pipes)


def run(*arguments, **variables):
    process = start(*arguments, **variables)
    out, err = process.communicate(timeout=120)
    return process.returncode, out, err


@pytest.mark.parametrize(
    ("place", "variables"),
    [
        ("bin/splateval", {}),
        ("my fork/.venv/bin/splateval", {}),
        ("home/.local/bin/splateval", {}),
        ("home/.local/share/uv/tools/splateval/bin/splateval", {}),
        ("home/.local/share/pipx/venvs/splateval/bin/splateval", {}),
        ("tools/splateval/bin/splateval", {"UV_TOOL_DIR": "tools"}),
        ("conda/envs/splateval/bin/splateval", {"CONDA_EXE": "conda/bin/conda"}),
        ("registered/splateval/bin/splateval", {}),
        ("anywhere/program", {"SPLATEVAL_COMMAND": "anywhere/program"}),
    ],
)
def test_arguments_output_and_status_are_passed_on(place, variables, python, fork, tmp_path):
    program = install(tmp_path / place, REPORTER)
    (tmp_path / "home/.conda").mkdir(parents=True)
    (tmp_path / "home/.conda/environments.txt").write_text(
        f"{tmp_path}/gone/splateval\n{tmp_path}/registered/splateval\n"
    )
    arguments = ["--model_path", "a b", "größe", "-r", "-1", ""]
    status, out, err = run(python, fork, "metrics.py", *arguments, **{k: tmp_path / v for k, v in variables.items()})
    seen, environment = json.loads(out)
    assert (status, seen, err) == (1, [str(program), "score", *arguments], "to stderr\n")
    assert environment["SPLATEVAL_LAUNCHER"] == str(fork)


def test_the_old_environment_does_not_leak(python, fork, tmp_path):
    install(tmp_path / "bin/splateval", REPORTER)
    prefix, driver = Path(python).parents[1], tmp_path / "driver"
    driver.mkdir()
    (driver / "libcuda.so.1").touch()
    old = {"PYTHONPATH": fork, "PYTHONHOME": prefix, "LD_LIBRARY_PATH": f"{prefix}/lib:{driver}"}
    _, environment = json.loads(run(python, fork, "metrics.py", **old, CUDA_VISIBLE_DEVICES=3)[1])
    assert [environment.get(name) for name in (*old, "CUDA_VISIBLE_DEVICES")] == [None, None, str(driver), "3"]


def test_ctrl_c_reaches_splateval(python, fork, tmp_path):
    code = "import signal, sys; signal.signal(2, lambda *_: sys.exit(130)); print(flush=True); signal.pause()"
    install(tmp_path / "bin/splateval", code)
    with start(python, fork, "metrics.py") as process:
        process.stdout.readline()
        process.send_signal(signal.SIGINT)
        assert process.wait(timeout=60) == 130


def test_a_broken_installation_is_passed_over(python, fork, tmp_path):
    install(tmp_path / "bin/splateval", "").write_text("#!/no/such/python\n")
    status, _, err = run(python, fork, "metrics.py")
    assert status == 2 and "does not start" in err and "Traceback" not in err
    install(tmp_path / "home/.local/bin/splateval", "print('second')")
    assert run(python, fork, "metrics.py") == (0, "second\n", "")


@pytest.mark.parametrize(
    ("tool", "command"),
    [("uv", "uv tool install --python '>=3.10,<3.14' {}"), ("conda", "conda env create -f {}/environment.yml")],
)
def test_without_splateval_one_command_installs_it(tool, command, python, fork, tmp_path):
    install(tmp_path / "bin" / tool, "")
    status, out, err = run(python, fork, "metrics.py", "-m", "scene")
    assert (status, out, err.splitlines()[-1].strip()) == (2, "", command.format("/path/to/splateval"))
    checkout = tmp_path / "checkout"
    (checkout / "eval/splateval").mkdir(parents=True)
    (checkout / "eval/splateval/__init__.py").touch()
    shutil.copy(ROOT / "metrics.py", checkout)
    assert run(python, checkout, "metrics.py")[2].splitlines()[-1].strip() == command.format(checkout)


def test_importing_loads_and_changes_nothing(python, fork):
    code = (
        "import os, sys, __future__; before = set(sys.modules), sys.path[:], dict(os.environ)\n"
        "from metrics import evaluate, readImages\n"
        "assert (set(sys.modules) - {'metrics'}, sys.path, dict(os.environ)) == before"
    )
    assert run(python, fork, "-c", code) == (0, "", "")


def test_evaluate_scores_and_survives_a_failure(python, fork, scene, tmp_path):
    install(tmp_path / "bin/splateval", REAL.replace("cli.run", "sys.argv += ['--metrics', 'PSNR']; cli.run"))
    code = f"from metrics import evaluate; evaluate([{str(scene)!r}, 'missing']); print('training goes on')"
    status, out, err = run(python, fork, "-c", code, PYTHONPATH=fork)
    assert status == 0 and "Method: ours_7000" in out and out.endswith("training goes on\n") and "missing" in err
    view = [load(scene / f"test/ours_7000/{side}/00000.png") for side in ("renders", "gt")]
    assert read(scene / "per_view.json")["ours_7000"]["PSNR"]["00000.png"] == pytest.approx(formulas.psnr(*view))


def test_a_new_python_runs_it_in_its_own_process(fork, tmp_path):
    install(tmp_path / "bin/splateval", REPORTER)
    status, out, _ = run(sys.executable, fork, "metrics.py", "--version", PYTHONPATH=f"{fork}:{ROOT / 'eval'}")
    assert status == 0 and out.startswith("splateval ")


def test_read_images_is_as_in_the_original(scene):
    method = scene / "test/ours_7000"
    (method / "renders/.DS_Store").touch()
    renders, truths, names = runpy.run_path(str(ROOT / "metrics.py"))["readImages"](method / "renders", method / "gt")
    assert names == ["00000.png", "00001.png", "00002.png"] and str(renders[0].dtype) == "torch.float32"
    for side, tensors in (("renders", renders), ("gt", truths)):
        expected = [load(method / side / name).transpose(2, 0, 1)[None] / np.float32(255) for name in names]
        np.testing.assert_array_equal([tensor.cpu().numpy() for tensor in tensors], expected)
