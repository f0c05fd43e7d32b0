"""What says which scene a result is of: its ground truth's pixels, the trainer's record of its data, and names."""

import hashlib
import re
from collections.abc import Collection, Sequence
from contextlib import suppress
from itertools import takewhile
from pathlib import Path

from splateval.scenes.benchmarks import known_scene
from splateval.scenes.training import training_options
from splateval.scores.model import MethodResult


def whole_word(expression: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![^\W_])(?:{expression})(?![^\W_])", re.IGNORECASE)


SEED = whole_word(r"seed[_=-]?\d+")
NUMBERED_RUN = whole_word(r"(?:run|rep|repeat|trial)[_=-]?\d+")
TIME_STAMP = whole_word(r"20\d\d[-_.]?\d\d[-_.]?\d\d[-_T ]?\d\d[-_:.]?\d\d(?:[-_:.]?\d\d)?|[0-3]\d[01]\d_\d{6}")
RANDOM_ID = whole_word(r"[\da-f]{8}-[\da-f](?:[\da-f]{3}(?:-[\da-f]{4}){2}-[\da-f]{12})?")  # 3DGS cuts a UUID to 10
# Folders inside a scene's data, which say nothing about the scene.
_INNER_FOLDER = re.compile(
    r"colmap\w*|dense|sparse|undistort\w*|images\w*|input|data|dataset|scene|sfm|dslr|\d+_?views|0|\.+", re.IGNORECASE
)
_PREPARED = re.compile(r"(?<=.)[_-](?:colmap|undistorted|sfm)$", re.IGNORECASE)  # yard_colmap is of yard


def without(parts: Sequence[str], *words: re.Pattern[str]) -> tuple[list[str], str]:
    """Takes such words as SEED out of the names in a path. Returns the names that are left, and the words."""
    rest, found = [], []
    for part in parts:
        for word in words:
            while match := word.search(part):
                found.append(match[0])
                part = cut(part, *match.span())
        if part:
            rest.append(part)
    return rest, "/".join(found)


def is_generated(folder: str) -> bool:
    return bool(RANDOM_ID.fullmatch(folder) or TIME_STAMP.fullmatch(folder))


def cut(name: str, start: int, end: int) -> str:
    """`name` without those characters and one of the separators beside them."""
    return name[: start - 1] + name[end:] if start else name[end:].lstrip("_-,. ")


def shared_length(paths: Collection[Sequence[str]]) -> int:
    """How many names all of them start with."""
    return len(list(takewhile(lambda names: len(set(names)) == 1, zip(*paths, strict=False))))


def source_of(model: Path) -> list[str]:
    """The folders of the path that a model was trained from, ending with the scene's. Empty if nothing says."""
    source = training_options(model).get("source_path")
    if not isinstance(source, str):
        source = ""
        with suppress(OSError):  # gsplat's file has Python tags, which no safe loader reads
            found = re.search(
                r"^data_dir: +['\"]?(.*?)['\"]?\s*$", (model / "cfg.yml").read_text("utf-8", "replace"), re.M
            )
            source = found[1] if found else ""
    parts = [part for part in re.split(r"[/\\]", source) if part]
    while parts and _INNER_FOLDER.fullmatch(parts[-1]):
        parts.pop()
    if parts and parts[-1].lower() in ("tmp", "temp", "scratch"):  # every scene may have been copied there
        return []
    return parts[:-1] + [_PREPARED.sub("", name) for name in parts[-1:]]


def scene_of(model: Path) -> str | None:
    """The scene that one model's folder is of, by the trainer's record or a benchmark's list; None if neither says."""
    source = source_of(model)
    names = [*source[-1:], *reversed(model.absolute().parts[-3:])]
    return next(filter(None, map(known_scene, names)), source[-1] if source else None)


def ground_truth_of(result: MethodResult) -> str | None:
    """A short name that two results share if their ground truth has the same pixels."""
    pixels = sorted(view.gt_pixels for view in result.views.values() if view.gt_pixels)
    return hashlib.sha256(" ".join(pixels).encode()).hexdigest()[:16] if pixels else result.truth_hash
