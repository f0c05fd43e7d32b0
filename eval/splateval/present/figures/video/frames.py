"""Lays a clip's pictures out as frames: side by side, or under a moving wipe."""

import math
from collections.abc import Iterator
from fractions import Fraction
from functools import lru_cache
from itertools import pairwise

import numpy as np
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.figure import Figure
from PIL import Image, ImageOps

from splateval.present.figures.text import choose_font
from splateval.present.figures.video.clips import Clip, Moment

_LARGEST = (3840, 2160)  # the largest frame that all players decode
_LEAST_SIDE = 360  # smaller pictures are enlarged by a whole factor, so that their labels can be read
_STILL_RATE = {"side": 1, "wipe": 0.5}  # views a second
_LEAST_FRAME_RATE = {"side": 10, "wipe": 24}  # players stutter below the first, and a wipe below the second
_SWEEP_SECONDS = 3


class Frames:
    """`size` is even, as 4:2:0 chroma needs. `rate` is in frames a second, and a moment lasts `repeats` frames."""

    def __init__(self, clip: Clip, layout: str, moments_per_second: float | None) -> None:
        self._clip, self._is_wipe = clip, layout == "wipe" and len(clip.labels) > 1
        pace = moments_per_second or clip.rate or _STILL_RATE[layout]
        self.repeats = math.ceil(_LEAST_FRAME_RATE[layout] / pace - 0.01)
        self.rate = Fraction(pace).limit_denominator(1001) * self.repeats
        panels = 1 if self._is_wipe else len(clip.labels)
        self._across = _panels_across(panels, *clip.size)
        down, (width, height) = math.ceil(panels / self._across), clip.size
        room = _LARGEST[0] / (self._across * width), (_LARGEST[1] - 60 * len(clip.footnote)) / (down * height)
        scale = min(math.ceil(_LEAST_SIDE / max(width, height)), *room)
        self._panel = max(1, int(width * scale + 1e-6)), max(1, int(height * scale + 1e-6))
        self._font = max(12, round(math.sqrt(math.prod(self._panel)) / 34))
        self._line = min(60, round(1.5 * self._font))
        self._bottom = down * self._panel[1]
        sides = self._across * self._panel[0], self._bottom + self._line * len(clip.footnote)
        self.size = sides[0] + sides[0] % 2, sides[1] + sides[1] % 2
        self._figure = Figure(dpi=72)
        self._text = lru_cache(64)(self._draw_text)

    def of(self, moment: Moment, number: int) -> Iterator[tuple[Image.Image, int]]:
        """The frames of the clip's `number`th moment, each with how often it is shown."""
        pictures = [self._fitted(image) for image in moment.images]
        if not self._is_wipe:
            yield self._side_by_side(pictures, moment.captions), self.repeats
            return
        is_still = self.repeats >= self.rate  # then the wipe crosses each view once
        sweep = self.repeats if is_still else min(_SWEEP_SECONDS * float(self.rate), self._clip.count * self.repeats)
        for frame in range(number * self.repeats, (number + 1) * self.repeats):
            yield self._wipe(pictures, moment.captions, -math.cos(math.pi * (frame + 0.5) / sweep)), 1

    def _fitted(self, image: np.ndarray) -> Image.Image:
        picture = Image.fromarray(image)
        if picture.size == self._panel:
            return picture
        is_enlarged = picture.width < self._panel[0] and self._panel[0] % picture.width == 0
        return ImageOps.pad(picture, self._panel, Image.Resampling.NEAREST if is_enlarged else Image.Resampling.LANCZOS)

    def _blank(self) -> Image.Image:
        frame = Image.new("RGB", self.size)
        for place, line in enumerate(self._clip.footnote):
            text = self._text(line, self._line // 2, self.size[0])
            frame.paste(text, (0, self._bottom + place * self._line), text)
        return frame

    def _side_by_side(self, pictures: list[Image.Image], captions: list[str]) -> Image.Image:
        frame, (width, height) = self._blank(), self._panel
        for place, picture in enumerate(pictures):
            row, column = divmod(place, self._across)
            self._annotate(picture, self._clip.labels[place], captions[place], 0, width)
            frame.paste(picture, (column * width, row * height))
        return frame

    def _wipe(self, pictures: list[Image.Image], captions: list[str], swing: float) -> Image.Image:
        """Each picture has a strip. The borders between them move together as `swing` goes from -1 to 1."""
        frame, (width, height), count = self._blank(), self._panel, len(pictures)
        borders = [0, *(round(width * (place + 0.8 * swing) / count) for place in range(1, count)), width]
        for place, (left, right) in enumerate(pairwise(borders)):
            strip = pictures[place].crop((left, 0, right, height))
            self._annotate(strip, self._clip.labels[place], captions[place], place / (count - 1), width // count)
            frame.paste(strip, (left, 0))
        thickness = max(1, width // 800)
        for border in borders[1:-1]:
            frame.paste("white", (border - thickness, 0, border + thickness, height))
        return frame

    def _annotate(self, picture: Image.Image, label: str, caption: str, alignment: float, room: int) -> None:
        """The label at the top and the caption at the bottom, from flush left at `alignment` 0 to flush right at 1."""
        margin = self._font // 2
        for words, size, is_top in ((label, self._font, True), (caption, self._font * 4 // 5, False)):
            if words:
                text = self._text(words, size, room - 2 * margin)
                x = margin + round(alignment * (picture.width - text.width - 2 * margin))
                picture.paste(text, (x, margin if is_top else picture.height - margin - text.height), text)

    def _draw_text(self, words: str, size: float, room: int) -> Image.Image:
        """White on translucent black, and shrunk if it is wider than `room`. Matplotlib sets it, for math and fonts."""
        text = self._figure.text(0, 0, words, size=size, color="white", transform=None, ha="center", va="baseline")
        choose_font(text)
        length = text.get_window_extent(RendererAgg(1, 1, 72)).width + 0.7 * size
        shrink = min(1, max(room, 1) / length)
        width, height = math.ceil(length * shrink), math.ceil(1.5 * size * shrink)
        text.set(size=size * shrink, position=(width / 2, 0.28 * height))
        renderer = RendererAgg(width, height, 72)
        text.draw(renderer)
        text.remove()
        letters = Image.fromarray(np.asarray(renderer.buffer_rgba()))
        return Image.alpha_composite(Image.new("RGBA", letters.size, (0, 0, 0, 150)), letters)


def _panels_across(count: int, width: int, height: int) -> int:
    """Up to three lie in one row. More make the grid that is closest to a screen's shape."""
    if count <= 3:
        return count
    shapes = {across: across * width / (math.ceil(count / across) * height) for across in range(1, count + 1)}
    return min(shapes, key=lambda across: abs(math.log(shapes[across] * 9 / 16)) + 0.2 * (-count % across))
