import pytest

from splateval.errors import InputError
from splateval.gate.matching import match_scenes, name_scenes, require_seeds
from splateval.gate.recording import record_scene
from splateval.store.baseline import Baseline
from support.results import method, scene
from support.stored import write

STAMP, LATER = "2025-01-02_03:04:05", "2025-03-04_05:06:07"


def runs(truths):
    return [scene(method([30], truth=truth), name) for name, truth in truths.items()]


@pytest.mark.parametrize(
    ("recorded", "given", "matched"),
    [
        ({"yard": "a"}, {"yard": "b"}, ["yard"]),
        ({"yard": "a"}, {"courtyard": "b"}, [None]),
        ({"yard": "a"}, {"ci/17/yard": "a"}, ["yard"]),
        ({"set/yard": "a"}, {"yard": "b"}, ["set/yard"]),
        ({"yard": "a", "mine/yard": "a"}, {"x/mine/yard": "a", "x/yard": "a"}, ["mine/yard", "yard"]),
        ({"yard": "a"}, {"yard/seed0": "a", "yard_seed1": "a"}, ["yard", "yard"]),
        ({"one": "a", "two": "b"}, {"x7": "b", "q2": "a"}, ["two", "one"]),
        ({"base/yard": "a"}, {"base/yard": "a", "mine/yard": "a"}, ["base/yard", None]),
        ({"base/1/yard": "a", "mine/2/yard": "a"}, {"mine/3/yard": "a"}, ["mine/2/yard"]),
        ({"base/yard": "a", "mine/yard": "a"}, {"new/yard": "a"}, [None]),
        ({f"yard/{STAMP}": "a"}, {f"yard/{LATER}": "a"}, [f"yard/{STAMP}"]),
        ({".": "a"}, {"anything": "a"}, ["."]),
    ],
)
def test_which_scene_a_folder_is(recorded, given, matched):
    baseline = Baseline({run.name: record_scene(run.name, [run]) for run in runs(recorded)})
    found = {run.name: name for name, of in match_scenes(baseline, runs(given)).runs.items() for run in of}
    assert [found.get(name) for name in given] == matched


@pytest.mark.parametrize(
    ("given", "counts"),
    [
        ({"seed0/yard": "a", "seed1/yard": "a", "seed0/hall": "b"}, {"yard": 2, "hall": 1}),
        ({"base/yard": "a", "mine/yard": "a"}, {"base/yard": 1, "mine/yard": 1}),
        ({f"yard/exp/{STAMP}": "a", f"hall/exp/{LATER}": "b"}, {"yard/exp": 1, "hall/exp": 1}),
        ({STAMP: "a", LATER: "b"}, {STAMP: 1, LATER: 1}),
        ({f"yard/{STAMP}": "a", f"yard/{LATER}": "a"}, None),
        ({"run_3000/yard": "a", "run_30000/yard": "a"}, None),
    ],
)
def test_only_seeds_are_repeats_unasked(given, counts):
    named = name_scenes(runs(given))
    if counts is None:
        with pytest.raises(InputError, match="--repeats"):
            require_seeds(named)
    else:
        require_seeds(named)
        assert {name: len(found) for name, found in named.items()} == counts


def test_a_random_folder_is_named_after_its_dataset(tmp_path):
    write(tmp_path / "3f9a1c2b-7/cfg_args", "Namespace(source_path='/data/360/garden')")
    assert list(name_scenes([scene(method([30]), "3f9a1c2b-7", tmp_path)])) == ["garden"]
