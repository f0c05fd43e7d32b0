"""Short names and colours by which any number of methods can be told apart."""

import re
from collections import defaultdict

_LONGEST, _HEAD, _TAIL = 26, 8, 14  # characters
_WORD_START = re.compile(r"(?<=[\s_/,-])(?![\s_/,-])|(?<=[a-z])(?=[A-Z])")
_ELLIPSIS = "\u2026"

# Okabe and Ito's colours first, as in the figures. All can be seen on a light and on a dark page.
_COLOURS = (
    "#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00",
    "#8c6bb1", "#8a8a8a", "#a3b318", "#e0245e", "#2cc9b9", "#9c6b3c",
)  # fmt: skip
_GOLDEN_ANGLE = 137.508


def colour(place: int) -> str:
    return _COLOURS[place] if place < len(_COLOURS) else f"hsl({place * _GOLDEN_ANGLE % 360:.1f} 60% 52%)"


def short_labels(labels: list[str]) -> list[str]:
    """A long label keeps its first and last words. Those that then look alike keep the words that differ."""
    alike = defaultdict(set)
    for label in labels:
        alike[_ends(label)].add(label)
    short = {}
    for ends, group in alike.items():
        for label in group:
            short[label] = ends if len(group) == 1 else _middle(label, group)
    is_distinct = len(set(short.values())) == len(short)
    return [short[label] for label in labels] if is_distinct else labels


def _ends(label: str) -> str:
    words = _WORD_START.split(label)
    if len(label) <= _LONGEST or len(words) < 3:
        return label
    tail = words.pop()
    while len(words) > 2 and len(words[-1] + tail) <= _TAIL:
        tail = words.pop() + tail
    return words[0][:_HEAD].rstrip(" _/,-") + _ELLIPSIS + tail


def _middle(label: str, group: set[str]) -> str:
    words, others = _WORD_START.split(label), [_WORD_START.split(other) for other in group]
    start = max(_shared(others) - 1, 0)  # a value needs the word before it, as in lr_0.01
    end = len(words) - _shared([other[::-1] for other in others])
    middle = "".join(words[start : max(end, start + 1)])
    return (_ELLIPSIS if start else "") + middle + (_ELLIPSIS if end < len(words) else "")


def _shared(lists: list[list[str]]) -> int:
    """The number of words that all begin with."""
    agree = [len(set(words)) == 1 for words in zip(*lists, strict=False)]
    return [*agree, False].index(False)
