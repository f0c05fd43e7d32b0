"""VMAF (Li et al. 2016) with its default model, from the libvmaf in PyAV. It looks at luma alone."""

import json
import tempfile
from collections.abc import Iterable
from fractions import Fraction
from pathlib import Path
from typing import Any

import numpy as np

from splateval.backends.backend import Array
from splateval.errors import InputError, NotApplicableError
from splateval.extras import import_extra
from splateval.images.prepare import Pair, luma
from splateval.machine import usable_cores
from splateval.metrics.pairs import Pairs

_MODEL = "vmaf_v0.6.1"
_TICK = Fraction(1, 25)


def _library() -> Any:
    av = import_extra("av", "av", "VMAF")
    if "libvmaf" not in av.filter.filters_available:
        remedy = "Under Python 3.11 or later, run `pip install 'av>=18'`."
        raise InputError(f"PyAV {av.__version__} here has no libvmaf. {remedy}")
    return av


def load(weights: Path | None) -> str:
    _library()
    return _MODEL


def vmaf(pairs: Pairs) -> Array:
    """Each view as a video of one frame, which has no motion."""
    values = [vmaf_of_frames([Pair(render, truth, pairs.data_range)])[0] for render, truth in pairs.arrays()]
    return pairs.backend.upload(np.array(values, np.float32))


def vmaf_of_frames(frames: Iterable[Pair]) -> list[float]:
    """Frames of one channel are taken as stored Y planes. RGB becomes BT.601 luma, as it would in FFmpeg."""
    with tempfile.TemporaryDirectory(prefix="splateval-") as folder:
        log = Path(folder, "vmaf.json")
        count = _run_filter(frames, log)
        values = [frame["metrics"]["vmaf"] for frame in json.loads(log.read_bytes())["frames"]] if count else []
    if len(values) != count:
        raise RuntimeError(f"libvmaf scored {len(values)} of {count} frames")
    return values


def _run_filter(frames: Iterable[Pair], log: Path) -> int:
    """The filter writes its log when the graph is freed, on return."""
    av = _library()
    graph, sources, sink, count, first = av.filter.Graph(), [], None, 0, None
    for pair in frames:
        images = [_video_frame(av, image, pair.data_range, count) for image in (pair.render, pair.truth)]
        form = {"width": images[0].width, "height": images[0].height, "format": images[0].format.name}
        if sink is None:
            first, sources = form, [graph.add_buffer(**form, time_base=_TICK) for _ in images]
            options = {"model": f"version={_MODEL}", "n_threads": str(usable_cores())}
            scorer = graph.add("libvmaf", log_path=str(log), log_fmt="json", **options)
            for place, source in enumerate(sources):
                source.link_to(scorer, 0, place)
            sink = graph.add("buffersink")
            scorer.link_to(sink)
            graph.configure()
        elif form != first:
            raise NotApplicableError("VMAF needs frames of one size and depth.")
        for source, image in zip(sources, images, strict=True):
            source.push(image)
        _drain(av, sink)
        count += 1
    for source in sources:
        source.push(None)
    if sink is not None:
        _drain(av, sink)
    return count


def _drain(av: Any, sink: Any) -> None:
    try:
        while True:
            sink.pull()
    except (av.BlockingIOError, av.EOFError):
        return


def _video_frame(av: Any, image: np.ndarray, data_range: float, number: int) -> Any:
    height, width, channels = image.shape
    if min(height, width) < 32 or channels not in (1, 3):
        raise NotApplicableError(
            f"VMAF needs RGB or grey images of 32x32 or more, and these are {width}x{height}x{channels}."
        )
    plane = luma(image, data_range, "studio") if channels == 3 else image
    bits = 8 if data_range == 255 else 12 if data_range == 4095 else 10
    if plane.dtype != np.uint8:
        is_stored = channels == 1 and data_range == 2**bits - 1
        levels = plane if is_stored else plane * np.float32(255 * 2 ** (bits - 8) / data_range)
        plane = np.rint(levels).clip(0, 2**bits - 1).astype(np.uint8 if bits == 8 else np.uint16)
    frame = av.VideoFrame(width, height, "yuv420p" if bits == 8 else f"yuv420p{bits}le")
    np.frombuffer(frame.planes[0], plane.dtype).reshape(height, -1)[:, :width] = plane[..., 0]
    frame.pts, frame.time_base = number, _TICK
    return frame
