"""Text as matplotlib sets it: names stay text, `latex` entries become math, and every character gets a font."""

import re
from collections.abc import Callable
from contextlib import suppress
from functools import cache

from matplotlib import font_manager
from matplotlib.ft2font import FT2Font
from matplotlib.mathtext import MathTextParser
from matplotlib.patheffects import Normal
from matplotlib.text import Text

from splateval.errors import InputError
from splateval.present.escaping import one_line

FAMILY = "DejaVu Sans"  # it comes with matplotlib

_MATH = re.compile(r"((?<!\\)\$.*?(?<!\\)\$)")
_STYLED = re.compile(r"\\(textbf|textit|emph|texttt|textsubscript|textsuperscript)\{([^{}$]*)\}")
_STYLES = {
    "textbf": r"\mathbf", "textit": r"\mathit", "emph": r"\mathit", "texttt": r"\mathtt",
    "textsubscript": r"_\mathrm", "textsuperscript": r"^\mathrm",
}  # fmt: skip


def plain(text: str) -> str:
    """Matplotlib would take dollar signs for math."""
    return one_line(text).replace("$", r"\$")


def typeset(label: str, latex: str | None, note: Callable[[str], None]) -> str:
    """The `latex` entry where matplotlib can set it, or else the plain label."""
    if not latex:
        return plain(label)
    try:
        return _as_mathtext(one_line(latex))
    except ValueError:
        note(f"figures can set math between dollar signs, but not `{latex}`. It is shown as {label}.")
        return plain(label)


def _as_mathtext(latex: str) -> str:
    """Raises ValueError for what only LaTeX can set, such as a paper's own macros."""
    pieces = _MATH.split(re.sub(r"~?\\cite[pt]?\{[^{}]*\}", "", latex))
    for place in range(0, len(pieces), 2):
        words = re.sub(r"\\([&%#_ ])", r"\1", pieces[place]).replace("~", " ")
        if re.search(r"[\\{}$]", _STYLED.sub("", words).replace(r"\$", "")):
            raise ValueError(latex)
        pieces[place] = _STYLED.sub(_styled, words)
    text = "".join(pieces)
    for math in _MATH.findall(text):
        if _lacking(font_manager.findfont(FAMILY), frozenset(math)):  # math takes no other font
            raise ValueError(latex)
        MathTextParser("path").parse(math)
    return text


def _styled(match: re.Match[str]) -> str:
    words = re.sub(r"([ _%#])", r"\\\1", match[2]).replace("-", "\u2010")  # math would set a hyphen as a minus
    return f"${_STYLES[match[1]]}{{{words}}}$"


def choose_font(text: Text) -> None:
    """Adds installed fonts for the characters that the usual one lacks, such as those of Chinese."""
    words = text.get_text()
    if words.isascii():
        return
    families, missing = [], _lacking(font_manager.findfont(FAMILY), frozenset(words))
    while missing:
        path = _font_for(missing)
        if path is None:
            raise InputError(
                f"no installed font has the character {min(missing)} of {words}. Install one, such as Noto Sans CJK,"
                " or give a `label` in the config."
            )
        families.append(_family(path))
        missing = _lacking(path, missing)
        if _has_cff_outlines(path):
            text.set_path_effects([Normal()])  # draws the letters as shapes
    if families:  # text with math in it uses only its first font
        text.set_fontfamily([*families, FAMILY] if _MATH.search(words) else [FAMILY, *families])


def _lacking(path: str, characters: frozenset[str]) -> frozenset[str]:
    with suppress(OSError, RuntimeError):
        font = FT2Font(path)
        if font.scalable:
            return frozenset(c for c in characters if c.isprintable() and not font.get_char_index(ord(c)))
    return characters


@cache
def _font_for(characters: frozenset[str]) -> str | None:
    """The font that has most of them. Matplotlib's own list would miss fonts installed after its first run."""

    def preference(path: str) -> tuple[int, bool, bool, str]:
        name = path.lower()
        is_styled = any(word in name for word in ("bold", "black", "light", "thin", "medium", "italic", "serif"))
        return len(_lacking(path, characters)), _has_cff_outlines(path), is_styled, path

    usable = [path for path in font_manager.findSystemFonts() if "lastresort" not in path.lower()]
    best = min(usable, key=preference, default=None)
    return best if best and _lacking(best, characters) != characters else None


def _has_cff_outlines(path: str) -> bool:
    """As Noto CJK has. Matplotlib embeds them in a PDF as if they were TrueType, which some viewers garble."""
    with suppress(OSError, RuntimeError):
        return (FT2Font(path).get_sfnt_table("maxp") or {"version": (0, 0)})["version"][0] == 0
    return True


@cache
def _family(path: str) -> str:
    font_manager.fontManager.addfont(path)
    return FT2Font(path).family_name
