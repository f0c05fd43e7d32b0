"""Finds the files that fit a pattern such as `test/{method}/renders/{view}.png`.

`{view}` tells the images of one method apart. A pattern without it names a folder of images, or a video.
`*` stands for any text within one name.
"""

import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

from splateval.errors import InputError

IMAGE_SUFFIXES = (".png", ".jpg", ".jpeg", ".bmp", ".webp", ".tif", ".tiff", ".npy")
VIDEO_SUFFIXES = (".mp4", ".m4v", ".mov", ".webm", ".mkv", ".y4m", ".avi")

_FIELDS = {"method": r"[^./][^/]*", "n": r"-?[0-9]+", "epoch": r"[0-9]+", "step": r"(?:-[0-9]+)?"}
_USERS_FIELDS = ("view", "method", "scene", "split")
_TOKEN = re.compile(r"(\{\w+\}|\*)")

Fields = dict[str, str]
Lister = Callable[[Path], list[str]]


class Match(NamedTuple):
    """One method's side: its images by view name, or a video. `source` says where, as the pattern does."""

    fields: Fields
    source: str
    images: dict[str, Path]
    video: Path | None = None


def is_hidden(name: str) -> bool:
    return name.startswith(".") or name in ("__MACOSX", "@eaDir", "__pycache__")


def is_video(path: str | Path) -> bool:
    return str(path).lower().endswith(VIDEO_SUFFIXES)


def entries(folder: Path) -> list[str]:
    """Nothing, for what is no folder."""
    return os.listdir(folder) if os.path.isdir(folder) else []


def list_images(folder: Path, prefix: str = "", above: frozenset[str] = frozenset()) -> list[str]:
    """Names at any depth below `folder`, with forward slashes."""
    real = os.path.realpath(folder)
    if real in above or not os.path.isdir(folder):
        return []
    names = []
    with os.scandir(folder) as found:
        for entry in found:
            if is_hidden(entry.name):
                continue
            if os.path.isdir(entry) if entry.is_symlink() else entry.is_dir():
                names += list_images(Path(entry), f"{prefix}{entry.name}/", above | {real})
            elif entry.name.lower().endswith(IMAGE_SUFFIXES):
                names.append(prefix + entry.name)
    return names


def fields_in(pattern: str) -> list[str]:
    return re.findall(r"\{(\w*)\}", pattern)


def check_pattern(option: str, pattern: str) -> None:
    fields = fields_in(pattern)
    if unknown := [name for name in fields if name not in _USERS_FIELDS]:
        known = ", ".join(f"{{{name}}}" for name in _USERS_FIELDS)
        raise InputError(f"{option} {pattern} has the field {{{unknown[0]}}}. Use only {known}.")
    if fields.count("view") > 1:
        raise InputError(f"{option} {pattern} has {{view}} twice. Write * for one of them.")
    if not pattern or ("view" not in fields and pattern.lower().endswith(IMAGE_SUFFIXES)):
        raise InputError(f"{option} {pattern} has no {{view}}. Put it where the names differ, as in out/{{view}}.png.")


def fill(pattern: str, fields: Fields) -> str:
    return re.sub(r"\{(\w+)\}", lambda found: fields.get(found[1], found[0]), pattern)


def find_matches(
    scene: Path, pattern: str, known: Fields, *, numbered: bool = False, listed: Lister = entries
) -> Iterator[Match]:
    """One match for each value of the fields that `known` lacks. A folder of views that is empty counts too."""
    head, tail = _split(pattern)
    for path, fields in find_paths(scene, head, known, listed):
        if tail is not None:
            yield from _views_in(path, head, tail, fields, numbered, listed)
        elif match := whole(path, fill(head, fields), fields):
            yield match


def whole(path: Path, source: str, fields: Fields) -> Match | None:
    """A video, or all images of a folder."""
    if os.path.isdir(path):
        return Match(fields, source, {name: path / name for name in list_images(path)})
    return Match(fields, source, {}, path) if is_video(path) and os.path.isfile(path) else None


