"""Works out what each method still needs. A run and a dry run share this plan."""

import re
from dataclasses import dataclass, field, fields, replace

from splateval.errors import ImageError, SplatevalError, StorageError
from splateval.images.options import Reading
from splateval.metrics.metric import Metric
from splateval.metrics.protocol import DEFAULT
from splateval.pipeline import folder_findings
from splateval.pipeline.inspection import Inspection, inspect_method
from splateval.pipeline.remembered import outgrown_options
from splateval.pipeline.settings import Settings
from splateval.scenes.layouts import built_in, parse_panels
from splateval.scenes.model import Method, Scene
from splateval.scenes.training import background_of
from splateval.scores.findings import Finding
from splateval.scores.model import MethodResult, MetricInfo, Scores
from splateval.scores.signature import IN_ORDER
from splateval.splats.record import inspect_renders
from splateval.store import policy
from splateval.store.folder import ResultFolder
from splateval.store.store import Contents, Store
from splateval.words import counted, listing

_MOST_PROBLEMS = 5


@dataclass
class MethodPlan:
    """`result` holds the requested metrics alone, with the stored scores that still hold.

    `needs` has the keys that each view lacks; a view that lacks none is read only to look for findings.
    `sequences` are the metrics that lack their pass over all frames in order.
    """

    method: Method
    result: MethodResult
    reading: Reading
    accepted: set[str]
    metrics: list[Metric] = field(default_factory=list)
    needs: dict[str, tuple[str, ...]] = field(default_factory=dict)
    sequences: list[Metric] = field(default_factory=list)
    has_y_planes: bool = False

    def add_findings(self, findings: list[Finding]) -> None:
        """Refuses the method, unless the user has accepted them."""
        for finding in findings:
            finding = replace(finding, accepted=finding.name in self.accepted)
            self.result.findings.append(finding)
            if finding.refuses:
                self.fail([f"{finding} To score the files as they are, give --accept {finding.name}."])

    def fail(self, problems: list[str]) -> None:
        problems = list(dict.fromkeys(problems))
        if len(problems) > _MOST_PROBLEMS:
            problems[_MOST_PROBLEMS:] = [f"{len(problems) - _MOST_PROBLEMS} more like these."]
        self.result.failures += problems
        self.result.status = "failed"


@dataclass
class ScenePlan:
    """`archived` are the stored methods whose renders are gone."""

    scene: Scene
    store: Store | None = None
    contents: Contents | None = None
    methods: list[MethodPlan] = field(default_factory=list)
    archived: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)


def plan_scene(scene: Scene, settings: Settings, *, stored: bool = True) -> ScenePlan:
    """Writes nothing. Whatever goes wrong is a failure of this scene alone."""
    plan = ScenePlan(scene, failures=list(scene.problems))
    try:
        if stored and scene.folder.is_dir():
            folder = settings.output / scene.name if settings.output else scene.folder
            plan.store = Store(ResultFolder(folder, settings.variant), scene.folder, settings.split, settings.protocol)
            plan.contents = plan.store.read()
        _plan_methods(plan, settings)
    except (SplatevalError, OSError) as error:
        return ScenePlan(scene, failures=[*scene.problems, str(error)])
    plan.notes += _advice(scene, settings) if plan.methods else []
    return plan


def rename_claimed(contents: Contents, methods: list[Method]) -> None:
    for method in methods:
        if names := policy.renamings(method, contents.evaluation.methods):
            contents.rename(names)


