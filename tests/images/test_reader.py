import io
import struct
import zlib

import cv2
import imagecodecs
import numpy as np
import pytest
import tifffile
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from splateval.errors import ImageError, InputError
from splateval.images.fingerprints import inspect_file
from splateval.images.options import Reading, parse_colour
from splateval.images.picture import read_picture, read_samples
from support.scenes import save, texture

IMAGE = texture()
GREY = IMAGE[..., 0]
OPAQUE = np.dstack([IMAGE, np.full_like(GREY, 255)])


def fractions(path, **reading):
    picture = read_picture(path, Reading(**reading))
    assert inspect_file(path).size == picture.pixels.shape[1::-1]
    return picture.pixels / picture.data_range


WRITERS = {
    "rgb.PNG": lambda path: save(path, IMAGE),
    "opaque.png": lambda path: save(path, OPAQUE),
    "deep.png": lambda path: cv2.imwrite(str(path), IMAGE[..., ::-1].astype(np.uint16) * 257),
    "deep-opaque.png": lambda path: path.write_bytes(imagecodecs.png_encode(OPAQUE.astype(np.uint16) * 257)),
    "really-a-bmp.png": lambda path: save(path, IMAGE, format="BMP"),
    "lossless.webp": lambda path: save(path, IMAGE, lossless=True),
    "lzw.tif": lambda path: save(path, IMAGE, compression="tiff_lzw"),
    "opaque.tif": lambda path: save(path, OPAQUE),
    "planar.tif": lambda path: tifffile.imwrite(
        path, IMAGE.transpose(2, 0, 1), photometric="rgb", planarconfig="separate"
    ),
    "float.tiff": lambda path: tifffile.imwrite(path, np.float32(IMAGE / 255), photometric="rgb", byteorder=">"),
    "bytes.npy": lambda path: np.save(path, IMAGE),
    "float64.npy": lambda path: np.save(path, np.asfortranarray(IMAGE / 255)),
    "torch-order.npy": lambda path: np.save(path, np.float32(IMAGE / 255).transpose(2, 0, 1)[None]),
}


@pytest.mark.parametrize("name", WRITERS)
def test_one_picture_however_it_was_saved(name, tmp_path):
    WRITERS[name](tmp_path / name)
    np.testing.assert_allclose(fractions(tmp_path / name), IMAGE / 255, atol=1e-7)
    assert not read_picture(tmp_path / name, Reading()).lossy


@pytest.mark.parametrize("suffix", ["png", "tif", "bmp"])
@pytest.mark.parametrize("mode", ["L", "P", "1"])
def test_grey_palette_and_bilevel_are_their_colours(mode, suffix, tmp_path):
    image = Image.fromarray(IMAGE).convert(mode)
    image.save(tmp_path / f"a.{suffix}")
    np.testing.assert_array_equal(read_picture(tmp_path / f"a.{suffix}", Reading()).pixels, image.convert("RGB"))


def test_pngsuite_equals_opencv(data):
    files = sorted((data / "pngsuite").glob("*.png"))
    assert len(files) == 161
    for path in files:
        ours, expected = read_samples(path), np.atleast_3d(cv2.imread(str(path), cv2.IMREAD_UNCHANGED))
        colours = ours.values[..., :-1] if ours.alpha else ours.values
        assert (colours == expected[..., :3][..., ::-1]).all(), path.name
        if expected.shape[2] == 4:
            assert (ours.values[..., -1] == expected[..., 3]).all(), path.name
        assert fractions(path, background="white").shape == (*expected.shape[:2], 3)
        if path.name.startswith("basi"):
            np.testing.assert_array_equal(ours.values, read_samples(path.with_name("basn" + path.name[4:])).values)


@pytest.mark.parametrize("layout", ["contig", "separate", "pages", "bare"])
def test_many_bands(layout, tmp_path):
    bands = texture(channels=6).astype(np.uint16) * 16
    options = {"planarconfig": layout} if layout in ("contig", "separate") else {}
    tifffile.imwrite(tmp_path / "a.tif", bands if layout in ("contig", "bare") else bands.transpose(2, 0, 1), **options)
    np.testing.assert_allclose(fractions(tmp_path / "a.tif", data_range=4095), bands / 4095, atol=1e-7)
    assert read_picture(tmp_path / "a.tif", Reading()).range_assumed


@pytest.mark.parametrize(
    ("text", "colour"), [("white", 255), ("Black", 0), ("255,128,0", (255, 128, 0)), ("1,1,1", 255)]
)
def test_transparency_is_composited(text, colour, tmp_path):
    path, cover = save(tmp_path / "a.png", np.dstack([IMAGE, GREY])), GREY[..., None] / 255
    np.testing.assert_allclose(
        fractions(path, background=text), (IMAGE * cover + (1 - cover) * colour) / 255, atol=1e-6
    )
    with pytest.raises(ImageError, match="--background"):
        fractions(path)


@pytest.mark.parametrize("text", ["red", "1,2", "0,0,256", "nan,0,0"])
def test_wrong_background(text):
    with pytest.raises(InputError, match="white, black or R,G,B"):
        parse_colour(text)


@pytest.mark.parametrize(
    ("values", "message"),
    [
        (np.where(IMAGE == 77, np.nan, 0.5), "NaN"),
        (np.float32(IMAGE), "far outside.*--data-range"),
        (IMAGE / 127.5 - 1, "far outside"),
        (IMAGE.astype(np.int64), "implies no range"),
        (np.zeros((2, 8, 8, 3)), "not one image"),
        (np.zeros((20, 20, 0)), "not one image"),
        (np.array([[{}]]), "cannot be read"),
    ],
)
def test_arrays_that_are_not_pictures(values, message, tmp_path):
    np.save(tmp_path / "a.npy", values)
    with pytest.raises(ImageError, match=message):
        fractions(tmp_path / "a.npy")


