"""The look that all figures share, and how they are saved."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.figure import Figure
from matplotlib.text import Text
from PIL import Image

from splateval.errors import InputError
from splateval.present.figures.text import FAMILY, choose_font

WIDTHS = {"single": 3.25, "double": 6.875}  # inches, as in the CVPR template
INK, GRID = "#1b1f27", "#d9dde3"
# Okabe and Ito's palette for colour-blind readers, and more for long lists of methods.
COLOURS = (
    "#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#8c6bb1", "#8a8a8a", "#332288", "#999933",
    "#882255", "#1b1f27",
)  # fmt: skip
MARKERS = "os^Dv<>PhX*"
_DOTS_PER_INCH = 400

_STYLE: Any = {
    "font.family": FAMILY, "text.usetex": False, "pdf.fonttype": 42,
    "image.composite_image": False, "legend.frameon": False,
    "axes.spines.top": False, "axes.spines.right": False, "axes.axisbelow": True, "axes.linewidth": 0.6,
    "axes.titlesize": "medium", "axes.formatter.useoffset": False, "grid.color": GRID, "grid.linewidth": 0.5,
    "lines.linewidth": 1.2, "xtick.major.width": 0.6, "ytick.major.width": 0.6,
    **dict.fromkeys(("text.color", "axes.labelcolor", "axes.edgecolor", "xtick.color", "ytick.color"), INK),
}  # fmt: skip


def colour(place: int) -> str:
    return COLOURS[place % len(COLOURS)]


def marker(place: int) -> str:
    return MARKERS[place % len(MARKERS)]


@contextmanager
def house_style(points: float) -> Iterator[None]:
    """Ignores the user's matplotlibrc, which may ask for TeX or for Type 3 fonts."""
    with matplotlib.rc_context():
        matplotlib.rcdefaults()
        matplotlib.rcParams.update(_STYLE | {"font.size": points})
        yield


def rendered(figure: Figure, form: str) -> bytes:
    """Without a date, so that the same results give the same file."""
    for text in figure.findobj(Text):
        choose_font(text)
    output = io.BytesIO()
    figure.savefig(output, format=form, dpi=_DOTS_PER_INCH, metadata={"CreationDate": None} if form == "pdf" else {})
    return output.getvalue()


def keep_other_images(path: Path) -> None:
    """Renders, ground truth and masks are PNG files too."""
    try:
        with Image.open(path) as image:
            is_figure = str(image.info.get("Software")).startswith("Matplotlib")
    except OSError:
        return
    if not is_figure:
        raise InputError(f"{path} is an image, and not an earlier figure. Write to another file.")
