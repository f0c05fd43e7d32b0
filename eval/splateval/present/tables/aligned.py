"""Aligned text for a terminal."""

from collections.abc import Sequence


def aligned(rows: Sequence[Sequence[str]], left: int = 1) -> str:
    """The first `left` columns are flush left, and the others flush right. Wide characters count twice."""
    from tabulate import tabulate

    if not rows:
        return ""
    sides = ["left" if place < left else "right" for place in range(len(rows[0]))]
    return tabulate(rows, tablefmt="plain", colalign=sides, disable_numparse=True)
