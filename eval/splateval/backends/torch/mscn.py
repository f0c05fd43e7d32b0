"""Statistics of MSCN coefficients, as backends/mscn.py defines them."""

import torch
from torch.nn import functional

from splateval.backends.mscn import GREY, HALVING, NOISE, REACH, RESIDUES, TAPS, mirrored, whole_blocks


def mscn_sums(image: torch.Tensor, data_range: float, border: str, block: int | None, residues: bool) -> torch.Tensor:
    height, width = whole_blocks(image.shape[0], image.shape[1], block)
    grey = _grey(image.detach()[:height, :width], data_range)
    half = _halve_rows(_halve_rows(grey).T).T
    scales = (grey, block), (half, block and block // 2)
    return torch.stack([_sums(_coefficients(plane, border, residues), side) for plane, side in scales])


def _grey(image: torch.Tensor, data_range: float) -> torch.Tensor:
    """In fixed point, since float32 would round some pixels the other way, and some GPUs have no float64."""
    if image.is_floating_point():
        image = (image * (255 / data_range) + 0.5).clamp(0, 255).byte()
    total = torch.full(image.shape[:2], 2**47, device=image.device)
    for channel, weight in zip(image.expand(-1, -1, 3).unbind(2), GREY, strict=True):
        total += channel.long() * round(weight * 2**48)
    return (total >> 48).float()


def _halve_rows(plane: torch.Tensor) -> torch.Tensor:
    rows = plane[torch.from_numpy(mirrored(len(plane))).to(plane.device)]
    half = plane.new_zeros((len(plane) + 1) // 2, plane.shape[1])
    for place, tap in enumerate(HALVING):
        half.add_(rows[place::2][: len(half)], alpha=tap)
    return half


def _coefficients(plane: torch.Tensor, border: str, residues: bool) -> torch.Tensor:
    """Moments are taken about each window's centre, which makes them exactly zero in flat areas."""
    height, width = plane.shape
    padded = functional.pad(plane[None], (REACH,) * 4, "constant" if border == "zero" else "replicate")[0]
    centres = padded[REACH:-REACH]
    column_shift, column_square = torch.zeros_like(centres), torch.zeros_like(centres)
    for place, tap in enumerate(TAPS):
        gap = padded[place : place + height] - centres
        column_shift.add_(gap, alpha=tap)
        column_square.addcmul_(gap, gap, value=tap)
    column_variance = column_square.sub_(column_shift.square())
    shift, square = torch.zeros_like(plane), torch.zeros_like(plane)
    for place, tap in enumerate(TAPS):
        columns = slice(place, place + width)
        gap = centres[:, columns] - plane + column_shift[:, columns]
        shift.add_(gap, alpha=tap)
        square.addcmul_(gap, gap, value=tap).add_(column_variance[:, columns], alpha=tap)
    sigma = square.sub_(shift.square()).abs_().sqrt_()
    coefficients = torch.where(shift.abs() > NOISE * sigma, -shift / (sigma + 1), 0)
    if residues:
        return torch.where(sigma == 0, plane.new_tensor(RESIDUES)[plane.clamp(0, 255).long()], coefficients)
    return coefficients


def _sums(plane: torch.Tensor, block: int | None) -> torch.Tensor:
    blocks = plane.unfold(0, block, block).unfold(1, block, block).flatten(0, 1) if block else plane[None]
    sums = [_series_sums(blocks)]
    for shift in ((0, 1), (1, 0), (1, 1), (1, -1)):
        sums.append(_series_sums(blocks * blocks.roll(shift, (1, 2))))
    return torch.stack(sums, 1)


def _series_sums(values: torch.Tensor) -> torch.Tensor:
    low, high = values.clamp(max=0), values.clamp(min=0)
    terms = (low < 0, high > 0, low.square_(), high.square_(), values.abs())
    return torch.stack([term.sum(2).sum(1).float() for term in terms], 1)
