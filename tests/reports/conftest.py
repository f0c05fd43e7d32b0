import pytest

from support.scenes import read_strict


class Tabled:
    """What `splateval table --format json` gave."""

    def __init__(self, ran):
        self.status, self.err = ran.status, ran.err
        self.tables = read_strict(ran.out)["tables"] if ran.out else []
        self.methods = [row["method"] for table in self.tables[:1] for row in table["rows"]]

    def cell(self, method, dataset, metric="PSNR"):
        rows = [row for table in self.tables for row in table["rows"] if row["method"] == method]
        return next(c for row in rows for c in row["cells"] if (c["dataset"], c["metric"]) == (dataset, metric))

    def column(self, dataset, field, metric="PSNR"):
        return [self.cell(method, dataset, metric)[field] for method in self.methods]


@pytest.fixture
def table(cli):
    return lambda *arguments: Tabled(cli("table", *arguments, "--format", "json"))
