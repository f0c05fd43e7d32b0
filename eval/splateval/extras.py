"""Imports the libraries that only some features need."""

from importlib import import_module
from typing import Any

from splateval.errors import InputError


def import_extra(module: str, package: str, feature: str) -> Any:
    try:
        return import_module(module)
    except ImportError as error:
        raise InputError(f"{feature} needs an optional package ({error}). Run `pip install {package}`.") from error
