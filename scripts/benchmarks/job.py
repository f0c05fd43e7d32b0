"""Real scenes, with flat backgrounds or shared ground truth, beside baselines A, B, C and scikit-image."""

from benchmarks.baselines import export_onnx
from benchmarks.inputs import Bench, score
from benchmarks.timing import BASELINE, interleaved, process, show_times
from splateval.metrics.weights import fetch_weights


def run(bench: Bench) -> None:
    bench.warm_up()
    weights = fetch_weights("vgg", None)
    files = {"A": weights, "B": weights, "C": export_onnx(weights, bench.folder / "lpips.onnx")}
    for scene in map(bench.copy, bench.scenes):
        if bench.wants(case := f"{scene.name}, default metrics"):
            rivals = {kind: process(*BASELINE, kind, scene, file) for kind, file in files.items()}
            show_times(case, interleaved({"ours": process(*score(scene))} | rivals, bench.repeats))
        if bench.wants(case := f"{scene.name}, PSNR and SSIM"):
            ours, theirs = process(*score(scene, "--metrics", "PSNR", "SSIM")), process(*BASELINE, "skimage", scene)
            show_times(case, interleaved({"ours": ours, "scikit-image": theirs}, 2 * bench.repeats + 1))