def find_paths(scene: Path, pattern: str, known: Fields, listed: Lister = entries) -> Iterator[tuple[Path, Fields]]:
    """Each file or folder that fits, and the values of its fields."""
    start, parts = _parts(pattern)
    found = [(Path(start) if start else scene, known)]
    for part in parts:
        found = [below for path, fields in found for below in _step(path, part, fields, listed)]
        if not found:
            break
    return iter(found)


def _step(folder: Path, part: str, fields: Fields, listed: Lister) -> Iterator[tuple[Path, Fields]]:
    if part == "..":
        yield Path(os.path.realpath(folder)).parent, fields
        return
    expression = _expression(part, _bound(part, fields), "")
    for name in listed(folder):
        if (match := expression.fullmatch(name)) and (name == part or not is_hidden(name)):
            yield folder / name, fields | match.groupdict()


def _views_in(folder: Path, head: str, tail: str, fields: Fields, numbered: bool, listed: Lister) -> Iterator[Match]:
    ends_in_view = tail.endswith("{view}")
    is_nested = not numbered and bool(head) and re.fullmatch(r"\{view\}(\.[\w*]+)?", tail) is not None
    view = "[0-9]+" if numbered else ".+" if is_nested else "[^/]+"
    expression = _expression(tail, _bound(tail, fields), view + (r"\.\w+" if ends_in_view else ""))
    is_one_method = expression.groupindex.keys() == {"view"}
    groups: dict[tuple[tuple[str, str], ...], dict[str, Path]] = defaultdict(dict)
    if is_one_method and is_nested and os.path.isdir(folder):
        groups[()] = {}
    for name in list_images(folder) if is_nested or "/" in tail else listed(folder):
        match = expression.fullmatch(name)
        if match and name.lower().endswith(IMAGE_SUFFIXES) and not is_hidden(name):
            found = match.groupdict()
            view_name = found.pop("view") + ("" if ends_in_view else os.path.splitext(name)[1])
            if view_name in (images := groups[tuple(found.items())]):
                raise InputError(f"both {images[view_name]} and {folder / name} fit {tail}. Narrow the pattern.")
            images[view_name] = folder / name
    source = head if tail == "{view}" and head else f"{head}/{tail}" if head else tail
    for key, images in groups.items():
        values = fields | dict(key)
        yield Match(values, fill(source, values | {"view": "*"}), images)


@cache
def _split(pattern: str) -> tuple[str, str | None]:
    """The folders before the name that holds {view}, and the rest."""
    pattern = pattern.replace(os.sep, "/")
    before, view, after = pattern.partition("{view}")
    if not view:
        return pattern.rstrip("/"), None
    head, slash, start = before.rpartition("/")
    return head or slash, start + view + after


@cache
def _parts(pattern: str) -> tuple[str, tuple[str, ...]]:
    """An absolute pattern starts at its fixed folders, since those above them may not be listable."""
    path = Path(os.path.expanduser(pattern))
    if not path.is_absolute():
        return "", path.parts
    fixed = next((place for place, part in enumerate(path.parts) if _TOKEN.search(part)), len(path.parts))
    return str(Path(*path.parts[:fixed])), path.parts[fixed:]


def _bound(part: str, fields: Fields) -> tuple[tuple[str, str], ...]:
    return tuple(item for item in fields.items() if f"{{{item[0]}}}" in part) if "{" in part else ()


@cache
def _expression(part: str, bound: tuple[tuple[str, str], ...], view: str) -> re.Pattern[str]:
    known = {name: re.escape(value) for name, value in bound}
    pieces = []
    for piece in _TOKEN.split(part):
        name = piece[1:-1]
        if piece == "*":
            pieces.append("[^/]*")
        elif not _TOKEN.fullmatch(piece):
            # Cameras write .JPG where people type .jpg.
            is_suffix = piece.lower().endswith(IMAGE_SUFFIXES + VIDEO_SUFFIXES)
            start, dot, suffix = piece.rpartition(".")
            pieces.append(f"{re.escape(start + dot)}(?i:{suffix})" if is_suffix else re.escape(piece))
        elif name in known:
            pieces.append(known[name])
        else:
            pieces.append(f"(?P<{name}>{view if name == 'view' else _FIELDS[name]})")
            known[name] = f"(?P={name})"
    return re.compile("".join(pieces), re.DOTALL)
