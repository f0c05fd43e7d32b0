"""Results go to standard output; progress, warnings and errors to standard error."""

import os
import sys
from pathlib import Path

from splateval.files import write_atomically

SUCCESS, REGRESSION, BAD_INPUT, INTERRUPTED = 0, 1, 2, 130


def say(text: str) -> None:
    try:
        print(text, flush=True)
    except BrokenPipeError:  # piped into `head`: the files are still wanted
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def complain(kind: str, message: str) -> None:
    print(f"{kind}: {message}", file=sys.stderr, flush=True)


def complain_all(**messages: list[str]) -> None:
    """Each keyword is a kind of message."""
    for kind, texts in messages.items():
        for text in texts:
            complain(kind, text)


def deliver(text: str, path: Path | None) -> None:
    """Write `text` to a file, or else print it."""
    if path and str(path) != "-":
        write_atomically({path: text.encode()})
    else:
        say(text.removesuffix("\n"))
