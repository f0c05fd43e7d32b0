"""Reads the `cfg_args` that 3DGS saves beside a model, as data."""

import ast
from contextlib import suppress
from pathlib import Path


def training_options(scene: Path) -> dict[str, object]:
    """The plain values in `Namespace(name=value, ...)`; none if the file is missing or is something else."""
    try:
        call = ast.parse((scene / "cfg_args").read_bytes().strip(), mode="eval").body
    except (OSError, SyntaxError, ValueError, RecursionError):
        return {}
    options = {}
    for keyword in call.keywords if isinstance(call, ast.Call) else []:
        with suppress(ValueError, TypeError):
            options[str(keyword.arg)] = ast.literal_eval(keyword.value)
    return options


def background_of(options: dict[str, object]) -> str | None:
    white = options.get("white_background")
    return ("white" if white else "black") if isinstance(white, bool) else None
