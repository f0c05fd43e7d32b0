"""The first kernel: projects sixteen Gaussians at a time, and writes a record for each that can be seen."""

import math
from typing import Any, NamedTuple

from splateval.backends.numba.jit import kernel, part
from splateval.backends.numba.lanes import (
    ceil,
    floor,
    less_bits,
    load16,
    log2_bound,
    lowest_bit,
    minimum,
    rounded_product,
    sqrt,
    where_less,
)
from splateval.backends.numba.simd import claim, item, maximum, prefetch, store
from splateval.splats.gaussians import COLOUR, MEAN, OPACITY, ROTATION, SCALE, SH_C0

BLOCK = 4  # pixels along the side of a block, which fills one vector
CELL = 8  # blocks along the side of a cell, whose blocks fill one bit mask
CHUNK = 4096  # Gaussians that a thread takes at once
MIN_ALPHA = 1 / 255

# A record. At (dx, dy) from the centre (U, V), alpha = ALPHA / 2 ** ((ACROSS (dx - SHEAR dy))^2 + (DOWN dy)^2).
# Unlike the usual conic, this form loses no digits on long, thin Gaussians. Alpha counts where the power is below
# REACH, between the blocks LEFT and RIGHT, TOP and BOTTOM. Colours have the background taken off.
U, V, ACROSS, SHEAR, DOWN, ALPHA, RED, GREEN, BLUE, REACH, PEAK, LEFT, RIGHT, TOP, BOTTOM, DEPTH = range(16)
RECORD = 16
SCRATCH = 2 * 16 * RECORD

NO_FILTER, ANTIALIASED, MIP = 0, 1, 2
_HALF_LOG2_E = math.log2(math.e) / 2


class Lens(NamedTuple):
    """A camera's intrinsics and the rules. Pixel i is sampled at i. The slopes bound x/z and y/z in the Jacobian."""

    width: int
    height: int
    fx: float
    fy: float
    cx: float
    cy: float
    slopes: tuple[float, float, float, float]
    near: float
    kernel_size: float
    filter: int
    three_sigma_tiles: bool
    background: tuple[float, float, float]


@part
def _row(table: Any, row: int, at: int) -> Any:
    index = row * table.shape[1] + at
    prefetch(table, index + 64)  # there are too many rows for the hardware to follow
    return load16(table, index)


@part
def _clamp(value: Any, low: Any, high: Any) -> Any:
    return minimum(maximum(value, low), high)


@part
def _camera_axis(pose: Any, axis: int, x: Any, y: Any, z: Any) -> Any:
    """Rounded at every step, so that nearly equal depths sort alike on every CPU."""
    turned = rounded_product(x, pose[axis, 0]) + rounded_product(y, pose[axis, 1]) + rounded_product(z, pose[axis, 2])
    return turned + pose[axis, 3]


@part
def _jacobian_row(pose: Any, axis: int, slope: Any, zoom: Any) -> Any:
    """How one pixel coordinate changes along the world's axes."""
    return (
        (pose[axis, 0] - slope * pose[2, 0]) * zoom,
        (pose[axis, 1] - slope * pose[2, 1]) * zoom,
        (pose[axis, 2] - slope * pose[2, 2]) * zoom,
    )


