"""The learned channel weights of LPIPS, from the files of the `lpips` package."""

import hashlib
from importlib import metadata
from pathlib import Path

import numpy as np

from splateval.errors import WeightsError

# A file with this hash has its tensors at these (byte offset, length), so it needs no unpickling.
_FILES = {
    "vgg": (
        "a78928a0af1e5f0fcb1f3b9e8f8c3a2a5a3de244d830ad5c1feddc79b8432868",
        [(6001, 64), (5481, 128), (6265, 256), (3425, 512), (1369, 512)],
    ),
    "alex": (
        "df73285e35b22355a2df87cdb6b70b343713b667eddbda73e1977e0c860835c0",
        [(4721, 64), (1369, 192), (2145, 384), (3689, 256), (4985, 256)],
    ),
    "squeeze": (
        "4a5350f23600cb79923ce65bb07cbf57dca461329894153e05a1346bd531cf76",
        [(6443, 64), (3347, 128), (3867, 256), (4899, 384), (1803, 384), (6707, 512), (8763, 512)],
    ),
}
_REMEDY = "Run `pip install --force-reinstall --no-deps lpips==0.1.4`."


def read_heads(net: str) -> list[np.ndarray]:
    sha256, places = _FILES[net]
    try:
        # By distribution, since a training repository may have a module of its own called lpips.
        path = Path(str(metadata.distribution("lpips").locate_file(f"lpips/weights/v0.1/{net}.pth")))
        data = path.read_bytes()
    except (metadata.PackageNotFoundError, OSError) as error:
        raise WeightsError(f"the lpips package, which holds LPIPS's own weights, is missing. {_REMEDY}") from error
    if hashlib.sha256(data).hexdigest() != sha256:
        raise WeightsError(f"{path} is not the published file. {_REMEDY}")
    return [np.frombuffer(data, "<f4", length, offset).copy() for offset, length in places]
