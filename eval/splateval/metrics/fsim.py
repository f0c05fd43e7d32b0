"""FSIM and FSIMc (Zhang et al. 2011), on Kovesi's phase congruency, with piq's choice of constants."""

import math
from functools import lru_cache

import torch
from torch.nn import functional

from splateval.backends.backend import Array
from splateval.backends.window import similarity_of
from splateval.metrics.pairs import Pairs

_YIQ = ((0.299, 0.587, 0.114), (0.5959, -0.2746, -0.3213), (0.2115, -0.5227, 0.3112))
_WAVELENGTHS = (6, 12, 24, 48)
_ORIENTATIONS = 4
_NOISE_MARGIN = (math.sqrt(math.pi / 2) + 2 * math.sqrt(2 - math.pi / 2)) / 1.7
_EPSILON = torch.finfo(torch.float32).eps


def fsim(pairs: Pairs) -> Array:
    return pairs.backend.from_torch(pairs.shared(_both)[:, 0])


def fsimc(pairs: Pairs) -> Array:
    return pairs.backend.from_torch(pairs.shared(_both)[:, 1])


def _similarity(both: torch.Tensor, constant: float) -> torch.Tensor:
    return similarity_of(both[0], both[1], constant)


def _both(pairs: Pairs) -> torch.Tensor:
    scores = []
    for pair in zip(pairs.renders, pairs.truths, strict=True):
        colours = torch.stack([_shrink(pairs.backend.to_torch(image)) for image in pair]) * (255 / pairs.data_range)
        red, green, blue = colours.expand(-1, 3, -1, -1).unbind(1)
        luma, in_phase, quadrature = (r * red + g * green + b * blue for r, g, b in _YIQ)
        congruency = _phase_congruency(luma)
        weight = congruency.amax(0)
        grey = _similarity(congruency, 0.85) * _similarity(_gradient(luma), 160) * weight
        colour = (_similarity(in_phase, 200) * _similarity(quadrature, 200)).abs() ** 0.03
        scores.append(torch.stack([grey.sum(), (grey * colour).sum()]) / weight.sum())
    return torch.stack(scores)


def _shrink(image: torch.Tensor) -> torch.Tensor:
    """Block means that bring the shorter side near 256, as (channels, height, width)."""
    factor = max(1, round(min(image.shape[:2]) / 256))
    rows = image[: len(image) // factor * factor].unflatten(0, (-1, factor))
    sums = rows[:, 0].to(torch.float32, copy=True)
    for offset in range(1, factor):
        sums += rows[:, offset]
    return functional.avg_pool2d(sums.permute(2, 0, 1).contiguous(), (1, factor)) / factor


def _gradient(luma: torch.Tensor) -> torch.Tensor:
    """The magnitude of Scharr's operator."""
    padded = functional.pad(luma, (1, 1, 1, 1))
    across, down = padded[..., 2:] - padded[..., :-2], padded[:, 2:] - padded[:, :-2]
    across = 3 * (across[:, 2:] + across[:, :-2]) + 10 * across[:, 1:-1]
    down = 3 * (down[..., 2:] + down[..., :-2]) + 10 * down[..., 1:-1]
    return (across * across + down * down).sqrt() / 16


@lru_cache(maxsize=4)
def _filters(height: int, width: int, device: torch.device) -> tuple[torch.Tensor, torch.Tensor]:
    """Log-Gabor filters (orientation, scale, height, width), and each orientation's gain for noise."""
    with torch.inference_mode(False):
        down, across = (torch.fft.fftfreq(n, dtype=torch.float64) * (n / (n - n % 2)) for n in (height, width))
        radius, angle = torch.hypot(down[:, None], across), torch.atan2(-across, down[:, None])
        low_pass = 1 / (1 + (radius / 0.45) ** 30)
        radial = torch.stack([torch.exp(-((radius * w).log() ** 2) / (2 * math.log(0.55) ** 2)) for w in _WAVELENGTHS])
        turns = angle - torch.arange(_ORIENTATIONS)[:, None, None].double() * math.pi / _ORIENTATIONS
        angular = torch.exp(-(((turns + math.pi) % (2 * math.pi) - math.pi) ** 2) / (2 * (math.pi / 4.8) ** 2))
        filters = angular[:, None] * (radial * low_pass)
        kernel_energy = torch.fft.ifft2(filters.sum(1), norm="ortho").real.square().sum((1, 2))
        gains = kernel_energy / filters[:, 0].square().sum((1, 2)) / math.log(2)
        return filters.to(torch.complex64).to(device), gains.float().to(device)


def _phase_congruency(luma: torch.Tensor) -> torch.Tensor:
    filters, gains = _filters(luma.shape[1], luma.shape[2], luma.device)
    congruency = []
    # The filters pass no constant, and without it a flat image gives zeros instead of rounding noise.
    for spectrum in torch.fft.fft2(luma - luma[:, :1, :1]):
        energy, amplitude = torch.zeros_like(luma[0]), torch.zeros_like(luma[0])
        for bank, gain in zip(filters, gains, strict=True):
            responses = torch.fft.ifft2(spectrum * bank)
            even, odd = responses.real.contiguous(), responses.imag.contiguous()
            power = torch.addcmul(even * even, odd, odd)
            threshold = (power[0].median() * gain).sqrt() * _NOISE_MARGIN
            even_sum, odd_sum = even.sum(0), odd.sum(0)
            # Along the mean phase, the responses add up to the length of their sum.
            along = torch.addcmul(even_sum * even_sum, odd_sum, odd_sum)
            aside = (even * odd_sum).addcmul_(odd, even_sum, value=-1).abs_().sum(0)
            energy += ((along - aside) / (along.sqrt() + _EPSILON) - threshold).clamp_min_(0)
            amplitude += power.sqrt().sum(0)
        congruency.append((energy + _EPSILON) / (amplitude + _EPSILON))
    return torch.stack(congruency)
