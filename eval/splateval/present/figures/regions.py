"""Picks the regions of a view that a figure enlarges."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from splateval.images.prepare import Pair
from splateval.pipeline.maps import error_map
from splateval.present.figures.config import Box
from splateval.study.views import displayable

_BOXES = 2
_BOXES_ACROSS = 6  # the shorter side of the image
_CELLS = 8  # across a box; boxes move in steps of one cell
_TEXTURED = 8  # the standard deviation of a cell's grey values from which it counts as fully textured
_BLOWN_OUT = 245


def pick_boxes(pairs: list[Pair], highlighted: int | None, failures: bool) -> list[Box]:
    """Squares away from the border and from each other, in textured parts, where the methods' errors differ most.

    With `highlighted`, where that method beats the best of the others by most, or with `failures`, loses by most.
    """
    height, width = pairs[0].truth.shape[:2]
    cell = min(max(min(height, width) // (_BOXES_ACROSS * _CELLS), 2), height, width)
    span = min(_CELLS, height // cell, width // cell)

    def in_cells(image: np.ndarray) -> np.ndarray:
        down, across = height // cell, width // cell
        return image[: down * cell, : across * cell].reshape(down, cell, across, cell)

    def in_boxes(cells: np.ndarray) -> np.ndarray:
        return sliding_window_view(cells, (span, span)).mean((2, 3))

    truth = displayable(pairs[0].truth, pairs[0].data_range)
    grey = in_cells(truth.mean(2, dtype=np.float32))
    blown_out = (grey >= _BLOWN_OUT).mean((1, 3))
    texture = np.minimum(grey.std((1, 3)) / _TEXTURED, 1) * (1 - blown_out)
    texture += 0.01  # so that the errors decide in an image that has no texture at all
    errors = np.stack([in_boxes(texture * in_cells(error_map(pair)).mean((1, 3))) for pair in pairs])
    weight = in_boxes(texture) ** 2 * (1.01 - in_boxes(blown_out)) ** 4
    interest = _contrast(errors, highlighted, failures) * weight

    margins = [min(span // 2, (places - 1) // 2) for places in interest.shape]
    allowed = np.zeros(interest.shape, bool)
    allowed[margins[0] : len(allowed) - margins[0], margins[1] : allowed.shape[1] - margins[1]] = True
    boxes: list[Box] = []
    while len(boxes) < _BOXES and allowed.any():
        top, left = divmod(int(np.where(allowed, interest, -1).argmax()), interest.shape[1])
        boxes.append((left * cell, top * cell, span * cell, span * cell))
        reach = span * 3 // 2
        allowed[max(top - reach, 0) : top + reach + 1, max(left - reach, 0) : left + reach + 1] = False
    return sorted(boxes)


def _contrast(errors: np.ndarray, highlighted: int | None, failures: bool) -> np.ndarray:
    """How much each box shows of what is asked for. Never negative, and the least contrary box wins over others."""
    if len(errors) == 1:
        return errors[0] + 1e-9
    if highlighted is None:
        return np.ptp(errors, axis=0) + 1e-9
    gain = np.delete(errors, highlighted, 0).min(0) - errors[highlighted]
    gain = -gain if failures else gain
    return np.maximum(gain, 0) + 1e-4 * (gain - gain.min()) + 1e-9
