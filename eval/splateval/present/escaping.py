"""Keeps users' names as text in each output format."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterable

_LATEX = {
    "\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "<": r"\textless{}",
    ">": r"\textgreater{}", "|": r"\textbar{}", "[": "{[}", "]": "{]}", "*": "{*}", "`": r"\`{}", '"': "''",
    **{character: "\\" + character for character in "&%$#_{}"},
    "\xa0": "~", "\u2013": "--", "\u2014": "---", "\u2018": "`", "\u2019": "'", "\u201c": "``", "\u201d": "''",
    "\u2026": r"\ldots{}", "\xa7": r"\S{}", "\xb6": r"\P{}", "\xdf": r"\ss{}", "\xf8": r"\o{}", "\xd8": r"\O{}",
    "\u0142": r"\l{}", "\u0141": r"\L{}", "\xe6": r"\ae{}", "\xc6": r"\AE{}", "\u0131": r"\i{}", "\xbd": "1/2",
}  # fmt: skip
_MATH = {
    "\u2264": r"\leq", "\u2265": r"\geq", "\u2260": r"\neq", "\u2248": r"\approx", "\u223c": r"\sim",
    "\xd7": r"\times", "\xb1": r"\pm", "\xf7": r"\div", "\xb7": r"\cdot", "\u2212": "-", "\u221e": r"\infty",
    "\u2192": r"\rightarrow", "\u2190": r"\leftarrow", "\u2191": r"\uparrow", "\u2193": r"\downarrow",
    "\u2020": r"^\dagger", "\u2021": r"^\ddagger", "\u2207": r"\nabla", "\u2202": r"\partial", "\u2208": r"\in",
    "\u221a": r"\surd", "\u2113": r"\ell", "\xb0": r"^\circ", "\u2217": "*", "\u2605": r"\star", "\u2713": r"\surd",
    "\u2717": r"\times", "\u2112": r"\mathcal{L}",
}  # fmt: skip
_GREEK = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau upsilon phi chi psi"
    " omega Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega"
)
for _name in _GREEK.split():
    _case = "CAPITAL" if _name.istitle() else "SMALL"
    _MATH[unicodedata.lookup(f"GREEK {_case} LETTER {_name.upper().replace('LAMBDA', 'LAMDA')}")] = "\\" + _name
_LATEX |= {character: f"${command}$" for character, command in _MATH.items()}
_ACCENTS = dict(
    zip("\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327", "`'^~=u.\"rHvc", strict=True)
)


def one_line(text: str) -> str:
    """Without control characters, which XML forbids and which would break a row."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]", " ", text)


def _latex_character(character: str) -> str | None:
    if character in _LATEX or character.isascii():
        return _LATEX.get(character, character)
    base, *accents = list(unicodedata.normalize("NFD", character))
    if base.isascii() and len(accents) == 1 and accents[0] in _ACCENTS:
        return f"\\{_ACCENTS[accents[0]]}{{{base}}}"
    simpler, kind = unicodedata.normalize("NFKC", character), unicodedata.decomposition(character)
    if kind.startswith(("<super>", "<sub>")) and simpler.isascii() and simpler.isalnum():
        return f"${'^' if kind.startswith('<super>') else '_'}{{{simpler}}}$"
    return _latex_character(simpler) if simpler != character and len(simpler) == 1 else None


def latex(text: str) -> str:
    """Needs no package and no input encoding. What pdflatex's fonts lack becomes a question mark."""
    characters = re.sub(r"-(?=-)", "-\0", unicodedata.normalize("NFC", one_line(text)))
    return "".join(_latex_character(character) or "?" for character in characters).replace("\0", "{}")


def not_in_latex(text: str) -> str:
    """The characters that `latex` cannot set."""
    return "".join(c for c in unicodedata.normalize("NFC", one_line(text)) if not _latex_character(c))


def markdown(text: str) -> str:
    plain = re.sub(r"([\\`*_\[\]|~$@#])", r"\\\1", one_line(text))
    return plain.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


def spreadsheet(text: str) -> str:
    """A leading apostrophe stops a spreadsheet from running a name as a formula."""
    return "'" + text if text.lstrip().startswith(("=", "+", "-", "@")) else text


def csv_text(rows: Iterable[Iterable[object]]) -> str:
    """Strings are guarded with `spreadsheet`; pass numbers as numbers."""
    output = io.StringIO()
    guarded = ([spreadsheet(one_line(cell)) if isinstance(cell, str) else cell for cell in row] for row in rows)
    csv.writer(output, lineterminator="\n").writerows(guarded)
    return output.getvalue()
