"""The little that is kept of each view for the search."""

from typing import NamedTuple

from splateval.images.picture import Picture
from splateval.images.prepare import Pair


class Preview(NamedTuple):
    """`facts` names the informing findings that this view shows."""

    facts: tuple[str, ...]


def preview_of(render: Picture, truth: Picture, pair: Pair, canvas: bool) -> Preview:
    return Preview(("lossy",) if render.lossy else ())
