"""A result while its path is being read."""

from dataclasses import dataclass, field

from splateval.store.readers.entry import Entry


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
