"""Findings: named doubts about a method's images, which travel with its numbers."""

from dataclasses import dataclass

# These keep a method from getting a number until `--accept NAME` is given.
REFUSING = {
    "channel-order": "the renders fit only with their colour channels swapped",
    "orientation": "the renders fit only when flipped or rotated",
    "pairing": "the renders fit other views of the ground truth",
    "background": "renders and ground truth lie on different backgrounds",
    "panels": "the canvases have more panels than were assumed",
    "bit-depth": "the values fill a smaller range than their files' type",
    "gamma": "one side is linear and the other is gamma-encoded",
    "placeholder-gt": "several views share one placeholder for a ground truth",
    "trained-on": "the model was trained on these views",
    "unused-masks": "masks lie beside the views, and were not used",
    "other-split": "the codebase reports another split than this one",
    "camera-mismatch": "the model does not fit the cameras that it was rendered from",
}
# These are shown with the number, and stop nothing.
INFORMING = {
    "blank-renders": "renders have one flat colour",
    "blank-gt": "ground truth has one flat colour",
    "repeated-gt": "several views have the same ground truth",
    "identical": "renders equal their ground truth",
    "lossy": "renders were saved with lossy compression",
    "rotation-tag": "a rotation tag was ignored",
    "out-of-range": "some values lie outside the data range",
    "poor-fit": "the renders look little like the photos, although the cameras seem right",
    "small-mask": "masks keep little of the frame",
    "skipped-views": "views with an empty mask were left out",
    "fewer-views": "it has only some of the views that others have",
}


@dataclass(frozen=True)
class Finding:
    """`message` is whole sentences: what was seen, and the remedy. `views` are those that show it."""

    name: str
    message: str
    views: tuple[str, ...] = ()
    accepted: bool = False

    @property
    def refuses(self) -> bool:
        return self.name in REFUSING and not self.accepted

    @property
    def summary(self) -> str:
        """A few words, for a legend."""
        return REFUSING.get(self.name) or INFORMING.get(self.name) or self.name

    def __str__(self) -> str:
        return f"[{self.name}{', accepted' if self.accepted else ''}] {self.message}"
