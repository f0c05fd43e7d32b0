"""How wide a table is in print, and the largest type in which it fits a two-column paper such as CVPR's."""

import re
from collections.abc import Callable, Iterator
from itertools import groupby
from typing import NamedTuple

WIDTHS = {"single": 237.1, "double": 496.8}  # points: CVPR's 3.28 and 6.875 inches
# Advances of Times in hundredths of its size, rounded up. Capitals that are not listed take 73, and all else 50.
_ADVANCES = {" .,:;": 25, "ijlt/": 28, "fIr()[]-!": 34, "Js": 39, "acez?": 45, "FPS": 56, "ELTZ": 62, "BCR": 67,
             "m&%+=\u00b1\u2212\u2713": 78, "MW": 95}  # fmt: skip
_ADVANCE = {character: advance for characters, advance in _ADVANCES.items() for character in characters}


class Style(NamedTuple):
    """`gap` is \\tabcolsep. With `units_below`, units and arrows get a line of their own."""

    points: int
    command: str
    gap: float
    units_below: bool = False
    short: bool = False


STYLES = (
    Style(9, r"\small", 5),
    Style(9, r"\small", 3),
    Style(8, r"\footnotesize", 3),
    Style(8, r"\footnotesize", 2.5, units_below=True),
    Style(8, r"\footnotesize", 2.5, units_below=True, short=True),
    Style(7, r"\scriptsize", 2.5, units_below=True),
    Style(7, r"\scriptsize", 2, units_below=True, short=True),
    Style(7, r"\scriptsize", 1.5, units_below=True, short=True),
)


class Text(NamedTuple):
    """What a cell holds in LaTeX, and its width in points."""

    latex: str
    width: float


class Strip(NamedTuple):
    """A column from its headings down. `group` is the title that it shares with its neighbours, who have its `key`."""

    key: object
    group: Text
    texts: list[Text]
    alignment: str = "c"


def text_width(text: str, points: float) -> float:
    return sum(_ADVANCE.get(character, 73 if character.isupper() else 50) for character in text) * points / 100


def verbatim_width(latex: str, points: float) -> float:
    """A rough one, in which a command counts as a letter unless it only chooses a font."""
    text = re.sub(r"\\(text|math)[a-z]*|\\(emph|bf|it|rm)\b", "", latex)
    return text_width(re.sub(r"[${}^_]", "", re.sub(r"\\cite\w*\{.*?\}|\\[A-Za-z]+", "N", text)), points)


def groups_of(strips: list[Strip]) -> Iterator[list[Strip]]:
    return (list(group) for _, group in groupby(strips, lambda strip: strip.key))


def width_of(strips: list[Strip], style: Style) -> float:
    total = -2 * style.gap  # the table has none at its sides
    for group in groups_of(strips):
        own = sum(max(text.width for text in strip.texts) + 2 * style.gap for strip in group)
        total += max(own, group[0].group.width + 2 * style.gap)
    return total


def panels(strips: list[Strip], fits: Callable[[list[Strip]], bool]) -> list[list[Strip]]:
    """Splits columns into as few blocks as fit, of about equal length. A group stays whole if it can."""
    pieces = [piece for group in groups_of(strips) for piece in ([group] if fits(group) else [[s] for s in group])]

    def filled(most: int) -> list[list[Strip]]:
        blocks = [pieces[0]]
        for piece in pieces[1:]:
            if len(blocks[-1]) < most and fits(blocks[-1] + piece):
                blocks[-1] = blocks[-1] + piece
            else:
                blocks.append(piece)
        return blocks

    fewest = filled(len(strips))
    even = filled(-(-len(strips) // len(fewest)))
    return even if len(even) == len(fewest) else fewest
