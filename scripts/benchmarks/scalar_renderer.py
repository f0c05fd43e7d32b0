"""The baseline of the rendering suite: the 3DGS formulas as plain scalar numba, with tile lists, on every core."""

import math

import numba
import numpy as np

TILE = 16


@numba.njit(cache=True)
def _colour(sh, channel, x, y, z):
    xx, yy, zz = x * x, y * y, z * z
    basis = (
        0.28209479177387814,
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
    value = 0.5
    for index in range(len(sh)):
        value += basis[index] * sh[index, channel]
    return max(0.0, value)


@numba.njit(parallel=True, cache=True)
def _project(means, scales, rotations, opacities, sh, pose, position, width, height, fx, fy):
    """For each Gaussian: u, v, the conic, opacity and colour; its depth; and its rectangle of tiles."""
    splats, depths = np.empty((len(means), 9), np.float32), np.empty(len(means), np.float32)
    tiles = np.zeros((len(means), 4), np.int32)
    columns, rows = -(-width // TILE), -(-height // TILE)
    for i in numba.prange(len(means)):
        px, py, pz = means[i, 0], means[i, 1], means[i, 2]
        depths[i] = depth = pose[2, 0] * px + pose[2, 1] * py + pose[2, 2] * pz + pose[2, 3]
        if depth <= 0.2:
            continue
        a = (pose[0, 0] * px + pose[0, 1] * py + pose[0, 2] * pz + pose[0, 3]) / depth
        b = (pose[1, 0] * px + pose[1, 1] * py + pose[1, 2] * pz + pose[1, 3]) / depth
        u, v = fx * a + (width - 1) / 2, fy * b + (height - 1) / 2
        a = min(max(a, -0.65 * width / fx), 0.65 * width / fx)
        b = min(max(b, -0.65 * height / fy), 0.65 * height / fy)
        w, x, y, z = rotations[i, 0], rotations[i, 1], rotations[i, 2], rotations[i, 3]
        two = 2 / (w * w + x * x + y * y + z * z)
        axes = (
            (1 - two * (y * y + z * z), two * (x * y + w * z), two * (x * z - w * y)),
            (two * (x * y - w * z), 1 - two * (x * x + z * z), two * (y * z + w * x)),
            (two * (x * z + w * y), two * (y * z - w * x), 1 - two * (x * x + y * y)),
        )
        xx, xy, yy = 0.3, 0.0, 0.3
        for axis in range(3):
            du = dv = 0.0
            for k in range(3):
                du += fx / depth * (pose[0, k] - a * pose[2, k]) * axes[axis][k] * scales[i, axis]
                dv += fy / depth * (pose[1, k] - b * pose[2, k]) * axes[axis][k] * scales[i, axis]
            xx, xy, yy = xx + du * du, xy + du * dv, yy + dv * dv
        det, middle = xx * yy - xy * xy, (xx + yy) / 2
        radius = math.ceil(3 * math.sqrt(middle + math.sqrt(max(0.1, middle * middle - det))))
        left, right = min(max(int((u - radius) / TILE), 0), columns), min(int((u + radius + 15) / TILE), columns)
        top, bottom = min(max(int((v - radius) / TILE), 0), rows), min(int((v + radius + 15) / TILE), rows)
        if left >= right or top >= bottom:
            continue
        tiles[i, 0], tiles[i, 1], tiles[i, 2], tiles[i, 3] = left, right, top, bottom
        splats[i, 0], splats[i, 1], splats[i, 5] = u, v, opacities[i]
        splats[i, 2], splats[i, 3], splats[i, 4] = yy / det, -xy / det, xx / det
        dx, dy, dz = px - position[0], py - position[1], pz - position[2]
        length = math.sqrt(dx * dx + dy * dy + dz * dz)
        for channel in range(3):
            splats[i, 6 + channel] = _colour(sh[i], channel, dx / length, dy / length, dz / length)
    return splats, depths, tiles


@numba.njit(cache=True)
def _tile_lists(tiles, columns, rows):
    starts = np.zeros(columns * rows + 1, np.int64)
    for left, right, top, bottom in tiles:
        for row in range(top, bottom):
            for column in range(left, right):
                starts[row * columns + column + 1] += 1
    starts = np.cumsum(starts)
    members, places = np.empty(starts[-1], np.int32), starts.copy()
    for index, (left, right, top, bottom) in enumerate(tiles):
        for row in range(top, bottom):
            for column in range(left, right):
                members[places[row * columns + column]] = index
                places[row * columns + column] += 1
    return starts, members


@numba.njit(parallel=True, cache=True)
def _blend(splats, starts, members, order, width, height):
    image, columns, one = np.zeros((height, width, 3), np.float32), -(-width // TILE), np.float32(1)
    for task in numba.prange(len(order)):
        tile = order[task]
        own = splats[members[starts[tile] : starts[tile + 1]]]
        for y in range(tile // columns * TILE, min(tile // columns * TILE + TILE, height)):
            for x in range(tile % columns * TILE, min(tile % columns * TILE + TILE, width)):
                left = one
                for i in range(len(own)):
                    dx, dy = own[i, 0] - np.float32(x), own[i, 1] - np.float32(y)
                    power = np.float32(-0.5) * (own[i, 2] * dx * dx + own[i, 4] * dy * dy) - own[i, 3] * dx * dy
                    if power > 0:
                        continue
                    alpha = min(np.float32(0.99), own[i, 5] * math.exp(power))
                    if alpha < np.float32(1 / 255):
                        continue
                    if left * (one - alpha) < np.float32(1e-4):
                        break
                    for channel in range(3):
                        image[y, x, channel] += own[i, 6 + channel] * alpha * left
                    left *= one - alpha
    return image


def render(arrays, camera):
    """On black. `arrays` are the means, scales, rotations, opacities and harmonics, with a row for each Gaussian."""
    pose = np.column_stack([camera.rotation, camera.translation]).astype(np.float32)
    width, height = camera.width, camera.height
    splats, depths, tiles = _project(*arrays, pose, camera.position, width, height, camera.fx, camera.fy)
    seen = np.flatnonzero(tiles[:, 1])
    seen = seen[np.argsort(depths[seen], kind="stable")]
    starts, members = _tile_lists(tiles[seen], -(-width // TILE), -(-height // TILE))
    order = np.random.default_rng(0).permutation(len(starts) - 1)  # so that the cores get equal shares
    return _blend(splats[seen], starts, members, order, width, height)
