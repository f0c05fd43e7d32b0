"""Every file of learned numbers that a metric needs: where to find it, and how to verify it."""

import hashlib
import os
import sys
from contextlib import suppress
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path

import numpy as np
import safetensors.numpy
from xxhash import xxh3_64

from splateval.errors import StorageError, WeightsError
from splateval.files import write_atomically
from splateval.machine import cache_folder

Tensors = dict[str, np.ndarray]

VGG_CONVOLUTIONS = (0, 2, 5, 7, 10, 12, 14, 17, 19, 21, 24, 26, 28)
_VGG_KEYS = [f"features.{index}.{part}" for index in VGG_CONVOLUTIONS for part in ("weight", "bias")]
_VGG_EXTRACT = "vgg16-features.safetensors"
_VGG_ON_HUB = ("timm/vgg16.tv_in1k", "model.safetensors")


@dataclass(frozen=True)
class WeightFile:
    """A published file. `net` is its name for `splateval weights --nets`, and `sha256` may be a hash's start."""

    net: str
    url: str
    sha256: str

    @property
    def name(self) -> str:
        return self.url.rpartition("/")[2]

    @property
    def remedy(self) -> str:
        nets = "" if self.net == "vgg" else f" --nets {self.net}"
        return f"Run `splateval weights --dir DIR{nets}` where there is a network, then pass --weights DIR."

    def fetch(self, folder: Path | None) -> Path:
        """The verified file. With a `folder`, only that is searched."""
        path = folder / self.name if folder else self._usual_path()
        if not os.path.isfile(path):
            if folder:
                raise WeightsError(f"{folder} holds no {self.name}. {self.remedy}")
            self._download(path)
        return self._verified(path)

    def tensors(self, folder: Path | None) -> Tensors:
        """Of a file that torch saved. torch reads it once; after that the cache has the tensors."""
        if folder:
            self.fetch(folder)
        tensors = _read_extract(self._extract_path(), self.sha256)
        if tensors is None:
            tensors = self._read(folder)
            with suppress(StorageError):  # the extract only saves time
                _write_extract(self._extract_path(), tensors, self.sha256)
        return tensors

    def export(self, folder: Path | None) -> Path:
        """Put the verified file into `folder`, or else where a run looks by default."""
        if folder is None:
            return self.fetch(None)
        try:
            return self.fetch(folder)
        except WeightsError:
            write_atomically({folder / self.name: self.fetch(None).read_bytes()})
            return folder / self.name

    def _usual_path(self) -> Path:
        if not self.name.endswith(".pth"):
            return cache_folder() / "weights" / self.name
        # Where torch.hub keeps it, worked out without importing torch.
        home = os.environ.get("TORCH_HOME") or Path(os.environ.get("XDG_CACHE_HOME", "~/.cache"), "torch")
        return Path(home, "hub", "checkpoints", self.name).expanduser()

    def _extract_path(self) -> Path:
        return cache_folder() / "weights" / f"{self.net}-{self.sha256[:8]}.safetensors"

    def _read(self, folder: Path | None) -> Tensors:
        return _read_torch(self.fetch(folder))

    def _file_hash(self) -> str:
        return self.sha256

    def _verified(self, path: Path) -> Path:
        try:
            digest = hashlib.sha256(path.read_bytes()).hexdigest()
        except OSError as error:
            raise WeightsError(f"cannot read {path}: {error.strerror}. {self.remedy}") from error
        if not digest.startswith(self.sha256):
            raise WeightsError(f"{path} is damaged or holds other weights. Move it away. {self.remedy}")
        return path

    def _download(self, path: Path) -> None:
        from http.client import HTTPException

        import torch.hub

        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            torch.hub.download_url_to_file(self.url, str(path), self._file_hash(), progress=bool(sys.stderr))
        except (OSError, RuntimeError, HTTPException) as error:
            raise WeightsError(f"cannot download {self.url} ({error}). {self.remedy}") from error