def test_the_range_never_comes_from_the_pixels(tmp_path):
    np.save(tmp_path / "a.npy", IMAGE / 2550)
    np.testing.assert_allclose(fractions(tmp_path / "a.npy"), IMAGE / 2550, atol=1e-7)


@pytest.mark.parametrize("suffix", ["jpg", "png", "webp", "tif"])
def test_a_rotation_tag_is_reported_and_ignored(suffix, tmp_path):
    exif = Image.Exif()
    exif[274] = 6
    picture = read_picture(save(tmp_path / f"a.{suffix}", IMAGE, exif=exif), Reading())
    assert picture.pixels.shape == IMAGE.shape and picture.orientation == 6
    assert picture.lossy == (suffix in ("jpg", "webp"))


def test_a_huge_image_is_refused_from_its_header(tmp_path):
    header = b"IHDR" + struct.pack(">IIBBBBB", 60000, 60000, 8, 2, 0, 0, 0)
    (tmp_path / "a.png").write_bytes(b"\x89PNG\r\n\x1a\n\0\0\0\r" + header + struct.pack(">I", zlib.crc32(header)))
    with pytest.raises(ImageError, match=r"60000x60000.*250,000,000"):
        inspect_file(tmp_path / "a.png")


@pytest.mark.parametrize("suffix", ["png", "jpg", "bmp", "webp", "tif"])
@given(share=st.floats(0, 0.95))
def test_a_file_cut_short_is_named(suffix, tmp_path_factory, share):
    path = save(tmp_path_factory.mktemp("cut") / f"a.{suffix}", IMAGE)
    path.write_bytes(path.read_bytes()[: int(path.stat().st_size * share)])
    with pytest.raises(ImageError, match=f"a.{suffix}"):
        read_picture(path, Reading())


@pytest.mark.parametrize("bits", [3, 5, 6, 7])
def test_white_in_a_tiff_of_few_bits_is_white(bits, tmp_path):
    levels = GREY >> (8 - bits)
    packed = np.packbits(np.unpackbits(levels[..., None], axis=2)[..., -bits:]).reshape(len(levels), -1)
    tifffile.imwrite(tmp_path / "a.tif", packed, metadata=None)
    with tifffile.TiffFile(tmp_path / "a.tif", mode="r+") as tiff:
        tiff.pages[0].tags["BitsPerSample"].overwrite(bits)
        tiff.pages[0].tags["ImageWidth"].overwrite(levels.shape[1])
    np.testing.assert_allclose(fractions(tmp_path / "a.tif")[..., 0], levels / (2**bits - 1), atol=1e-7)


@pytest.mark.parametrize(
    ("values", "data_range"),
    [
        (OPAQUE, None),
        (OPAQUE / 255, None),
        (OPAQUE.transpose(2, 0, 1) / 255, None),
        (OPAQUE * np.uint16(257), None),
        (np.float32(OPAQUE), 255),
        (np.dstack([IMAGE, np.ones(GREY.shape)]), 255),
        (OPAQUE * np.uint16(4), 1020),
        (np.dstack([IMAGE * np.uint16(4), np.full(GREY.shape, 65535, np.uint16)]), 1020),
    ],
)
def test_opaque_alpha_in_an_array_is_no_band(values, data_range, tmp_path):
    np.save(tmp_path / "a.npy", values)
    np.testing.assert_allclose(fractions(tmp_path / "a.npy", data_range=data_range), IMAGE / 255, atol=1e-6)


@pytest.mark.parametrize("premultiplied", [False, True])
def test_transparency_in_an_array(premultiplied, tmp_path):
    cover = np.linspace(-4, 5, IMAGE.shape[1]).clip(0, 1)[:, None] * np.ones_like(IMAGE[..., :1])
    np.save(tmp_path / "a.npy", np.dstack([IMAGE / 255 * (cover if premultiplied else 1), cover]))
    np.testing.assert_allclose(
        fractions(tmp_path / "a.npy", background="white"), IMAGE / 255 * cover + 1 - cover, atol=1e-6
    )
    with pytest.raises(ImageError, match="--background"):
        fractions(tmp_path / "a.npy")


def test_a_measured_fourth_band_is_kept(tmp_path):
    np.save(tmp_path / "a.npy", texture(channels=4))
    np.testing.assert_array_equal(fractions(tmp_path / "a.npy"), texture(channels=4) / 255)


@pytest.mark.parametrize("metadata", [None, {}])
def test_a_tiff_of_many_pages_is_refused_from_its_header(metadata, tmp_path):
    tifffile.imwrite(tmp_path / "a.tif", np.zeros((600, 72, 96), np.uint8), metadata=metadata)
    with pytest.raises(ImageError, match="600 bands or pages"):
        inspect_file(tmp_path / "a.tif")


def test_limits_count_the_values_of_all_bands(tmp_path):
    header = io.BytesIO()
    np.lib.format.write_array_header_1_0(header, {"descr": "|u1", "fortran_order": False, "shape": (2000, 2000, 100)})
    (tmp_path / "a.npy").write_bytes(header.getvalue())
    with pytest.raises(ImageError, match=r"a.npy is 2000x2000 with 100 bands.*250,000,000 values"):
        inspect_file(tmp_path / "a.npy")
