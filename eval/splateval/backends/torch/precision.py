"""Keeps torch from trading precision for speed behind our back."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import torch

_lock = threading.Lock()
_users = 0
_found: list[tuple[Any, str, Any]] = []


def _switches() -> list[tuple[Any, str, Any]]:
    """(owner, attribute, exact value). From torch 2.9 on, the old switch may raise when it is read."""
    backends: Any = torch.backends
    if hasattr(backends.cudnn, "conv"):
        return [(owner, "fp32_precision", "ieee") for owner in (backends.cudnn.conv, backends.mkldnn.conv)]
    return [(backends.cudnn, "allow_tf32", False)]


@contextmanager
def exact_convolutions(device: torch.device) -> Iterator[None]:
    """The switches are global, so the last thread to leave restores them."""
    global _users
    with _lock:
        if not _users:
            _found[:] = [(owner, name, getattr(owner, name)) for owner, name, _ in _switches()]
            for switch in _switches():
                setattr(*switch)
        _users += 1
    try:
        with torch.autocast("cuda" if device.type == "cuda" else "cpu", enabled=False):
            yield
    finally:
        with _lock:
            _users -= 1
            if not _users:
                for switch in _found:
                    setattr(*switch)
