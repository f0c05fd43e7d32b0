"""Collects the previews of one method, and says what they show."""

from collections.abc import Callable, Sequence

from splateval.images.findings.preview import Preview
from splateval.images.picture import Picture
from splateval.scores.findings import Finding


class FindingSearch:
    def __init__(self, names: Sequence[str]) -> None:
        self._lossy: list[str] = []

    def add(self, name: str, preview: Preview, gt_pixels: str) -> None:
        if preview.facts:
            self._lossy.append(name)

    def findings(self, read: Callable[[str], tuple[Picture, Picture]]) -> list[Finding]:
        message = "The renders were saved with lossy compression, which changes their scores."
        return [Finding("lossy", message, tuple(self._lossy))] if self._lossy else []


def explain_sizes(render: Picture, truth: Picture) -> Finding | None:
    return None
