"""A result while its path is being read."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from splateval.scenes.benchmarks import known_scene
from splateval.store.readers.entry import Entry
from splateval.study.facts import cut
from splateval.words import plain

_MOST_WORDS = 6  # of a scene's name within a longer one


@dataclass(eq=False)
class Draft:
    """`parts` are the folders of its path that have no role yet. What is left of them names the method.

    Only `parts[start:]` may name a scene or a seed: what lies further up is just where the results are kept.
    `top` is the place of the folder that holds all paths given.
    `below` is the place in `parts` from which folders lie in the scene's own. `source` is the training data's path.
    """

    entry: Entry
    parts: list[str]
    start: int
    top: int
    source: list[str] = field(default_factory=list)
    truth: str | None = None
    scene: str | None = None
    dataset: str | None = None
    run: str = ""
    below: int | None = None
    by_pattern: bool = False
    reasons: list[str] = field(default_factory=list)

    @property
    def is_placed(self) -> bool:
        return bool(self.scene) or self.entry.quoted


class Span(NamedTuple):
    """Words in the name of the folder at `place`, from the character `start` up to `end`."""

    name: str
    place: int
    start: int
    end: int


def spans_of(draft: Draft) -> Iterator[Span]:
    """Each run of words in the folders that may name a scene: inner folders first, and longer runs first."""
    for place in reversed(range(draft.start, len(draft.parts))):
        part = draft.parts[place]
        yield Span(part, place, 0, len(part))
        words = list(re.finditer(r"[^\W_]+", part))
        for count in range(min(len(words) - 1, _MOST_WORDS), 0, -1):
            for first, last in zip(words, words[count - 1 :], strict=False):
                yield Span(part[first.start() : last.end()], place, first.start(), last.end())


def scene_key(name: str) -> str:
    return known_scene(name) or plain(name) or name


def _folder_of(draft: Draft, scene: str) -> Span | None:
    """Where the path names that scene: in a whole folder if there is one."""
    key = scene_key(scene)
    found = [span for span in spans_of(draft) if key in (scene_key(span.name), f"scan{span.name}")]  # DTU's 24
    return next((span for span in found if span.name == draft.parts[span.place]), found[0] if found else None)


def take_scene(draft: Draft, scene: str, reason: str) -> None:
    """Gives the draft its scene, and takes the scene's name out of its path."""
    draft.scene = known_scene(scene) or scene
    draft.reasons.append(reason)
    if span := _folder_of(draft, scene):
        _, place, start, end = span
        rest = cut(draft.parts[place], start, end)
        draft.parts[place : place + 1] = [rest] if rest else []
        draft.below = place
