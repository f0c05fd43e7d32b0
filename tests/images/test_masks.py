import numpy as np
import pytest
from PIL import Image

from splateval.errors import ImageError
from splateval.images.picture import read_mask
from support.scenes import save

INSIDE = np.eye(8, dtype=np.uint8)


def test_labels_and_palette_colours_count_in_full(tmp_path):
    palette = Image.fromarray(INSIDE)
    palette.putpalette([0, 0, 0, 128, 0, 0])
    palette.save(tmp_path / "palette.png")
    for path in (
        tmp_path / "palette.png",
        save(tmp_path / "one.png", INSIDE),
        save(tmp_path / "seven.png", 7 * INSIDE),
    ):
        np.testing.assert_array_equal(read_mask(path), INSIDE)


def test_several_labels_are_refused(tmp_path):
    with pytest.raises(ImageError, match="no white"):
        read_mask(save(tmp_path / "labels.png", INSIDE + 2 * INSIDE[::-1]))
