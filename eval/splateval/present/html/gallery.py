"""The images and maps of a report, within a budget."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from splateval.errors import ImageError, NotApplicableError
from splateval.files import write_atomically
from splateval.images.fingerprints import bytes_hash
from splateval.machine import usable_cores
from splateval.pipeline.maps import MapMaker
from splateval.present.heatmaps import heatmap_png, png_bytes
from splateval.present.html.options import ImageOptions
from splateval.present.html.view_selection import Pick
from splateval.study.model import Study
from splateval.study.views import SceneViews, ViewImages, displayable

FOLDER = "splateval-images"
_ALTERING_CHUNKS = (b"gAMA", b"iCCP", b"cICP", b"eXIf", b"tRNS")


class Gallery:
    """`views` maps (scene, view) to the reason for its choice and, for each method, the size and the files."""

    def __init__(self, folder: Path, study: Study, options: ImageOptions) -> None:
        self.views: dict[tuple[int, str], dict[str, Any]] = {}
        self.bytes = 0
        self._folder, self._study, self._options = folder / FOLDER, study, options
        self._written: set[str] = set()

    def fill(self, scenes: list[SceneViews], picks: list[Pick]) -> None:
        wanted = [(pick, shots) for pick in picks if (shots := scenes[pick.scene].shots(pick.view))]
        kinds = ["error", "ssim", "lpips"] if self._options.lpips_maps else ["error", "ssim"]
        self._maps = MapMaker(kinds, self._options.weights, sum(len(shots) for _, shots in wanted))
        with ThreadPoolExecutor(min(usable_cores(), 8)) as pool:
            for pick, shots in wanted:
                if self.bytes + sum(map(_least_bytes, shots.values())) <= self._options.budget:
                    try:
                        self._add(pick, dict(zip(shots, pool.map(self._layers, shots.values()), strict=True)))
                    except ImageError as error:
                        self._study.fail(str(error))
        if len(self.views) < len(wanted) and not self._study.errors:
            self._study.note(
                f"the budget of {self._options.budget / 1e6:g} MB holds images of {len(self.views)} of the"
                f" {len(wanted)} chosen views. `report` takes more with --budget or --all-views."
            )

    def remove_leftovers(self) -> None:
        """Of an earlier report in the same folder."""
        for path in self._folder.glob("[0-9a-f]" * 32 + ".png"):
            if path.name not in self._written:
                path.unlink()

    def _add(self, pick: Pick, found: dict[int, tuple[tuple[int, ...], dict[str, bytes]]]) -> None:
        """Files are named by their content, so shared ground truth is stored once."""
        files: dict[str, bytes] = {}
        methods = {}
        for method, (size, layers) in found.items():
            names = {layer: f"{bytes_hash(data)}.png" for layer, data in layers.items()}
            files |= {name: layers[layer] for layer, name in names.items() if name not in self._written}
            methods[method] = {"size": size, **{layer: f"{FOLDER}/{name}" for layer, name in names.items()}}
        if (total := self.bytes + sum(map(len, files.values()))) <= self._options.budget:
            write_atomically({self._folder / name: data for name, data in files.items()})
            self._written |= files.keys()
            self.bytes = total
            self.views[pick.scene, pick.view] = {"reason": pick.reason, "methods": methods}

    def _layers(self, shot: ViewImages) -> tuple[tuple[int, ...], dict[str, bytes]]:
        pair = shot.load()
        try:
            values = self._maps.maps(pair, [])
        except NotApplicableError as error:
            self._study.note(f"no LPIPS maps: {error}")
            values = MapMaker(["error", "ssim"]).maps(pair, [])
        assert shot.view.render and shot.view.gt
        sides = {"render": (shot.view.render, pair.render), "gt": (shot.view.gt, pair.truth)}
        layers = {side: _lossless(shot.scene / f.path, image, pair.data_range) for side, (f, image) in sides.items()}
        return pair.truth.shape[1::-1], layers | {kind: heatmap_png(found, kind) for kind, found in values.items()}


def _least_bytes(shot: ViewImages) -> int:
    """Spares the work on a view that cannot fit. Other formats may shrink when they become PNG."""
    render = shot.view.render
    return render.bytes // 2 if render and render.path.lower().endswith(".png") else 1


def _lossless(path: Path, image: np.ndarray, data_range: float) -> bytes:
    """The file itself, if it is a PNG that a browser shows just as it was scored."""
    data = path.read_bytes()
    plain_header = b"IHDR" + image.shape[1].to_bytes(4, "big") + len(image).to_bytes(4, "big") + b"\x08\x02"
    chunks = data[: data.find(b"IDAT")]
    if data[12:26] == plain_header and not any(name in chunks for name in _ALTERING_CHUNKS):
        return data
    return png_bytes(Image.fromarray(displayable(image, data_range)))
