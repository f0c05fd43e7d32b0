"""Turns `--device` into backends."""

from splateval.backends.backend import Backend
from splateval.backends.choice import cpu_backend, should_compile
from splateval.errors import DeviceError
from splateval.machine import has_nvidia_driver
from splateval.pipeline.work import Recipe

# Beyond this many threads, one layer's tiles are too few to share; more cores take more views at once.
_TEAM = 8


def resolve_devices(names: tuple[str, ...]) -> list[str]:
    """Imports torch only if there may be a GPU."""
    devices = []
    for name in names:
        if name == "cpu" or (name in ("auto", "all") and not has_nvidia_driver()):
            devices.append("cpu")
        else:
            devices += _accelerators(name)
    return list(dict.fromkeys(devices))


def _accelerators(name: str) -> list[str]:
    import torch

    if name == "mps":
        if not torch.backends.mps.is_available():
            raise DeviceError("this torch has no MPS device. Use --device cpu.")
        return [name]
    present = [f"cuda:{index}" for index in range(torch.cuda.device_count() if torch.cuda.is_available() else 0)]
    if name in ("auto", "all"):
        return (present if name == "all" else present[:1]) or ["cpu"]
    wanted = f"cuda:{int(name.partition(':')[2] or 0)}"
    if wanted not in present:
        raise DeviceError(f"torch finds no device {name}. Give --device one of: {', '.join([*present, 'cpu'])}.")
    return [wanted]


def make_backends(recipe: Recipe, cores: int, batches: int) -> list[Backend]:
    """One for each batch that is scored at the same time."""
    backends: list[Backend] = []
    for device in resolve_devices(recipe.devices):
        if device == "cpu":
            compiled = should_compile(recipe.pixels, any(m.uses_lpips for m in recipe.metrics.values()))
            teams = min(-(-cores // _TEAM), batches) if compiled else 1
            backends += [cpu_backend(compiled, (cores + team) // teams) for team in range(teams)]
        else:
            from splateval.backends.torch.backend import TorchBackend

            try:
                backends.append(TorchBackend(device, half=recipe.precision == "fast"))
            except RuntimeError as error:
                raise DeviceError(
                    f"cannot use {device}: {str(error).splitlines()[0]}. Free it, or use --device cpu."
                ) from error
    return backends
