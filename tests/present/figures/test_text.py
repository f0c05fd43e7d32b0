import pytest
from matplotlib import font_manager
from matplotlib.figure import Figure
from matplotlib.ft2font import FT2Font
from pypdf import PdfReader

from splateval.errors import InputError
from splateval.present.figures.style import house_style, rendered
from splateval.present.figures.text import typeset


@pytest.mark.parametrize(
    ("latex", "expected"),
    [
        (None, r"\$5 or \$6"),
        (r"$\lambda=0.2$", r"$\lambda=0.2$"),
        (r"Tanks\&Temples, 50\%~\cite{knapitsch}", "Tanks&Temples, 50%"),
        (r"\textbf{Ours full} w/o $\mathcal{L}_d$", r"$\mathbf{Ours\ full}$ w/o $\mathcal{L}_d$"),
        (r"\ours{}", None),
        (r"$\unknown$", None),
        (r"$x", None),
        ("\u9ad8\u65af $x$", "\u9ad8\u65af $x$"),
        ("\\textbf{\u9ad8\u65af}", None),
    ],
)
def test_what_matplotlib_cannot_set_falls_back_to_the_label(latex, expected, caplog):
    notes = []
    assert typeset("$5 or $6", latex, notes.append) == (expected or r"\$5 or \$6")
    assert len(notes) == (expected is None) and not caplog.records  # matplotlib logs each glyph that math lacks


def draw(words):
    with house_style(7):
        figure = Figure((1, 1))
        figure.text(0, 0.5, words)
        return rendered(figure, "pdf")


@pytest.mark.filterwarnings("error")  # matplotlib warns of each glyph that it lacks
@pytest.mark.parametrize("words", ["\u9ad8\u65af GS", "\u30ac\u30a6\u30b9", "\uac00\uc6b0\uc2a4"])
def test_chinese_japanese_and_korean_use_an_installed_font(tmp_path, words):
    fonts = (path for path in font_manager.findSystemFonts() if "emoji" not in path.lower())
    if not any(FT2Font(path).get_char_index(ord(words[0])) for path in fonts):
        pytest.skip("no such font is installed")
    (tmp_path / "f.pdf").write_bytes(draw(words))
    fonts = PdfReader(tmp_path / "f.pdf").pages[0]["/Resources"].get("/Font", {}).values()
    assert not any("LastResort" in font.get_object()["/BaseFont"] for font in fonts)


def test_a_character_without_a_font_is_named(monkeypatch):
    monkeypatch.setattr(font_manager, "findSystemFonts", list)
    with pytest.raises(InputError, match="\u9f98"):
        draw("\u9f98")
