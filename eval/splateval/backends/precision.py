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
    """(owner, attribute, exact value), from the most general on.

    From torch 2.9 on, a switch that was never set follows the one above it, and cannot be put back into that
    state. One that still differs after those above it are set has a value of its own, which can be restored.
    """
    backends: Any = torch.backends
    if hasattr(backends.cudnn, "conv"):
        owners = (backends, backends.cudnn, backends.cudnn.conv, backends.mkldnn.conv)
        return [(owner, "fp32_precision", "ieee") for owner in owners]
    return [(backends.cudnn, "allow_tf32", False)]


@contextmanager
def exact_convolutions(device: torch.device) -> Iterator[None]:
    """The switches are global, so the last thread to leave restores them."""
    global _users
    with _lock:
        if not _users:
            for owner, name, exact in _switches():
                if getattr(owner, name) != exact:
                    _found.append((owner, name, getattr(owner, name)))
                    setattr(owner, name, exact)
        _users += 1
    try:
        with torch.autocast("cuda" if device.type == "cuda" else "cpu", enabled=False):
            yield
    finally:
        with _lock:
            _users -= 1
            while _found and not _users:
                setattr(*_found.pop())
