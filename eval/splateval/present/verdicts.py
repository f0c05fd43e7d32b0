"""A verdict as text, Markdown, JSON and JUnit XML."""

import re
from collections import defaultdict
from dataclasses import asdict
from typing import Any
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from splateval.gate.verdict import Change, Check, Verdict
from splateval.present.escaping import markdown, one_line
from splateval.present.tables.aligned import aligned
from splateval.scores.numbers import printed, strict_json
from splateval.store.baseline import Recorded
from splateval.words import counted

HEADINGS = ["Scene", "Method", "Metric", "View", "Baseline", "Now", "Change", "Limit"]
OPENING = re.compile(rb'### splateval|\{\s*"outcome"|<\?xml[^>]*>\s*<testsuites')  # of each kind of file
_MOST_VIEWS, _MOST_ROWS, _MOST_MESSAGES = 5, 120, 40  # a comment on a pull request holds 65,536 characters
_ACCEPT = "If the change is meant, accept it with:"


def headline(verdict: Verdict) -> str:
    total, improved = counted(len(verdict.checks), "check"), len(_having(verdict, "improved"))
    regressed = f"{len(verdict.regressions)} of {total} regressed"
    if verdict.errors:
        text = f"Cannot compare: {counted(len(verdict.errors), 'problem')}; {regressed}"
    elif verdict.regressions:
        text = f"Regression: {regressed}"
    else:
        text = f"Passed: {total} within tolerance" + (f", {improved} improved" if improved else "")
    return text + (f"; {counted(len(verdict.doubts), 'finding')}" if verdict.doubts else "")


def _having(verdict: Verdict, outcome: str) -> list[Check]:
    return [check for check in verdict.checks if check.outcome == outcome]


def _row(check: Check, change: Change) -> list[str]:
    """A cost changes by a share of its value, and a metric by an amount."""
    info, names = check.info, [check.scene, check.method, check.key, change.view or "mean"]
    values = [printed(value / info.scale, info.decimals + 1) for value in (change.baseline, change.current)]
    step = -change.loss if info.higher_is_better else change.loss
    amounts = [printed(step / info.scale, info.decimals + 1), f"{change.tolerance / info.scale:.4g}"]
    if check.is_cost:
        names[2:] = f"{check.key} ({info.unit})" if info.unit else check.key, ""
        if change.baseline:
            percent = 100 / abs(change.baseline)
            amounts = [f"{printed(step * percent, 1)}%", f"{change.tolerance * percent:.3g}%"]
    return [*map(one_line, names), *values, amounts[0] if "-" in amounts[0] else f"+{amounts[0]}", amounts[1]]


def _regressed_rows(check: Check, most: int | None = _MOST_VIEWS) -> list[list[str]]:
    rows = [_row(check, view) for view in check.views[:most]]
    if more := len(check.views) - len(rows):
        rows.append([*rows[0][:3], f"and {more} more", "", "", "", ""])
    return rows + ([_row(check, check.mean)] if check.mean.regressed else [])


def sections(verdict: Verdict) -> dict[str, list[list[str]]]:
    sections = {
        "Regressed": [row for check in verdict.regressions for row in _regressed_rows(check)],
        "Improved": [_row(check, check.mean) for check in _having(verdict, "improved")],
    }
    return {title: rows for title, rows in sections.items() if rows}


def _worst_image(verdict: Verdict) -> str | None:
    return next((check.worst_image for check in verdict.regressions if check.worst_image), None)


def as_text(verdict: Verdict) -> str:
    parts = [f"{title}\n{aligned([HEADINGS, *rows], left=4)}\n" for title, rows in sections(verdict).items()]
    if verdict.doubts:
        parts.append("\n".join(["Findings", *(one_line(str(doubt)) for doubt in verdict.doubts), ""]))
    if image := _worst_image(verdict):
        parts.append(f"Worst image: {one_line(image)}")
    if verdict.accept:
        parts.append(f"{_ACCEPT}\n  {one_line(verdict.accept)}\n")
    return "\n".join([*parts, headline(verdict)]) + "\n"


def _markdown_table(rows: list[list[str]]) -> str:
    lines = [HEADINGS, [":--"] * 4 + ["--:"] * 4, *([*map(markdown, row)] for row in rows[:_MOST_ROWS])]
    more = f"\n\nAnd {len(rows) - _MOST_ROWS} more." if len(rows) > _MOST_ROWS else ""
    return "\n".join(f"| {' | '.join(line)} |" for line in lines) + more


def _markdown_list(messages: list[str]) -> str:
    more = [f"And {len(messages) - _MOST_MESSAGES} more."] if len(messages) > _MOST_MESSAGES else []
    return "\n".join(f"- {markdown(message)}" for message in (*messages[:_MOST_MESSAGES], *more))


