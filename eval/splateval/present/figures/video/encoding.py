"""Writes a clip as H.264 in MP4, one frame at a time."""

from collections.abc import Callable
from pathlib import Path

from splateval.errors import StorageError
from splateval.extras import import_extra
from splateval.files import drafted
from splateval.present.figures.config import FigureConfig
from splateval.present.figures.video.clips import Clip
from splateval.present.figures.video.frames import Frames

# Code points of ITU-T H.273. Without them, each player guesses the colours from the frame's size.
_BT709, _SRGB_TRANSFER, _LIMITED_RANGE = 1, 13, 1
# Near lossless, since the video is about small differences.
_X264 = {"crf": "16", "preset": "veryfast", "profile": "high"}

Progress = Callable[[int, int], None]  # told how many moments are done, and how many there are


def write_video(clip: Clip, path: Path, config: FigureConfig, progress: Progress) -> None:
    av = import_extra("av", "av", "a video")
    frames = Frames(clip, config.layout, config.fps)
    try:
        with drafted(path) as draft, av.open(str(draft), "w", "mp4", options={"movflags": "+faststart"}) as file:
            stream = file.add_stream("libx264", frames.rate, options=_X264)
            codec = stream.codec_context
            (codec.width, codec.height), codec.pix_fmt = frames.size, "yuv420p"
            codec.colorspace, codec.color_primaries, codec.color_trc = _BT709, _BT709, _SRGB_TRANSFER
            codec.color_range, codec.thread_type = _LIMITED_RANGE, "FRAME"
            shown = 0
            for number, moment in enumerate(clip.moments):
                for image, repeats in frames.of(moment, number):
                    frame = av.VideoFrame.from_image(image).reformat(
                        format="yuv420p", dst_colorspace="ITU709", dst_color_range=_LIMITED_RANGE
                    )
                    for _ in range(repeats):
                        frame.pts, shown = shown, shown + 1
                        file.mux(stream.encode(frame))
                progress(number + 1, clip.count)
            file.mux(stream.encode(None))
    except av.FFmpegError as error:
        raise StorageError(f"cannot write {path}: {error.strerror}. Check the path and the free space.") from error
