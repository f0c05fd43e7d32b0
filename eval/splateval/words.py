"""Order and wording that every message and file shares."""

import re
from collections.abc import Collection, Iterable
from difflib import get_close_matches


def natural_key(text: str) -> tuple[list[int | str], str]:
    """Sorts ours_7000 before ours_30000."""
    pieces = re.split(r"([0-9]+)", text.lower())
    return [int(piece) if place % 2 else piece for place, piece in enumerate(pieces)], text


def natural_order(texts: Iterable[str]) -> list[str]:
    return sorted(texts, key=natural_key)


def stem(name: str) -> str:
    """A file's name without its suffix."""
    return name.rpartition(".")[0] or name


def plain(name: str) -> str:
    """Without case, spaces or punctuation, for matching names as people type them."""
    return re.sub(r"[\W_]+", "", name).lower()


def listing(names: Iterable[str], most: int = 5) -> str:
    names = list(names)
    return ", ".join(names[:most]) + (f" and {len(names) - most} more" if len(names) > most else "")


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def suggestion(wrong: str, known: Iterable[str]) -> str:
    """A sentence to append to an error, or nothing."""
    by_lower = {name.lower(): name for name in known}
    close = get_close_matches(wrong.lower(), by_lower, n=1)
    return f" Did you mean {by_lower[close[0]]}?" if close else ""


def alternatives(wrong: str, known: Collection[str]) -> str:
    """The same, and what there is."""
    return f"{suggestion(wrong, known)} Found: {listing(known, 13)}."


def file_name(text: str) -> str:
    """`text` as one harmless part of a path."""
    return re.sub(r'^\.|[\x00-\x1f/\\:*?"<>|]', "_", text)
