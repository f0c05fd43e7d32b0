"""A drop-in for the metrics.py of Gaussian Splatting: python metrics.py --model_paths SCENE...

Copy this file over the one in your fork. It runs `splateval score` in this Python if splateval is installed here, and
otherwise wherever it is installed. So it keeps to Python 3.7 and the standard library, and imports little at first.
"""

from __future__ import annotations

import os
import sys

HERE = os.path.dirname(os.path.abspath(__file__))
# A link to this file still leads to the checkout.
CHECKOUT = os.path.dirname(os.path.realpath(__file__))
IS_CHECKOUT = os.path.isfile(os.path.join(CHECKOUT, "eval", "splateval", "__init__.py"))

# These would make another Python load the training environment's modules and libraries.
_FOREIGN_VARIABLES = (
    "PYTHONPATH", "PYTHONHOME", "PYTHONEXECUTABLE", "PYTHONPLATLIBDIR", "__PYVENV_LAUNCHER__",
    "LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH", "MKL_THREADING_LAYER",
)  # fmt: skip


def evaluate(model_paths: list) -> None:
    """Scores these model folders in a process of its own. As in the original, a failure is printed and not raised."""
    paths = [model_paths] if isinstance(model_paths, (str, os.PathLike)) else list(model_paths)
    if paths:
        sys.stdout.flush()
        _wait_for([sys.executable, os.path.join(HERE, os.path.basename(__file__)), "--model_paths", *map(str, paths)])


def readImages(renders_dir: str | os.PathLike, gt_dir: str | os.PathLike) -> tuple[list, list, list[str]]:
    """The renders and the ground truth as (1, 3, H, W) tensors from 0 to 1, and their file names.

    It uses the caller's torch and Pillow, and the GPU if there is one. As in the original, alpha is dropped.
    """
    import numpy as np
    import torch
    from PIL import Image

    device = "cuda" if torch.cuda.is_available() else "cpu"

    def read(folder: str | os.PathLike, name: str) -> torch.Tensor:
        with Image.open(os.path.join(folder, name)) as image:
            pixels = torch.from_numpy(np.array(image.convert("RGB")))
        return pixels.permute(2, 0, 1)[None].contiguous().float().div(255).to(device)

    suffixes = tuple(Image.registered_extensions())
    names = sorted(name for name in os.listdir(renders_dir) if name.lower().endswith(suffixes) and name[0] != ".")
    return [read(renders_dir, name) for name in names], [read(gt_dir, name) for name in names], names


def _wait_for(command: list[str], environment: dict[str, str] | None = None) -> int:
    """Ctrl-C reaches the child too, which is given the time to save its finished views."""
    import subprocess

    child = subprocess.Popen(command, env=environment)
    try:
        return child.wait()
    except KeyboardInterrupt:
        child.wait()
        raise


def _can_run_here() -> bool:
    from importlib.util import find_spec

    if sys.version_info < (3, 10):
        return False
    # A checkout's source can be found where its libraries were never installed.
    specs = map(find_spec, ("splateval", "imagecodecs", "msgspec", "numba", "torch", "xxhash"))
    return all(spec is not None and spec.origin is not None for spec in specs)


def _environments() -> list[str]:
    """Where uv, pipx and conda keep an environment by the name of splateval."""
    home, variable = os.path.expanduser("~"), os.environ.get
    data = variable("XDG_DATA_HOME") or f"{home}/.local/share"
    pipx_homes = [variable("PIPX_HOME"), f"{data}/pipx", f"{home}/.local/pipx", f"{home}/pipx"]
    conda_base = os.path.dirname(os.path.dirname(variable("CONDA_EXE", "")))
    conda_roots = [sys.prefix, conda_base, variable("MAMBA_ROOT_PREFIX"), f"{home}/.conda", f"{home}/micromamba"]
    parents = [
        variable("UV_TOOL_DIR"),
        f"{data}/uv/tools",
        *(f"{folder}/venvs" for folder in pipx_homes if folder),
        os.path.dirname(sys.prefix),
        *variable("CONDA_ENVS_PATH", "").split(os.pathsep),
        *(f"{root}/envs" for root in conda_roots if root),
    ]
    found = [os.path.join(parent, "splateval") for parent in parents if parent]
    registry = f"{home}/.conda/environments.txt"
    if os.access(registry, os.R_OK):
        with open(registry, "rb") as lines:
            found += [path for path in map(os.fsdecode, lines.read().splitlines()) if path.endswith("splateval")]
    return found


