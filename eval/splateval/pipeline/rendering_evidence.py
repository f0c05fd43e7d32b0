"""Gathers what a model's folder and dataset show about how its Gaussian files are to be rendered."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path

import numpy as np

from splateval.errors import InputError
from splateval.pipeline.rendering_findings import doubts, fit_finding, split_finding
from splateval.pipeline.rendering_folders import ModelFolder, read_image
from splateval.scenes.cameras.dataset import DatasetView, spread
from splateval.scenes.cameras.setup import BLACK
from splateval.scenes.cameras.worlds import DATASET_WORLD, World, normalised_worlds
from splateval.scores.findings import Finding
from splateval.splats.evidence import FITS_WELL, is_flat
from splateval.splats.files import read_gaussians
from splateval.splats.rasterizer import Rasterizer
from splateval.splats.record import Settings
from splateval.splats.rules import MIP_KERNEL_SIZE, Rules
from splateval.splats.settling import Evidence, Known, Settler

_PROBES = 3  # views that each kind of evidence is taken from
_COPY = 0.997  # the fit of a mere compression to its source


@dataclass
class Settled:
    settings: Settings
    notes: list[str]
    warnings: list[str]
    findings: list[Finding]


@dataclass
class Source:
    """What exports learn from the checkpoint that they may have been made from."""

    renders: Evidence
    settings: Settings


class Witnesses:
    """The evidence of one model folder and one split."""

    def __init__(self, model: ModelFolder) -> None:
        self._model, self._setup = model, model.dataset.setup
        self._background = self._setup.background or BLACK
        self._probes = [model.views[index] for index in spread(len(model.views), _PROBES)]
        self._photos = Evidence("the photos", partial(self._load_photos, self._probes))
        self._training_photos = Evidence("the training photos", self._load_training_photos)
        self._sources: dict[Path, Source | None] = {}

    def settle_checkpoint(self, path: Path, rasterizer: Rasterizer) -> Settled:
        saved = Evidence("the saved renders", partial(self._load_saved, path))
        settler = self._settler(rasterizer, None)
        settler.settle_world([saved, self._photos], self._worlds_near(path), is_export=False)
        if settler.world.trainer or self._setup.file != "cfg_args":
            settler.settle_rasteriser(self._photos)
        self._settle_antialiasing(settler, None, [saved, self._training_photos])
        settled = self._conclude(settler, [self._photos], is_checkpoint=True)
        self._remember(path, rasterizer, settled.settings)
        return settled

    def settle_export(self, path: Path, rasterizer: Rasterizer, source: Source | None) -> Settled:
        evidence = [source.renders, self._photos] if source else [self._photos]
        settler = self._settler(rasterizer, source)
        settler.settle_world(evidence, self._worlds_near(path), is_export=True)
        likeness = settler.fit(source.renders).in_place if source and source.renders.pairs else 0
        if likeness < FITS_WELL and (settler.world.trainer or self._setup.file != "cfg_args"):
            settler.settle_rasteriser(self._photos)
        # Another training of the same scene also looks like the source, but may differ in antialiasing.
        own_evidence = [] if likeness >= _COPY else [self._training_photos]
        self._settle_antialiasing(settler, source if likeness >= FITS_WELL else None, own_evidence)
        return self._conclude(settler, evidence[::-1], is_checkpoint=likeness >= FITS_WELL)

    def _settler(self, rasterizer: Rasterizer, source: Source | None) -> Settler:
        rules = Rules(self._background)
        if not source:
            return Settler(rasterizer, rules, DATASET_WORLD, True if self._setup.file == "cfg.yml" else None)
        world = World(np.array(source.settings.transform), source.settings.trainer)
        known = source.settings.rules
        return Settler(rasterizer, rules.with_filter(known.filter, known.kernel_size), world, known.principal_point)

    def source(self, checkpoint: Path) -> Source | None:
        """None if the checkpoint cannot be rendered, which is reported in its own place."""
        if checkpoint not in self._sources:
            self._sources[checkpoint] = None
            with suppress(InputError):
                self.settle_checkpoint(checkpoint, Rasterizer(read_gaussians(checkpoint)))
        return self._sources[checkpoint]

    def _remember(self, path: Path, rasterizer: Rasterizer, settings: Settings) -> None:
        """Rendered now, so that only one model is in memory at a time."""
        if self._model.has_exports:
            pairs = [(view, view.finish(rasterizer.render_view(view, settings))) for view in self._probes]
            self._sources[path] = Source(Evidence("the source PLY", lambda: pairs), settings)

    def _worlds_near(self, path: Path) -> Callable[[], list[World]]:
        return cache(partial(normalised_worlds, self._model.dataset, [path.parent, self._model.folder]))

    def _settle_antialiasing(self, settler: Settler, source: Source | None, evidence: list[Evidence]) -> None:
        gaussians, setup, asked = settler.rasterizer.gaussians, self._setup, self._model.choices.antialiasing
        kernel_size = setup.mip_kernel_size
        if kernel_size is None and (gaussians.mip_filtered or (source and source.settings.rules.filter == "mip")):
            kernel_size = MIP_KERNEL_SIZE
        known: Known | None
        if asked is not None:
            known = Known(asked, "as asked")
        elif kernel_size is not None:
            known = Known(True, "as the model's files say")
        elif setup.antialiasing is not None:
            known = Known(setup.antialiasing, f"as {setup.file} says")
        elif gaussians.antialiased:
            known = Known(True, "as the file says")
        else:
            known = next(filter(None, map(settler.antialiasing_in, evidence)), None)
            if source and not known:
                known = Known(source.settings.rules.filter != "none", "as for the source PLY")
        settler.set_antialiasing(known, kernel_size)

    def _conclude(self, settler: Settler, evidence: list[Evidence], is_checkpoint: bool) -> Settled:
        usable = next((item for item in evidence if item.pairs), None)
        findings = [fit_finding(self._model, settler, usable, self._probes, is_checkpoint), split_finding(self._model)]
        return Settled(settler.settings, settler.notes, doubts(self._model), list(filter(None, findings)))

    def _load_photos(self, views: list[DatasetView]) -> list[tuple[DatasetView, np.ndarray]]:
        with ThreadPoolExecutor(_PROBES) as pool:
            photos = pool.map(lambda view: replace(view, backdrop=self._background).ground_truth(), views)
            return list(zip(views, photos, strict=True))

    def _load_training_photos(self) -> list[tuple[DatasetView, np.ndarray]]:
        """No setting is tuned on test views, unless the dataset was copied without the others."""
        with suppress(InputError):
            if self._model.split != "train" and (views := self._model.dataset.views("train", _PROBES)):
                pairs = self._load_photos(views)
                if not all(is_flat(photo) for _, photo in pairs):
                    return pairs
        self._training_photos.name = self._photos.name
        return self._photos.pairs

    def _load_saved(self, checkpoint: Path) -> list[tuple[DatasetView, np.ndarray]]:
        pairs = []
        for split, folder in self._model.saved_renders(checkpoint).items():
            with suppress(InputError):
                for view in self._model.dataset.views(split, _PROBES):
                    image = read_image(folder / view.name)
                    if image is not None and image.shape == view.shape:
                        pairs.append((view, image))
        return pairs[:_PROBES]
