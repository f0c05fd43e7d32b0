"""Finds the checkpoints in a model's folder."""

from pathlib import Path

from splateval.scenes.patterns import entries

# The folder, what stands around the iteration in its entries' names, and the file below: of 3DGS, and of gsplat.
_PLACES = (("point_cloud", "iteration_", "", "point_cloud.ply"), ("ply", "point_cloud_", ".ply", ""))


def checkpoints(model: Path) -> dict[int, Path]:
    """PLY files by iteration, in rising order."""
    found = {}
    for folder, prefix, suffix, file in _PLACES:
        for name in entries(model / folder):
            number = name.removeprefix(prefix).removesuffix(suffix)
            if name == prefix + number + suffix and number.isdecimal() and (model / folder / name / file).is_file():
                found[int(number)] = model / folder / name / file
    return dict(sorted(found.items()))
