"""Rows of views, columns of methods and ground truth, with the same boxes enlarged under each."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Normalize
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle
from matplotlib.text import Text

from splateval.errors import InputError
from splateval.images.prepare import Pair
from splateval.pipeline.maps import error_map
from splateval.present import heatmaps
from splateval.present.figures.config import Box
from splateval.present.figures.page import LINE, Page
from splateval.present.figures.picking import Row
from splateval.present.figures.text import choose_font
from splateval.scores.numbers import printed
from splateval.study.model import Quantity
from splateval.study.views import displayable

_BOX_COLOURS = ("#ff3b30", "#ffd60a", "#32d7ff", "#5cff5c")
_GAP, _LINE, _MARGIN = 0.03, 0.15, 0.16  # inches: between pictures, of a line of text, left of the rows
_INSET_PIXELS = 320  # enlarged beforehand, since PDF viewers smooth small images


class _Sheet:
    """Places things in inches from the top left, before the figure's height is known."""

    def __init__(self, width: float, form: str) -> None:
        self.figure = Figure((width, 1))
        self._form = form
        self._boxes: list[tuple[Axes, tuple[float, float, float, float]]] = []
        self._texts: list[tuple[Text, float, float]] = []

    def axes(self, *place: float) -> Axes:
        axes = self.figure.add_axes((0, 0, 1, 1))
        self._boxes.append((axes, place))  # type: ignore[arg-type]
        return axes

    def picture(self, pixels: np.ndarray, left: float, top: float, width: float, sharp: bool = False) -> Axes:
        axes = self.axes(left, top, width, width * len(pixels) / pixels.shape[1])
        # "none" embeds the pixels in a PDF as they are.
        axes.imshow(pixels, interpolation="none" if sharp or self._form == "pdf" else "antialiased", aspect="auto")
        axes.set_axis_off()
        return axes

    def text(self, words: str, x: float, y: float, room: float, **style: Any) -> None:
        """Centred, and shrunk if it is longer than `room`."""
        text = self.figure.text(0, 0, words, ha="center", va="center", **style)
        choose_font(text)
        length = max(text.get_window_extent().size) / self.figure.dpi
        if length > room:
            text.set_fontsize(float(text.get_fontsize()) * 0.96 * room / length)
        self._texts.append((text, x, y))

    def finish(self, height: float) -> Figure:
        width = self.figure.get_figwidth()
        self.figure.set_figheight(height)
        for axes, (left, top, w, h) in self._boxes:
            axes.set_position((left / width, 1 - (top + h) / height, w / width, h / height))
        for text, x, y in self._texts:
            text.set_position((x / width, 1 - y / height))
        return self.figure


def _frame(axes: Axes, box: Box, colour: str) -> None:
    x, y, width, height = box
    axes.add_patch(Rectangle((x - 0.5, y - 0.5), width, height, fill=False, edgecolor=colour, lw=0.8, clip_on=False))


def _cell(sheet: _Sheet, pixels: np.ndarray, boxes: list[Box], left: float, top: float, width: float) -> float:
    """A picture above its insets, which share one height. Returns the bottom edge."""
    axes = sheet.picture(pixels, left, top, width)
    top += width * len(pixels) / pixels.shape[1] + _GAP
    if not boxes:
        return top
    height = min((width - _GAP * len(boxes)) / sum(box[2] / box[3] for box in boxes), width)
    left += _GAP / 2
    for box, colour in zip(boxes, _BOX_COLOURS, strict=False):
        x, y, w, h = box
        factor = max(_INSET_PIXELS // max(w, h), 1)
        inset = pixels[y : y + h, x : x + w].repeat(factor, 0).repeat(factor, 1)
        _frame(axes, box, colour)
        _frame(sheet.picture(inset, left, top, height * w / h, sharp=True), (0, 0, w * factor, h * factor), colour)
        left += height * w / h + _GAP
    return top + height + _GAP


def _error_picture(pair: Pair) -> np.ndarray:
    return heatmaps.palette()[heatmaps.levels(error_map(pair), "error")]


def _colour_bar(sheet: _Sheet, left: float, top: float, width: float, height: float) -> None:
    scale = heatmaps.SCALES["error"]
    axes = sheet.axes(left + 0.12 * width, top + height / 2 - 0.03, 0.76 * width, 0.06)
    colours = ScalarMappable(Normalize(scale.good, scale.bad), heatmaps.COLOURS)
    bar = sheet.figure.colorbar(colours, axes, orientation="horizontal", ticks=[scale.good, scale.bad], format="%g")
    bar.ax.tick_params(labelsize="small", length=2, pad=1)
    sheet.text(scale.label, left + width / 2, top + height / 2 - 0.11, width, size="small")


def comparison(page: Page, rows: list[Row], form: str) -> Figure:
    """The scores under each image carry the marks of that method on that scene."""
    metrics = [quantity for quantity in page.study.quantities if not quantity.is_cost]
    sheet = _Sheet(page.width, form)
    headings = [page.label(method.label, method.latex) for method in page.study.methods]
    with_truth = all(row.has_truth for row in rows) and not page.config.no_gt
    if with_truth:
        headings.append("Ground truth")
    elif page.config.error_maps:
        raise InputError("error maps need the column of the ground truth. Leave out --error-maps.")
    pitch = (page.width - _MARGIN) / len(headings)
    width, lefts = pitch - _GAP, [_MARGIN + place * pitch for place in range(len(headings))]
    for heading, left in zip(headings, lefts, strict=True):
        sheet.text(heading, left + width / 2, _LINE / 2, width)
    top, names = _LINE + _GAP, " / ".join(page.label(quantity.label, quantity.latex) for quantity in metrics)
    for row in rows:
        images = [displayable(pair.render, pair.data_range) for pair in row.pairs]
        if with_truth:
            images.append(displayable(row.pairs[0].truth, row.pairs[0].data_range))
        bottom = max(_cell(sheet, i, row.config.boxes or [], x, top, width) for i, x in zip(images, lefts, strict=True))
        label = page.label(row.config.label or row.config.scene, row.config.latex)
        sheet.text(label, _MARGIN / 2 - 0.01, (top + bottom) / 2, bottom - top, rotation=90)
        if page.config.error_maps:
            for pair, left in zip(row.pairs, lefts, strict=False):
                end = _cell(sheet, _error_picture(pair), [], left, bottom, width)
            _colour_bar(sheet, lefts[-1], bottom, width, end - bottom)
            bottom = end
        of_scene = page.of_scenes([row.scene])
        captions = [_scores(row, place, metrics) + of_scene.marks([place]) for place in range(len(row.pairs))]
        for caption, left in zip([*captions, names], lefts, strict=False):
            sheet.text(caption, left + width / 2, bottom + _LINE / 2 - 0.02, width, size="small")
        top = bottom + _LINE
    lines = [] if with_truth else [f"Under each image: {names}"]
    for line in [*lines, *page.of_scenes([row.scene for row in rows]).footnote()]:
        sheet.text(line, page.width / 2, top + LINE / 2, page.width, size="small")
        top += LINE
    return sheet.finish(top)


def _scores(row: Row, method: int, metrics: list[Quantity]) -> str:
    values = [row.views.scores(method, quantity.key).get(str(row.config.view)) for quantity in metrics]
    return " / ".join(
        "\u2013" if value is None else printed(value / quantity.info.scale, quantity.info.decimals)
        for value, quantity in zip(values, metrics, strict=True)
    )
