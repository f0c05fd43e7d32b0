import json
from pathlib import Path

import pytest

from splateval.errors import SplatevalError
from splateval.store.baseline import baseline_text, read_baseline
from support.scenes import read
from support.stored import write

VERSION_1 = Path(__file__).with_name("version-1") / "baseline.json"


def test_version_1_opens_whole():
    baseline, stored = read_baseline(VERSION_1), read(VERSION_1)
    assert json.loads(baseline_text(baseline)) == stored | {"format_version": 2}
    result = baseline.scenes["marbles"]["ours_30000"].result
    assert result.per_view["PSNR"] == stored["scenes"]["marbles"]["ours_30000"]["metrics"]["PSNR"]["views"]


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [('"psnr/1"', '"psnr"', "not a formula"), ('"format_version": 1', '"format_version": 3', "Upgrade")],
)
def test_a_file_that_cannot_be_used_says_why(tmp_path, old, new, cause):
    with pytest.raises(SplatevalError, match=cause):
        read_baseline(write(tmp_path / "baseline.json", VERSION_1.read_text().replace(old, new)))