@dataclass(frozen=True)
class PackagedFile(WeightFile):
    """A file that comes with its authors' package. `url` is its path there, and `requirement` is for pip."""

    requirement: str

    @property
    def remedy(self) -> str:
        return f"Run `pip install --force-reinstall --no-deps {self.requirement}`."

    def fetch(self, folder: Path | None) -> Path:
        package = self.requirement.partition("==")[0]
        try:
            # By distribution, since a training repository may have a module of its own by the same name.
            return self._verified(Path(str(metadata.distribution(package).locate_file(self.url))))
        except metadata.PackageNotFoundError as error:
            raise WeightsError(f"the package {package}, which holds the weights, is missing. {self.remedy}") from error


class _BundledFile(WeightFile):
    """A file that lies in this package. `url` is its path from here."""

    @property
    def remedy(self) -> str:
        return "Install splateval again."

    def fetch(self, folder: Path | None) -> Path:
        return self._verified(Path(__file__).parent / self.url)


class _Vgg(WeightFile):
    """Its `sha256` is of the convolutions' tensors rather than of a file, since they come in three kinds of file."""

    def fetch(self, folder: Path | None) -> Path:
        if folder:
            for name in (_VGG_EXTRACT, self.name, _VGG_ON_HUB[1]):
                if (folder / name).is_file():
                    return folder / name
            raise WeightsError(f"{folder} holds neither {_VGG_EXTRACT} nor {self.name}. {self.remedy}")
        return self._usual_path() if os.path.isfile(self._usual_path()) else self._download_from_anywhere()

    def tensors(self, folder: Path | None) -> Tensors:
        return self._checked(self.fetch(folder)) if folder else super().tensors(None)

    def export(self, folder: Path | None) -> Path:
        target = (folder or cache_folder()) / _VGG_EXTRACT
        try:
            self._checked(target)
        except WeightsError:
            _write_extract(target, self.tensors(None), self.sha256)
        return target

    def _extract_path(self) -> Path:
        return cache_folder() / _VGG_EXTRACT

    def _file_hash(self) -> str:
        """By torch's convention, the file's name ends in the start of its SHA-256."""
        return Path(self.name).stem.rpartition("-")[2]

    def _read(self, folder: Path | None) -> Tensors:
        try:
            return self._checked(self._extract_path())  # one without our checksum
        except WeightsError:
            return self._checked(self.fetch(None))

    def _checked(self, path: Path) -> Tensors:
        digest = hashlib.sha256()
        try:
            if path.suffix == ".pth":
                tensors = _read_torch(path)
            else:
                with safetensors.safe_open(path, "np") as file:
                    tensors = {key: file.get_tensor(key) for key in _VGG_KEYS}
            for key in _VGG_KEYS:
                digest.update(np.ascontiguousarray(tensors[key]).data)
        except Exception as error:  # each loader has its own ways to fail
            cause = f"{path} is damaged or is not VGG16 ({type(error).__name__})"
            raise WeightsError(f"{cause}. Move it away. {self.remedy}") from error
        if digest.hexdigest() != self.sha256:
            raise WeightsError(f"{path} holds other weights than torchvision's VGG16. Move it away. {self.remedy}")
        return tensors

    def _download_from_anywhere(self) -> Path:
        from huggingface_hub import hf_hub_download, try_to_load_from_cache

        try:
            cached = try_to_load_from_cache(*_VGG_ON_HUB)
            return Path(cached if isinstance(cached, str) else hf_hub_download(*_VGG_ON_HUB))
        except Exception as error:  # the hub's client passes on its HTTP library's exceptions
            hub_fault = type(error).__name__
        try:
            self._download(self._usual_path())
        except WeightsError as error:
            raise WeightsError(
                f"the VGG16 weights are not on this machine, and cannot be downloaded from Hugging Face ({hub_fault})"
                f" or from {self.url} ({error.__cause__}). Set HF_ENDPOINT to a mirror of Hugging Face that you can"
                f" reach, or prepare them elsewhere. {self.remedy}"
            ) from error
        return self._usual_path()


