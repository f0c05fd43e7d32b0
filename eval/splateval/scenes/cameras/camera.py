"""A pinhole camera."""

import math
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from splateval.errors import InputError

MAX_SIDE = 32_768
MAX_PIXELS = 250_000_000


@dataclass(frozen=True, kw_only=True, eq=False)
class Camera:
    """In COLMAP's convention: x points right, y down and z forward, and a point p lies at `rotation @ p + translation`.

    Focal lengths and the principal point are in pixels. Without a principal point, the image's centre is used.
    """

    rotation: np.ndarray
    translation: np.ndarray
    width: int
    height: int
    fx: float
    fy: float
    principal_point: tuple[float, float] | None = None
    name: str = ""

    def __post_init__(self) -> None:
        rotation, translation = np.asarray(self.rotation, float), np.asarray(self.translation, float)
        object.__setattr__(self, "rotation", rotation)
        object.__setattr__(self, "translation", translation)
        if rotation.shape != (3, 3) or translation.shape != (3,):
            self._refuse("needs a 3x3 rotation and a translation of 3 numbers")
        if not (np.abs([*rotation.flat, *translation, *(self.principal_point or ())]) < 1e15).all():
            self._refuse("has NaN or infinite values")
        if abs(np.linalg.det(rotation)) < 1e-12:
            self._refuse("has a rotation that cannot be inverted")
        sides = self.width, self.height
        if not all(0 < side <= MAX_SIDE and side == int(side) for side in sides) or math.prod(sides) > MAX_PIXELS:
            self._refuse(f"is {self.width}x{self.height}; the limits are {MAX_SIDE:,} a side and {MAX_PIXELS:,} pixels")
        if not (0 < self.fx < 1e15 and 0 < self.fy < 1e15):
            self._refuse(f"has the focal lengths {self.fx} and {self.fy}, which must be positive")

    def _refuse(self, cause: str) -> None:
        raise InputError(f"the camera {f'of {self.name} ' if self.name else ''}{cause}. Correct it.")

    @classmethod
    def look_at(
        cls,
        position: ArrayLike,
        target: ArrayLike,
        *,
        up: ArrayLike = (0, -1, 0),
        width: int = 800,
        height: int = 600,
        fov: float = 50,
    ) -> "Camera":
        """`fov` is the horizontal field of view in degrees. Most COLMAP worlds have -y up."""
        origin = np.asarray(position, float)
        forward = np.asarray(target, float) - origin
        right = np.cross(forward, np.asarray(up, float))
        if not right.any():
            raise InputError("the camera looks along `up`, or stands on its target. Give another `up` or position.")
        axes = np.array([right, np.cross(forward, right), forward])
        rotation = axes / np.linalg.norm(axes, axis=1, keepdims=True)
        focal = width / 2 / math.tan(math.radians(fov) / 2)
        return cls(rotation=rotation, translation=-rotation @ origin, width=width, height=height, fx=focal, fy=focal)

    @property
    def position(self) -> np.ndarray:
        return -np.linalg.solve(self.rotation, self.translation)

    def resized(self, width: int, height: int) -> "Camera":
        """With the same field of view."""
        x, y = width / self.width, height / self.height
        point = self.principal_point and (self.principal_point[0] * x, self.principal_point[1] * y)
        return replace(self, width=width, height=height, fx=self.fx * x, fy=self.fy * y, principal_point=point)

    def centred(self) -> "Camera":
        """3DGS ignores the principal point."""
        return replace(self, principal_point=None)

    def moved(self, similarity: np.ndarray) -> "Camera":
        """The same view in the world that a 4x4 similarity transform leads to."""
        scale = abs(np.linalg.det(similarity[:3, :3])) ** (1 / 3)
        rotation = self.rotation @ similarity[:3, :3].T / scale
        return replace(self, rotation=rotation, translation=scale * self.translation - rotation @ similarity[:3, 3])
