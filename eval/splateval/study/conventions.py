"""A signature in the words of a caption."""

from splateval.scores.signature import Signature

_PHRASES = {
    ("border", "zero"): "zero padding", ("border", "valid"): "no padding", ("border", "reflect"): "mirrored border",
    ("window", "uniform"): "uniform window", ("sample_covariance", "True"): "sample covariance",
    ("net", "vgg"): "VGG", ("net", "alex"): "AlexNet", ("net", "squeeze"): "SqueezeNet",
    ("input", "raw"): "input in [0,1]", ("input", "scaled"): "input in [-1,1]",
    ("epsilon", "inside"): "epsilon inside the root",
}  # fmt: skip
_USUAL = {
    "window": "gaussian", "size": "11", "sigma": "1.5", "k1": "0.01", "k2": "0.03", "sample_covariance": "False",
    "epsilon": "outside",
}  # fmt: skip


def describe(signature: Signature) -> str:
    """Leaves out what nearly everyone does alike."""
    phrases = ["pooled over channels"] if signature.formula == "psnr" else []
    if signature.revision > 1:
        phrases.append(f"revision {signature.revision}")
    phrases += [
        _PHRASES.get((name, value), f"{name} {value}") for name, value in signature.options if _USUAL.get(name) != value
    ]
    phrases += [f"{formula} at revision {revision}" for formula, revision in signature.parts]
    if signature.preparation:
        phrases.append(f"prepare {'+'.join(signature.preparation)}")
    if signature.precision != "exact":
        phrases.append("half precision")
    return ", ".join(phrases)
