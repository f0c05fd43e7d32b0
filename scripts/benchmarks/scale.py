"""Many views, the cluster, and the decode rate that bounds any GPU."""

import os
import socket
import subprocess
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path

from distributed import Client

from benchmarks.baselines import read
from benchmarks.inputs import Bench, score, view_files
from benchmarks.timing import interleaved, process, show, show_times, usage
from splateval.images.options import Reading
from splateval.images.picture import read_picture


@contextmanager
def cluster(workers: int) -> Iterator[str]:
    """A scheduler on loopback, and workers that have one core each."""
    with socket.create_server(("127.0.0.1", 0)) as server:
        port = server.getsockname()[1]
    address, dask = f"tcp://127.0.0.1:{port}", Path(sys.executable).with_name("dask")
    commands = [[dask, "scheduler", "--port", port, "--dashboard-address", "127.0.0.1:0"]]
    for core in sorted(os.sched_getaffinity(0))[:workers]:
        commands.append(["taskset", "-c", core, dask, "worker", address, "--nthreads", 1, "--no-nanny"])
    with ExitStack() as stack:
        for command in commands:
            arguments = [*map(str, command), "--host", "127.0.0.1", "--no-dashboard"]
            stack.callback(stack.enter_context(subprocess.Popen(arguments, stderr=subprocess.DEVNULL)).kill)
        with Client(address, timeout=60) as client:
            client.wait_for_workers(workers)
        yield address


def run(bench: Bench) -> None:
    bench.warm_up()
    if bench.wants("decode"):
        path = view_files(bench.scenes[-1])[0][0]
        times = interleaved({"ours": partial(read_picture, path, Reading()), "Pillow": partial(read, path)}, 5, 0.3)
        pixels = read(path)[..., 0].size
        show("Decoding PNG on one core", *(f"{name} {pixels / value / 1e6:.0f} MP/s" for name, value in times.items()))
    if bench.wants("workers"):
        scene = bench.make_scene("workers", 979, 546, 32)
        with cluster(2) as two, cluster(1) as one:
            rivals = {name: process(*score(scene, "--cluster", to)) for name, to in (("two", two), ("one worker", one))}
            interleaved(rivals, 1)
            show_times("32 views of 979x546, two one-core workers", interleaved(rivals, bench.repeats))
    for views in (400, 4_000, 40_000):
        if bench.wants(case := f"{views} views of 32x32, PSNR and SSIM"):
            command = score(bench.make_scene(case, 32, 32, views), "--metrics", "PSNR", "SSIM")
            with cluster(2) as address:
                usages = {"alone": usage(*command), "two workers": usage(*command, "--cluster", address)}
            show(
                case, *(f"{name} {used}, {used.seconds / views * 1000:.2f} ms a view" for name, used in usages.items())
            )
    for count in (500, 5_000):
        if bench.wants(case := f"{count} scenes of 2 views, PSNR and SSIM"):
            for scene in range(count):
                bench.make_scene(f"{case}/{scene}", 32, 32, 2)
            used = usage(*score(bench.folder / case, "--metrics", "PSNR", "SSIM"))
            show(case, f"{used}, {used.seconds / count * 1000:.2f} ms a scene")