@part
def _covariance(table: Any, at: int, du: Any, dv: Any) -> Any:
    """xx, xy, yy and the determinant of the projected Gaussian."""
    w, x = _row(table, ROTATION, at), _row(table, ROTATION + 1, at)
    y, z = _row(table, ROTATION + 2, at), _row(table, ROTATION + 3, at)
    two = 2 / maximum(w * w + x * x + y * y + z * z, 1e-24)
    first = 1 - two * (y * y + z * z), two * (x * y + w * z), two * (x * z - w * y)
    second = two * (x * y - w * z), 1 - two * (x * x + z * z), two * (y * z + w * x)
    third = two * (x * z + w * y), two * (y * z - w * x), 1 - two * (x * x + y * y)
    u0, v0 = _on_screen(first, _row(table, SCALE, at), du, dv)
    u1, v1 = _on_screen(second, _row(table, SCALE + 1, at), du, dv)
    u2, v2 = _on_screen(third, _row(table, SCALE + 2, at), du, dv)
    # The determinant as a sum of squares (Cauchy-Binet), since xx yy - xy^2 cancels for needles.
    a, b, c = u0 * v1 - u1 * v0, u0 * v2 - u2 * v0, u1 * v2 - u2 * v1
    return u0 * u0 + u1 * u1 + u2 * u2, u0 * v0 + u1 * v1 + u2 * v2, v0 * v0 + v1 * v1 + v2 * v2, a * a + b * b + c * c


@part
def _on_screen(axis: Any, scale: Any, du: Any, dv: Any) -> Any:
    x, y, z = axis
    return (x * du[0] + y * du[1] + z * du[2]) * scale, (x * dv[0] + y * dv[1] + z * dv[2]) * scale


@part
def _blocks(centre: Any, extent: Any, radius: Any, pixels: int) -> Any:
    """The blocks along one axis that lie within `extent` of the centre, and in the tiles that `radius` touches."""
    start = maximum(floor(ceil(centre - extent) * (1 / BLOCK)), floor((centre - radius) * (1 / 16)) * (16 / BLOCK))
    stop = minimum(floor((centre + extent) * (1 / BLOCK)) + 1, floor((centre + radius + 15) * (1 / 16)) * (16 / BLOCK))
    blocks = (pixels + BLOCK - 1) // BLOCK
    return _clamp(start, 0, blocks), _clamp(stop, 0, blocks)


@part
def _harmonics(basis: Any, x: Any, y: Any, z: Any) -> None:
    """The real spherical harmonics of degrees 1 to 3, in the direction (x, y, z)."""
    shrink = 1 / sqrt(x * x + y * y + z * z)
    x, y, z = x * shrink, y * shrink, z * shrink
    xx, yy, zz = x * x, y * y, z * z
    values = (
        -0.4886025119029199 * y,
        0.4886025119029199 * z,
        -0.4886025119029199 * x,
        1.0925484305920792 * x * y,
        -1.0925484305920792 * y * z,
        0.31539156525252005 * (2 * zz - xx - yy),
        -1.0925484305920792 * x * z,
        0.5462742152960396 * (xx - yy),
        -0.5900435899266435 * y * (3 * xx - yy),
        2.890611442640554 * x * y * z,
        -0.4570457994644658 * y * (4 * zz - xx - yy),
        0.3731763325901154 * z * (2 * zz - 3 * xx - 3 * yy),
        -0.4570457994644658 * x * (4 * zz - xx - yy),
        1.445305721320277 * z * (xx - yy),
        -0.5900435899266435 * x * (xx - 3 * yy),
    )
    for index in range(15):
        store(basis, 16 * index, values[index])


