"""Seeded clips."""

import av
import numpy as np

from support.scenes import texture


def panning(frames=12, size=(48, 64), seed=0):
    wide = texture(size[0], size[1] + 3 * frames, seed)
    return [np.ascontiguousarray(wide[:, 3 * n : 3 * n + size[1]]) for n in range(frames)]


def write_video(path, frames, codec="libx264", pixel_format="yuv420p", options=None, muxer=None, **tags):
    """`frames` are RGB arrays, or frames that are written as they are."""
    path.parent.mkdir(parents=True, exist_ok=True)
    frames = [av.VideoFrame.from_ndarray(f, format="rgb24") if isinstance(f, np.ndarray) else f for f in frames]
    with av.open(str(path), "w", options=muxer or {}) as container:
        stream = container.add_stream(codec, rate=25, options=options)
        form = {"width": frames[0].width, "height": frames[0].height, "pix_fmt": pixel_format}
        for name, value in (form | tags).items():
            setattr(stream.codec_context, name, value)
        for number, frame in enumerate(frames):
            frame.pts = number
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return path


def lossless(path, frames):
    return write_video(path, frames, "libx264rgb", "rgb24", {"qp": "0"})


def yuv_frame(planes, bits=8):
    """From (3, height, width) levels."""
    frame = av.VideoFrame(planes.shape[2], planes.shape[1], "yuv444p" if bits == 8 else f"yuv444p{bits}le")
    for plane, levels in zip(frame.planes, planes, strict=True):
        rows = np.frombuffer(plane, np.uint8 if bits == 8 else np.uint16).reshape(len(levels), -1)
        rows[:, : levels.shape[1]] = levels
    return frame
