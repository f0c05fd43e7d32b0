"""NIQE and BRISQUE, with the authors' models."""

import numpy as np
import pytest

import splateval
from splateval.errors import NotApplicableError, WeightsError
from splateval.metrics.table import METRICS
from support import blind
from support.networks import compute
from support.scenes import load, texture, writable_copy

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")
TOLERANCES = {"NIQE": 0.03, "BRISQUE": 0.15}


@pytest.fixture
def run(backend, data):
    return lambda key, image: compute(METRICS[key], backend, (image, image), weights=data / "blind").item()


# From the authors' MATLAB releases, as collected in chaofengc/IQA-PyTorch at 01ae427.
@pytest.mark.parametrize(
    ("key", "name", "official"),
    [("NIQE", "I03", 15.75363), ("NIQE", "I08", 3.18403), ("BRISQUE", "I03", 94.6421), ("BRISQUE", "I08", 5.35827)],
)
def test_official_values(run, data, key, name, official):
    assert run(key, load(data / f"tid2013/{name}_distorted.png")) == pytest.approx(official, abs=TOLERANCES[key])


@pytest.mark.parametrize("background", [None, 0, 77, 255])
@pytest.mark.parametrize("key", TOLERANCES)
def test_the_formulas_with_a_plain_background_as_exact_zeros(run, data, key, background):
    image = load(data / "tid2013/I08_reference.png")[:293, :391]
    if background is not None:
        image[:120] = image[:, 300:] = background
    assert run(key, image) == pytest.approx(getattr(blind, key.lower())(image, data / "blind"), abs=0.01)


@pytest.mark.parametrize(
    ("function", "image", "message"),
    [
        (splateval.niqe, texture(95, 300), "at least 96x96"),
        (splateval.niqe, texture(100, 100), "fewer than two"),
        (splateval.niqe, np.full((200, 200, 3), 9, np.uint8), "fewer than two"),
        (splateval.brisque, np.zeros((40, 40), np.uint8), "no texture"),
        (splateval.brisque, texture(channels=2), "RGB or grey"),
    ],
)
def test_an_image_without_a_value_says_why(data, function, image, message):
    with pytest.raises(NotApplicableError, match=message):
        function(image, weights=data / "blind")


@pytest.mark.parametrize(
    ("key", "name"), [("NIQE", "modelparameters.mat"), ("BRISQUE", "allmodel"), ("BRISQUE", "allrange")]
)
def test_a_truncated_model_is_refused(data, tmp_path, key, name):
    path = writable_copy(data / "blind", tmp_path / "models") / name
    path.write_bytes(path.read_bytes()[:-9])
    with pytest.raises(WeightsError, match=f"{name} is damaged"):
        METRICS[key].prepare(path.parent)
