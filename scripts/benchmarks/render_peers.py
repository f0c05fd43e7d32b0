"""Other renderers that run on a CPU. Each is timed if it is installed, and neither is a dependency.

pip install metal-gauss "gausscam[webgpu]". gausscam also needs a software Vulkan driver newer than Debian 12's,
such as conda-forge's mesa-lavapipe, named in VK_ICD_FILENAMES.
"""

import math
from collections.abc import Callable
from importlib.util import find_spec

import numpy as np


def peer(name: str, arrays, camera) -> dict[str, Callable[[], np.ndarray]]:
    """Empty if it is not installed. `arrays` are the means, scales, rotations, opacities and harmonics."""
    make = {"gausscam": _gausscam, "metal_gauss": _metal_gauss}[name]
    return {name: make(*arrays, camera)} if find_spec(name) else {}


def _gausscam(means, scales, rotations, opacities, sh, camera):
    """Compute shaders on llvmpipe. It uses only the constant harmonic, so it does less than the others."""
    from gausscam.backends.webgpu import Pipeline

    scene = {
        "xyz": means,
        "rot": rotations / np.linalg.norm(rotations, axis=1, keepdims=True),
        "scale": scales,
        "opacity": opacities,
        "sh": np.ascontiguousarray(sh[:, 0]),
        "slots": np.zeros(0, np.int32),
        "W": camera.width,
        "H": camera.height,
        "fovy": np.float32(math.degrees(2 * math.atan(camera.height / 2 / camera.fy))),
        "cam_pos": camera.position.astype(np.float32)[None],
        "cam_xmat": (camera.rotation.T * [1, -1, -1]).astype(np.float32)[None],
    }
    pipeline = Pipeline(scene, "llvmpipe", variant="optcol")
    return lambda: pipeline.unpack(*pipeline.render_frame())[0][0] / 255


def _metal_gauss(means, scales, rotations, opacities, sh, camera):
    """Its tiled renderer in plain torch."""
    import torch
    from metal_gauss.torch_ref import render

    degree = math.isqrt(sh.shape[1]) - 1
    intrinsics = [[camera.fx, 0, camera.width / 2], [0, camera.fy, camera.height / 2], [0, 0, 1]]
    pose = np.vstack([np.column_stack([camera.rotation, camera.translation]), [0, 0, 0, 1]])
    tensors = [
        torch.tensor(a, dtype=torch.float32) for a in (means, rotations, scales, opacities, sh, intrinsics, pose)
    ]
    return torch.no_grad()(lambda: render(*tensors, camera.width, camera.height, degree, near=0.2)[0].numpy())
