"""The report of a check: the scenes and views that regressed."""

from pathlib import Path

from splateval.gate.verdict import Verdict
from splateval.present import verdicts
from splateval.present.html.options import ImageOptions
from splateval.present.html.site import write_report
from splateval.present.html.view_selection import Pick
from splateval.present.tables.config import TableConfig
from splateval.store.readers.scored import read_scored
from splateval.study.model import Method, Quantity, Study
from splateval.study.naming import OTHER_SCENES, SceneId


def write_regressions(folder: Path, verdict: Verdict) -> None:
    regressions = verdict.regressions
    names = list(dict.fromkeys(finding.scene for finding in regressions))
    scenes = [SceneId(OTHER_SCENES, name) for name in names]
    methods = {finding.method: Method(finding.method, finding.method) for finding in regressions}
    for scene in scenes:
        if output := verdict.outputs[scene.name]:
            for entry in read_scored(output):
                if entry.name in methods and not entry.problem:
                    methods[entry.name].runs.setdefault(scene, []).append(entry)
    study = Study(list(methods.values()), scenes, [], list(verdict.notes), list(verdict.errors))
    kinds = {key: measure.info for entry in study.entries() for key, measure in entry.result.scores.items()}
    checked = dict.fromkeys(finding.metric.key for finding in verdict.findings)
    study.quantities = [Quantity(key, key, kinds[key], False) for key in checked if key in kinds]
    picks: dict[tuple[str, str | None], Pick] = {}
    for finding in regressions:
        for change in finding.views or finding.all_views[:1]:  # where only the mean fell, its largest loss
            reason = f"{finding.metric.key} of {finding.method} regressed"
            picks.setdefault((finding.scene, change.view), Pick(names.index(finding.scene), change.view or "", reason))
    gate = {
        "headline": verdicts.headline(verdict),
        "headings": verdicts.HEADINGS,
        "sections": verdicts.sections(verdict),
    }
    config = TableConfig(per_scene=True)
    write_report(folder, study, config, ImageOptions(), list(picks.values()), gate)
