"""Lists the methods of one scene folder."""

import filecmp
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from splateval.scenes.layouts import LAYOUTS, Layout, matches
from splateval.scenes.model import Method, View
from splateval.scenes.pairing import list_images, pair_folders
from splateval.words import natural_key

# Camera paths that trainers render beside the test views. They have no ground truth.
_FLY_THROUGH = re.compile(
    r"^(interpolat|video|traj|spiral|fly|circular)|_(interpolate|video|traj|spiral|circular)[_\d]*$", re.IGNORECASE
)


def find_methods(scene: Path, split: str) -> list[Method]:
    found = [
        method
        for layout in LAYOUTS
        if "{split}" in layout.renders or split == "test"
        for method in _methods(scene, layout, layout.test_split if split == "test" else split)
    ]
    uses = Counter(method.name for method in found)
    for method in found:
        if uses[method.name] > 1 and method.exact_name:
            method.name = method.exact_name
        method.absent = _absent_views(method, found)
    return sorted(found, key=lambda method: natural_key(method.name))


def _methods(scene: Path, layout: Layout, split: str) -> Iterator[Method]:
    if layout.truths is None:
        yield from _canvas_methods(scene, layout, split)
        return
    sides = (*matches(scene, layout.renders, split), *matches(scene, layout.truths, split))
    for source, fields in {layout.renders.format(**fields): fields for fields in sides}.items():
        renders, truths = scene / source, scene / layout.truths.format(**fields)
        method = Method(layout.method.format(**fields), layout.name, source)
        method.exact_name = layout.exact_method and layout.exact_method.format(**fields)
        # Datasets have `rgb` and `color` folders too; only a named method must have ground truth.
        if not truths.is_dir() and ("method" not in fields or _FLY_THROUGH.search(method.name)):
            continue
        try:
            method.views, method.problems = pair_folders(renders, truths)
            method.has_renders = bool(method.views or list_images(renders))
        except OSError as error:
            method.problems = [f"cannot list {error.filename}: {error.strerror}. Check its permissions."]
        if method.views or not _FLY_THROUGH.search(method.name) or list_images(truths):
            yield method


def _canvas_methods(scene: Path, layout: Layout, split: str) -> Iterator[Method]:
    groups = defaultdict(list)
    for fields in matches(scene, layout.renders, split):
        groups[layout.renders.format(**fields | {"view": "*"})].append(fields)
    for source, group in groups.items():
        paths = {fields["view"]: scene / layout.renders.format(**fields) for fields in group}
        views = [View(name, paths[name], paths[name], canvas=True) for name in sorted(paths, key=natural_key)]
        yield Method(layout.method.format(**group[0]), layout.name, source, views)


def _absent_views(method: Method, siblings: list[Method]) -> list[str]:
    """Trainers write render and ground truth together, so only a fuller sibling shows that rendering died."""
    names = {view.name for view in method.views}
    for other in sorted(siblings, key=lambda other: -len(other.views)):
        theirs = {view.name: view for view in other.views} if len(other.views) > len(names) > 0 else {}
        if other.layout == method.layout and names < theirs.keys():
            first = method.views[0]
            with suppress(OSError):
                if first.canvas or filecmp.cmp(first.truth, theirs[first.name].truth, shallow=False):
                    return [name for name in theirs if name not in names]
    return []
