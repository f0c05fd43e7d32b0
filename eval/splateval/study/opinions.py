"""Reads people's ratings from a sheet, and joins them to the views or methods of a study."""

import math
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple, TypeVar

from splateval.errors import InputError
from splateval.scenes.benchmarks import known_scene
from splateval.scores.numbers import mean
from splateval.store.readers.cells import Sheet, is_blank, parse_number, read_sheet
from splateval.store.readers.entry import Entry
from splateval.study.model import Method, SceneId, Study
from splateval.words import counted, listing, plain, stem, suggestion

Item = TypeVar("Item")

_HEADINGS = {
    "method": ("method", "model", "algorithm"),
    "dataset": ("dataset",),
    "scene": ("scene",),
    "view": ("view", "image", "imagename", "file", "filename", "frame"),
    "rater": ("rater", "subject", "participant", "observer", "user"),
    "rating": ("mos", "dmos", "jod", "rating", "opinion", "opinionscore", "meanopinionscore", "score"),
}


class Subject(NamedTuple):
    """What a row is about, in the sheet's words. A part for which it has no column is None."""

    method: str | None
    dataset: str | None
    scene: str | None
    view: str | None


@dataclass
class Opinions:
    """`ratings` has the rating in each line about a subject. `unmatched` has the lines left out, by their cause."""

    path: Path
    heading: str
    ratings: dict[Subject, dict[int, float]] = field(default_factory=lambda: defaultdict(dict))
    unmatched: dict[str, list[int]] = field(default_factory=lambda: defaultdict(list))


class Stimulus(NamedTuple):
    """What people rated: a view, a method on a scene, or a method on all of `scenes`."""

    method: Method
    scenes: tuple[SceneId, ...]
    view: str | None
    rating: float

    @property
    def entries(self) -> list[Entry]:
        return [entry for scene in self.scenes for entry in self.method.runs[scene]]

    def value(self, key: str) -> float | None:
        """Runs are averaged, and then scenes, as in a table. None unless all have a value."""
        means = []
        for scene in self.scenes:
            runs = self.method.runs[scene]
            scored = [entry.result.scores[key] for entry in runs if key in entry.result.scores]
            values = [scores.per_view.get(self.view) if self.view else scores.mean for scores in scored]
            known = [value for value in values if value is not None]
            if len(known) < len(runs):
                return None
            means.append(mean(known))
        return mean(means)


def read_opinions(path: Path, rating: str | None = None) -> Opinions:
    """`rating` is the heading of the ratings, where that is not one of the usual ones."""
    headings = _HEADINGS | ({"rating": (plain(rating),)} if rating else {})
    subject_words = {word for part in Subject._fields for word in headings[part]}
    sheet = read_sheet(path, lambda row: sum(map(bool, row)) > 1 and any(plain(cell) in subject_words for cell in row))
    if sheet is None:
        raise InputError(f"{path} has no header. It needs a column of ratings, and `method`, `scene` or `view`.")
    places = {part: _column(path, sheet, part, words) for part, words in headings.items()}
    rated = places["rating"]
    if rated is None:
        raise InputError(
            f"{path} has no column called {rating or 'MOS, DMOS, JOD, rating or score'}."
            f" Give --rating one of its headings: {listing(filter(None, sheet.headings), 12)}."
        )
    opinions = Opinions(path, sheet.headings[rated])
    lines: dict[tuple[object, ...], int] = {}
    for line, cells in sheet.rows:
        parts = {part: None if place is None else cells[place] for part, place in places.items()}
        subject = Subject(*(parts[part] for part in Subject._fields))
        if is_blank(cells[rated]):
            opinions.unmatched["it has no rating"].append(line)
        elif (first := lines.setdefault((subject, parts["rater"]), line)) != line:
            raise InputError(
                f"{path}, lines {first} and {line} both rate {', '.join(filter(None, subject))}."
                " Remove one, or tell them apart with a column `method`, `scene`, `view` or `rater`."
            )
        else:
            opinions.ratings[subject][line] = _number(cells[rated], f"{path}, line {line}")
    return opinions


def _column(path: Path, sheet: Sheet, part: str, words: tuple[str, ...]) -> int | None:
    places = [place for place, heading in enumerate(sheet.headings) if plain(heading).removesuffix("id") in words]
    places = [place for place, heading in enumerate(sheet.headings) if plain(heading) in words] or places
    if len(places) > 1:
        remedy = "Choose one with --rating" if part == "rating" and len(words) > 1 else "Rename all but one"
        raise InputError(f"{path}: each of {listing(sheet.headings[p] for p in places)} may be the {part}. {remedy}.")
    return places[0] if places else None


def _number(text: str, where: str) -> float:
    try:
        number = parse_number(text)
    except ValueError:
        number = math.nan
    if not abs(number) < 1e100:
        raise InputError(f"{where}: the rating {text!r} is not a number. Correct it, or leave the cell empty.")
    return number


class _Unmatched(Exception):
    """Says why a row fits no result."""


