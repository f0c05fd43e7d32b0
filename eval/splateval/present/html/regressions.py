"""The report of a check: the scenes and views that regressed."""

from pathlib import Path

from splateval.gate.verdict import Verdict
from splateval.present import verdicts
from splateval.present.html.options import ImageOptions
from splateval.present.html.site import write_report
from splateval.present.html.view_selection import SelectedView
from splateval.present.tables.config import TableConfig
from splateval.scores.comparability import counterparts
from splateval.store.readers.entry import Entry
from splateval.study.model import OTHER_SCENES, Method, Quantity, SceneId, Study
from splateval.study.views import SceneViews


def write_regressions(folder: Path, verdict: Verdict) -> None:
    study = _study(verdict)
    gate = {
        "headline": verdicts.headline(verdict),
        "headings": verdicts.HEADINGS,
        "sections": list(verdicts.sections(verdict).items()),
        "doubts": list(map(str, verdict.doubts)),
        "accept": verdict.accept,
    }
    config = TableConfig(per_scene=True)
    write_report(folder, study, config, ImageOptions(), selected=_regressed_views(verdict, study, config), gate=gate)


def _study(verdict: Verdict) -> Study:
    """The current results of the methods whose images regressed."""
    methods: dict[str, Method] = {}
    scenes: dict[SceneId, None] = {}
    for check in verdict.regressions:
        if not check.is_cost:
            scene, current = SceneId(OTHER_SCENES, check.scene), verdict.scenes[check.scene]
            model = Path(current.path)
            entry = Entry(model, model, current.methods[check.method], model=model)
            methods.setdefault(check.method, Method(check.method, check.method)).runs[scene] = [entry]
            scenes[scene] = None
    metrics = {
        check.key: Quantity(check.key, check.key, check.info, False) for check in verdict.checks if not check.is_cost
    }
    quantities = list(metrics.values()) if scenes else []
    return Study(list(methods.values()), list(scenes), quantities, list(verdict.notes), list(verdict.errors))


def _regressed_views(verdict: Verdict, study: Study, config: TableConfig) -> list[SelectedView]:
    """Where only a mean fell, the view with the largest loss stands for it."""
    scenes = {scene.name: (place, SceneViews(study, scene, config.split)) for place, scene in enumerate(study.scenes)}
    methods = {method.name: place for place, method in enumerate(study.methods)}
    selected: dict[tuple[int, str], SelectedView] = {}
    for check in verdict.regressions:
        if check.is_cost:
            continue
        (place, views), method = scenes[check.scene], methods[check.method]
        first = next(iter(views.entries.values())).result
        # The report calls each view as the scene's first method does.
        names = counterparts(views.entries[method].result, first)
        for change in check.views or check.all_views[:1]:
            name, reason = names.get(change.view or "", change.view or ""), f"{check.key} of {check.method} regressed"
            selected.setdefault((place, name), SelectedView(place, name, reason, method))
    return list(selected.values())
