"""One side in linear light, and the other gamma-encoded."""

from collections.abc import Callable, Iterator

import numpy as np

from splateval.images.findings.fit import Fit, exposure_residual, mean_square, pooled, variance
from splateval.images.findings.slip import Slip

Curve = Callable[[np.ndarray], np.ndarray]

# Tone curves on either side of 2.2. A render that they describe better is merely too dark or too bright.
_OTHER_EXPONENTS = (1.8, 2.8)


def _srgb_encoded(linear: np.ndarray) -> np.ndarray:
    """IEC 61966-2-1."""
    return np.where(linear <= 0.0031308, 12.92 * linear, 1.055 * linear.clip(0) ** (1 / 2.4) - 0.055)


def _srgb_decoded(encoded: np.ndarray) -> np.ndarray:
    return np.where(encoded <= 0.04045, encoded / 12.92, ((encoded.clip(0) + 0.055) / 1.055) ** 2.4)


def _power(exponent: float) -> Curve:
    return lambda values: values.clip(0) ** exponent


def _slip(cause: str, undone: str, curve: Curve) -> Slip:
    remedy = "Encode each side as sRGB exactly once before saving it."
    return Slip("gamma", cause, undone, remedy, lambda render, truth: (curve(render), truth))


_LINEAR = "The renders look linear, and the ground truth gamma-encoded"
_ENCODED = "The renders are gamma-encoded once more than the ground truth"
# Each slip, with the curve that turns the ground truth into such a render.
_DARKER = [
    (_slip(_LINEAR, "with the sRGB curve applied to the renders", _srgb_encoded), _srgb_decoded),
    (_slip(_LINEAR, "with a gamma of 2.2 applied to the renders", _power(1 / 2.2)), _power(2.2)),
]
_BRIGHTER = [
    (_slip(_ENCODED, "with the sRGB curve removed from the renders", _srgb_decoded), _srgb_encoded),
    (_slip(_ENCODED, "with a gamma of 2.2 removed from the renders", _power(2.2)), _power(1 / 2.2)),
]


def gamma_slips(render: np.ndarray, truth: np.ndarray, error: np.ndarray) -> Iterator[tuple[Slip, Fit]]:
    """`error` is the pooled difference of the two grids."""
    bias = float(error.sum())
    if abs(bias) <= 0.7 * np.abs(error).sum():
        return
    # Near black a curve is so steep that it turns a little noise into a large error.
    lit = (truth > 0.01).astype(np.float32)
    candidates = _BRIGHTER if bias > 0 else _DARKER
    errors = [mean_square(pooled((render - curve(truth)) * lit)) for _, curve in candidates]
    curve = candidates[int(np.argmin(errors))][1]
    fit = Fit(mean_square(pooled((render - truth) * lit)), min(errors), variance(pooled(render * lit)))
    has_mid_tones = (pooled(lit * (truth < 0.99)) > 0.99).mean() > 0.01  # soft edges alone prove nothing
    if not (fit.is_likely and has_mid_tones):
        return
    # An overexposed render bends like a gamma curve where it clips, so the rivals are judged where it does not.
    unclipped = lit * ((render > 0.002) & (render < 0.99))
    others = [_power(1 / exponent if bias > 0 else exponent) for exponent in _OTHER_EXPONENTS]
    ours, *rivals = (mean_square(pooled((render - tone(truth)) * unclipped)) for tone in (curve, *others))
    exposure = exposure_residual(pooled(render * unclipped), pooled(truth * unclipped), pooled(unclipped))
    if ours >= min(*rivals, mean_square(exposure)):
        return
    # The two curves differ in the shadows, which the undone pair shows best. Crushed shadows do not come back.
    undone = {slip: mean_square(pooled(np.subtract(*slip.undo(render, truth)) * lit)) for slip, _ in candidates}
    slip = min(undone, key=undone.__getitem__)
    if 1.8 * undone[slip] < fit.before:
        yield slip, fit
