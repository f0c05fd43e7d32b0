"""Gathers what a model's folder and dataset show about how its Gaussian files are to be rendered."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path

import numpy as np

from splateval.errors import InputError
from splateval.pipeline.rendering_folders import ModelFolder, read_image
from splateval.scenes.cameras.camera import Camera
from splateval.scenes.cameras.dataset import DatasetView, spread
from splateval.scenes.cameras.photos import has_alpha
from splateval.scenes.cameras.saved import has_other_split, saved_cameras, were_trained_with
from splateval.scenes.cameras.setup import BLACK
from splateval.scenes.cameras.worlds import DATASET_WORLD, World, normalised_worlds
from splateval.scores.findings import Finding
from splateval.splats.evidence import FITS, FITS_WELL, is_flat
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
        settled = self._conclude(settler, [self._photos])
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
        return self._conclude(settler, evidence[::-1])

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

    def _conclude(self, settler: Settler, evidence: list[Evidence]) -> Settled:
        cause = self._mismatch(settler, next((item for item in evidence if item.pairs), None))
        remedy = (
            "Check that -s names the dataset that it was trained on, and that no tool has moved or scaled it."
            " A training that failed badly can look the same."
        )
        message = f"The model does not fit the cameras of {self._model.dataset.folder}: {cause}. {remedy}"
        findings = [Finding("camera-mismatch", message)] if cause else []
        return Settled(settler.settings, settler.notes, self._warnings(), findings)

    def _mismatch(self, settler: Settler, evidence: Evidence | None) -> str | None:
        if evidence:
            fit = settler.fit(evidence)
            if fit.is_displaced:
                return f"its renders are displaced against {evidence.name}"
            if fit.in_place < FITS:
                return f"its renders do not look like {evidence.name} (their edges correlate by {fit.in_place:.2f})"
            if fit.in_place >= FITS_WELL:
                return None
        saved = self._saved_cameras()
        cameras = [view.camera for view in self._model.views]
        if saved and self._model.split in ("test", "train") and not were_trained_with(cameras, saved):
            return "they are not those of its cameras.json"
        renders = (view.finish(settler.rasterizer.render_view(view, settler.settings)) for view in self._probes)
        return "they see nothing of it" if not evidence and all(map(is_flat, renders)) else None

    def _warnings(self) -> list[str]:
        dataset, warnings = self._model.dataset, []
        if not self._setup.file and dataset.sparse_model and self._model.split == "test":
            warnings.append(
                "No cfg_args says how the model was trained, so every 8th photo is a test view."
                " If it was trained on those photos, its scores are too high."
            )
        if self._model.split == "test" and has_other_split(dataset, self._saved_cameras()):
            warnings.append(
                "cameras.json does not start with these test views, so the model may have been trained on them."
                " Render it with its own code if that code has another split."
            )
        view = self._probes[0]
        if any(self._background) and view.backdrop is None and has_alpha(view.photo):
            warnings.append(
                "As in the 3DGS code, the ground truth is the photos without their alpha, not on the white background."
                " To put them on it, render with --background white."
            )
        return warnings

    def _saved_cameras(self) -> list[Camera]:
        """render.py does not read cameras.json, and forks write other things into it."""
        with suppress(InputError):
            return saved_cameras(self._model.folder)
        return []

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
