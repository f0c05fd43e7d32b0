"""The pictures that the viewer shows of one method's view: render, ground truth, maps and the scored region."""

import io
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from msgspec import Struct
from PIL import Image, ImageFilter

from splateval.errors import NotApplicableError
from splateval.images.fingerprints import bytes_hash
from splateval.images.options import Preparation
from splateval.images.prepare import Pair
from splateval.images.views import read_view
from splateval.pipeline.maps import MapMaker
from splateval.present.heatmaps import heatmap_png, png_bytes
from splateval.present.html.options import ImageOptions
from splateval.scores.model import FileRecord, ViewResult
from splateval.scores.signature import Signature
from splateval.study.views import ViewImages, displayable

FOLDER = "splateval-images"
_THUMBNAIL = (360, 360)
_ALTERING_CHUNKS = (b"gAMA", b"iCCP", b"cICP", b"eXIf", b"tRNS", b"acTL")
_MASK_PALETTE = (0, 0, 0, 136, 255, 216, 77, 255, 0, 0, 0, 0)  # RGBA of the outside, the outline and the inside

Box = tuple[int, int, int, int]  # x, y, width, height


class Map(Struct, omit_defaults=True):
    """A file, or the reason why there is none. Without a `box`, it covers the whole image."""

    name: str
    source: str | None = None
    box: Box | None = None
    missing: str | None = None


class Layers(Struct, omit_defaults=True):
    """Files go by their paths in the report. `box` is the scored part, unless that is the whole image."""

    size: tuple[int, int]
    render: str
    thumbnail: str
    maps: list[Map]
    gt: str | None = None
    box: Box | None = None
    mask: str | None = None

    def files(self) -> set[str]:
        sources = [self.render, self.thumbnail, self.gt, self.mask, *(own.source for own in self.maps)]
        return {source for source in sources if source}


class Files(dict[str, bytes]):
    """Files are named by their content, so that shared ground truth is stored once."""

    def add(self, content: bytes, suffix: str = "png") -> str:
        path = f"{FOLDER}/{bytes_hash(content)}.{suffix}"
        self[path] = content
        return path


class LayerMaker:
    """Any number of threads may use one. `views` is about how many will come."""

    def __init__(self, options: ImageOptions, views: int) -> None:
        self._makers = {kind: MapMaker([kind], options.weights, views) for kind in options.maps}

    def make(self, images: ViewImages, signatures: Sequence[Signature], with_maps: bool) -> tuple[Layers, Files]:
        """The images as they were saved, and maps of them as they were scored."""
        scene, view = images
        saved, files = images.load(), Files()
        render = Image.fromarray(displayable(saved.render, saved.data_range))
        source = files.add(_lossless(scene, view, view.render, render))
        layers = Layers(render.size, source, files.add(_thumbnail(render), "jpg"), [])
        steps = signatures[0].preparation if signatures else ()
        scored = read_view(scene, view, Preparation.from_steps(steps)) if steps else saved
        layers.box = _box(scored, scored.render, render.size)
        if scored.mask is not None:
            layers.mask = files.add(_mask_outline(scored.mask))
        makers = self._makers if with_maps else {}
        if not view.gt:
            layers.maps = [Map(kind, missing="A map needs a ground truth.") for kind in makers]
            return layers, files
        layers.gt = files.add(
            _lossless(scene, view, view.gt, Image.fromarray(displayable(saved.truth, saved.data_range)))
        )
        for kind, maker in makers.items():
            try:
                values = maker.maps(scored, signatures)[kind]
            except NotApplicableError as error:
                layers.maps.append(Map(kind, missing=f"There is no {kind.upper()} map: {error}"))
            else:
                layers.maps.append(Map(kind, files.add(heatmap_png(values, kind)), _box(scored, values, render.size)))
        return layers, files


def _box(scored: Pair, values: np.ndarray, size: tuple[int, int]) -> Box | None:
    """Where `values` lie in the saved image. A map over complete windows lacks a margin of the scored part."""
    height, width = values.shape[:2]
    if (width, height) == size:
        return None
    left, top = scored.corner
    return left + (scored.render.shape[1] - width) // 2, top + (len(scored.render) - height) // 2, width, height


def _lossless(scene: Path, view: ViewResult, file: FileRecord | None, image: Image.Image) -> bytes:
    """The file itself, if it is a PNG that a browser shows just as it was scored."""
    if file and not file.member and not view.panels and view.frame is None and file.path.lower().endswith(".png"):
        data = (scene / file.path).read_bytes()
        plain_header = b"IHDR" + image.width.to_bytes(4, "big") + image.height.to_bytes(4, "big") + b"\x08\x02"
        chunks = data[: data.find(b"IDAT")]
        if data[12:26] == plain_header and not any(name in chunks for name in _ALTERING_CHUNKS):
            return data
    return png_bytes(image)


def _thumbnail(image: Image.Image) -> bytes:
    small, output = image.copy(), io.BytesIO()
    small.thumbnail(_THUMBNAIL, Image.Resampling.BILINEAR)
    small.save(output, "JPEG", quality=80)
    return output.getvalue()


def _mask_outline(mask: np.ndarray) -> bytes:
    """The line runs just outside the mask, so that it hides no scored pixel."""
    inside = (mask >= 0.5).astype(np.uint8)
    width = 1 + max(mask.shape) // 1000
    grown = np.asarray(Image.fromarray(inside).filter(ImageFilter.MaxFilter(2 * width + 1)))
    image = Image.fromarray(grown + inside)
    image.putpalette(_MASK_PALETTE, "RGBA")
    return png_bytes(image)
