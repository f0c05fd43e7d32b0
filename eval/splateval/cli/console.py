"""Results go to standard output; progress, warnings and errors to standard error."""

import os
import sys
from contextlib import suppress
from pathlib import Path

from splateval.errors import StorageError
from splateval.files import write_atomically

SUCCESS, REGRESSION, BAD_INPUT, INTERRUPTED = 0, 1, 2, 130

_output_faults: list[str] = []


def say(text: str) -> None:
    """A failure waits for `check_standard_output`, since the command's files are still wanted."""
    try:
        if sys.stdout is None:
            raise OSError(0, "it is closed")
        print(text, flush=True)
    except OSError as error:
        if not isinstance(error, BrokenPipeError):  # which only means that `head` has read enough
            _output_faults.append(error.strerror or str(error))
        with suppress(OSError, AttributeError):  # or Python would try again at its exit
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def check_standard_output() -> None:
    if _output_faults:
        cause = _output_faults[0]
        _output_faults.clear()
        raise StorageError(f"cannot write to standard output: {cause}. Send it elsewhere.")


def inform(text: str) -> None:
    try:
        if sys.stderr is not None:
            print(text, file=sys.stderr, flush=True)
    except OSError:  # nowhere is left to say so
        with suppress(OSError):
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stderr.fileno())


def complain(kind: str, message: str) -> None:
    inform(f"{kind}: {message}")


def complain_all(**messages: list[str]) -> None:
    """Each keyword is a kind of message."""
    for kind, texts in messages.items():
        for text in texts:
            complain(kind, text)


def deliver(text: str, path: Path | None) -> None:
    """Write `text` to a file, or else print it."""
    if path and str(path) != "-":
        write_atomically({path: text.encode(errors="backslashreplace")})
    else:
        say(text.removesuffix("\n"))
