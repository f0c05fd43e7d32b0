"""Per-pixel maps of the views of a method."""

from collections.abc import Collection, Iterator
from functools import partial

import numpy as np

from splateval.errors import SplatevalError
from splateval.machine import usable_cores
from splateval.metrics import maps
from splateval.metrics.table import LPIPS, SSIM
from splateval.pipeline.devices import make_backends
from splateval.pipeline.loading import Loader
from splateval.pipeline.method_job import MethodJob
from splateval.pipeline.scoring import upload_pairs
from splateval.pipeline.settings import Settings
from splateval.pipeline.work import Recipe
from splateval.scenes.model import Scene


def view_maps(scene: Scene, settings: Settings, scored: Collection[str]) -> Iterator[tuple[str, dict[str, np.ndarray]]]:
    """Each view's name and maps, for a scene of one method. They follow the first SSIM and LPIPS in `scored`."""
    plain = [metric for metric in settings.metrics if metric.key in scored and metric.correction == "none"]
    ssim, lpips = (next((m for m in plain if m.function == kind.function), None) for kind in (SSIM, LPIPS))
    ssim = ssim or SSIM
    tasks = list(MethodJob(scene, scene.methods[0], settings, None).tasks(0))
    metrics = {metric.key: metric for metric in settings.metrics}
    pixels = sum(task.pixels for _, task in tasks)
    recipe = Recipe(metrics, settings.preparation, settings.weights, settings.devices, settings.precision, pixels)
    backend = make_backends(recipe, usable_cores(), 1)[0]

    for name, task in tasks:
        _, outcome, pair = Loader(settings.preparation).load(task)
        if pair is None:
            raise SplatevalError(outcome.error)
        pairs = upload_pairs([pair], recipe, backend)
        found = {"error": maps.absolute_error(pair.render, pair.truth, pair.data_range)}
        found |= {"block-psnr": maps.block_psnr_map(pairs), "ssim": maps.ssim_map(pairs, ssim)}
        found |= maps.ssim_part_maps(pairs, ssim)
        yield name, found | ({"lpips": backend.run(partial(maps.lpips_map, pairs, lpips))} if lpips else {})
