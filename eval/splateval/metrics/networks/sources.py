"""Finds weight files, downloads them if they are nowhere on disk, and verifies them."""

import hashlib
import os
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import safetensors.numpy

from splateval.errors import StorageError, WeightsError
from splateval.files import write_atomically
from splateval.machine import cache_folder

Tensors = dict[str, np.ndarray]

_OFFLINE = "Run `splateval weights --dir DIR{}` where there is a network, then pass --weights DIR."


@dataclass(frozen=True)
class PublishedFile:
    """By torch's convention, the file's name ends in the start of its SHA-256."""

    net: str
    url: str

    @property
    def name(self) -> str:
        return self.url.rpartition("/")[2]

    @property
    def hash_prefix(self) -> str:
        return Path(self.name).stem.rpartition("-")[2]

    @property
    def remedy(self) -> str:
        return _OFFLINE.format("" if self.net == "vgg" else f" --nets {self.net}")

    def in_torch_cache(self) -> Path:
        """Where torch.hub keeps it, worked out without importing torch."""
        home = os.environ.get("TORCH_HOME") or Path(os.environ.get("XDG_CACHE_HOME", "~/.cache"), "torch")
        return Path(home, "hub", "checkpoints", self.name).expanduser()

    def fetch(self, folder: Path | None) -> Path:
        """The verified file. With a `folder`, only that is searched."""
        path = folder / self.name if folder else self.in_torch_cache()
        if not path.is_file():
            if folder:
                raise WeightsError(f"{folder} holds no {self.name}. {self.remedy}")
            self._download(path)
        try:
            digest = hashlib.sha256(path.read_bytes()).hexdigest()
        except OSError as error:
            raise WeightsError(f"cannot read {path}: {error.strerror}. {self.remedy}") from error
        if not digest.startswith(self.hash_prefix):
            raise WeightsError(f"{path} is damaged or holds other weights. Move it away. {self.remedy}")
        return path

    def _download(self, path: Path) -> None:
        import torch.hub

        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            torch.hub.download_url_to_file(self.url, str(path), self.hash_prefix, progress=False)
        except (OSError, RuntimeError) as error:
            raise WeightsError(f"cannot download {self.url} ({error}). {self.remedy}") from error


VGG = PublishedFile("vgg", "https://download.pytorch.org/models/vgg16-397923af.pth")
FILES = {
    "alex": PublishedFile("alex", "https://download.pytorch.org/models/alexnet-owt-7be5be79.pth"),
    "squeeze": PublishedFile("squeeze", "https://download.pytorch.org/models/squeezenet1_1-b8a52dc0.pth"),
    "inception": PublishedFile(
        "inception",
        "https://github.com/toshas/torch-fidelity/releases/download/v0.2.0/weights-inception-2015-12-05-6726825d.pth",
    ),
}

VGG_CONVOLUTIONS = (0, 2, 5, 7, 10, 12, 14, 17, 19, 21, 24, 26, 28)
# Of the tensors rather than of a file, since they come in three kinds of file.
VGG_SHA256 = "40acdda7c6b05249f81637b2571671ce938507c5f986db17af374cf62a2f42a6"
_VGG_KEYS = [f"features.{index}.{part}" for index in VGG_CONVOLUTIONS for part in ("weight", "bias")]
_VGG_EXTRACT = "vgg16-features.safetensors"
_VGG_ON_HUB = ("timm/vgg16.tv_in1k", "model.safetensors")


def read_torch_features(path: Path) -> Tensors:
    import torch

    state = torch.load(path, map_location="cpu", weights_only=True)
    return {key: tensor.detach().numpy() for key, tensor in state.items() if key.startswith("features.")}


def vgg_tensors(folder: Path | None) -> Tensors:
    if folder:
        for name in (_VGG_EXTRACT, VGG.name, _VGG_ON_HUB[1]):
            if (folder / name).is_file():
                return _read_vgg(folder / name)
        raise WeightsError(f"{folder} holds neither {_VGG_EXTRACT} nor {VGG.name}. {VGG.remedy}")
    extract = cache_folder() / _VGG_EXTRACT
    with suppress(WeightsError):
        return _read_vgg(extract)
    tensors = _read_vgg(VGG.in_torch_cache() if os.path.isfile(VGG.in_torch_cache()) else _vgg_from_hub())
    with suppress(StorageError):  # the extract only saves time
        write_atomically({extract: safetensors.numpy.save(tensors)})
    return tensors


def _read_vgg(path: Path) -> Tensors:
    digest = hashlib.sha256()
    try:
        if path.suffix == ".pth":
            tensors = read_torch_features(path)
        else:
            with safetensors.safe_open(path, "np") as file:
                tensors = {key: file.get_tensor(key) for key in _VGG_KEYS}
        for key in _VGG_KEYS:
            digest.update(np.ascontiguousarray(tensors[key]).data)
    except Exception as error:  # each loader has its own ways to fail
        raise WeightsError(
            f"{path} is damaged or is not VGG16 ({type(error).__name__}). Move it away. {VGG.remedy}"
        ) from error
    if digest.hexdigest() != VGG_SHA256:
        raise WeightsError(f"{path} holds other weights than torchvision's VGG16. Move it away. {VGG.remedy}")
    return tensors


def _vgg_from_hub() -> Path:
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    try:
        cached = try_to_load_from_cache(*_VGG_ON_HUB)
        return Path(cached if isinstance(cached, str) else hf_hub_download(*_VGG_ON_HUB))
    except Exception as error:  # the hub's client passes on its HTTP library's exceptions
        cause = f"{_VGG_ON_HUB[0]} cannot be downloaded from huggingface.co ({type(error).__name__})"
        raise WeightsError(f"the VGG16 weights are not on this machine, and {cause}. {VGG.remedy}") from error


def fetch_weights(net: str, folder: Path | None) -> Path:
    """Put one network's verified weights into `folder`, or else where a run looks by default."""
    if net == "vgg":
        target = (folder or cache_folder()) / _VGG_EXTRACT
        with suppress(WeightsError):
            _read_vgg(target)
            return target
        write_atomically({target: safetensors.numpy.save(vgg_tensors(None))})
        return target
    with suppress(WeightsError):
        if folder:
            return FILES[net].fetch(folder)
    source = FILES[net].fetch(None)
    if folder:
        write_atomically({folder / source.name: source.read_bytes()})
    return folder / source.name if folder else source
