import gzip
import json
import struct
import tracemalloc
import zipfile

import imagecodecs
import numpy as np
import pytest

from splateval.errors import InputError
from splateval.splats.files import is_gaussian_file, read_gaussians, size_and_hash
from support import splats

MODEL = splats.random_model(0, 20, degree=1)
COLUMNS = splats.ply_columns(MODEL)
PLY, SPZ = splats.ply_bytes(COLUMNS), splats.spz_bytes(MODEL)
LFS = b"version https://git-lfs.github.com/spec/v1\noid sha256:4d7a\nsize 12345\n"


def without(*names):
    return {name: column for name, column in COLUMNS.items() if not name.startswith(names)}


def with_header(data, offset, layout, value):
    body = bytearray(gzip.decompress(data))
    struct.pack_into(layout, body, offset, value)
    return gzip.compress(body)


def assert_same(gaussians, model, **tolerances):
    for name, expected in vars(model).items():
        found = getattr(gaussians, name)
        if name == "rotations":
            found = found * np.sign(np.sum(found * expected, axis=1, keepdims=True))
        np.testing.assert_allclose(found, expected, atol=tolerances.get(name, 1e-5), rtol=1e-5, err_msg=name)


@pytest.mark.parametrize("degree", range(4))
@pytest.mark.parametrize(
    ("form", "kind"), [("binary_little_endian", "float"), ("binary_big_endian", "double"), ("ascii", "float")]
)
def test_ply_properties_are_found_by_name(tmp_path, degree, form, kind):
    model = splats.random_model(degree, 4100 if degree == 0 else 30, degree)
    columns = splats.ply_columns(model) | {"nx": np.full(len(model.means), np.nan)}
    data = splats.ply_bytes(dict(sorted(columns.items())), form, kind)
    assert_same(read_gaussians(splats.write(tmp_path / "a.ply", data)), model)


def test_a_header_may_have_comments_crlf_and_other_elements(tmp_path):
    header, _, body = PLY.partition(b"end_header\n")
    header = header.replace(b"element", b"comment caf\xc3\xa9\nelement view 2\nproperty short a\nelement")
    header += b"element face 0\nproperty list uchar int vertex_indices\nend_header\n"
    assert_same(read_gaussians(splats.write(tmp_path / "a", header.replace(b"\n", b"\r\n") + bytes(4) + body)), MODEL)


def test_infinite_logits_are_opacities_of_0_and_1(tmp_path):
    data = splats.ply_bytes(COLUMNS | {"opacity": np.tile([np.inf, -np.inf], 10)})
    assert read_gaussians(splats.write(tmp_path / "a.ply", data)).opacities.tolist() == [1, 0] * 10


def test_spz_2_is_read_to_its_precision(tmp_path):
    gaussians = read_gaussians(splats.write(tmp_path / "a.spz", splats.spz_bytes(MODEL, flags=1)))
    assert_same(gaussians, MODEL, means=2e-4, scales=0.03, rotations=0.1, opacities=0.002, sh=0.014)
    assert gaussians.antialiased


@pytest.mark.parametrize(
    "name",
    [
        "leica.sog",
        "leica.compressed.ply",
        "leica.splat",
        "leica-v3.spz",
        "leica-v4.spz",
        "other-capture-scaniverse-v2.spz",
    ],
)
def test_exports_are_decoded_as_splat_transform_decodes_them(data, name):
    folder = data / "models/leica/formats"
    decoded = read_gaussians(folder / "decoded" / f"{name.replace('v4', 'v3')}.ply")
    model = splats.Model(decoded.means, decoded.scales, decoded.rotations, decoded.opacities, decoded.sh)
    if name.endswith(".spz"):  # it negates y and z, and we leave that to the evidence
        flip, direction = np.array([1, -1, -1]), np.array([[0.48, 0.6, 0.64]])
        signs = np.sign(splats.harmonics(direction, 3) * splats.harmonics(direction * flip, 3))
        model.means, model.rotations, model.sh = model.means * flip, model.rotations * [1, *flip], model.sh * signs.T
    assert_same(read_gaussians(folder / name), model, rotations=0.01 if name == "leica.splat" else 1e-3)


def test_an_unpacked_sog_is_read_and_measured_whole(data, tmp_path):
    packed = data / "models/leica/formats/leica.sog"
    with zipfile.ZipFile(packed) as archive:
        archive.extractall(tmp_path)
        size = sum(member.file_size for member in archive.infolist())
    for path in (tmp_path, tmp_path / "meta.json"):
        assert is_gaussian_file(path)
        assert np.array_equal(read_gaussians(path).table, read_gaussians(packed).table)
        assert size_and_hash(path)[0] == size


