"""The doubts that travel with a number into every table, figure and page."""

from enum import Enum

from splateval.store.readers.entry import Entry


class Mark(Enum):
    """Each has a symbol, and the words that explain it in a legend."""

    QUOTED = "*", "Quoted from a paper"
    UNKNOWN = "\u2020", "Unknown convention"
    UNLIKE = "\u2021", "Scored on different ground truth or views"
    CHECKPOINT = "\u00a7", "Scored at another checkpoint"
    FEWER_VIEWS = "\u00b6", "Scored on fewer views than the standard split has"
    FINDING = "!", "Scored despite a finding or warning"
    STALE = "?", "Computed before the images last changed"

    def __init__(self, symbol: str, meaning: str) -> None:
        self.symbol, self.meaning = symbol, meaning


def marks_of(entry: Entry, key: str, is_cost: bool = False) -> dict[Mark, list[str]]:
    """The marks of one result's value, each with a few words on its causes. UNLIKE needs a second result."""
    scores = entry.result.scores[key]
    marks: dict[Mark, list[str]] = {}
    if entry.quoted or key in entry.quoted_keys:
        marks[Mark.QUOTED] = []
    if entry.odd_step:
        marks[Mark.CHECKPOINT] = [f"step {entry.step}"]
    if scores.stale:
        marks[Mark.STALE] = [key]
    if is_cost:
        return marks
    if scores.signature is None:
        marks[Mark.UNKNOWN] = []
    if 0 < len(entry.result.views) < entry.standard_views:
        marks[Mark.FEWER_VIEWS] = [f"{len(entry.result.views)} of {entry.standard_views}"]
    if entry.result.doubts:
        marks[Mark.FINDING] = [finding.summary for finding in entry.result.findings if not finding.refuses]
    return marks
