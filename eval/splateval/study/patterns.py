"""`--pattern`, which says how paths end, and the patterns to offer where that is not known."""

import re
import shlex
from collections import defaultdict

from splateval.errors import InputError
from splateval.scenes.benchmarks import known_scene
from splateval.study.draft import Draft
from splateval.study.facts import SEED, TIME_STAMP, shared_length, without
from splateval.words import listing, natural_order

_FIELDS = ("method", "dataset", "scene", "run")
_SEEDED = re.compile(r"(?<=.)_seed_?\d+$")


class Pattern:
    def __init__(self, text: str) -> None:
        pieces = re.split(r"\{(\w*)\}", text.replace("\\", "/").strip("/"))
        fields = pieces[1::2]
        if not fields or set(fields) - set(_FIELDS) or fields.count("scene") > 1:
            names = ", ".join("{" + name + "}" for name in _FIELDS)
            raise InputError(f"a pattern uses some of {names}, and {{scene}} at most once.")
        expression = "".join(
            "([^/]+?)" if place % 2 else re.escape(piece).replace(r"\*", "[^/]*") for place, piece in enumerate(pieces)
        )
        self.text, self._fields, self._expression = text, fields, re.compile(f"/{expression}$")

    def read(self, draft: Draft) -> dict[str, str] | None:
        """The fields of a result's folder, or else of its file. A field that stands twice joins its folders."""
        for path in (draft.entry.place, draft.entry.file):
            if match := self._expression.search(path.as_posix()):
                found = list(zip(self._fields, match.groups(), strict=True))
                fields = {name: "/".join(text for field, text in found if field == name) for name in self._fields}
                scene, seed = without([fields.get("scene", "")], SEED)  # yard_seed1 is no other scene than yard
                return fields | {"scene": scene[0], "run": fields.get("run", "") + seed} if scene else fields
        return None


def readings(unplaced: list[Draft], placed: list[Draft]) -> list[str]:
    """A question for each set of folders of one depth, with the pattern for every reading that no fact rules out."""
    by_depth = defaultdict(list)
    for draft in unplaced:
        by_depth[len(draft.entry.place.parts)].append(draft)
    questions = []
    for depth, drafts in by_depth.items():
        others = [draft for draft in (*placed, *unplaced) if len(draft.entry.place.parts) != depth]
        paths = [draft.entry.place.parts for draft in drafts]
        patterns = [_anchored(text, paths[0], others) for text in _candidates(paths)]
        fitting = [pattern for pattern in patterns if all(_agrees(pattern, draft) for draft in placed)] or patterns
        fitting.sort(key=lambda pattern: not all(map(known_scene, _scenes(pattern, drafts))))  # the likeliest first
        options = ", or ".join(f"--pattern {shlex.quote(p.text)} ({_effect(p, drafts)})" for p in fitting)
        folders = listing(dict.fromkeys(str(draft.entry.place) for draft in drafts), 3)
        hint = " They have different ground truth." if len({draft.truth for draft in drafts} - {None}) > 1 else ""
        questions.append(f"no fact says which scene is in {folders}, so no mean is formed.{hint} Give {options}.")
    if len(questions) > 1:
        questions[-1] += " Give one --pattern for each of these sets of folders."
    return questions


def _anchored(text: str, path: tuple[str, ...], others: list[Draft]) -> Pattern:
    """With as many of the folders above as it takes to leave the `others` as they are."""
    above = list(path[1 : -text.count("/") - 1])
    while above and any(map(Pattern(text).read, others)):
        text = f"{_literal(above.pop())}/{text}"
    return Pattern(text)


def _literal(name: str) -> str:
    return re.sub("[{}]", "*", name)


def _candidates(paths: list[tuple[str, ...]]) -> list[str]:
    """Each level that varies may be the scene. Where only one does, so may its neighbour, or half of its names."""
    first = max(1, min(shared_length(paths), len(paths[0]) - 1) - 1)  # a folder that all share is the anchor
    levels = [set(names) for names in zip(*(path[first:] for path in paths), strict=True)]
    settled, endings = {}, [""] * len(levels)
    for place, names in enumerate(levels):
        rest = {path[: first + place] + path[first + place + 1 :] for path in paths}
        if all(map(SEED.fullmatch, names)):
            settled[place] = "{run}"
        elif place and all(map(TIME_STAMP.fullmatch, names)) and len(rest) == len(set(paths)):  # it says nothing
            settled[place] = "*"
        elif all(_SEEDED.search(name) for name in names):
            levels[place], endings[place] = {_SEEDED.sub("", name) for name in names}, "_seed{run}"
    free = [place for place in range(len(levels)) if place not in settled]
    varying = [place for place in free if len(levels[place]) > 1] or free[-1:] or [0]

    def pattern(fields: dict[int, str]) -> str:
        texts = [(settled | fields).get(place, _literal(min(names))) for place, names in enumerate(levels)]
        return "/".join(text + ending for text, ending in zip(texts, endings, strict=True))

    if len(varying) > 1:
        return [pattern(dict.fromkeys(varying, "{method}") | {scene: "{scene}"}) for scene in varying]
    level = varying[0]
    other = next((place for place in reversed(free) if place != level), -1)
    found = [pattern({level: "{scene}", other: "{method}"}), pattern({level: "{method}", other: "{scene}"})]
    for separator in "_-":
        if all(separator in name.strip(separator) for name in levels[level]):
            found += [
                pattern({level: text.replace(" ", separator)}) for text in ("{scene} {method}", "{method} {scene}")
            ]
    return found


def _agrees(pattern: Pattern, draft: Draft) -> bool:
    scene = (pattern.read(draft) or {}).get("scene")
    return scene is None or not draft.scene or (known_scene(scene) or scene) == draft.scene


def _scenes(pattern: Pattern, drafts: list[Draft]) -> list[str]:
    return natural_order({(pattern.read(draft) or {}).get("scene", "") for draft in drafts})


def _effect(pattern: Pattern, drafts: list[Draft]) -> str:
    scenes = _scenes(pattern, drafts)
    return f"scene{'s' if len(scenes) > 1 else ''} {listing(scenes, 3)}"
