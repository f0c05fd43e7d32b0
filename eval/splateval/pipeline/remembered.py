"""Whether the options that were given for earlier files still fit the ones that have taken their place."""

from contextlib import suppress
from pathlib import Path

import numpy as np

from splateval.errors import ImageError
from splateval.images.options import Reading
from splateval.images.picture import Picture
from splateval.images.views import ViewReader
from splateval.scores.model import MethodResult, ViewResult
from splateval.store.policy import changed_views

_SAMPLED_VIEWS = 4
_LEAST_FILL = 0.3  # of the range; data of two bits fewer fills a quarter


def outgrown_options(
    remembered: dict[str, str], scene: Path, views: dict[str, ViewResult], stored: MethodResult, reading: Reading
) -> dict[str, str]:
    """Without these, the new files are asked about as any others are."""
    changed = changed_views(views, stored) if remembered else []
    outgrown = []
    if any(name in stored.views and views[name].width != stored.views[name].width for name in changed):
        outgrown += ["panels", "panel_gap"]
    sample = changed[:: max(len(changed) // _SAMPLED_VIEWS, 1)]
    if "data_range" in remembered and sample and not _fill_the_range([views[name] for name in sample], scene, reading):
        outgrown.append("data_range")
    return {name: value for name, value in remembered.items() if name in outgrown}


def _fill_the_range(views: list[ViewResult], scene: Path, reading: Reading) -> bool:
    with suppress(ImageError):  # scoring names the cause
        fills = [[_fill(picture) for picture in ViewReader().pictures(scene, view, reading)] for view in views]
        return bool(np.max(fills, 0).min() > _LEAST_FILL)
    return True


def _fill(picture: Picture) -> float:
    """A few pixels may hold a mark for missing data."""
    if "data_range" not in picture.choices:
        return 1
    return float(np.quantile(picture.pixels[::3, ::3], 0.995)) / picture.data_range
