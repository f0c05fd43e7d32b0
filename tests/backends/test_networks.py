"""Each backend's network against the torch expression that it replaces."""

import os
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch.nn import functional

from splateval.backends.network import Comparison, Layer, Network, schedule
from splateval.backends.numba import cpu, filters, stream
from splateval.backends.numba.averaging import errors_average_out
from splateval.backends.numba.backend import NumbaBackend
from support.scenes import pair, texture

COMPARISON = Comparison(np.float32([0.01, 0.02, 0.015]), np.float32([-1, -2, -1.5]), 0, 1e-10)


def convolution(inputs, outputs, size, stride=1, padding=0):
    random = np.random.default_rng(inputs * outputs)
    weight = random.normal(0, (2 / inputs / size**2) ** 0.5, (outputs, inputs, size, size))
    numbers = (weight, random.normal(0, 0.1, outputs), random.uniform(size=outputs))
    return Layer(size, stride, padding, False, *(values.astype(np.float32) for values in numbers))


NETWORKS = {
    "winograd": Network(
        (convolution(3, 32, 3, 1, 1), convolution(32, 80, 3, 1, 1), Layer(2, 2), convolution(80, 48, 3, 1, 1))
    ),
    "strided": Network(
        (convolution(3, 24, 7, 2, 2), Layer(3, 2, round_up=True), convolution(24, 40, 5, 1, 2), convolution(40, 20, 1))
    ),
    # Whole groups of 64 channels, which paired and 16-bit products need, and a 5x5 filter that fits Winograd.
    "groups": Network((convolution(3, 128, 3, 3, 1), convolution(128, 64, 3, 1, 1), convolution(64, 72, 5, 1, 2))),
}


def whole_image_distances(network, render, truth):
    features = (
        torch.tensor(np.stack([render, truth]) * COMPARISON.gain + COMPARISON.offset).permute(0, 3, 1, 2).double()
    )
    for layer in network.layers:
        if layer.weight is None:
            features = functional.max_pool2d(features, layer.size, layer.stride, ceil_mode=layer.round_up)
            continue
        weight, bias, head = (torch.tensor(values).double() for values in (layer.weight, layer.bias, layer.head))
        features = functional.conv2d(features, weight, bias, layer.stride, layer.padding).relu()
        units = features / (features.norm(dim=1, keepdim=True) + 1e-10)
        yield ((units[0] - units[1]) ** 2 * head[:, None, None]).sum(0).numpy()


def distances(backend, network, renders, truth):
    maps = backend.feature_distances(
        [backend.upload(x) for x in renders], [backend.upload(truth)] * len(renders), network, COMPARISON
    )
    return [backend.download(layer)() for layer in maps]


def assert_matches_torch(backend, network, render, truth, tolerance=2e-5):
    for ours, expected in zip(
        distances(backend, network, [render], truth), whole_image_distances(network, render, truth), strict=True
    ):
        np.testing.assert_allclose(ours[0], expected, atol=tolerance)


@pytest.mark.parametrize("name", NETWORKS)
@given(height=st.integers(9, 150), width=st.integers(9, 90))
def test_any_size_matches_torch(backend, name, height, width):
    assert_matches_torch(backend, NETWORKS[name], *pair(height, width))


@pytest.mark.parametrize("name", NETWORKS)
def test_rings_wrap_on_a_wide_image(name):
    assert_matches_torch(NumbaBackend(1), NETWORKS[name], *pair(131, 1303))


@pytest.mark.parametrize("level", [0, 255])
@pytest.mark.parametrize("name", ["winograd", "groups"])
def test_flat_runs_are_copied_correctly(backend, name, level):
    render, truth = pair(70, 211)
    render[:, 31:], truth[20:, :150] = level, level
    render[40, 120] = 128
    assert_matches_torch(backend, NETWORKS[name], render, truth)


@pytest.fixture
def int16_at_any_size(monkeypatch):
    monkeypatch.setattr(stream, "errors_average_out", lambda *_: True)


@pytest.mark.parametrize("spare_adders", [False, True])
def test_plain_and_paired_products_are_right_on_any_cpu(monkeypatch, spare_adders):
    monkeypatch.setattr(filters, "has_spare_adders", lambda: spare_adders)
    unpacked = Network(tuple(map(replace, NETWORKS["groups"].layers)))
    assert_matches_torch(NumbaBackend(2), unpacked, *pair(80, 110), tolerance=2e-6)


@pytest.mark.parametrize("size", [(9, 9), (61, 100), (130, 47)])
def test_int16_products_are_close(int16_at_any_size, size):
    network, (render, truth) = NETWORKS["groups"], pair(*size)
    assert_matches_torch(NumbaBackend(2, fast=True), network, render, truth, tolerance=1e-3)
    fast, exact = (distances(NumbaBackend(2, fast), network, [render], truth)[-1] for fast in (True, False))
    assert not np.array_equal(fast, exact)


@pytest.mark.parametrize("channels", [1, 2, 64])
def test_int16_products_do_not_overflow_where_inputs_and_weights_are_parallel(int16_at_any_size, channels):
    """One live channel gives the largest 16-bit value, and all 64 give the largest 32-bit sum."""
    first, second = convolution(3, 64, 1), convolution(64, 64, 3, 1, 1)
    first.weight[:], first.bias[:], second.weight[0] = 0, 0, 0
    first.weight[:channels], first.bias[:channels], second.weight[0, :channels] = 0.1, 1, 0.02
    assert_matches_torch(NumbaBackend(1, fast=True), Network((first, second)), *pair(30, 30), tolerance=1e-3)