def _plan_methods(plan: ScenePlan, settings: Settings) -> None:
    scene, contents = plan.scene, plan.contents.copy() if plan.contents else None
    if contents:
        rename_claimed(contents, scene.methods)
    stored, published = (contents.evaluation.methods, contents.results) if contents else ({}, {})
    for method in scene.methods:
        name = method.name = policy.stored_name(method, scene, stored)
        if contents and not all(isinstance(file.get(name, {}), dict) for file in (published, contents.per_view)):
            raise StorageError(f"the result files have an entry {name} that holds no metrics. Remove that entry.")
        if odd := _name_that_is_no_text(method):
            plan.failures.append(f"the name {odd!a} is not UTF-8, so no result file can hold it. Rename it.")
        elif policy.is_archived(method, stored.get(name), published.get(name, {})):
            plan.archived.append(name)
        else:
            plan.methods.append(_plan_method(plan, method, settings, stored.get(name)))
    planned = {method.name for method in scene.methods}
    plan.archived += [name for name, result in stored.items() if name not in planned and policy.is_gone(result, scene)]
    if plan.store and contents and contents.former_scene and not settings.given.get("force"):
        results = (method.result for method in plan.methods if method.result.name in stored)
        if any(policy.shares_no_render(result, stored[result.name]) for result in results):
            raise StorageError(
                f"{plan.store.folder.path} holds the results of another scene, {contents.former_scene}."
                " Write to another folder, or replace them with --force."
            )


def _name_that_is_no_text(method: Method) -> str | None:
    """Python stands surrogates in for the bytes of such a name."""
    names = (method.source, method.name, *(view.name for view in method.views))
    return next((name for name in names if not name.isascii() and re.search("[\ud800-\udfff]", name)), None)


def _plan_method(scene_plan: ScenePlan, method: Method, settings: Settings, stored: MethodResult | None) -> MethodPlan:
    scene, layout = scene_plan.scene, method.layout
    remembered = {} if settings.given.get("forget") else method.options | (stored.options if stored else {})
    was_accepted = set(remembered.pop("accept", "").split())
    remembered = {name: value for name, value in remembered.items() if name not in settings.reading}
    reading, inspection = _inspect(scene, method, settings, remembered | settings.reading)
    if stored and (outgrown := outgrown_options(remembered, scene.folder, inspection.views, stored, reading)):
        scene_plan.notes.append(f"the files of {method.name} no longer fit {_as_flags(outgrown)}, which is dropped.")
        remembered = {name: value for name, value in remembered.items() if name not in outgrown}
        reading, inspection = _inspect(scene, method, settings, remembered | settings.reading)
    if remembered:
        scene_plan.notes.append(f"{method.name} is read as before, with {_as_flags(remembered)}; --forget drops that.")
    options, (views, problems, has_y_planes) = remembered | settings.reading, inspection
    if stored and stored.views.keys() != views.keys():
        was_accepted.discard("fewer-views")
    result = MethodResult(
        method.name, {}, views, "incomplete", layout=layout.name, source=method.source, options=options
    )
    plan = MethodPlan(method, result, reading, was_accepted | settings.accept, has_y_planes=has_y_planes)
    if plan.accepted:
        options["accept"] = " ".join(sorted(plan.accepted))
    if problems:
        plan.fail(problems)
    else:
        _look_at_folders(plan, scene, settings, stored)
        _choose_metrics(plan, settings)
    if result.failures:
        result.views, result.scores = {}, {}
    else:
        _find_needs(plan, None if settings.given.get("force") else stored)
    return plan


def _inspect(scene: Scene, method: Method, settings: Settings, options: dict[str, str]) -> tuple[Reading, Inspection]:
    background = options.get("background") or method.background or background_of(scene.training)
    reading = Reading(background, float(options["data_range"]) if "data_range" in options else None)
    layout, panels = method.layout, None
    if layout.panels:
        panels = parse_panels(options.get("panels", layout.panels), int(options.get("panel_gap", layout.panel_gap)))
    return reading, inspect_method(scene, method, settings, reading, panels)


def _as_flags(options: dict[str, str]) -> str:
    return " ".join(f"--{name.replace('_', '-')} {value}" for name, value in options.items())


