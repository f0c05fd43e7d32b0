"""Reads a YAML file into a typed structure."""

from pathlib import Path
from typing import TypeVar

import msgspec
import yaml

from splateval.errors import InputError

Config = TypeVar("Config")


def read_config(path: Path, kind: type[Config]) -> Config:
    try:
        # Not strict, since YAML reads 1e-3 as text.
        return msgspec.convert(yaml.safe_load(path.read_bytes()) or {}, kind, strict=False)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}. Check the path.") from error
    except (yaml.YAMLError, msgspec.ValidationError) as error:
        raise InputError(f"{path}: {error}. The files in configs/ show what is allowed.") from error