def _read_torch(path: Path) -> Tensors:
    import torch

    state = torch.load(path, map_location="cpu", weights_only=True)
    return {key: value.detach().contiguous().numpy() for key, value in state.items() if "classifier." not in key}


def _checksum(tensors: Tensors, source: str) -> str:
    digest = xxh3_64(source.encode())
    for key in sorted(tensors):
        digest.update(f"{key}{tensors[key].shape}{tensors[key].dtype}".encode())
        digest.update(np.ascontiguousarray(tensors[key]).data)
    return digest.hexdigest()


def _write_extract(path: Path, tensors: Tensors, source: str) -> None:
    write_atomically({path: safetensors.numpy.save(tensors, {"checksum": _checksum(tensors, source)})})


def _read_extract(path: Path, source: str) -> Tensors | None:
    """None if it is missing or damaged."""
    with suppress(OSError, TypeError, safetensors.SafetensorError), safetensors.safe_open(path, "np") as file:
        names = file.keys()
        tensors = {key: file.get_tensor(key) for key in names}
        if file.metadata() == {"checksum": _checksum(tensors, source)}:
            return tensors
    return None


def _lpips_heads(net: str, sha256: str) -> WeightFile:
    return _BundledFile("lpips", f"lpips_heads/{net}.pth", sha256)


_TORCHVISION = "https://download.pytorch.org/models"
_FIDELITY = "https://github.com/toshas/torch-fidelity/releases/download/v0.2.0"
_NIQE = "https://raw.githubusercontent.com/utlive/niqe/d80aead297ff48b0254c39806f3a277b3ecbfc8d"
_BRISQUE = "https://raw.githubusercontent.com/utlive/BRISQUE/2e2a5ac04cd4b73ac0f5867de5b974581fa2d4d2/MATLAB"

# fmt: off
FILES: dict[str, WeightFile] = {
    "vgg": _Vgg("vgg", f"{_TORCHVISION}/vgg16-397923af.pth",
                "40acdda7c6b05249f81637b2571671ce938507c5f986db17af374cf62a2f42a6"),
    "alex": WeightFile("alex", f"{_TORCHVISION}/alexnet-owt-7be5be79.pth", "7be5be79"),
    "squeeze": WeightFile("squeeze", f"{_TORCHVISION}/squeezenet1_1-b8a52dc0.pth", "b8a52dc0"),
    "inception": WeightFile("inception", f"{_FIDELITY}/weights-inception-2015-12-05-6726825d.pth", "6726825d"),
    "niqe": WeightFile("niqe", f"{_NIQE}/modelparameters.mat",
                       "fa2aa4d12dd9595c3fb6bf8b4e1a15c79d5d1469238d0901c88dead195be578d"),
    "brisque-model": WeightFile("brisque", f"{_BRISQUE}/allmodel",
                                "8b04d6045f1b27261610c8ab1730fdcc14ec80bfab0f1ab5f703bbc2927314de"),
    "brisque-range": WeightFile("brisque", f"{_BRISQUE}/allrange",
                                "e47d753d96b631e1aa2dbac8c4e51ade767f2def8ce678c7130b6b3f90ee915f"),
    "lpips-vgg": _lpips_heads("vgg", "a78928a0af1e5f0fcb1f3b9e8f8c3a2a5a3de244d830ad5c1feddc79b8432868"),
    "lpips-alex": _lpips_heads("alex", "df73285e35b22355a2df87cdb6b70b343713b667eddbda73e1977e0c860835c0"),
    "lpips-squeeze": _lpips_heads("squeeze", "4a5350f23600cb79923ce65bb07cbf57dca461329894153e05a1346bd531cf76"),
    "dists": PackagedFile("dists", "DISTS_pytorch/weights.pt",
                          "f5e65c96230b7f6ca995691647d482237e4cab8a50c5c4a5784f219ef0748218", "DISTS-pytorch==0.1"),
}
# fmt: on


def fetch_weights(key: str, folder: Path | None) -> Path:
    """Put one verified file into `folder`, or else where a run looks by default."""
    return FILES[key].export(folder)
