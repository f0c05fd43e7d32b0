"""The three result files of one scene: their names, and how they are read."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec

from splateval.errors import StorageError
from splateval.store.evaluation import FORMAT_VERSION, Evaluation, EvaluationFile, from_file

Document = dict[str, Any]


class UnreadableError(StorageError):
    """A file whose content makes no sense, as opposed to one that cannot be opened."""


def read_json(path: Path) -> Document | None:
    """None if there is no such file. Accepts the bare Infinity and NaN that Python writes."""
    try:
        document = json.loads(path.read_bytes())
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError as error:
        raise StorageError(f"cannot read {path}: {error.strerror}. Check its permissions.") from error
    except (ValueError, RecursionError) as error:
        raise UnreadableError(f"{path} is not valid JSON ({error}). Repair it, or make it again.") from error
    if not isinstance(document, dict):
        raise UnreadableError(f"{path} holds no JSON object. Repair it, or make it again.")
    return document


def read_versioned(path: Path, kind: type[Any], version: int) -> Any:
    document = read_json(path)
    if document is None:
        return None
    found = document.get("format_version")
    if isinstance(found, int) and found > version:
        raise StorageError(
            f"{path} has format version {found}, and this splateval reads up to {version}. Upgrade splateval."
        )
    try:
        return msgspec.convert(document, kind)
    except msgspec.ValidationError as error:
        raise UnreadableError(f"{path} is not in splateval's format ({error}). Make it again.") from error


@dataclass(frozen=True)
class ResultFolder:
    """`variant` names the split, protocol and preparation; it is empty for the defaults."""

    path: Path
    variant: str = ""

    def _file(self, name: str) -> Path:
        return self.path / (f"{name}_{self.variant}.json" if self.variant else f"{name}.json")

    @property
    def results(self) -> Path:
        return self._file("results")

    @property
    def per_view(self) -> Path:
        return self._file("per_view")

    @property
    def evaluation(self) -> Path:
        return self._file("evaluation")

    def read_evaluation(self) -> Evaluation | None:
        file = read_versioned(self.evaluation, EvaluationFile, FORMAT_VERSION)
        try:
            return from_file(file) if file else None
        except ValueError as error:
            raise UnreadableError(f"{self.evaluation} is damaged ({error}). Score the scene again.") from error
