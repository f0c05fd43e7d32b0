"""The `lpips` package as the reference: with the real VGG, and with seeded weights for the other networks."""

import hashlib
import warnings
from functools import cache
from unittest import mock

import numpy as np
import torch

from splateval.metrics.pairs import Pairs
from splateval.metrics.weights import FILES, WeightFile


@cache
def seeded_state(net):
    import torch_fidelity
    import torchvision

    torch.manual_seed(0)
    if net == "inception":
        with mock.patch("torch.load"), mock.patch.object(torch.nn.Module, "load_state_dict"):
            model = torch_fidelity.FeatureExtractorInceptionV3(
                "seeded", ["2048"], feature_extractor_weights_path="none"
            )
    else:
        model = torch.nn.ModuleDict(
            {"features": getattr(torchvision.models, {"alex": "alexnet"}.get(net, "squeezenet1_1"))().features}
        )
    for layer in model.modules():
        if isinstance(layer, torch.nn.Conv2d):
            torch.nn.init.kaiming_normal_(layer.weight)
            if layer.bias is not None:
                torch.nn.init.normal_(layer.bias, std=0.1)
    return model.state_dict()


def save_seeded(net, folder):
    draft = folder / "draft.pth"
    torch.save(seeded_state(net), draft)
    sha256 = hashlib.sha256(draft.read_bytes()).hexdigest()[:8]
    return WeightFile(net, draft.rename(folder / f"{net}-{sha256}.pth").as_uri(), sha256)


def with_backbone(model, net):
    """Fill the `net` of an LPIPS model, whose layers keep torchvision's numbers inside their slices."""
    state = {k: torch.tensor(v) for k, v in FILES["vgg"].tensors(None).items()} if net == "vgg" else seeded_state(net)
    model.net.load_state_dict({key: state["features." + key.split(".", 1)[1]] for key in model.net.state_dict()})
    return model.eval().requires_grad_(False)


@cache
def reference_model(net="vgg", spatial=False):
    import lpips

    with warnings.catch_warnings(), mock.patch("torch.nn.init.kaiming_normal_"), mock.patch("torch.nn.init.normal_"):
        warnings.simplefilter("ignore")
        model = lpips.LPIPS(net=net, pnet_rand=True, spatial=spatial, verbose=False)
    return with_backbone(model, net)


def tensor(image):
    return torch.tensor(image / 255, dtype=torch.float32).permute(2, 0, 1)[None]


def reference_lpips(render, truth, net="vgg", scaled=False):
    return reference_model(net)(tensor(render), tensor(truth), normalize=scaled).item()


def compute(metric, backend, *pairs, weights=None, data_range=255):
    """One metric on one backend, as an array with a value per pair."""
    uploaded = {id(image): backend.upload(image) for pair in pairs for image in pair}
    renders, truths = ([uploaded[id(pair[side])] for pair in pairs] for side in (0, 1))
    values = backend.run(lambda: metric.compute(Pairs(renders, truths, data_range, backend, weights)))
    return np.asarray(backend.download(values)(), float)


@cache
def reference_dists():
    """The authors' package, with the real VGG in the place of torchvision's download."""
    import torchvision
    from DISTS_pytorch import DISTS

    vgg = torch.nn.ModuleDict({"features": torchvision.models.vgg.make_layers(torchvision.models.vgg.cfgs["D"])})
    vgg.load_state_dict({key: torch.tensor(value) for key, value in FILES["vgg"].tensors(None).items()})
    with mock.patch("torchvision.models.vgg16", return_value=vgg):
        return DISTS().requires_grad_(False)
