"""Renders Gaussians on the CPU, with the pixels of the 3DGS rasteriser."""

import numpy as np

from splateval.backends.numba.pool import ThreadPool
from splateval.backends.numba.simd import aligned_zeros
from splateval.machine import usable_cores
from splateval.scenes.cameras.camera import Camera
from splateval.scenes.cameras.dataset import DatasetView
from splateval.splats import blending, projection
from splateval.splats.gaussians import Gaussians
from splateval.splats.record import Settings
from splateval.splats.rules import Rules

_FILTERS = {"none": projection.NO_FILTER, "antialiased": projection.ANTIALIASED, "mip": projection.MIP}


class Rasterizer:
    """Keeps its threads and buffers from one view to the next. Use it from one thread at a time."""

    def __init__(self, gaussians: Gaussians, threads: int | None = None) -> None:
        self.gaussians = gaussians
        self._pool = ThreadPool(threads or usable_cores())
        self._chunks = -(-gaussians.table.shape[1] // projection.CHUNK)
        places = self._chunks * projection.CHUNK
        self._records = aligned_zeros(places, projection.RECORD)
        self._depths = aligned_zeros(places)
        self._spans = aligned_zeros(2, places, dtype=np.int16)

    def render(self, camera: Camera, rules: Rules) -> np.ndarray:
        """(height, width, 3) in float32. Bright colours can exceed 1."""
        pose, lens = _pose(camera), _lens(camera, rules)
        self._pool.run(
            projection.project, self.gaussians.table, pose, lens, self._records, self._depths, self._spans,
            scratch=projection.SCRATCH, tasks=self._chunks,
        )  # fmt: skip
        image = np.empty((camera.height, camera.width, 3), np.float32)
        columns, rows = -(-camera.width // blending.SIDE), -(-camera.height // blending.SIDE)
        self._pool.run(
            blending.blend, self._records, self._depths.view(np.int32), self._spans, lens.background,
            np.float32(rules.max_alpha), image, scratch=columns * blending.CELL_STATE, tasks=rows,
        )  # fmt: skip
        return image

    def render_view(self, view: DatasetView, settings: Settings) -> np.ndarray:
        """Floats, which `view.finish` turns into bytes."""
        camera = view.camera if settings.rules.principal_point else view.camera.centred()
        if settings.trainer or settings.negated_axes:
            camera = camera.moved(np.array(settings.transform))
        return self.render(camera, settings.rules)


def _pose(camera: Camera) -> np.ndarray:
    pose = np.zeros((4, 4), np.float32)
    pose[:3, :3], pose[:3, 3], pose[3, :3] = camera.rotation, camera.translation, camera.position
    return pose


def _lens(camera: Camera, rules: Rules) -> projection.Lens:
    width, height, fx, fy = int(camera.width), int(camera.height), float(camera.fx), float(camera.fy)
    cx, cy = map(float, camera.principal_point or (width / 2, height / 2))
    margin_x, margin_y = 0.15 * width, 0.15 * height
    red, green, blue = map(float, rules.background)
    return projection.Lens(
        width=width,
        height=height,
        fx=fx,
        fy=fy,
        cx=cx - 0.5,
        cy=cy - 0.5,
        slopes=(
            -(cx + margin_x) / fx,
            (width - cx + margin_x) / fx,
            -(cy + margin_y) / fy,
            (height - cy + margin_y) / fy,
        ),
        near=float(rules.near),
        kernel_size=float(rules.kernel_size),
        filter=_FILTERS[rules.filter],
        three_sigma_tiles=rules.three_sigma_tiles,
        background=(red, green, blue),
    )
