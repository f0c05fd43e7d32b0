"""Video files, through PyAV: how many frames they hold, and each frame's pixels."""

from __future__ import annotations

import os
import threading
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from splateval.errors import ImageError
from splateval.extras import import_extra
from splateval.images.formats import reading_errors
from splateval.images.video_frames import is_full_range, is_yuv, rgb_samples

_LONGEST_SKIP = 250  # frames; to reach one further ahead, seeking is faster than decoding
MAX_PIXELS = 16384 * 16384
_FORMATS = "mov,mp4,matroska,webm,yuv4mpegpipe,avi"  # others, such as playlists, could open further files


class VideoInfo(NamedTuple):
    """`stamps` are the frames' own time stamps in the order of display, and `times` their seconds from the start."""

    width: int
    height: int
    rate: float
    times: list[float]
    stamps: list[int] | None
    is_yuv: bool
    is_full_range: bool


def _open(path: Path) -> Any:
    av = import_extra("av", "av", "Reading a video")
    container = av.open(f"file:{path.absolute()}", options={"format_whitelist": _FORMATS})
    if not container.streams.video:
        container.close()
        raise ImageError(f"{path} holds no video stream. Give another file.")
    return container


def probe(path: Path) -> VideoInfo:
    """Reads the packets, and decodes none. Refuses a file that is cut short."""
    import_extra("av", "av", "Reading a video")
    with reading_errors(path):
        status = path.stat()
        return _probe(path.absolute(), status.st_size, status.st_ctime_ns)


@lru_cache(32)
def _probe(path: Path, size: int, _changed: int) -> VideoInfo:
    with _open(path) as container:
        stream = container.streams.video[0]
        context = stream.codec_context
        if not 0 < context.width * context.height <= MAX_PIXELS or context.format is None:
            raise ImageError(f"{path} has frames of {context.width}x{context.height}, or none that can be decoded.")
        stamps, packets, end, last_size = [], 0, 0, 0
        for packet in container.demux(stream):
            if packet.size and not packet.is_corrupt:
                packets, end, last_size = packets + 1, (packet.pos or 0) + packet.size, packet.size
                if not packet.is_discard:
                    stamps.append(packet.pts)
        rate = float(stream.guessed_rate or stream.average_rate or 25)
        # AVI keeps the order of decoding in place of time stamps.
        has_stamps = None not in stamps and len(set(stamps)) == len(stamps) and container.format.name != "avi"
        stamps = sorted(stamps) if has_stamps else list(range(len(stamps)))
        tick = float(stream.time_base) if has_stamps else 1 / rate
        times = [round((stamp - stamps[0]) * tick, 6) for stamp in stamps]
        if container.format.name == "yuv4mpegpipe":
            lacking = -(-(size - end) // max(last_size, 1))
        elif container.format.name.startswith("mov"):
            lacking = stream.frames - packets
        elif _stated_bytes(path) > size:
            lacking = max((stream.frames or round((container.duration or 0) / 1e6 * rate)) - packets, 1)
        else:
            lacking = 0
        if lacking > 0 or not stamps:
            counts = f"it holds {len(stamps)} of {len(stamps) + max(lacking, 1)} frames"
            raise ImageError(f"{path} is cut short: {counts}. Write or copy it again.")
        facts = is_yuv(context.format), is_full_range(context)
        return VideoInfo(context.width, context.height, rate, times, stamps if has_stamps else None, *facts)


def _stated_bytes(path: Path) -> int:
    """The length that the start of an AVI or Matroska file states, or 0 for one that was written as a stream."""
    with path.open("rb") as file:
        start = file.read(256)
    if start.startswith(b"RIFF"):
        length = int.from_bytes(start[4:8], "little")
        return 0 if length == 0xFFFFFFFF else length + 8
    before, _, field = start.partition(b"\x18\x53\x80\x67")  # the id of the segment, which holds all else
    width = 9 - field[0].bit_length() if field else 0
    ones = (1 << 7 * width) - 1
    length = int.from_bytes(field[:width], "big") & ones
    return 0 if length == ones else len(before) + 4 + width + length


class VideoReader:
    """Decodes on a thread of its own. Frames that are asked for in order are each decoded once."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._thread = ThreadPoolExecutor(1, "splateval-video")
        self._frames: Iterator[Any] | None = None
        self._place, self._frame = -1, None

    def request(self, index: int) -> Future[Any]:
        return self._thread.submit(self._read, index)

    def _read(self, index: int) -> Any:
        with reading_errors(self._path):
            info = probe(self._path)
            if self._frames is None or not self._place <= index <= self._place + _LONGEST_SKIP:
                self._frames, self._place = _decode(self._path, info, index), index - 1
            try:
                while self._place < index:
                    self._frame, self._place = next(self._frames), self._place + 1
            except Exception:
                self._frames = None
                raise
            frame = self._frame
            if index == len(info.times) - 1:  # frees the decoder
                self._frames = self._frame = None
            return frame


def _decode(path: Path, info: VideoInfo, first: int = 0) -> Iterator[Any]:
    with _open(path) as container:
        stream = container.streams.video[0]
        stream.codec_context.thread_type = "AUTO"
        if first and info.stamps:
            # A key frame before the one that precedes ours, since ours may depend on that group too.
            container.seek(info.stamps[max(first - 16, 0)], stream=stream)
        index = first
        for count, frame in enumerate(container.decode(stream)):
            if frame.pts < info.stamps[first] if info.stamps else count < first:
                continue
            if frame.is_corrupt or (info.stamps and frame.pts != info.stamps[index]):
                break
            if (frame.width, frame.height) != (info.width, info.height):
                sizes = f"{info.width}x{info.height} to {frame.width}x{frame.height}"
                raise ImageError(f"{path} changes from {sizes} at frame {index}. Encode it at one size.")
            yield frame
            index += 1
            if index == len(info.times):
                return
    raise ImageError(f"{path} is damaged at frame {index} of {len(info.times)}. Write or copy it again.")


_opening = threading.Lock()


def reader_for(path: Path, content_hash: str) -> VideoReader:
    with _opening:
        return _reader(path, content_hash, os.getpid())


@lru_cache(32)
def _reader(path: Path, _content_hash: str, _process: int) -> VideoReader:
    return VideoReader(path)


def rgb_frames(path: Path) -> Iterator[np.ndarray]:
    """Each frame in 8-bit RGB, for showing."""
    with reading_errors(path):
        for frame in _decode(path, probe(path)):
            values = rgb_samples(frame, path).values[..., :3]
            yield values if values.dtype == np.uint8 else (values * 255 + 0.5).astype(np.uint8)