def join(study: Study, opinions: Opinions) -> list[Stimulus]:
    """The ratings of several raters are averaged. Rows that fit no result go to `opinions.unmatched`."""
    matcher = _Matcher(study)
    stimuli: dict[tuple[object, ...], tuple[Stimulus, int]] = {}
    for subject, ratings in opinions.ratings.items():
        line = min(ratings)
        try:
            method, scenes, view = matcher.match(subject, f"{opinions.path}, line {line}")
        except _Unmatched as cause:
            opinions.unmatched[str(cause)] += ratings
            continue
        stimulus = Stimulus(method, scenes, view, mean(ratings.values()))
        _, first = stimuli.setdefault((method.name, scenes, view), (stimulus, line))
        if first != line:
            raise InputError(f"{opinions.path}, lines {first} and {line} name the same result. Spell them alike.")
    _note_unrated(study, [stimulus for stimulus, _ in stimuli.values()])
    return [stimulus for stimulus, _ in stimuli.values()]


def _note_unrated(study: Study, stimuli: list[Stimulus]) -> None:
    rated: dict[tuple[str, SceneId], set[str | None]] = defaultdict(set)
    for stimulus in stimuli:
        for scene in stimulus.scenes:
            rated[stimulus.method.name, scene].add(stimulus.view)
    unrated = []
    for method in study.methods:
        for scene, (entry, *_) in method.runs.items():
            views, name = rated[method.name, scene], f"{method.name} on {study.title(scene)}"
            if not views:
                unrated.append(name)
            elif None not in views and len(views) < len(entry.result.views):
                unrated.append(f"{counted(len(entry.result.views) - len(views), 'view')} of {name}")
    if unrated:
        study.note(f"there are no ratings for {listing(unrated)}.")


def _view_key(name: str) -> str:
    """A spreadsheet turns 00003 into 3."""
    return (name.lstrip("0") or "0") if name.isdecimal() else name.casefold()


class _Matcher:
    def __init__(self, study: Study) -> None:
        self._study = study
        self._methods = _index((name, m) for m in study.methods for name in {m.name.casefold(), m.label.casefold()})
        self._scenes = _index((scene.name.casefold(), scene) for scene in study.scenes)
        self._views: dict[Entry, dict[str, list[str]]] = {}

    def match(self, subject: Subject, where: str) -> tuple[Method, tuple[SceneId, ...], str | None]:
        methods, scenes = self._find_methods(subject.method), self._find_scenes(subject)
        if subject.scene is None and subject.view is None:
            method = _only(methods, [method.name for method in methods], where)
            if missing := [scene.name for scene in scenes if scene not in method.runs]:
                raise _Unmatched(f"{method.name} has no mean, since it lacks {listing(missing)}")
            return method, tuple(scenes), None
        found = [(method, scene) for method in methods for scene in scenes if scene in method.runs]
        if not found:
            raise _Unmatched(f"{subject.method or 'no method'} has no result on {subject.scene or 'any scene'}")
        matches = [(m, (scene,), view) for m, scene in found for view in self._find_views(m.runs[scene][0], subject)]
        if not matches:
            raise _Unmatched(f"there is no view {subject.view!r}")
        return _only(matches, [f"{m.name} on {self._study.title(scene)}" for m, (scene,), _ in matches], where)

    def _find_methods(self, name: str | None) -> list[Method]:
        if name is None:
            return self._study.methods
        found = self._methods.get(name.casefold(), [])
        if not found:
            names = [method.name for method in self._study.methods]
            raise _Unmatched(f"there is no method {name!r}.{suggestion(name, names)} The results have {listing(names)}")
        return [method for method in found if method.name == name] or found

    def _find_scenes(self, subject: Subject) -> list[SceneId]:
        scenes = self._study.scenes
        if subject.scene is not None:
            scenes = self._scenes.get((known_scene(subject.scene) or subject.scene).casefold(), [])
            if not scenes:
                raise _Unmatched(f"there is no scene {subject.scene!r}. The results have {listing(self._scenes)}")
        if subject.dataset is not None and (subject.scene is None or len(scenes) > 1):
            datasets = dict.fromkeys(scene.dataset for scene in scenes)
            scenes = [scene for scene in scenes if plain(scene.dataset) == plain(subject.dataset)]
            if not scenes:
                raise _Unmatched(f"there is no dataset {subject.dataset!r}. The results have {listing(datasets)}")
        return scenes

    def _find_views(self, entry: Entry, subject: Subject) -> list[str | None]:
        """By its name, with or without the suffix."""
        if subject.view is None:
            return [None]
        if entry not in self._views:
            names = entry.result.views
            self._views[entry] = _index(
                (key, name) for name in names for key in {name.casefold(), _view_key(stem(name))}
            )
        return [*self._views[entry].get(_view_key(subject.view), [])]


def _index(pairs: Iterable[tuple[str, Item]]) -> dict[str, list[Item]]:
    index = defaultdict(list)
    for key, item in pairs:
        index[key].append(item)
    return dict(index)


def _only(matches: list[Item], names: list[str], where: str) -> Item:
    if len(matches) > 1:
        raise InputError(
            f"{where} fits several results: {listing(names, 3)}. Add a column `method`, `scene` or `dataset`,"
            " or choose with --methods or --scenes."
        )
    return matches[0]
