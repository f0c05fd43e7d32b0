"""The pixel and window primitives against direct float64 expressions."""

import cv2
import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from splateval.backends.window import Window
from splateval.metrics.pairs import Pairs
from splateval.metrics.table import METRICS
from support import formulas
from support.scenes import pair

shapes = st.tuples(st.integers(11, 230), st.integers(11, 560), st.sampled_from([1, 3, 5]))


def uploaded(backend, images, planar):
    images = [np.ascontiguousarray(image.transpose(2, 0, 1)) if planar else image for image in images]
    return [
        backend.upload(image).swapaxes(0, 1).swapaxes(1, 2) if planar else backend.upload(image) for image in images
    ]


@given(shape=shapes, planar=st.booleans())
def test_error_means(backend, shape, planar):
    render, truth = pair(*shape[:2], channels=shape[2])
    x, y = uploaded(backend, (render, truth), planar)
    error = render.astype(float) - truth
    for power in (1, 2):
        np.testing.assert_allclose(backend.error_means([x], [y], power), [np.mean(abs(error) ** power)], rtol=2e-6)
    energies = [np.mean(error**2), np.mean(truth.astype(float) ** 2)]
    np.testing.assert_allclose(backend.error_and_signal([x], [y])[0], energies, rtol=2e-6)
    np.testing.assert_allclose(backend.channel_errors([x], [y])[0], (error**2).mean((0, 1)), rtol=2e-6)


@pytest.mark.parametrize("kind", [np.uint8, np.float32])
def test_the_largest_errors_neither_overflow_nor_drift(backend, kind):
    x, y = (backend.upload(np.full((1100, 1000, 3), level, kind)) for level in (0, 255))
    np.testing.assert_allclose(backend.error_means([x], [y], 2), [255**2], rtol=1e-5)
    np.testing.assert_allclose(backend.channel_errors([x], [y]), [[255**2] * 3], rtol=1e-5)


@given(shape=shapes, planar=st.booleans(), border=st.sampled_from(["zero", "reflect", "valid"]))
def test_window_means_and_map(backend, shape, planar, border):
    render, truth = pair(*shape[:2], channels=shape[2])
    x, y = uploaded(backend, (render, truth), planar)
    expected = formulas.ssim_map(render, truth, mode="mirror" if border == "reflect" else "constant")
    expected = expected[5:-5, 5:-5] if border == "valid" else expected
    settings = Window(tuple(formulas.GAUSSIAN), border), 2.55**2, 7.65**2
    np.testing.assert_allclose(backend.window_means([x], [y], *settings)[0, :, 1], expected.mean((0, 1)), atol=1e-6)
    np.testing.assert_allclose(backend.window_map(x, y, *settings), expected, atol=1e-5)


def test_window_variances(backend):
    image = pair(30, 41)[0]
    expected = np.lib.stride_tricks.sliding_window_view(image, (8, 8), (0, 1)).var((3, 4))
    variances = backend.window_variances(backend.upload(image), Window((1 / 8,) * 8, "valid"))
    np.testing.assert_allclose(variances, expected, rtol=1e-5)


@given(rows=st.integers(1, 20), columns=st.integers(1, 20), height=st.integers(20, 90), width=st.integers(20, 90))
def test_enlarge(backend, rows, columns, height, width):
    maps = np.random.default_rng(rows).random((2, rows, columns), np.float32)
    expected = [cv2.resize(plane, (width, height), interpolation=cv2.INTER_LINEAR) for plane in maps]
    np.testing.assert_allclose(backend.enlarge(backend.upload(maps), height, width), expected, atol=1e-5)


@given(shape=shapes, planar=st.booleans(), pad_odd=st.booleans())
def test_halve(backend, shape, planar, pad_odd):
    image = pair(*shape[:2], channels=shape[2])[0]
    padded = np.pad(image, [(shape[0] % 2 * pad_odd, 0), (shape[1] % 2 * pad_odd, 0), (0, 0)])
    expected = torch.nn.functional.avg_pool2d(torch.tensor(padded).permute(2, 0, 1).float(), 2).permute(1, 2, 0)
    np.testing.assert_array_equal(backend.halve(uploaded(backend, [image], planar)[0], pad_odd), expected)


def test_float64_keeps_its_smallest_errors(backend):
    x, y = (backend.upload(np.full((20, 30, 3), level)) for level in (0.5, 0.5 + 2.0**-30))
    np.testing.assert_allclose(backend.channel_errors([x], [y]), [[2.0**-60] * 3], rtol=1e-9)


def test_noise_in_the_last_bit_has_nothing_in_common_with_a_flat_image(backend):
    noise = np.random.default_rng(0).integers(0, 2, (40, 50, 3)) * 2.0**-24
    x, y = (backend.upload(np.float32(image)) for image in (1 - noise, np.ones_like(noise)))
    np.testing.assert_allclose(METRICS["UIQ"].compute(Pairs([x], [y], 1, backend)), 0, atol=1e-6)
