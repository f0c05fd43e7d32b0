"""The doubts about a rendered model: whether it fits its cameras, and whether its test views were held out."""

import numpy as np

from splateval.pipeline.rendering_folders import ModelFolder
from splateval.scenes.cameras.dataset import DatasetView
from splateval.scenes.cameras.photos import has_alpha
from splateval.scenes.cameras.saved import held_out, short_name, were_trained_with
from splateval.scores.findings import Finding
from splateval.splats.evidence import FITS, FITS_WELL, is_flat
from splateval.splats.placement import is_in_view, lies_on
from splateval.splats.settling import Evidence, Settler

_FEWEST_POINTS = 50


def fit_finding(
    model: ModelFolder, settler: Settler, evidence: Evidence | None, probes: list[DatasetView], is_checkpoint: bool
) -> Finding | None:
    """`is_checkpoint` also holds for a copy of one, since cameras.json speaks for that too."""
    fit = settler.fit(evidence) if evidence else None
    if evidence and fit and fit.is_displaced:
        return _mismatch(model, f"its renders are displaced against {evidence.name}")
    if fit and fit.in_place >= FITS_WELL:
        return None
    saved = model.dataset.saved_cameras if model.split in ("test", "train") else []
    if saved and not were_trained_with([view.camera for view in model.views], saved):
        return _mismatch(model, "they are not those of its cameras.json")
    if not evidence or not fit:
        renders = (view.finish(settler.rasterizer.render_view(view, settler.settings)) for view in probes)
        return _mismatch(model, "they see nothing of it") if all(map(is_flat, renders)) else None
    if fit.in_place >= FITS:
        return None

    unlike = f"its renders do not look like {evidence.name} (their edges correlate by {fit.in_place:.2f})"
    to_dataset = np.linalg.inv(settler.world.transform)
    means = settler.rasterizer.gaussians.means @ to_dataset[:3, :3].T + to_dataset[:3, 3]
    if len(points := model.dataset.points) >= _FEWEST_POINTS:
        if not lies_on(means, points):
            return _mismatch(model, f"{unlike}, and its Gaussians do not lie on the dataset's points")
        return _poor_fit(unlike, "its Gaussians lie on the dataset's points")
    if saved and is_checkpoint and is_in_view(means, saved):
        return _poor_fit(unlike, "the cameras are those of its cameras.json")
    return _mismatch(model, unlike)


def _mismatch(model: ModelFolder, cause: str) -> Finding:
    return Finding(
        "camera-mismatch",
        f"The model does not fit the cameras of {model.dataset.folder}: {cause}."
        " Check that -s names the dataset that it was trained on, and that no tool has moved or scaled it.",
    )


def _poor_fit(unlike: str, although: str) -> Finding:
    return Finding(
        "poor-fit",
        f"The model counts as badly trained: {unlike}, although {although}."
        " If it was trained well, check that no tool has moved it, and that the photos are the right ones.",
    )


def split_finding(model: ModelFolder) -> Finding | None:
    """A Blender dataset carries its split with it."""
    dataset = model.dataset
    if model.split != "test" or not dataset.sparse_model:
        return None
    saved, ours = held_out(dataset.saved_cameras), {short_name(view.camera.name) for view in model.views}
    if saved == ours:
        return None
    if saved and saved & {short_name(camera.name) for camera in dataset.registered}:
        cause = "cameras.json shows that other photos were held out"
    elif not dataset.setup.file:
        cause = "No cfg_args says which photos were held out, and nerfstudio and others do not hold out every 8th"
    else:
        return None
    return Finding(
        "other-split",
        f"{cause}. So the model may have been trained on these test views. Render it with its own code instead.",
    )


def doubts(model: ModelFolder) -> list[str]:
    """Those that keep nothing from being scored."""
    dataset, view, warnings = model.dataset, model.views[0], []
    if model.split == "test" and dataset.sparse_model and not split_finding(model):
        test = [short_name(view.camera.name) for view in model.views]
        names = [short_name(camera.name) for camera in dataset.saved_cameras]
        if set(test) <= set(names) and names[: len(test)] != test:
            warnings.append(
                "cameras.json does not start with these test views, so the model may have been trained on them."
                " Render it with its own code if that code has another split."
            )
    if any(dataset.setup.background or ()) and view.backdrop is None and has_alpha(view.photo):
        warnings.append(
            "As in the 3DGS code, the ground truth is the photos without their alpha, not on the white background."
            " To put them on it, render with --background white."
        )
    return warnings
