import os
import shutil
from dataclasses import dataclass
from pathlib import Path

import pytest
from hypothesis import settings

from splateval.cli.main import main
from support import scenes

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=30, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data():
    folder = os.environ.get("SPLATEVAL_TEST_DATA")
    if not folder:
        pytest.skip("SPLATEVAL_TEST_DATA is not set")
    return Path(folder)


@pytest.fixture(scope="session", params=["compiled", "plain"])
def backend(request):
    from splateval.backends.numba.backend import NumbaBackend
    from splateval.backends.torch.backend import TorchBackend

    # Bands as low as they go, so that every test crosses their borders.
    return NumbaBackend(3) if request.param == "compiled" else TorchBackend("cpu", band_bytes=1)


@pytest.fixture(scope="session")
def seeded_weights(tmp_path_factory):
    """AlexNet, SqueezeNet and Inception with seeded weights, loaded through the real code under their own hashes."""
    from splateval.metrics import weights
    from support import networks

    folder = tmp_path_factory.mktemp("weights")
    weights.fetch_weights("vgg", folder)
    with pytest.MonkeyPatch.context() as patch:
        for net in ("alex", "squeeze", "inception"):
            patch.setitem(weights.FILES, net, networks.save_seeded(net, folder))
        yield folder


@dataclass
class Ran:
    status: int
    out: str
    err: str


@pytest.fixture
def cli(capsys):
    def run(*arguments):
        try:
            status = main([str(argument) for argument in arguments])
        except SystemExit as stop:
            status = stop.code
        return Ran(status, *capsys.readouterr())

    return run


@pytest.fixture
def score(cli):
    """Scores without a network, unless the arguments name metrics or a protocol."""

    def run(*arguments):
        default = [] if {"--metrics", "--protocol"} & set(arguments) else ["--metrics", "SSIM", "PSNR"]
        return cli("score", "-m", *arguments, *default)

    return run


@pytest.fixture
def scene(tmp_path):
    return scenes.make_scene(tmp_path / "garden")


@pytest.fixture
def marbles(tmp_path):
    return shutil.copytree(
        scenes.ROOT / "examples/marbles", tmp_path / "marbles", ignore=shutil.ignore_patterns("*.json")
    )


class Tabled:
    """What `splateval table --format json` gave."""

    def __init__(self, ran):
        self.status, self.err = ran.status, ran.err
        self.tables = scenes.read_strict(ran.out)["tables"] if ran.out else []
        self.methods = [row["method"] for table in self.tables[:1] for row in table["rows"]]

    def cell(self, method, dataset, metric="PSNR"):
        rows = [row for table in self.tables for row in table["rows"] if row["method"] == method]
        return next(c for row in rows for c in row["cells"] if (c["dataset"], c["metric"]) == (dataset, metric))

    def column(self, dataset, field, metric="PSNR"):
        return [self.cell(method, dataset, metric)[field] for method in self.methods]


@pytest.fixture
def table(cli):
    return lambda *arguments: Tabled(cli("table", *arguments, "--format", "json"))
