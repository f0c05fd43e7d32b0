"""Metrics that installed packages offer through the entry point group `splateval.metrics`.

An entry point is named after a metric's key, and points to a module that calls `splateval.register_metric`.
"""

from collections.abc import Container

from splateval.errors import InputError

GROUP = "splateval.metrics"


def load_plugins(registered: Container[str], key: str | None = None) -> list[str]:
    """Import the plugin for `key`, or all of them. Returns every key on offer."""
    from importlib.metadata import entry_points  # importing and searching take longer than a short command

    offered = entry_points(group=GROUP)
    for entry in offered:
        if entry.name in registered or (key is not None and key.lower() != entry.name.lower()):
            continue
        try:
            entry.load()
        except Exception as error:  # it is the user's code, and may raise anything
            raise InputError(
                f"the metric {entry.name} cannot be loaded from {entry.value} ({type(error).__name__}: {error})."
                " Repair or uninstall its package."
            ) from error
        if entry.name not in registered:
            raise InputError(
                f"{entry.value} is the entry point of the metric {entry.name}, but does not register it."
                f" Call splateval.register_metric({entry.name!r}, ...) at the top level of that module."
            )
    return [entry.name for entry in offered]