def _look_at_folders(plan: MethodPlan, scene: Scene, settings: Settings, stored: MethodResult | None) -> None:
    method, result = plan.method, plan.result
    found = [folder_findings.other_split(scene, method, settings), folder_findings.unused_masks(method, settings)]
    found += method.findings
    if rendered := inspect_renders((scene.folder / method.source).parent):
        found += rendered.findings
        result.warnings += rendered.warnings
        if rendered.problems:
            plan.fail(rendered.problems)
    if absent := method.absent or policy.vanished_views(result.views, stored):
        lack = f"lacks views that another method or an earlier run has: {listing(absent, 30)}."
        if "fewer-views" in plan.accepted:
            found.append(Finding("fewer-views", f"It {lack}", tuple(absent)))
        else:
            plan.fail([f"{scene.folder / method.source} {lack} Render again, or give --fewer-views if that is meant."])
    elif "fewer-views" not in plan.accepted:
        found.append(folder_findings.missing_views(scene, method, settings))
    if trained := folder_findings.trained_views(scene, method, settings, plan.reading):
        if scene.training.get("eval") is False:
            found.append(folder_findings.trained_on(trained))
        else:
            result.warnings.append(f"train/ also holds the ground truth of {listing(trained)}. Were they trained on?")
    if "skipped-views" in plan.accepted:
        found.append(_skip_empty_masks(plan, scene, settings))
    plan.add_findings([finding for finding in found if finding])


def _skip_empty_masks(plan: MethodPlan, scene: Scene, settings: Settings) -> Finding | None:
    views = plan.result.views
    try:
        empty = folder_findings.views_with_empty_masks(scene, views, settings.preparation.mask_policy)
    except ImageError as error:
        plan.fail([str(error)])
        return None
    for name in empty:
        del views[name]
    if not views:
        plan.fail(["every mask is empty. White pixels mark what is scored."])
    message = f"{counted(len(empty), 'view')} with an empty mask left out: {listing(empty)}."
    return Finding("skipped-views", message, tuple(empty)) if empty else None


def _choose_metrics(plan: MethodPlan, settings: Settings) -> None:
    """A fly-through gets the metrics that need no reference."""
    has_gt = any(view.gt for view in plan.result.views.values())
    plan.metrics = [metric for metric in settings.metrics if has_gt or not metric.needs_reference]
    if left_out := [m.key for m in settings.metrics if m not in plan.metrics and m.key not in settings.optional]:
        plan.result.warnings.append(f"no {listing(left_out)}: it has no ground truth.")
    steps = settings.preparation.steps()
    if plan.has_y_planes and settings.preparation.luma == "studio":
        steps["luma"] = "luma-stored"
    for metric in plan.metrics:
        signature = metric.signature(list(steps.values()), settings.precision)
        if metric.sequence and (plan.method.frames or settings.given.get("ordered")):
            signature = replace(signature, options=(*signature.options, IN_ORDER))
        info = MetricInfo(**{part.name: getattr(metric, part.name) for part in fields(MetricInfo)})
        plan.result.scores[metric.key] = Scores(info, signature)


def _find_needs(plan: MethodPlan, stored: MethodResult | None) -> None:
    result, reading = plan.result, plan.reading.describe()
    if stored:
        reused = policy.merged(result, stored, reading)
        result.checked = stored.checked and policy.is_unchanged(result, stored, reading)
        result.views, result.scores = reused.views, {key: reused.scores[key] for key in result.scores}
        if result.checked:
            plan.add_findings([finding for finding in stored.findings if finding.name not in folder_findings.NAMES])
    if result.failures:
        return
    lacking = {
        metric.key: result.scores[metric.key] for metric in plan.metrics if result.scores[metric.key].mean is None
    }
    plan.sequences = [m for m in plan.metrics if m.key in lacking and m.sequence and lacking[m.key].needs_all_views]
    for metric in plan.sequences:
        del lacking[metric.key]
    for name in result.views:
        keys = tuple(key for key, scores in lacking.items() if name not in scores.per_view)
        if keys or not result.checked:
            plan.needs[name] = keys


def _advice(scene: Scene, settings: Settings) -> list[str]:
    """Where a codebase's own numbers follow another convention than the default one."""
    if settings.protocol != DEFAULT or "protocol" in settings.given:
        return []
    keys = {metric.key for metric in settings.metrics}
    forks = [fork for fork in built_in().forks if fork.option in scene.training and fork.key not in keys]
    layouts = {method.layout.name: method.layout.protocol for method in scene.methods if method.layout.protocol}
    return [
        *(f"this is a model of {fork.name}. {fork.advice}" for fork in forks),
        *(
            f"these scores follow 3DGS. For {name}'s convention, give --protocol {own}."
            for name, own in layouts.items()
        ),
    ]
