"""Per-pixel maps of a view, for every output that shows them.

A map follows the signatures of the view's scores: it uses the options of the first SSIM or LPIPS among
them, and 3DGS's if there is none. It is a (height, width) float32 array. An SSIM over complete windows
(border=valid) has a map that is smaller than the image by the window's margins.
"""

import threading
from collections.abc import Collection, Iterable
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from splateval.backends.backend import Array, Backend
from splateval.backends.choice import cpu_backends
from splateval.images.prepare import Pair
from splateval.machine import usable_cores
from splateval.metrics.lpips import lpips_maps
from splateval.metrics.maps import absolute_error, block_psnr
from splateval.metrics.metric import Metric
from splateval.metrics.pairs import Pairs
from splateval.metrics.ssim import SSIM_FACTORS, ssim_factor_maps, ssim_maps
from splateval.metrics.table import LPIPS, METRICS, SSIM
from splateval.scores.signature import Signature

Maps = dict[str, np.ndarray]

_OF_PIXELS = {"error": absolute_error, "block-psnr": block_psnr}
KINDS = (*_OF_PIXELS, "ssim", *SSIM_FACTORS, "lpips")


def error_map(pair: Pair) -> np.ndarray:
    return absolute_error(pair.render, pair.truth, pair.data_range)


def scored_maps(pairs: Pairs, signatures: Collection[Signature]) -> list[Maps]:
    """Every map of each pair, with LPIPS's only if it was scored. `pairs` remembers the network's work."""
    with_lpips = any(signature.formula == LPIPS.formula for signature in signatures)
    return _maps(pairs, signatures, [kind for kind in KINDS if kind != "lpips" or with_lpips])


class MapMaker:
    """Maps of views that were scored earlier, on the CPU. Any number of threads may use one."""

    def __init__(self, kinds: Collection[str], weights: Path | None = None, views: int = 1) -> None:
        """`views` is about how many will come, which decides whether compiling kernels is worth its time."""
        self._kinds, self._weights, self._views = kinds, weights, views
        self._backend: Backend | None = None
        self._lock = threading.Lock()

    def maps(self, pair: Pair, signatures: Iterable[Signature | None]) -> Maps:
        """`pair` is prepared as it was for scoring. Raises NotApplicableError if a map is not defined for it."""
        known = [signature for signature in signatures if signature]
        policy = "dycheck" if any("mask-dycheck" in signature.preparation for signature in known) else None
        with self._lock:
            if self._backend is None:
                pixels = self._views * pair.truth.shape[0] * pair.truth.shape[1]
                (self._backend,) = cpu_backends(pixels, "lpips" in self._kinds, usable_cores())
            render, truth = self._backend.upload(pair.render), self._backend.upload(pair.truth)
            pairs = Pairs([render], [truth], pair.data_range, self._backend, self._weights, pair.inside, policy)
            return _maps(pairs, known, self._kinds)[0]


def _maps(pairs: Pairs, signatures: Collection[Signature], kinds: Collection[str]) -> list[Maps]:
    stacks = pairs.backend.run(partial(_metric_maps, pairs, signatures, kinds))
    on_host = {kind: np.asarray(pairs.backend.download(stack)(), np.float32) for kind, stack in stacks.items()}
    return [
        {
            kind: _OF_PIXELS[kind](*images, pairs.data_range) if kind in _OF_PIXELS else on_host[kind][n]
            for kind in kinds
        }
        for n, images in enumerate(pairs.arrays())
    ]


def _metric_maps(pairs: Pairs, signatures: Collection[Signature], kinds: Collection[str]) -> dict[str, Array]:
    default_ssim = (
        METRICS["SSIM-valid"] if pairs.mask_policy == "dycheck" else SSIM
    )  # the only one that DyCheck defines
    ssim, lpips = _as_scored(default_ssim, signatures), _as_scored(LPIPS, signatures)
    stacks = {}
    if "ssim" in kinds:
        stacks["ssim"] = replace(ssim, function=ssim_maps).compute(pairs)
    if any(kind in kinds for kind in SSIM_FACTORS):
        stacks |= dict(zip(SSIM_FACTORS, replace(ssim, function=ssim_factor_maps).compute(pairs), strict=True))
    if "lpips" in kinds:
        stacks["lpips"] = replace(lpips, function=lpips_maps).compute(pairs)
    return stacks


def _as_scored(metric: Metric, signatures: Collection[Signature]) -> Metric:
    """A score without colour correction comes first, since the images are shown without it."""
    scored = [dict(signature.options) for signature in signatures if signature.formula == metric.formula]
    return metric.variant(metric.key, **min(scored, key=lambda options: "correction" in options, default={}))