def _installed_commands() -> list[str]:
    """The `splateval` programs on this machine, the preferred one first."""
    import shutil

    programs = "Scripts" if os.name == "nt" else "bin"
    folders = [
        os.path.join(CHECKOUT, ".venv", programs),
        *os.get_exec_path(),
        os.path.expanduser("~/.local/bin"),
        *(os.path.join(environment, programs) for environment in _environments()),
    ]
    found = (shutil.which("splateval", path=folder) for folder in folders if folder)
    return list(dict.fromkeys(command for command in found if command))


def _clean_environment() -> dict[str, str]:
    environment = {name: value for name, value in os.environ.items() if name not in _FOREIGN_VARIABLES}
    # Containers and clusters offer the GPU's driver through this variable.
    folders = os.environ.get("LD_LIBRARY_PATH", "").split(":")
    needed = [folder for folder in folders if os.path.exists(os.path.join(folder, "libcuda.so.1"))]
    if needed:
        environment["LD_LIBRARY_PATH"] = ":".join(needed)
    return environment


def _install_advice() -> str:
    import shlex
    import shutil

    checkout = CHECKOUT if IS_CHECKOUT else "/path/to/splateval"
    conda = "conda" if os.environ.get("CONDA_EXE") else next(filter(shutil.which, ("conda", "mamba", "micromamba")), "")
    command = f"uv tool install --python '>=3.10,<3.14' {shlex.quote(checkout)}"
    if not shutil.which("uv"):
        if conda or sys.version_info < (3, 8):  # uv is not offered for Python 3.7
            command = f"{conda or 'conda'} env create -f {shlex.quote(os.path.join(checkout, 'environment.yml'))}"
        else:
            python = shlex.quote(sys.executable)
            command = f"{python} -m pip install uv && {python} -m {command}"
    where = "" if IS_CHECKOUT else f", where {checkout} is your checkout of it"
    return (
        f"splateval is not installed. This installs it apart from your training environment{where}:\n\n    {command}\n"
    )


def _run_elsewhere(commands: list[str]) -> int:
    """Returns only on Windows, or if no command starts."""
    failures = []
    for command in commands:
        arguments = [command, "score", *sys.argv[1:]]
        try:
            if os.name == "nt":
                return _wait_for(arguments, _clean_environment())
            os.execve(command, arguments, _clean_environment())
        except OSError as error:  # the Python behind it may be gone
            failures.append(f"error: {command} does not start ({error.strerror}).\n")
    sys.stderr.write("".join(failures))
    if os.environ.get("SPLATEVAL_COMMAND"):
        sys.stderr.write("Set SPLATEVAL_COMMAND to the full path of the program `splateval`, or unset it.\n")
    else:
        sys.stderr.write(f"error: {_install_advice()}")
    return 2


def main() -> int:
    os.environ["SPLATEVAL_LAUNCHER"] = HERE
    # A fork has modules called utils, lpips or scene, which must not stand in for any library's.
    sys.path[:] = [path for path in sys.path if os.path.realpath(path) not in (os.path.realpath(HERE), CHECKOUT)]
    if IS_CHECKOUT:
        sys.path.insert(0, os.path.join(CHECKOUT, "eval"))
    chosen = os.environ.get("SPLATEVAL_COMMAND")
    if chosen or not _can_run_here():
        return _run_elsewhere([chosen] if chosen else _installed_commands())
    from splateval.cli.main import run_program

    return run_program("score")


if __name__ == "__main__":
    try:
        sys.exit(main())
    except KeyboardInterrupt:
        sys.exit(130)
