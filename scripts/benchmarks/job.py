"""The default job on real scenes, which gain from flat backgrounds or shared ground truth."""

from benchmarks.baselines import export_onnx
from benchmarks.inputs import Bench, score
from benchmarks.timing import BASELINE, interleaved, process, show_times
from splateval.metrics.weights import fetch_weights


def run(bench: Bench) -> None:
    """The headline's input stands beside them, for the rivals that its own suite leaves out."""
    bench.warm_up()
    weights = fetch_weights("vgg", None)
    for scene in [*map(bench.copy, bench.scenes), bench.make_headline_scene()]:
        for kind in ("A", "B", "C"):
            if bench.wants(case := f"{scene.name} beside {kind}"):
                file = export_onnx(weights, bench.folder / "lpips.onnx") if kind == "C" else weights
                rivals = {"ours": process(*score(scene)), kind: process(*BASELINE, kind, scene, file)}
                show_times(case, interleaved(rivals, bench.repeats))
        if bench.wants(case := f"{scene.name}, PSNR and SSIM"):
            ours, theirs = process(*score(scene, "--metrics", "PSNR", "SSIM")), process(*BASELINE, "skimage", scene)
            show_times(case, interleaved({"ours": ours, "scikit-image": theirs}, bench.repeats))
