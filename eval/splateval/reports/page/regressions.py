"""The report of a check: the scenes and views that regressed."""

from pathlib import Path

from splateval.reports.gate import formats
from splateval.reports.gate.verdict import Verdict
from splateval.reports.page.options import ImageOptions
from splateval.reports.page.site import write_report
from splateval.reports.page.telling import Pick
from splateval.reports.study.model import Method, Quantity, Study
from splateval.reports.study.naming import OTHER_SCENES, SceneId
from splateval.reports.tables.config import TableConfig
from splateval.results.sources.scored import read_scored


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
    kinds = {key: measure.kind for entry in study.entries() for key, measure in entry.measures.items()}
    checked = dict.fromkeys(finding.metric.key for finding in verdict.findings)
    study.quantities = [Quantity(key, key, kinds[key], False) for key in checked if key in kinds]
    picks: dict[tuple[str, str | None], Pick] = {}
    for finding in regressions:
        for change in finding.views or finding.all_views[:1]:  # where only the mean fell, its largest loss
            reason = f"{finding.metric.key} of {finding.method} regressed"
            picks.setdefault((finding.scene, change.view), Pick(names.index(finding.scene), change.view or "", reason))
    gate = {"headline": formats.headline(verdict), "headings": formats.HEADINGS, "sections": formats.sections(verdict)}
    config = TableConfig(per_scene=True)
    write_report(folder, study, config, ImageOptions(), list(picks.values()), gate)
