"""Reads a YAML file into a typed structure. Errors name the line, and what is allowed there."""

import re
import types
import typing
from collections.abc import Hashable
from pathlib import Path
from typing import Any, TypeVar

import msgspec
import yaml

from splateval.errors import InputError
from splateval.words import suggestion

Config = TypeVar("Config")

_LARGEST, _DEEPEST, _MOST_VALUES = 4 << 20, 50, 1_000_000


class _Loader(yaml.CSafeLoader if yaml.__with_libyaml__ else yaml.SafeLoader):  # type: ignore[misc]
    """Refuses a key that stands twice. What looks like a date stays text, as the name of a folder would."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Hashable, Any]:
        seen = set()
        for key, _ in node.value:
            if isinstance(key, yaml.ScalarNode):
                if key.value in seen:
                    raise yaml.MarkedYAMLError(None, None, f"the key {key.value} stands twice", key.start_mark)
                seen.add(key.value)
        return super().construct_mapping(node, deep)


_Loader.add_constructor("tag:yaml.org,2002:timestamp", _Loader.construct_yaml_str)


def read_config(path: Path, kind: type[Config], section: str | None = None) -> Config:
    """With a `section`, only what stands under that key."""
    try:
        with path.open("rb") as file:
            data = file.read(_LARGEST + 1)
        _check_size(path, data)
        document = yaml.load(data, _Loader) or {}
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}. Check the path.") from error
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise InputError(f"{path}{line}: {error.problem}. Correct the YAML.") from error
    except InputError:
        raise
    except (yaml.YAMLError, ValueError) as error:
        raise InputError(f"{path} is not YAML ({' '.join(str(error).split())}). Save it as UTF-8 text.") from error
    if section:
        document = document.get(section) or {}
    try:
        # Not strict, since YAML reads 1e-3 as text.
        return msgspec.convert(document, kind, strict=False)
    except msgspec.ValidationError as error:
        raise _explained(path, data, [section] if section else [], document, kind, error) from error


def _check_size(path: Path, data: bytes) -> None:
    """Before anything is built, since nesting exhausts the stack and aliases multiply."""
    sizes = [0]
    anchors: list[str | None] = [None]
    named: dict[str | None, int] = {}
    for event in yaml.parse(data, _Loader) if len(data) <= _LARGEST else ():
        if isinstance(event, yaml.CollectionStartEvent):
            sizes.append(1)
            anchors.append(event.anchor)
        elif isinstance(event, yaml.CollectionEndEvent):
            size = named[anchors.pop()] = sizes.pop()
            sizes[-1] += size
        elif isinstance(event, yaml.AliasEvent):
            sizes[-1] += named.get(event.anchor, _MOST_VALUES if event.anchor in anchors else 1)
        else:
            sizes[-1] += 1
        if len(sizes) > _DEEPEST or sizes[-1] > _MOST_VALUES:
            break
    if len(data) > _LARGEST or len(sizes) > _DEEPEST or sizes[-1] > _MOST_VALUES:
        limits = f"{_LARGEST >> 20} MB, {_DEEPEST} levels and {_MOST_VALUES:,} values"
        raise InputError(f"{path} is too large or too deeply nested for a config. The limits are {limits}.")


def _explained(path: Path, data: bytes, route: list[Any], value: Any, kind: Any, error: Exception) -> InputError:
    """Descends to the innermost value that does not fit. msgspec's own path leaves out the keys of mappings."""
    message = str(error)
    while True:
        children, allowed = _children(value, kind)
        unknown = [key for key in value if key not in allowed] if allowed else []
        if unknown:
            route.append(unknown[0])
            hint = suggestion(str(unknown[0]), allowed)
            message = f"there is no key {unknown[0]}.{hint} The allowed keys are: {', '.join(allowed)}"
            break
        faults = ((key, child, fault) for key, child in children.items() if (fault := _fault(value[key], child)))
        key, kind, found = next(faults, (None, kind, None))
        if found is None:
            choices = [str(choice) for part in _alternatives(kind) for choice in _choices(part)]
            place = f"{'.'.join(map(str, route))}: " if route else ""
            message = place + re.sub(r" - at `.*", "", message)
            message += f". Give one of: {', '.join(choices)}" if choices else ""
            break
        route.append(key)
        value, message = value[key], found
    return InputError(f"{path}, line {_line_of(data, route)}: {message}.")


def _fault(value: Any, kind: Any) -> str | None:
    try:
        msgspec.convert(value, kind, strict=False)
    except msgspec.ValidationError as error:
        return str(error)
    return None


def _alternatives(kind: Any) -> list[Any]:
    origin, arguments = typing.get_origin(kind), typing.get_args(kind)
    if origin is typing.Annotated:
        return _alternatives(arguments[0])
    if origin in (typing.Union, types.UnionType):
        return [part for argument in arguments for part in _alternatives(argument)]
    return [kind]


def _choices(kind: Any) -> tuple[Any, ...]:
    return typing.get_args(kind) if typing.get_origin(kind) is typing.Literal else ()


def _children(value: Any, kind: Any) -> tuple[dict[Any, Any], list[str]]:
    """The type of each entry of `value`, and the keys that it may have if they are fixed."""
    for part in _alternatives(kind):
        origin, arguments = typing.get_origin(part), typing.get_args(part)
        if isinstance(value, dict) and origin is None and isinstance(part, type) and issubclass(part, msgspec.Struct):
            fields = {field.encode_name: field.type for field in msgspec.structs.fields(part)}
            is_closed = part.__struct_config__.forbid_unknown_fields
            return {key: fields[key] for key in value if key in fields}, list(fields) if is_closed else []
        if isinstance(value, dict) and origin is dict:
            return dict.fromkeys(value, arguments[1]), []
        if isinstance(value, list) and origin is list:
            return dict.fromkeys(range(len(value)), arguments[0]), []
    return {}, []


def _line_of(data: bytes, route: list[Any]) -> int:
    node: Any = yaml.compose(data, _Loader)
    line = 0
    for step in route:
        if isinstance(node, yaml.MappingNode):
            found = [(key, value) for key, value in node.value if key.value == str(step)]
        else:
            found = [(item, item) for item in node.value[step : step + 1]]
        if not found:
            break
        line, node = found[0][0].start_mark.line, found[0][1]
    return line + 1
