"""What trainers say about a model: the `cfg_args` of 3DGS, read as data, and nerfbaselines' `info.json`."""

import ast
import json
from contextlib import suppress
from pathlib import Path


def training_options(scene: Path) -> dict[str, object]:
    """The plain values in `Namespace(name=value, ...)`; none if the file is missing or is something else."""
    try:
        call = ast.parse((scene / "cfg_args").read_bytes().strip(), mode="eval").body
    except (OSError, SyntaxError, ValueError, RecursionError, MemoryError):
        return {}
    options = {}
    for keyword in call.keywords if isinstance(call, ast.Call) else []:
        with suppress(ValueError, TypeError):
            options[str(keyword.arg)] = ast.literal_eval(keyword.value)
    return options


def background_of(options: dict[str, object]) -> str | None:
    white = options.get("white_background")
    return ("white" if white else "black") if isinstance(white, bool) else None


def nerfbaselines_background(predictions: Path) -> str | None:
    with suppress(OSError, ValueError, TypeError, AttributeError, RecursionError):
        info = json.loads((predictions / "info.json").read_bytes())
        for part in (info.get("render_dataset_metadata"), info.get("dataset_metadata"), info):
            if colour := (part or {}).get("background_color"):
                return ",".join(f"{float(value):g}" for value in colour[:3])
    return None