REFUSED = [
    ("a.ply", splats.ply_bytes(without("scale_2")), "2DGS"),
    ("a.ply", splats.ply_bytes(without("f_") | {"f_anchor_feat_0": MODEL.opacities}), "Scaffold-GS"),
    ("a.ply", splats.ply_bytes(COLUMNS | {"trbf_center": MODEL.opacities}), "4D model"),
    ("a.ply", splats.ply_bytes(without("f_", "rot", "scale", "opacity")), "plain point cloud"),
    ("a.ply", splats.ply_bytes(without("f_dc")), "lacks the properties f_dc_0"),
    ("a.ply", splats.ply_bytes(without("f_rest_8")), "8 f_rest properties"),
    ("a.ply", splats.ply_bytes(COLUMNS | {"f_rest_3": np.r_[0, np.nan, np.zeros(18)]}), "NaN.* 1 of its 20.* number 1"),
    ("a.ply", splats.ply_bytes(COLUMNS | {"scale_0": np.full(20, 100)}), "infinite"),
    ("a.ply", PLY[:-1], "truncated"),
    ("a.ply", PLY[:200], "truncated"),
    ("a.ply", splats.ply_bytes(COLUMNS, "ascii").rsplit(b"\n", 2)[0], "truncated"),
    ("a.ply", PLY.replace(b"vertex 20", b"vertex 99000000"), "truncated: 99,000,000"),
    ("a.ply", PLY.replace(b"vertex 20", b"vertex 4000000000"), "limit"),
    ("a.ply", PLY.replace(b"vertex 20", b"vertex 0"), "no Gaussians"),
    ("a.ply", PLY.replace(b"vertex 20", b"vertex -20"), "damaged"),
    ("a.ply", b"", "empty"),
    ("a.ply", b"<html>Not found</html>", "not a PLY"),
    ("a.ply", gzip.compress(PLY), "unpack"),
    *((f"a.{suffix}", LFS, "Git LFS") for suffix in ("ply", "spz", "sog", "splat")),
    ("a.spz", SPZ[:-3], "truncated"),
    ("a.spz", with_header(SPZ, 8, "<I", 99_000_000), "truncated: 99,000,000"),
    ("a.spz", with_header(SPZ, 4, "<I", 5), "version 5"),
    ("a.splat", bytes(33), "multiple of 32"),
    ("a.splat", bytes(64), "unit quaternions"),
    ("meta.json", b'{"means": {}}', "SOG version 1"),
]


@pytest.mark.parametrize(("name", "content", "cause"), REFUSED, ids=[f"{name}: {cause}" for name, _, cause in REFUSED])
def test_refusals_name_the_file_and_the_cause_and_take_little_memory(tmp_path, name, content, cause):
    path = splats.write(tmp_path / name, content)
    tracemalloc.start()
    try:
        with pytest.raises(InputError, match=f"{name}.*{cause}"):
            read_gaussians(path)
        assert tracemalloc.get_traced_memory()[1] < 50e6
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("network", ["point_cloud/iteration_7000/deformation.pth", "deform/iteration_7000/deform.pth"])
def test_a_deformation_network_marks_a_4d_model(tmp_path, network):
    path = splats.write_model(tmp_path, MODEL)
    splats.write(tmp_path / network, "")
    with pytest.raises(InputError, match="4D model"):
        read_gaussians(path)


def small_files():
    """One of each format, so small that damage often hits a header."""
    random = np.random.default_rng(0)
    raw = gzip.decompress(SPZ)
    sizes = [20 * width for width in (9, 1, 3, 3, 4, 9)]
    streams = [imagecodecs.zstd_encode(random.bytes(size)) for size in sizes]
    table = b"".join(struct.pack("<QQ", len(stream), size) for stream, size in zip(streams, sizes, strict=True))
    ranges = [f"{end}_{name}" for end in ("min", "max") for name in ("x", "y", "z", "scale_x", "scale_y", "scale_z")]
    compressed = "ply\nformat binary_little_endian 1.0\nelement chunk 1\n"
    compressed += "".join(f"property float {name}\n" for name in ranges) + "element vertex 20\n"
    compressed += "".join(f"property uint packed_{name}\n" for name in ("position", "rotation", "scale", "color"))
    image = {"files": ["a.webp"], "codebook": [0] * 256}
    means = {"mins": [0] * 3, "maxs": [1] * 3, "files": ["a.webp"] * 2}
    meta = {"version": 2, "count": 20, "means": means, "scales": image, "quats": {"files": ["a.webp"]}, "sh0": image}
    return {
        "a.ply": PLY,
        "text.ply": splats.ply_bytes(COLUMNS, "ascii"),
        "a.compressed.ply": f"{compressed}end_header\n".encode()
        + np.arange(12, dtype="<f4").tobytes()
        + random.bytes(320),
        "raw.spz": raw,
        "v4.spz": struct.pack("<4sIIBBBBI12x", b"NGSP", 4, 20, 1, 12, 0, 6, 32) + table + b"".join(streams),
        "a.splat": (np.ones(6, "<f4").tobytes() + bytes([9, 9, 9, 9, 255, 128, 128, 128])) * 20,
        "meta.json": json.dumps(meta).encode(),
        "a.webp": imagecodecs.webp_encode(random.integers(252, 256, (5, 4, 4), np.uint8), lossless=True),
    }


@pytest.mark.parametrize("name", small_files())
def test_damaged_files_are_read_or_refused(tmp_path, name):
    for other, content in small_files().items():
        splats.write(tmp_path / other, content)
    original, path = (tmp_path / name).read_bytes(), tmp_path / name.replace("a.webp", "meta.json")
    counts = []
    for data in (original, *splats.damaged(original, 120)):
        (tmp_path / name).write_bytes(gzip.compress(data) if name == "raw.spz" else data)
        try:
            gaussians = read_gaussians(path)
        except InputError as error:
            assert str(tmp_path) in str(error)
            counts.append(None)
        else:
            assert np.isfinite(gaussians.table).all()
            counts.append(len(gaussians))
    assert counts[0] == 20
    assert None in counts
