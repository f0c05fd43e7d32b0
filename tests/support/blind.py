"""NIQE and BRISQUE written directly in float64, from the formulas of the authors' MATLAB releases."""

import numpy as np
from scipy import io, ndimage
from scipy.special import gamma

SHAPES = np.arange(200, 10001) / 1000
RATIOS = gamma(2 / SHAPES) ** 2 / (gamma(1 / SHAPES) * gamma(3 / SHAPES))


def grey(image):
    weights = np.linalg.inv([[1, 0.956, 0.621], [1, -0.272, -0.647], [1, -1.106, 1.703]])[0]  # as rgb2gray finds them
    return np.floor(np.broadcast_to(image, (*image.shape[:2], 3)) @ weights + 0.5)


def halve(plane):
    d = abs(np.arange(-3.5, 4) / 2)
    taps = np.where(d <= 1, 1.5 * d**3 - 2.5 * d**2 + 1, -0.5 * d**3 + 2.5 * d**2 - 4 * d + 2) / 2
    for _ in range(2):
        plane = ndimage.correlate1d(plane, taps, 0, mode="reflect", origin=-1)[::2].T
    return plane


def coefficients(plane, mode):
    mean, square = (ndimage.gaussian_filter(values, 7 / 6, mode=mode, radius=3) for values in (plane, plane**2))
    return np.where(abs(plane - mean) < 1e-11, 0, plane - mean) / (np.sqrt(abs(square - mean**2)) + 1)


def series(block):
    return [block, *(block * np.roll(block, shift, (0, 1)) for shift in ((0, 1), (1, 0), (1, 1), (1, -1)))]


def blocks(image, mode, side=None):
    """For each scale, the coefficients of each block."""
    plane = grey(image)
    if not side:
        return [[coefficients(plane, mode)], [coefficients(halve(plane), mode)]]
    rows, columns = plane.shape[0] // side, plane.shape[1] // side
    plane = plane[: rows * side, : columns * side]
    scales = coefficients(plane, mode), coefficients(halve(plane), mode)
    return [[block for band in np.vsplit(scale, rows) for block in np.hsplit(band, columns)] for scale in scales]


@np.errstate(invalid="ignore")
def asymmetric_fit(x):
    left, right = (np.sqrt((side**2).sum() / np.float64(side.size)) for side in (x[x < 0], x[x > 0]))
    g = left / right
    ratio = abs(x).mean() ** 2 / (x**2).mean() * (g**3 + 1) * (g + 1) / (g**2 + 1) ** 2
    a = SHAPES[abs(RATIOS - ratio).argmin()]  # the first for NaN, as in MATLAB
    bl, br = np.array([left, right]) * np.sqrt(gamma(1 / a) / gamma(3 / a))
    return a, (br - bl) * gamma(2 / a) / gamma(1 / a), bl, br, left**2, right**2


def niqe(image, folder):
    def features(block):
        (a, _, bl, br, _, _), *products = map(asymmetric_fit, series(block))
        return [a, (bl + br) / 2, *(value for fit in products for value in fit[:4])]

    table = np.hstack([[features(block) for block in scale] for scale in blocks(image, "nearest", 96)])
    model = io.loadmat(folder / "modelparameters.mat")
    gap = np.nanmean(table, 0) - model["mu_prisparam"][0]
    covariance = np.cov(table[~np.isnan(table).any(1)].T)
    return np.sqrt(gap @ np.linalg.pinv((covariance + model["cov_prisparam"]) / 2) @ gap)


def brisque(image, folder):
    features = []
    for (block,) in blocks(image, "constant"):
        features += [SHAPES[abs(1 / RATIOS - (block**2).mean() / abs(block).mean() ** 2).argmin()], (block**2).mean()]
        for product in series(block)[1:]:
            a, mean, _, _, left, right = asymmetric_fit(product)
            features += [a, mean, left, right]
    _, low, high = np.loadtxt(folder / "allrange", skiprows=2).T
    scaled = 2 * (np.array(features) - low) / (high - low) - 1
    score = 153.591  # minus the model's rho; its gamma is 0.05
    for line in (folder / "allmodel").read_text().splitlines()[8:]:
        weight, *entries = line.split()
        vector = dict(entry.split(":") for entry in entries)
        distance = sum((float(vector.get(str(i + 1), 0)) - value) ** 2 for i, value in enumerate(scaled))
        score += float(weight) * np.exp(-0.05 * distance)
    return score
