"""The rows of a comparison figure: those of the config, or the views that say most."""

from itertools import islice
from typing import NamedTuple

from msgspec.structs import replace

from splateval.errors import InputError
from splateval.images.prepare import Pair
from splateval.present.figures.config import RowConfig
from splateval.present.figures.page import Page
from splateval.present.figures.regions import pick_boxes
from splateval.study.model import SceneId
from splateval.study.views import SceneViews, leading_quantity
from splateval.words import alternatives, listing, stem


class Row(NamedTuple):
    """`config` is complete. `pairs` has each method's images."""

    config: RowConfig
    scene: SceneId
    views: SceneViews
    pairs: list[Pair]
    has_truth: bool


class Picker:
    """Neutral by default: where the methods differ most. With a highlighted method, where it gains or loses most."""

    def __init__(self, page: Page) -> None:
        self._study, self._config, self._quantity = page.study, page.config, leading_quantity(page.study)
        self._scenes = {views.title: (scene, views) for scene, views in page.views.items()}
        self._highlighted = self._find_highlighted()

    def _find_highlighted(self) -> int | None:
        name, methods = self._config.highlight_method, self._study.methods
        if name is None:
            if self._config.failures and len(methods) > 1:
                raise InputError("--failures shows where one method loses. Name it with --highlight-method.")
            return None
        for place, method in enumerate(methods):
            if name in (method.name, method.label):
                return place if len(methods) > 1 else None
        raise InputError(f"no method is called {name}.{alternatives(name, [method.name for method in methods])}")

    def rows(self) -> list[Row]:
        rows = self._config.rows or self._pick_views(list(self._scenes), self._config.row_count)
        return [self._complete(row) for row in rows]

    def _complete(self, row: RowConfig) -> Row:
        if row.scene not in self._scenes:
            raise InputError(f"there is no scene {row.scene}.{alternatives(row.scene, self._scenes)}")
        scene, views = self._scenes[row.scene]
        name = _view_name(views, self._pick_views([row.scene], 1)[0].view if row.view is None else row.view)
        images = views.shots(name)
        if lost := [method.label for place, method in enumerate(self._study.methods) if place not in images]:
            raise InputError(f"{row.scene}: found no images of {name} for {listing(lost)}. Choose with --methods.")
        pairs = [of_method.load() for of_method in images.values()]
        (height, width), *others = {pair.render.shape[:2] for pair in pairs}
        if others:
            raise InputError(f"{row.scene}: the methods' images differ in size, so no box fits all. Use --methods.")
        boxes = pick_boxes(pairs, self._highlighted, self._config.failures) if row.boxes is None else row.boxes
        if outside := [list(box) for box in boxes if box[0] + box[2] > width or box[1] + box[3] > height]:
            raise InputError(f"{row.scene}: the box {outside[0]} leaves the {width}x{height} image. Move it.")
        return Row(replace(row, view=name, boxes=boxes), scene, views, pairs, all(i.view.gt for i in images.values()))

    def _pick_views(self, titles: list[str], count: int) -> list[RowConfig]:
        """Every scene gets a row before any gets two, but views that contradict the request come last."""
        candidates = []
        for place, title in enumerate(titles):
            views = self._scenes[title][1]
            interest = self._interest(views)
            names = sorted(interest, key=interest.__getitem__, reverse=True)
            complete = (name for name in names if len(views.shots(name)) == len(self._study.methods))
            for turn, name in enumerate(islice(complete, count)):
                is_contrary = self._highlighted is not None and interest[name] <= 0
                candidates.append((is_contrary, turn, -interest[name], place, name))
        if not candidates:
            raise InputError("no view has images and scores of every method. Score the renders, or use --methods.")
        chosen = sorted(sorted(candidates)[:count], key=lambda candidate: candidate[3])
        if contrary := [f"{name} of {titles[place]}" for is_contrary, _, _, place, name in chosen if is_contrary]:
            verb = "lose" if self._config.failures else "win"
            self._study.note(
                f"{self._config.highlight_method} does not {verb} by {self._quantity.key} on {listing(contrary)}."
                " No other view was left for that row."
            )
        return [RowConfig(titles[place], name) for *_, place, name in chosen]

    def _interest(self, views: SceneViews) -> dict[str, float]:
        """Of each view that every method has a score for. A lone method's worst views are the interesting ones."""
        if len(views.entries) < len(self._study.methods):
            return {}
        sign = -1 if self._quantity.info.higher_is_better is False else 1
        scores = [views.scores(method, self._quantity.key) for method in views.entries]
        interest = {}
        for name in (name for name in views.names if all(name in of_method for of_method in scores)):
            quality = [sign * of_method[name] for of_method in scores]
            if len(quality) == 1:
                interest[name] = -quality[0]
            elif self._highlighted is None:
                interest[name] = _gap(max(quality), min(quality))
            else:
                gain = _gap(quality.pop(self._highlighted), max(quality))
                interest[name] = -gain if self._config.failures else gain
        return interest


def _gap(first: float, second: float) -> float:
    return 0 if first == second else first - second  # both may be infinite


def _view_name(views: SceneViews, wanted: str | int | None) -> str:
    if not isinstance(wanted, str):  # YAML reads 00010 as the octal number 8
        raise InputError(f'{views.title}: give the view by its file name, such as "{views.names[0]}".')
    for name in views.names:
        if wanted in (name, stem(name)):
            return name
    raise InputError(f"{views.title} has no view {wanted}. It has: {listing(views.names)}.")
