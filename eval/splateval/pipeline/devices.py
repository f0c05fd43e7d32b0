"""Turns `--device` into backends."""

import os
import warnings

from splateval.backends.backend import Backend
from splateval.backends.choice import Notify, cpu_backends, cpu_gains_from_fast, gpu_fault, silently, torch_backend
from splateval.errors import DeviceError
from splateval.machine import has_gpu_driver
from splateval.pipeline.work import Recipe

_OPEN_CHOICES = ("auto", "all")


def resolve_devices(names: tuple[str, ...], precision: str = "exact", notify: Notify = silently) -> list[str]:
    """The devices that will work. Imports torch only if there may be a GPU.

    `auto` and `all` pass over a GPU that cannot be used, and say why. One that is named is an error.
    """
    devices = []
    for name in names:
        if name in _OPEN_CHOICES:
            devices += _working_gpus(name == "all", precision == "fast", notify) or ["cpu"]
        else:
            devices.append(name if name == "cpu" else _named_gpu(name))
    return list(dict.fromkeys(devices))


def precision_in_effect(names: tuple[str, ...], precision: str) -> str:
    """What belongs in the signatures: `fast` is `exact` on a CPU that gains nothing from it."""
    if precision == "exact" or cpu_gains_from_fast() or resolve_devices(names, precision) != ["cpu"]:
        return precision
    return "exact"


def make_backends(recipe: Recipe, cores: int, batches: int, notify: Notify = silently) -> list[Backend]:
    """One for each batch that is scored at the same time."""
    fast = recipe.precision == "fast"
    with_network = any(metric.uses_network for metric in recipe.metrics.values())
    backends: list[Backend] = []
    for device in resolve_devices(recipe.devices, recipe.precision, notify):
        if device == "cpu":
            backends += cpu_backends(recipe.pixels, with_network, cores, batches, fast=fast, notify=notify)
        else:
            backends.append(torch_backend(device, fast))
    return backends


def _working_gpus(every: bool, fast: bool, notify: Notify) -> list[str]:
    if not has_gpu_driver() or os.environ.get("CUDA_VISIBLE_DEVICES") in ("", "-1"):
        return []
    present, reason = _gpus()
    if not present:
        notify(f"using the CPU: {reason}")
    working = []
    for device in present if every else present[:1]:
        if fault := gpu_fault(device, fast):
            notify(f"not using {device}: {fault}")
        else:
            working.append(device)
    return working


def _named_gpu(name: str) -> str:
    import torch

    if name == "mps":
        if not torch.backends.mps.is_available():
            raise DeviceError("this torch has no MPS device. Use --device cpu.")
        return name
    present, reason = _gpus()
    wanted = f"cuda:{int(name.partition(':')[2] or 0)}"
    if wanted not in present:
        choices = f"Give --device one of: {', '.join([*present, 'cpu'])}."
        raise DeviceError(f"torch finds no device {name}{'.' if present else f': {reason}'} {choices}")
    return wanted


def _gpus() -> tuple[list[str], str]:
    """Those that torch sees, and the reason in case there is none. ROCm's also go by the name cuda."""
    import torch

    with warnings.catch_warnings(record=True) as caught:  # torch tells of an old driver only in a warning
        warnings.simplefilter("always")
        count = torch.cuda.device_count() if torch.cuda.is_available() else 0
    if caught:
        reason = f"torch {torch.__version__} says: {str(caught[0].message).partition(' (Triggered')[0]}"
    elif not torch.version.cuda and not torch.version.hip:
        reason = f"torch {torch.__version__} is built for the CPU only. Install a build for CUDA or ROCm."
    else:
        platform = f"ROCm {torch.version.hip}" if torch.version.hip else f"CUDA {torch.version.cuda}"
        reason = f"torch {torch.__version__} sees no GPU. Check that the driver is new enough for {platform}."
    return [f"cuda:{index}" for index in range(count)], reason
