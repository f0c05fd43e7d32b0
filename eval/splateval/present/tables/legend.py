"""The sentences that say what a table's numbers are."""

from splateval.metrics.protocol import BUILT_IN, DEFAULT, protocol_signatures
from splateval.present.tables.config import TableConfig
from splateval.present.tables.model import UNKNOWN, UNLIKE, Table
from splateval.store.readers.entry import SIZE
from splateval.words import listing

_PHRASES = {
    "border:zero": "zero padding", "border:valid": "no padding", "border:reflect": "mirrored border",
    "window:uniform": "uniform window", "net:vgg": "VGG", "net:alex": "AlexNet", "net:squeeze": "SqueezeNet",
    "input:raw": "input in [0,1]", "input:scaled": "input in [-1,1]", "epsilon:inside": "epsilon inside the root",
    "sample_covariance:True": "sample covariance", "psnr/1": "pooled over channels", "precision:fast": "half precision",
}  # fmt: skip
_USUAL = ("window:gaussian", "size:11", "sigma:1.5", "k1:0.01", "k2:0.03", "sample_covariance:False", "epsilon:outside")


def describe(signature: str) -> str:
    parts = [part for part in signature.split("|") if part not in _USUAL and (part in _PHRASES or part[-2:] != "/1")]
    return ", ".join(_PHRASES.get(part, part.replace(":", " ")) for part in parts)


def signatures(table: Table) -> dict[tuple[str, str], set[str]]:
    """The known signatures under each key and heading."""
    found: dict[tuple[str, str], set[str]] = {}
    for row in table.rows:
        for column, cell in zip(table.columns, row.cells, strict=True):
            if cell.conventions and not cell.unknown:
                found.setdefault((column.quantity.key, column.heading), set()).update(cell.conventions)
    return found


def _protocol(table: Table) -> list[str]:
    found = signatures(table)
    fitting = (
        name
        for name in (DEFAULT, *BUILT_IN)
        if all(used == {str(protocol_signatures(name).get(key))} for (key, _), used in found.items())
    )
    name = next(fitting, None) if found else None
    if name:  # its name stands for its preparation
        found = {column: {signature.partition("|prepare:")[0] for signature in used} for column, used in found.items()}
    phrases = {
        heading: " or ".join(sorted(f"[{describe(s)}]" if len(used) > 1 else describe(s) for s in used))
        for (_, heading), used in found.items()
    }
    details = "; ".join(f"{heading}: {phrase}" for heading, phrase in phrases.items() if phrase)
    if name:
        return [f"Protocol: {'3DGS' if name == DEFAULT else name}{f' ({details})' if details else ''}."]
    return [f"{details}."] if details else []


def caveats(table: Table, config: TableConfig) -> list[str]:
    """What a reader must know before comparing the numbers."""
    cells = [cell for row in table.rows for cell in row.cells]
    differing = "different ground truth or views" + (", ranked all the same" if config.rank_anyway else "; not ranked")
    by_column = zip(*(row.cells for row in table.rows), strict=True)
    mixed = any(len({way for cell in column for way in cell.conventions}) > 1 for column in by_column)
    sentences = {
        "Some columns mix conventions, and are ranked all the same.": config.rank_anyway and mixed,
        f"{UNKNOWN} Unknown convention.": any(cell.unknown for cell in cells),
        f"{UNLIKE} Scored on {differing}.": any(cell.unlike for cell in cells),
    }
    return [sentence for sentence, applies in sentences.items() if applies]


def legend(table: Table, config: TableConfig, resampled: str | None) -> list[str]:
    cells = [cell for row in table.rows for cell in row.cells]
    several = any(len(column.group.scenes) > 1 for column in table.columns)
    views = f"{config.split} views"
    if config.statistic == "median":
        average = "Median [quartiles] over " + ("a dataset's scene means, or a scene's " if several else "the ") + views
    else:
        average = f"Means over the {views}" + (" of each scene, then over scenes" if several else "")
    sizes = [column.quantity for column in table.columns if column.quantity.key == SIZE]
    lacking = listing(dict.fromkeys(name for cell in cells for name in cell.missing), 4)
    sentences = {
        f"{average}.": True,
        **dict.fromkeys(_protocol(table), True),
        "\u00b1 is the standard deviation over n runs.": any(cell.deviation is not None for cell in cells),
        f"Differences from {config.baseline} are in parentheses.": config.baseline,
        f"Brackets hold 95% intervals from a paired bootstrap of {resampled} (seed {config.seed}).": resampled,
        "Size is that of the checkpoint's file; 1 MB is a million bytes.": sizes and sizes[0].info.unit == "MB",
        **dict.fromkeys(caveats(table, config), True),
        f"A dash stands where results are missing ({lacking}).": lacking,
    }
    return [sentence for sentence, applies in sentences.items() if applies]