@part
def _shape(fields: Any, table: Any, at: int, pose: Any, lens: Any) -> int:
    """Fills all fields but colour, and returns the bits of the Gaussians that reach a pixel."""
    x, y, z = _row(table, MEAN, at), _row(table, MEAN + 1, at), _row(table, MEAN + 2, at)
    depth = _camera_axis(pose, 2, x, y, z)
    slope_x, slope_y = _camera_axis(pose, 0, x, y, z) / depth, _camera_axis(pose, 1, x, y, z) / depth
    u, v = slope_x * lens.fx + lens.cx, slope_y * lens.fy + lens.cy
    du = _jacobian_row(pose, 0, _clamp(slope_x, lens.slopes[0], lens.slopes[1]), lens.fx / depth)
    dv = _jacobian_row(pose, 1, _clamp(slope_y, lens.slopes[2], lens.slopes[3]), lens.fy / depth)
    xx, xy, yy, sharp = _covariance(table, at, du, dv)
    determinant = sharp + (xx + yy + lens.kernel_size) * lens.kernel_size
    xx, yy = xx + lens.kernel_size, yy + lens.kernel_size

    alpha = _row(table, OPACITY, at)
    if lens.filter == ANTIALIASED:
        alpha = alpha * sqrt(maximum(sharp / determinant, 2.5e-5))
    elif lens.filter == MIP:
        alpha = where_less(sharp, 1e-6, 0, alpha * sqrt(sharp / (determinant + 1e-6) + 1e-6))

    middle = (xx + yy) * 0.5
    radius = ceil(3 * sqrt(middle + sqrt(maximum(middle * middle - determinant, 0.1))))
    if not lens.three_sigma_tiles:
        radius = radius * 2 + 16
    reach = log2_bound(alpha * (1 / MIN_ALPHA))
    width, height = sqrt(xx * reach * (1 / _HALF_LOG2_E)), sqrt(yy * reach * (1 / _HALF_LOG2_E))
    left, right = _blocks(u, width, radius, lens.width)
    top, bottom = _blocks(v, height, radius, lens.height)
    values = (
        (U, u),
        (V, v),
        (ACROSS, sqrt(yy / determinant * _HALF_LOG2_E)),
        (SHEAR, xy / yy),
        (DOWN, sqrt(_HALF_LOG2_E / yy)),
        (ALPHA, alpha),
        (REACH, reach),
        (PEAK, xy / xx * width),  # the dy of the ellipse's rightmost point
        (LEFT, left),
        (RIGHT, right),
        (TOP, top),
        (BOTTOM, bottom),
        (DEPTH, depth),
    )
    for field, value in values:
        store(fields, 16 * field, value)
    finite = less_bits(determinant + u * u + v * v, math.inf)
    in_front = less_bits(lens.near - depth, 0)
    return finite & in_front & less_bits(left, right) & less_bits(top, bottom) & ~less_bits(alpha, MIN_ALPHA)


@part
def _colour(fields: Any, basis: Any, table: Any, at: int, pose: Any, lens: Any) -> None:
    x, y, z = _row(table, MEAN, at), _row(table, MEAN + 1, at), _row(table, MEAN + 2, at)
    _harmonics(basis, x - pose[3, 0], y - pose[3, 1], z - pose[3, 2])
    for channel in range(3):
        value = _row(table, COLOUR + channel, at) * SH_C0
        for index in range((len(table) - COLOUR) // 3 - 1):
            value += load16(basis, 16 * index) * _row(table, COLOUR + 3 + 3 * index + channel, at)
        store(fields, 16 * (RED + channel), maximum(value + 0.5, 0) - lens.background[channel])


@kernel
def project(
    counter: Any, scratch: Any, table: Any, pose: Any, lens: Any, records: Any, depths: Any, spans: Any
) -> None:
    """`pose` is world-to-camera in three rows, and the camera's position in a fourth.

    Records keep the file's order. `spans` gets each one's first and last row of cells, and (0, -1) for unused places.
    """
    fields, basis = scratch, scratch[16 * RECORD :]
    while True:
        start = claim(counter) * CHUNK
        if start >= table.shape[1]:
            return
        place = start
        for at in range(start, min(start + CHUNK, table.shape[1]), 16):
            seen = _shape(fields, table, at, pose, lens)
            if seen:
                _colour(fields, basis, table, at, pose, lens)
            while seen:
                lane = lowest_bit(seen)
                seen &= seen - 1
                for field in range(RECORD):
                    records[place, field] = item(fields, 16 * field + lane)
                depths[place] = item(fields, 16 * DEPTH + lane)
                spans[0, place] = int(item(fields, 16 * TOP + lane)) // CELL
                spans[1, place] = (int(item(fields, 16 * BOTTOM + lane)) - 1) // CELL
                place += 1
        for unused in range(place, start + CHUNK):
            spans[0, unused], spans[1, unused] = 0, -1
