"""The sentences that say what a table's numbers are."""

from collections import defaultdict
from dataclasses import replace

from splateval.metrics.protocol import BUILT_IN, DEFAULT, protocol_signatures
from splateval.present.tables.config import TableConfig
from splateval.present.tables.formats import shows_deviation
from splateval.present.tables.model import Table
from splateval.scores.comparability import convention_difference
from splateval.scores.signature import Signature
from splateval.store.readers.entry import SIZE
from splateval.study.conventions import describe
from splateval.study.marks import Mark
from splateval.study.summary import Summary
from splateval.words import listing


def legend(table: Table, config: TableConfig, summary: Summary) -> list[str]:
    if config.legend == "marks":
        return caveats(table, config)
    cells = [cell for row in table.rows if not row.is_empty for cell in row.cells]
    sentences = [_average(table, config), *_protocol(table)]
    if any(shows_deviation(*pair) for row in table.rows for pair in zip(row.cells, table.columns, strict=True)):
        sentences.append("\u00b1 is the standard deviation over n runs.")
    if summary.baseline:
        sentences.append(f"Differences from {summary.baseline.label} are in parentheses.")
    if summary.resampled:
        resampled = "the scenes" if summary.resampled == "scenes" else "the views within each scene"
        sentences.append(f"Brackets hold 95% intervals from a paired bootstrap of {resampled} (seed {config.seed}).")
    if any(column.quantity.key == SIZE and column.quantity.unit == "MB" for column in table.columns):
        sentences.append("Size is that of the model's files; 1 MB is a million bytes.")
    sentences += caveats(table, config)
    if any(cell.value is None for cell in cells):
        # Only scenes that keep a method from a mean are worth naming.
        gaps = (
            cell.missing
            for row in table.rows
            for column, cell in zip(table.columns, row.cells, strict=True)
            if len(cell.missing) < len(column.group.scenes)
        )
        lacking = listing(dict.fromkeys(name for names in gaps for name in names), 4)
        sentences.append(f"A dash stands where results are missing{f' ({lacking})' if lacking else ''}.")
    return sentences


def caveats(table: Table, config: TableConfig) -> list[str]:
    """What a reader must know before comparing the numbers: a sentence for each mark that the table has."""
    sentences = []
    if config.rank_anyway and _mixes_conventions(table):
        sentences.append("Some columns mix conventions, and are ranked all the same.")
    for mark in Mark:
        marked = [cell.reasons[mark] for row in table.rows for cell in row.cells if mark in cell.reasons]
        if not marked:
            continue
        causes = listing(dict.fromkeys(cause for causes in marked for cause in causes), 3)
        sentence = f"{mark.symbol} {mark.meaning}" + (f" ({causes})" if causes else "")
        if mark is Mark.UNLIKE:
            sentence += ", ranked all the same" if config.rank_anyway else "; not ranked"
        sentences.append(sentence + ".")
    return sentences


def _mixes_conventions(table: Table) -> bool:
    for place, column in enumerate(table.columns):
        results = [entry.result for row in table.rows for entry in row.cells[place].sources]
        key = column.quantity.key
        if not column.quantity.is_cost and any(convention_difference(results[0], other, key) for other in results):
            return True
    return False


def _average(table: Table, config: TableConfig) -> str:
    several = any(len(column.group.scenes) != 1 for column in table.columns)
    if config.statistic == "median":
        whose = "a dataset's scene means, or a scene's" if several else "the"
        return f"Median [quartiles] over {whose} {config.split} views."
    return f"Means over the {config.split} views{' of each scene, then over scenes' if several else ''}."


def _protocol(table: Table) -> list[str]:
    used: dict[tuple[str, str], set[Signature]] = defaultdict(set)
    for place, column in enumerate(table.columns):
        for entry in (entry for row in table.rows for entry in row.cells[place].sources):
            if signature := entry.result.scores[column.quantity.key].signature:
                used[column.quantity.key, column.heading].add(signature)
    fitting = (
        name
        for name in (DEFAULT, *BUILT_IN)
        if all(signatures == {protocol_signatures(name).get(key)} for (key, _), signatures in used.items())
    )
    name = next(fitting, None) if used else None
    phrases = []
    for (_, heading), signatures in used.items():
        # A protocol's name stands for its preparation.
        ways = sorted(describe(replace(signature, preparation=()) if name else signature) for signature in signatures)
        if any(ways):
            phrases.append(f"{heading}: " + (ways[0] if len(ways) == 1 else " or ".join(f"[{way}]" for way in ways)))
    details = "; ".join(phrases)
    if name:
        return [f"Protocol: {'3DGS' if name == DEFAULT else name}{f' ({details})' if details else ''}."]
    return [f"{details}."] if details else []