ROWS, COLUMNS, _ = np.indices((500, 520, 3))
GRAIN = np.random.default_rng(0).integers(0, 8, ROWS.shape)


@pytest.mark.parametrize(
    ("image", "expected"),
    [
        (GRAIN * 30, True),
        (GRAIN[:400] * 30, False),
        (ROWS * 0 + 255, True),
        (COLUMNS // 3, True),
        ((np.hypot(ROWS - 250, COLUMNS - 200) < 100) * 255, True),
        ((ROWS // 3 + COLUMNS // 3) % 2 * 200 + GRAIN, False),
        ((ROWS + COLUMNS) // 6 % 2 * 4, False),
        ((ROWS + COLUMNS) % 2 * 255, False),
        (ROWS[..., :1] // 16 % 2 * 255, False),
    ],
    ids=["noise", "small", "white", "ramp", "disc", "chequers", "faint stripes", "finest chequers", "grey stripes"],
)
def test_which_images_take_int16_products(image, expected):
    other = np.uint8(GRAIN[: len(image), :, : image.shape[2]])
    assert errors_average_out(np.uint8(image), other, COMPARISON.gain) == expected
    assert errors_average_out(other, np.uint8(image), COMPARISON.gain) == expected


@pytest.mark.parametrize(("level", "expected"), [(255, True), (254, True), (0, False)])
def test_flat_backgrounds_of_two_colours_take_the_exact_path(level, expected):
    render, truth = (np.uint8(np.where(ROWS < 100, GRAIN * 30, background)) for background in (level, 255))
    assert errors_average_out(render, truth, COMPARISON.gain) == expected


def test_each_pair_of_a_batch_chooses_its_own_products():
    network = Network((convolution(3, 64, 3, 8, 1), convolution(64, 16, 3, 1, 1)))
    plain, striped, truth = np.uint8(GRAIN * 20), np.uint8(ROWS // 4 % 2 * 255), np.uint8(GRAIN * 30)
    fast, exact = (distances(NumbaBackend(2, fast), network, [plain, striped], truth)[1] for fast in (True, False))
    assert np.array_equal(fast[1], exact[1])
    assert np.array_equal(fast[0], distances(NumbaBackend(2, fast=True), network, [plain], truth)[1][0])
    assert 0 < np.abs(fast[0] - exact[0]).mean() < 1e-3


@pytest.mark.parametrize(
    ("name", "features", "int16", "adders"),
    [
        ("x86-64", "sse2", False, False),
        ("haswell", "avx2", True, False),
        ("znver2", "avx2 sse4a", False, False),
        ("znver3", "avx2 sse4a", True, False),
        ("skylake-avx512", "avx2 avx512f", False, False),
        ("icelake-server", "avx2 avx512f avx512vnni", True, False),
        ("znver4", "avx2 avx512f avx512vnni sse4a", True, True),
        ("apple-m1", "neon", False, False),
    ],
)
def test_which_cpus_take_which_products(monkeypatch, name, features, int16, adders):
    monkeypatch.setattr(cpu, "features", lambda: frozenset(features.split()))
    monkeypatch.setattr(cpu.binding, "get_host_cpu_name", lambda: name)
    assert (cpu.gains_from_int16(), cpu.has_spare_adders()) == (int16, adders)


@pytest.mark.parametrize(("name", "fast"), [("winograd", False), ("groups", False), ("groups", True)])
def test_threads_and_neighbours_change_no_bit(int16_at_any_size, name, fast):
    render, truth = pair(97, 260)
    alone = distances(NumbaBackend(1, fast), NETWORKS[name], [render], truth)
    for threads in (2, 7, 64):
        together = distances(NumbaBackend(threads, fast), NETWORKS[name], [texture(97, 260, 5), render], truth)
        assert all(np.array_equal(a[0], b[1]) for a, b in zip(alone, together, strict=True))


@given(height=st.integers(9, 300), steps=st.lists(st.integers(1, 20), min_size=5, max_size=5))
def test_schedule_computes_each_row_once_and_only_from_finished_rows(height, steps):
    network = NETWORKS["strided"]
    heights, done = network.lengths(height), [0] * 5
    for level, start, stop in schedule(network, height, steps):
        assert start == done[level] < stop
        if level:
            assert min(network.layers[level - 1].rows_read(start, stop).stop, heights[level - 1]) <= done[level - 1]
        done[level] = stop
    assert done == heights


@pytest.mark.skipif(os.uname().machine != "x86_64", reason="names x86 features")
@pytest.mark.parametrize(("cpu", "features"), [("haswell", "+avx,+avx2,+fma"), ("x86-64", "+sse2")])
def test_narrower_registers(cpu, features, tmp_path):
    """SSE2 has the four lanes, and so the blocking, of Arm's NEON."""
    environment = os.environ | {"NUMBA_CPU_NAME": cpu, "NUMBA_CPU_FEATURES": features, "SPLATEVAL_CACHE": str(tmp_path)}
    files = [__file__, __file__.replace("test_networks", "test_pixels")]
    selection = "(compiled and (any_size or flat_runs or window_means)) or int16_products"
    done = subprocess.run(
        [sys.executable, "-m", "pytest", "-q", *files, "-k", selection], env=environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout
