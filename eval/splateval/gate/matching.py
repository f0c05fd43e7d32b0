"""Which scored folder is which scene of a baseline."""

import os
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from splateval.errors import InputError
from splateval.scenes.model import Scene
from splateval.scores.model import MethodResult, SceneResult
from splateval.store.baseline import Baseline
from splateval.study.facts import NUMBERED_RUN, RANDOM_ID, SEED, TIME_STAMP, scene_of, without
from splateval.words import alternatives, listing


def _lasting(parts: Sequence[str]) -> list[str]:
    """Without the seeds, time stamps and random ids that change from run to run."""
    return without(parts, SEED, NUMBERED_RUN, TIME_STAMP, RANDOM_ID)[0]


def _folder(run: SceneResult) -> Path:
    return Path(os.path.abspath(run.path))


@dataclass
class Matches:
    """`runs` has the folders of each scene of the baseline, and `unknown` those that belong to none."""

    runs: dict[str, list[SceneResult]]
    unknown: list[SceneResult] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def only(self, names: Sequence[str]) -> "Matches":
        """The scenes that have one of these among their folders, as garden/base has garden."""
        known, chosen = [*self.runs, *(run.name for run in self.unknown)], set()
        for name in names:
            fitting = {scene for scene in known if f"/{name}/" in f"/{scene}/"}
            if not fitting:
                raise InputError(f"the baseline has no scene {name}.{alternatives(name, known)}")
            chosen |= fitting
        runs = {scene: runs for scene, runs in self.runs.items() if scene in chosen}
        return Matches(runs, [run for run in self.unknown if run.name in chosen], self.notes)

    def folders(self) -> list[SceneResult]:
        return [*(run for runs in self.runs.values() for run in runs), *self.unknown]


def endings(path: str) -> list[str]:
    """By whole folders: mine/yard ends with yard, and courtyard does not."""
    parts = path.split("/")
    return ["/".join(parts[start:]) for start in range(len(parts))]


def _truth(results: Iterable[MethodResult]) -> frozenset[str]:
    return frozenset(fingerprint for result in results for fingerprint in result.ground_truth.values())


def match_scenes(baseline: Baseline, runs: Iterable[SceneResult]) -> Matches:
    """By the end of its path, or else, among the scenes that are left, by its ground truth."""
    matches, nameless = Matches({scene: [] for scene in baseline.scenes}), []
    for run in runs:
        folder = _folder(run)
        names = [run.name, *endings(folder.as_posix()), *endings("/".join(_lasting(folder.parts)))]
        if fitting := [name for name in names if name in baseline.scenes]:
            matches.runs[run.name if run.name in fitting else max(fitting, key=len)].append(run)
        else:
            nameless.append(run)
    by_truth, by_last_name = defaultdict(list), defaultdict(list)
    for scene, methods in baseline.scenes.items():
        if not matches.runs[scene]:
            by_truth[_truth(recorded.result for recorded in methods.values())].append(scene)
            by_last_name[scene.rpartition("/")[2]].append(scene)
    for run in nameless:
        folder, truth = _folder(run), _truth(run.methods.values())
        candidates = by_truth[truth] if truth else []
        candidates = candidates or by_last_name[scene_of(folder) or ""] or by_last_name[folder.name]
        if closest := _closest(candidates or by_last_name["."], folder):
            matches.runs[closest].append(run)
            if closest != "." and closest != scene_of(folder):
                matches.notes.append(f"{run.path} has another name, and was matched with the scene {closest}")
        else:
            matches.unknown.append(run)
    return matches


def recall_reading(baseline: Baseline, scenes: list[Scene], *, all_known: bool) -> None:
    """Tells each method how it was read when the baseline was recorded, and which findings were accepted.

    Before it is read, a folder is known only by its name. With `all_known`, one without a fitting name is among the
    scenes that are left, and is read as they all were.
    """
    folders = {scene.label: scene for scene in scenes}
    matches = match_scenes(baseline, [SceneResult(scene.label, scene.name.as_posix(), None) for scene in scenes])
    groups = [([name], runs) for name, runs in matches.runs.items() if runs]
    if all_known:
        groups.append(([name for name, runs in matches.runs.items() if not runs], matches.unknown))
    for names, runs in groups:
        results = [recorded.result for name in names for recorded in baseline.scenes[name].values()]
        methods = [method for run in runs for method in folders[run.path].methods]
        options = {
            name: _shared_options([result for result in results if result.name == name] or results)
            for name in {method.name for method in methods}
        }
        for method in methods:
            method.options = options[method.name]


def _shared_options(results: list[MethodResult]) -> dict[str, str]:
    first = results[0].options if results else {}
    options = {name: value for name, value in first.items() if all(r.options.get(name) == value for r in results)}
    if accepted := {finding.name for result in results for finding in result.findings if finding.accepted}:
        options["accept"] = " ".join(sorted(accepted))
    return options


def _closest(scenes: list[str], folder: Path) -> str | None:
    """Of several experiments on one scene, the only one that shares most of its name with the path."""
    parts = set(_lasting(folder.parts))
    shared = [len(parts.intersection(_lasting(scene.split("/")))) for scene in scenes]
    return scenes[shared.index(max(shared))] if shared and shared.count(max(shared)) == 1 else None


def name_scenes(runs: list[SceneResult], repeats: Sequence[str] = ()) -> dict[str, list[SceneResult]]:
    """The runs of each scene, under a name that the next run has too. Each folder in `repeats` is one run."""
    roots = [Path(os.path.abspath(root)) for root in repeats]
    named = defaultdict(list)
    for run in runs:
        folder = _folder(run)
        root = next((root for root in roots if folder.is_relative_to(root)), None)
        parts = _lasting(folder.relative_to(root).parts if root else Path(run.name).parts)
        named["/".join(parts) or scene_of(folder) or _lasting(folder.parts)[-1]].append(run)
    if len(named) > 1 and all(_folder(run) in roots for run in runs):  # the runs are scenes, whatever they are called
        return {".": runs}
    scenes: dict[str, list[SceneResult]] = {}
    for name, found in named.items():
        # Where nothing but a time stamp tells two scenes apart, it stays in their names.
        apart = not repeats and not _are_seeds(found) and len({_truth(run.methods.values()) for run in found}) > 1
        scenes |= {run.name: [run] for run in found} if apart else {name: found}
    return scenes


def _are_seeds(runs: list[SceneResult]) -> bool:
    return len({tuple(without(_folder(run).parts, SEED)[0]) for run in runs}) == 1


def require_seeds(scenes: dict[str, list[SceneResult]]) -> None:
    """Time stamps and names such as run1 are as often other experiments as repeats."""
    for name, runs in scenes.items():
        if not _are_seeds(runs):
            raise InputError(
                f"{listing(run.path for run in runs)} all hold the scene {name}. If they are repeats of one"
                " training, give --repeats. If not, give only one of them with -m."
            )
