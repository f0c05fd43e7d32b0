"""Luma PSNR and SSIM, and VMAF, of two videos beside FFmpeg's own filters; memory by the number of frames."""

import shutil
import sys
from pathlib import Path

import av
import numpy as np

from benchmarks.baselines import read
from benchmarks.inputs import Bench, view_files
from benchmarks.timing import SPLATEVAL, interleaved, process, show, show_times, usage

# Few builds of the ffmpeg program have libvmaf, so its filter is driven from PyAV, with nothing else in the loop.
_LIBVMAF = """
import av, contextlib, os, sys
clips = [av.open(path) for path in sys.argv[1:]]
graph = av.filter.Graph()
scorer, sink = graph.add("libvmaf", n_threads=str(len(os.sched_getaffinity(0)))), graph.add("buffersink")
sources = [graph.add_buffer(template=clip.streams.video[0]) for clip in clips]
for place, source in enumerate(sources):
    clips[place].streams.video[0].codec_context.thread_type = "AUTO"
    source.link_to(scorer, 0, place)
scorer.link_to(sink)
graph.configure()
for frames in zip(*(clip.decode(video=0) for clip in clips)):
    for source, frame in zip(sources, frames):
        source.push(frame)
    with contextlib.suppress(av.BlockingIOError):
        sink.pull()
"""


def make_clips(bench: Bench, width: int, height: int, frames: int) -> list[Path]:
    """A pan over a real image, encoded at two qualities."""
    image = read(view_files(bench.scenes[-1])[0][1])
    canvas = np.pad(image, [(0, height), (0, width + 512), (0, 0)], mode="symmetric")
    paths = [bench.folder / f"{width}-{frames}-{quality}.mp4" for quality in (30, 18)]
    for path, quality in zip(paths, (30, 18), strict=True):
        with av.open(str(path), "w") as container:
            stream = container.add_stream("libx264", rate=30, options={"crf": str(quality), "preset": "veryfast"})
            stream.codec_context.width, stream.codec_context.height = width, height
            for number in range(frames):
                left = abs(2 * number % 1024 - 512)
                pixels = np.ascontiguousarray(canvas[:height, left : left + width])
                container.mux(stream.encode(av.VideoFrame.from_ndarray(pixels, format="rgb24")))
            container.mux(stream.encode())
    return paths


def run(bench: Bench) -> None:
    for width, height, frames in ((256, 256, 3000), (1920, 1080, 300), (3840, 2160, 60)):
        size = f"{frames} frames of {width}x{height}"
        cases = [case for case in (f"{size}, luma PSNR and SSIM", f"{size}, VMAF") if bench.wants(case)]
        clips = make_clips(bench, width, height, frames) if cases else []
        for case in cases:
            if case.endswith("VMAF"):
                ours, rivals = ["VMAF"], {"libvmaf": process(sys.executable, "-c", _LIBVMAF, *clips)}
            else:
                filters = ["-lavfi", "[0]split[a][b];[1]split[c][d];[a][c]psnr;[b][d]ssim", "-f", "null", "-"]
                ffmpeg = process("ffmpeg", "-nostdin", "-i", clips[0], "-i", clips[1], *filters)
                ours, rivals = ["PSNR", "SSIM", "--luma"], {"ffmpeg": ffmpeg} if shutil.which("ffmpeg") else {}
            command = process(*SPLATEVAL, "compare", *clips, "--metrics", *ours)
            show_times(case, interleaved({"ours": command, **rivals}, bench.repeats))
    for frames in (100, 10_000):
        if bench.wants(case := f"Memory for {frames} frames of 320x180"):
            show(case, usage(*SPLATEVAL, "compare", *make_clips(bench, 320, 180, frames), "--metrics", "PSNR", "SSIM"))
