"""Whether stored scores still describe the images that lie in their scene."""

import os
from contextlib import suppress
from pathlib import Path

from splateval.errors import ImageError
from splateval.scenes.pairing import without_by_products
from splateval.scenes.patterns import IMAGE_SUFFIXES, entries, is_hidden
from splateval.scores.model import FileRecord, MethodResult
from splateval.store.known_files import KnownFiles
from splateval.words import natural_order, stem


def changed_image(result: MethodResult, scene: Path) -> str | None:
    """A file that is not the one that was scored, or a render that is new. Deleted files leave scores standing."""
    known = KnownFiles(scene / result.source)
    files = {file.path: file for view in result.views.values() for file in (view.render, view.gt, view.mask) if file}
    changed = next((path for path, file in files.items() if _differs(os.path.join(scene, path), file, known)), None)
    known.save()
    return changed or _new_render(result, scene)


def _differs(path: str, record: FileRecord, known: KnownFiles) -> bool:
    if record.member:  # `bytes` is the archive's size, which changes with any image in it
        return os.path.isfile(path) and os.path.getsize(path) != record.bytes
    try:
        return (known.recall(path) or known.inspect(Path(path))).hash != record.hash
    except ImageError:
        return os.access(path, os.R_OK)


def _new_render(result: MethodResult, scene: Path) -> str | None:
    if any(view.frame is not None for view in result.views.values()):
        return None
    left_out = (name for finding in result.findings if finding.name == "skipped-views" for name in finding.views)
    scored = {stem(name) for name in (*result.views, *left_out)}
    with suppress(OSError):
        names = [n for n in entries(scene / result.source) if n.lower().endswith(IMAGE_SUFFIXES) and not is_hidden(n)]
        if any(stem(name) not in scored for name in names):
            new = [name for name in without_by_products(names) if stem(name) not in scored]
            return f"{result.source}/{natural_order(new)[0]}" if new else None
    return None
