"""A verdict as text, Markdown, JSON and JUnit XML."""

from typing import Any
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from splateval.gate.verdict import Change, Finding, Verdict
from splateval.present.escaping import markdown, one_line
from splateval.scores.numbers import printed, strict_json
from splateval.words import columns, counted

HEADINGS = ["Scene", "Method", "Metric", "View", "Baseline", "Now", "Change", "Limit"]
_MOST_VIEWS, _MOST_ROWS = 5, 120  # a comment on a pull request holds 65,536 characters


def headline(verdict: Verdict) -> str:
    total, improved = counted(len(verdict.findings), "check"), len(_improvements(verdict))
    regressed = f"{len(verdict.regressions)} of {total} regressed"
    if verdict.errors:
        return f"Cannot compare: {counted(len(verdict.errors), 'problem')}; {regressed}"
    if verdict.regressions:
        return f"Regression: {regressed}"
    return f"Passed: {total} within tolerance" + (f", {improved} improved" if improved else "")


def _improvements(verdict: Verdict) -> list[Finding]:
    return [finding for finding in verdict.findings if finding.outcome == "improved"]


def _row(finding: Finding, change: Change) -> list[str]:
    decimals, sign = finding.metric.decimals + 1, -1 if finding.metric.higher_is_better else 1
    step = printed(sign * change.loss, decimals)
    numbers = [
        printed(change.baseline, decimals),
        printed(change.current, decimals),
        step if "-" in step else f"+{step}",
    ]
    names = [finding.scene, finding.method, finding.metric.key, change.view or "mean"]
    return [*map(one_line, names), *numbers, f"{change.tolerance:g}"]


def _regressed_rows(finding: Finding, most: int | None = _MOST_VIEWS) -> list[list[str]]:
    rows = [_row(finding, view) for view in finding.views[:most]]
    if more := len(finding.views) - len(rows):
        rows.append([*rows[0][:3], f"and {more} more", "", "", "", ""])
    return rows + ([_row(finding, finding.mean)] if finding.mean.regressed else [])


def sections(verdict: Verdict) -> dict[str, list[list[str]]]:
    sections = {
        "Regressed": [row for finding in verdict.regressions for row in _regressed_rows(finding)],
        "Improved": [_row(finding, finding.mean) for finding in _improvements(verdict)],
    }
    return {title: rows for title, rows in sections.items() if rows}


def as_text(verdict: Verdict) -> str:
    tables = (f"{title}\n{columns([HEADINGS, *rows], left=4)}\n" for title, rows in sections(verdict).items())
    return "\n".join([*tables, headline(verdict)]) + "\n"


def as_markdown(verdict: Verdict) -> str:
    def table(rows: list[list[str]]) -> str:
        lines = [HEADINGS, [":--"] * 4 + ["--:"] * 4, *([*map(markdown, row)] for row in rows[:_MOST_ROWS])]
        more = f"\n\nAnd {len(rows) - _MOST_ROWS} more." if len(rows) > _MOST_ROWS else ""
        return "\n".join(f"| {' | '.join(line)} |" for line in lines) + more

    parts = [f"### splateval: {headline(verdict)}"]
    if messages := [*verdict.errors, *verdict.notes][:40]:
        parts.append("\n".join(f"- {markdown(message)}" for message in messages))
    parts += [f"**{title}**\n\n{table(rows)}" for title, rows in sections(verdict).items()]
    if passed := [_row(finding, finding.mean) for finding in verdict.findings if finding.outcome == "passed"]:
        parts.append(f"<details><summary>Within tolerance</summary>\n\n{table(passed)}\n\n</details>")
    return "\n\n".join(parts) + "\n"


def as_json(verdict: Verdict) -> str:
    def entry(finding: Finding) -> dict[str, Any]:
        names = {"scene": finding.scene, "method": finding.method, "metric": finding.metric.key}
        views = [view._asdict() for view in finding.views]
        return names | {"outcome": finding.outcome, "mean": finding.mean._asdict(), "regressed_views": views}

    checks = list(map(entry, verdict.findings))
    return strict_json({"outcome": verdict.outcome, "errors": verdict.errors, "notes": verdict.notes, "checks": checks})


def as_junit(verdict: Verdict) -> str:
    counts = {"tests": len(verdict.findings) + len(verdict.errors), "failures": len(verdict.regressions)}
    totals = {name: str(count) for name, count in (counts | {"errors": len(verdict.errors)}).items()}
    root = Element("testsuites", totals)
    suite = SubElement(root, "testsuite", totals, name="splateval")
    for finding in verdict.findings:
        name = one_line(f"{finding.method} {finding.metric.key}")
        case = SubElement(suite, "testcase", classname=one_line(finding.scene), name=name)
        if finding.outcome == "regressed":
            rows = _regressed_rows(finding, None)
            message = "{3}: {4} became {5} ({6}, limit {7})".format(*rows[0])
            SubElement(case, "failure", message=message).text = columns([HEADINGS, *rows], left=4)
    for number, error in enumerate(verdict.errors, 1):
        case = SubElement(suite, "testcase", classname="splateval", name=f"cannot compare {number}")
        SubElement(case, "error", message=one_line(error))
    indent(root)
    return f'<?xml version="1.0" encoding="utf-8"?>\n{tostring(root, "unicode")}\n'