def as_markdown(verdict: Verdict) -> str:
    parts = [f"### splateval: {headline(verdict)}"]
    if messages := [*verdict.errors, *verdict.notes]:
        parts.append(_markdown_list(messages))
    parts += [f"**{title}**\n\n{_markdown_table(rows)}" for title, rows in sections(verdict).items()]
    if verdict.doubts:
        parts.append(f"**Findings**\n\n{_markdown_list([str(doubt) for doubt in verdict.doubts])}")
    if image := _worst_image(verdict):
        parts.append(f"Worst image: {markdown(image)}")
    if verdict.accept:
        fence = "```" + max(re.findall("`*", verdict.accept), key=len)
        parts.append(f"{_ACCEPT}\n\n{fence}sh\n{one_line(verdict.accept)}\n{fence}")
    if passed := [_row(check, check.mean) for check in _having(verdict, "passed")]:
        parts.append(f"<details><summary>Within tolerance</summary>\n\n{_markdown_table(passed)}\n\n</details>")
    return "\n\n".join(parts) + "\n"


def as_json(verdict: Verdict) -> str:
    def entry(check: Check) -> dict[str, Any]:
        names = {"scene": check.scene, "method": check.method, "metric": check.key, "outcome": check.outcome}
        views = [view._asdict() for view in check.views]
        return names | {"mean": check.mean._asdict(), "regressed_views": views, "worst_image": check.worst_image}

    findings = [
        {"scene": doubt.scene, "method": doubt.method, "in_baseline": doubt.in_baseline, **asdict(doubt.finding)}
        for doubt in verdict.doubts
    ]
    summary = {"outcome": verdict.outcome, "errors": verdict.errors, "notes": verdict.notes, "findings": findings}
    advice = {"worst_image": _worst_image(verdict), "accept": verdict.accept}
    return strict_json(summary | advice | {"checks": [entry(check) for check in verdict.checks]})


def as_junit(verdict: Verdict) -> str:
    counts = {"tests": len(verdict.checks) + len(verdict.errors), "failures": len(verdict.regressions)}
    totals = {name: str(count) for name, count in (counts | {"errors": len(verdict.errors)}).items()}
    root = Element("testsuites", totals)
    suite = SubElement(root, "testsuite", totals, name="splateval")
    accept = [_ACCEPT, one_line(verdict.accept)] if verdict.accept else []
    findings = defaultdict(list)
    for doubt in verdict.doubts:
        findings[doubt.scene, doubt.method].append(one_line(str(doubt)))
    for check in verdict.checks:
        name = one_line(f"{check.method} {check.key}")
        case = SubElement(suite, "testcase", classname=one_line(check.scene), name=name)
        if check.outcome == "regressed":
            rows = _regressed_rows(check, None)
            _, _, metric, view, old, new, step, limit = rows[0]
            image = [f"Worst image: {one_line(check.worst_image)}"] if check.worst_image else []
            failure = SubElement(
                case, "failure", message=f"{view or metric}: {old} became {new} ({step}, limit {limit})"
            )
            failure.text = "\n".join([aligned([HEADINGS, *rows], left=4), *image, *accept])
        if lines := findings[check.scene, check.method]:
            SubElement(case, "system-out").text = "\n".join(lines)
    for number, error in enumerate(verdict.errors, 1):
        case = SubElement(suite, "testcase", classname="splateval", name=f"cannot compare {number}")
        SubElement(case, "error", message=one_line(error)).text = "\n".join(accept)
    if messages := [*map(str, verdict.doubts), *verdict.notes]:
        SubElement(suite, "system-out").text = "\n".join(map(one_line, messages))
    indent(root)
    return f'<?xml version="1.0" encoding="utf-8"?>\n{tostring(root, "unicode")}\n'


def proposed_tolerances(scenes: dict[str, dict[str, Recorded]]) -> str | None:
    """What `baseline` prints after repeated runs."""
    rows = []
    for scene, methods in scenes.items():
        for name, (result, runs, tolerances) in methods.items():
            for key, tolerance in tolerances.items():
                scale = result.scores[key].info.scale
                limits = ["" if limit is None else f"{limit / scale:.3g}" for limit in (tolerance.mean, tolerance.view)]
                rows.append([*map(one_line, (scene, name, key)), str(runs), *limits])
    opening = "These tolerances follow from the spread of the runs. `check` uses them unless a config has others."
    table = aligned([["Scene", "Method", "Metric", "Runs", "Mean", "View"], *rows], left=3)
    return f"{opening}\n{table}" if rows else None
