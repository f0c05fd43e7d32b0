"""Seeded methods for the search for findings: honest but bad ones, and good ones spoilt by one slip."""

import io
from functools import cache
from importlib import resources
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageEnhance, ImageFilter

from splateval.images.findings.preview import preview_of
from splateval.images.findings.search import FindingSearch
from splateval.images.fingerprints import pixels_hash
from splateval.images.formats import Samples
from splateval.images.options import Preparation, Reading
from splateval.images.picture import picture_of
from splateval.images.prepare import prepare
from support.scenes import ROOT, load

AS_SAVED, UNPREPARED = Reading(), Preparation()


def search(pairs, canvas=False, reading=AS_SAVED, preparation=UNPREPARED, mask=None):
    """The findings of a method, given as (render, ground truth) arrays."""
    pictures = {
        f"{view:05}.png": [picture_of(x if isinstance(x, Samples) else Samples(x), "view", reading) for x in pair]
        for view, pair in enumerate(pairs)
    }
    found = FindingSearch(list(pictures))
    for name, (render, truth) in reversed(pictures.items()):
        preview = preview_of(render, truth, prepare(render, truth, mask, preparation), canvas)
        found.add(name, preview, pixels_hash(truth.pixels, truth.data_range))
    return found.findings(pictures.__getitem__)


def refusals(pairs, **options):
    return [finding.name for finding in search(pairs, **options) if finding.refuses]


def rounded(values):
    return np.rint(values).clip(0, 255).astype(np.uint8)


def noisy(image, random, sigma):
    return rounded(image + np.float32(sigma) * random.standard_normal(image.shape, np.float32))


def blurred(image, radius):
    return np.asarray(Image.fromarray(image).filter(ImageFilter.GaussianBlur(float(radius))))


def shrunk(image, factor):
    return np.asarray(Image.fromarray(image).reduce(int(factor)))


def on_background(rgba, colour):
    cover = rgba[..., 3:] / np.float32(255)
    return rounded(rgba[..., :3] * cover + np.float32(colour) * (1 - cover))


class Sources:
    """Real renders and photographs. Without the folder of real data, the project's own example."""

    def __init__(self, data=None):
        self.data = data

    @cache  # noqa: B019
    def folder(self, path, factor=1):
        renders = sorted((self.data / path if self.data else ROOT / path).glob("renders/*"))
        return [[shrunk(load(file), factor) for file in (x, x.parent.with_name("gt") / x.name)] for x in renders]

    @cache  # noqa: B019
    def book(self):
        return [np.hsplit(shrunk(load(path), 2), 2)[::-1] for path in sorted(self.data.glob("gsplat-book/renders/*"))]

    @cache  # noqa: B019
    def objects(self):
        """With alpha."""
        return [shrunk(load(path), 2) for path in sorted(self.data.glob("models/lego/dataset/images/*"))[:40]]

    @cache  # noqa: B019
    def photos(self, pattern):
        return [shrunk(load(path), 2) for path in sorted(self.data.glob(pattern))]

    @cache  # noqa: B019
    def clip(self):
        import av

        sides = []
        for name in ("distorted", "pristine"):
            with av.open(str(self.data / f"video/carphone_{name}.mp4")) as video:
                sides.append([frame.to_ndarray(format="rgb24") for frame in video.decode(video=0)])
        return list(zip(*sides, strict=True))

    def good(self, random, least=1, colour=False):
        """Several views of one scene by a model that works. `colour` leaves out the scenes that are nearly grey."""
        count = int(random.integers(least, 9))
        if self.data is None:
            return _cropped(self.folder("examples/marbles/test/ours_30000", 2), random, min(count, 4), least=0.7)
        kind = random.choice(["garden", "chair", "lego", "leica", "book", "tile"][: 4 if colour else None])
        if kind == "garden":
            views = self.folder(f"garden/test/{random.choice(['3dgs', 'ours'])}", int(random.choice([3, 5])))
            return _cropped(views, random, count)
        if kind == "book":
            return _cropped(self.book(), random, count)
        if kind == "chair":
            truths = [truth for _, truth in self.folder("chair/test/ours_30000", 4)]
        elif kind == "lego":
            colour = random.choice([0, 255])
            truths = [on_background(rgba, colour) for rgba in _chosen(self.objects(), random, count)]
        else:
            truths = self.photos(
                "models/leica/model/train/ours_1/*/*" if kind == "leica" else "models/tile*/*/train/*/*/*"
            )
        return [(modelled(truth, random), truth) for truth in _chosen(truths, random, count)]

    def failed(self, random):
        """Real trainings that failed."""
        if self.data is None:
            return self.folder("examples/marbles/test/ours_7000", 2)
        folders = {
            "chair/test/ours_30000": 4,
            "models/lego/model/test/ours_1": 1,
            "models/sgcr/model/test/ours_6000": 3,
        }
        path, factor = list(folders.items())[random.integers(3)]
        return _chosen(self.folder(path, factor), random, int(random.integers(1, 14)))

    def video(self, random):
        if self.data is None:
            pair = self.folder("examples/marbles/test/ours_30000", 2)[0]
            places = np.cumsum(random.integers(-3, 4, (30, 2)), 0) % 40
            return [[_with_inset(side, top, left) for side in pair] for top, left in places]
        start = random.integers(0, 80)
        frames = self.clip()[start : start + random.integers(20, 40)]
        return frames if random.random() < 0.5 else [(modelled(truth, random), truth) for _, truth in frames]

    def cutouts(self, random):
        """Objects with alpha. Half of the sets are cropped so that the object touches the frame."""
        if self.data is None:
            y, x = np.mgrid[:150, :200]
            alpha = rounded(255 * (random.uniform(50, 110) - np.hypot(y - 75, x - 100)))
            return [np.dstack([truth, alpha]) for _, truth in self.folder("examples/marbles/test/ours_30000", 2)]
        margin = random.choice([0, random.integers(35, 60)])
        views = _chosen(self.objects(), random, int(random.integers(1, 7)))
        return [rgba[margin : 200 - margin, margin : 200 - margin] for rgba in views]


class Photographs(Sources):
    """The sample images of scikit-image: photographs, textures, a chessboard, text, and medical and night scenes."""

    NAMES = (
        "astronaut.png", "chelsea.png", "coffee.png", "ihc.png", "motorcycle_left.png", "retina.jpg", "rocket.jpg",
        "brick.png", "camera.png", "chessboard_RGB.png", "clock_motion.png", "grass.png", "hubble_deep_field.jpg",
        "moon.png", "page.png", "phantom.png",
    )  # fmt: skip

    @cache  # noqa: B019
    def photo(self, name):
        image = Image.open(resources.files("skimage") / "data" / name).convert("RGB")
        return np.asarray(image.reduce(max(image.size) // 400 + 1))

    def good(self, random, least=1, colour=False):
        photo = self.photo(random.choice(self.NAMES[: 7 if colour else None]))
        views = _cropped([[photo]], random, int(random.integers(least, 9)))
        return [(modelled(truth, random), truth) for (truth,) in views]


def _with_inset(image, top, left):
    """Something that moves in front of a fixed camera."""
    image = image.copy()
    image[top : top + 75, left : left + 100] = image[::2, ::2]
    return image


def _chosen(views, random, count):
    return [views[place] for place in random.permutation(len(views))[:count]]


def _cropped(views, random, count, least=0.3):
    """Different parts of the pairs, all of one size."""
    full = np.array(views[0][0].shape[:2])
    height, width = (full * random.uniform(least, 0.9, 2)).astype(int)
    if random.random() < 0.4:
        height = width = min(height, width)
    corners = random.integers(0, full - (height, width), (count, 2))
    pairs = [views[view % len(views)] for view in range(count)]
    return [
        [x[top : top + height, left : left + width] for x in pair]
        for pair, (top, left) in zip(pairs, corners, strict=True)
    ]


def modelled(truth, random):
    """As a model of 25 to 38 dB might render it."""
    return noisy(blurred(truth, random.uniform(0.3, 0.9)), random, random.uniform(1, 6))


def floaters(image, random):
    y, x = np.mgrid[0 : 1 : len(image) * 1j, 0 : 1 : image.shape[1] * 1j].astype(np.float32)
    image = np.float32(image)
    for _ in range(random.integers(1, 6)):
        (top, left), (height, width) = random.random(2).tolist(), random.uniform(0.05, 0.4, 2).tolist()
        cover = (1.3 * np.exp(-(((y - top) / height) ** 2) - ((x - left) / width) ** 2)).clip(0, 1)[..., None]
        image += cover * (np.float32(random.choice([0, 255, random.uniform(0, 255)])) - image)
    return rounded(image)


def hole(image, random):
    image, (height, width) = image.copy(), image.shape[:2]
    top, left = random.integers(-height // 4, height // 2), random.integers(-width // 4, width // 2)
    image[max(top, 0) : top + height // 2, max(left, 0) : left + width // 2] = random.choice([0, 255])
    return image


def jpeg(image, quality):
    Image.fromarray(image).save(buffer := io.BytesIO(), "JPEG", quality=int(quality))
    return load(buffer)


def zoomed(image, margin):
    size = np.array(image.shape[1::-1])
    return np.asarray(Image.fromarray(image).resize(size.tolist(), box=(*size * margin, *size * (1 - margin))))


def grey(image):
    return np.asarray(Image.fromarray(image).convert("L").convert("RGB"))


def linear(image):
    """IEC 61966-2-1."""
    levels = np.arange(256) / 255
    return rounded(255 * np.where(levels <= 0.04045, levels / 12.92, ((levels + 0.055) / 1.055) ** 2.4))[image]


def power(image, exponent):
    return rounded(255 * (np.arange(256) / 255) ** exponent)[image]


# Each takes a render, a generator, and a strength from 0 to 1 that all views of a method share.
DAMAGE = {
    "blur": lambda x, random, level: blurred(x, 1 + 20 * level**2),
    "noise": lambda x, random, level: noisy(x, random, 5 + 100 * level**2),
    "only noise": lambda x, random, level: noisy(np.full_like(x, 255 * level), random, 60 * level + 2),
    "black renders": lambda x, random, level: np.zeros_like(x),
    "flat renders": lambda x, random, level: np.full_like(x, min(400 * level, 255)),
    "underexposed": lambda x, random, level: rounded(x * (0.05 + 0.85 * level)),
    "overexposed": lambda x, random, level: rounded(x * (1.1 + 3 * level)),
    "offset": lambda x, random, level: rounded(x + (200 * level - 100)),
    "fog": lambda x, random, level: rounded(x * (1 - 0.8 * level) + 200 * level),
    "tone curve": lambda x, random, level: power(x, 1.7 ** (2 * level - 1)),
    "white balance": lambda x, random, level: rounded(x * np.float32([0.6 + 0.8 * level, 1, 1.4 - 0.8 * level])),
    "no colour": lambda x, random, level: grey(x),
    "floaters": lambda x, random, level: floaters(x, random),
    "holes": lambda x, random, level: hole(x, random),
    "pose error": lambda x, random, level: np.roll(x, random.integers(-1 - 12 * level, 2 + 12 * level, 2), (0, 1)),
    "compression": lambda x, random, level: jpeg(x, 2 + 30 * level),
    "contrast": lambda x, random, level: rounded((x - 128.0) * (0.2 + 2.5 * level) + 128),
    "saturation": lambda x, random, level: np.asarray(ImageEnhance.Color(Image.fromarray(x)).enhance(3 * level)),
    "few levels": lambda x, random, level: x & np.uint8(256 - 2 ** int(4 + 4 * level)),
    "vignetting": lambda x, random, level: rounded(x * np.hanning(x.shape[1])[:, None] ** (2 * level)),
    "focal error": lambda x, random, level: zoomed(x, 0.01 + 0.2 * level),
    "speckles": lambda x, random, level: np.where(random.random(x.shape) < 0.4 * level, 255 - x, x),
    "lost shadows": lambda x, random, level: np.where(x.max(2, keepdims=True) < 40 + 100 * level, 0, x),
    "dead channel": lambda x, random, level: x * (np.arange(3) != int(3 * level)),
    "half missing": lambda x, random, level: x * (np.linspace(0, 1, x.shape[1]) < 0.2 + 0.6 * level)[:, None],
}


class Case(NamedTuple):
    pairs: list
    canvas: bool = False


def _damaged(pairs, random, kind=None):
    damage, level = DAMAGE[kind or random.choice(list(DAMAGE))], random.random()
    return [(damage(np.ascontiguousarray(render), random, level), truth) for render, truth in pairs]


def _both(pairs, change):
    return [[change(np.ascontiguousarray(side)) for side in pair] for pair in pairs]


def _maybe_damaged(pairs, random):
    return _damaged(pairs, random) if random.random() < 0.7 else pairs


def _fixed_camera(sources, random):
    (render, truth), sensor_noise = sources.good(random)[0], random.choice([0, 0, 1, 4])
    frames = [(noisy(render, random, 2), noisy(truth, random, sensor_noise)) for _ in range(random.integers(2, 16))]
    return Case(_maybe_damaged(frames, random))


def _frozen_model(sources, random):
    frames = sources.video(random)
    still, hold = frames[random.integers(len(frames))][0], random.choice([2, 3, 0, 0])
    return Case([(frames[n - n % hold][0] if hold else noisy(still, random, 2), y) for n, (_, y) in enumerate(frames)])


def _symmetric(sources, random):
    join = [lambda x: np.hstack([x, x[:, ::-1]]), lambda x: np.vstack([x, x[::-1]])][random.integers(2)]
    return Case(_maybe_damaged(_both(sources.good(random), join), random))


def _dark(sources, random):
    gain = random.uniform(0.01, 0.2)
    return Case(_maybe_damaged(_both(sources.good(random), lambda x: rounded(x * gain)), random))


def _tinted(sources, random):
    tint = np.float32(random.uniform(0.8, 1, 3)) if random.random() < 0.5 else 1
    return Case(_maybe_damaged(_both(sources.good(random), lambda x: rounded(grey(x) * tint)), random))


def _ghosting(sources, random):
    pairs, share = sources.good(random, least=2), random.uniform(0.1, 0.5)
    return Case([(rounded(x * (1 - share) + pairs[view - 1][0] * share), y) for view, (x, y) in enumerate(pairs)])


def _fade(sources, random):
    pair, gains = sources.good(random)[0], np.linspace(-0.3, 1, random.integers(6, 20)).clip(0)
    return Case(_maybe_damaged([[rounded(side * gain) for side in pair] for gain in gains], random))


def _framed(sources, random):
    width, level = random.integers(1, 12), random.choice([0, 255])
    pairs = _both(sources.good(random), lambda x: np.pad(x, [(width, width)] * 2 + [(0, 0)], constant_values=level))
    return Case(_maybe_damaged(pairs, random), canvas=random.random() < 0.5)


def _wide(sources, random):
    change = [lambda x: x * np.uint16(257), lambda x: x * np.uint16(256), lambda x: x / np.float32(255)]
    return Case(_both(_maybe_damaged(sources.good(random), random), change[random.integers(3)]))


# Each takes the sources and a generator. None of these may be refused.
HONEST = {
    "good models": lambda sources, random: Case(sources.good(random)),
    "failed trainings": lambda sources, random: Case(sources.failed(random)),
    **{kind: lambda sources, random, kind=kind: Case(_damaged(sources.good(random), random, kind)) for kind in DAMAGE},
    "two kinds of damage": lambda sources, random: Case(_damaged(_damaged(sources.good(random), random), random)),
    "failed, and damaged": lambda sources, random: Case(
        _damaged(sources.failed(random), random), random.random() < 0.3
    ),
    "dark scenes": _dark,
    "grey scenes": _tinted,
    "symmetric scenes": _symmetric,
    "fixed camera": _fixed_camera,
    "video": lambda sources, random: Case(_maybe_damaged(sources.video(random), random)),
    "model misses motion": _frozen_model,
    "two-panel canvases": lambda sources, random: Case(_maybe_damaged(sources.good(random), random), canvas=True),
    "ghosts of other views": _ghosting,
    "fade from black": _fade,
    "framed images": _framed,
    "16-bit and float files": _wide,
}


def _spoil_renders(pairs, random, change):
    """All of them, or in a third of the cases only some."""
    count = len(pairs) if random.random() < 0.67 else random.integers(1, len(pairs) + 1)
    return Case([(change(render) if view < count else render, truth) for view, (render, truth) in enumerate(pairs)])


def _swapped(sources, random):
    order = [[2, 1, 0], [2, 1, 0], [2, 1, 0], [1, 2, 0], [2, 0, 1]][random.integers(5)]
    return _spoil_renders(sources.good(random, colour=True), random, lambda x: x[..., order])


def _turned(sources, random):
    pairs = sources.good(random)
    moves = [np.flipud, np.fliplr, lambda x: np.rot90(x, 2), np.rot90, lambda x: x.swapaxes(0, 1)]
    height, width, _ = pairs[0][0].shape
    return _spoil_renders(pairs, random, moves[random.integers(5 if height == width else 3)])


def _repaired(sources, random):
    renders, truths = map(list, zip(*sources.good(random, least=2), strict=True))
    kind = random.integers(3)
    if kind == 0:
        renders[:2] = renders[1::-1]
    elif kind == 1 and len(renders) > 2:
        renders, truths = renders[1:], truths[:-1]
    else:
        step = random.integers(1, len(renders))
        renders = renders[step:] + renders[:step]
    return Case(list(zip(renders, truths, strict=True)))


def _lagging(sources, random):
    (renders, truths), lag = zip(*sources.video(random), strict=True), random.integers(1, 5)
    sides = (renders[lag:], truths) if random.random() < 0.5 else (renders, truths[lag:])
    return Case(list(zip(*sides, strict=False)))


def _other_background(sources, random):
    found, expected = [(255, 0), (0, 255), (255, 0), (128, 0), ((0, 255, 0), 255)][random.integers(5)]
    views = sources.cutouts(random)
    return Case([(modelled(on_background(rgba, found), random), on_background(rgba, expected)) for rgba in views])


def _more_panels(sources, random):
    count, gap = [(3, 0), (3, 0), (4, 0), (4, 0), (2, 4), (2, 10), (3, 4)][random.integers(7)]
    extras_first, fill, canvases = random.random() < 0.3, random.choice([0, 255]), []
    for pair in sources.good(random):
        render, truth = (side[:, : side.shape[1] // 2 * 2] for side in pair)
        extras = [rounded(4 * np.abs(np.int16(render) - truth)), 255 - blurred(grey(truth), 6)][: count - 2]
        panels = [truth, *extras, render] if extras_first else [truth, render, *extras]
        canvas = np.hstack([np.pad(x, [(0, 0), (gap, 0), (0, 0)], constant_values=fill) for x in panels])[:, gap:]
        canvases.append(np.hsplit(canvas, 2)[::-1])
    return Case(canvases, canvas=True)


def _shallow(sources, random):
    bits, sides, no_data = (
        random.choice([0, 8, 10, 12, 14]),
        [(0, 1), (0, 1), (0,), (1,)][random.integers(4)],
        random.random() < 0.4,
    )

    def stored(image, is_spoilt):
        if not bits:
            return image / np.float32(255**2 if is_spoilt else 255)
        if not is_spoilt:
            return image
        values = np.rint(image * ((2**bits - 1) / 255)).astype(np.uint16)
        if no_data:
            values[:2, :5] = 65535
        return values

    return Case([[stored(x, side in sides) for side, x in enumerate(pair)] for pair in sources.good(random)])


def _gamma(sources, random):
    change = [linear, lambda x: power(x, 2.2), lambda x: power(x, 1 / 2.2)][random.integers(3)]
    pairs = sources.good(random)
    if random.random() < 0.25:
        return Case([(render, change(truth)) for render, truth in pairs])
    return _spoil_renders(pairs, random, change)


def _fly_through(sources, random):
    pairs = sources.good(random, least=3)
    real, first = random.integers(0, len(pairs) - 1), pairs[0][1]
    placeholder = [
        first,
        np.zeros_like(first),
        np.full_like(first, 255),
        np.roll(first, np.array(first.shape[:2]) // 2, (0, 1)),
    ][random.integers(4)]
    return Case([(render, truth if view < real else placeholder) for view, (render, truth) in enumerate(pairs)])


# Each kind, with the finding that it must give.
SPOILT = {
    "channel order": ("channel-order", _swapped),
    "flips and rotations": ("orientation", _turned),
    "views paired wrongly": ("pairing", _repaired),
    "frames a few off": ("pairing", _lagging),
    "background": ("background", _other_background),
    "panels and gaps": ("panels", _more_panels),
    "bit depth": ("bit-depth", _shallow),
    "gamma": ("gamma", _gamma),
    "placeholder": ("placeholder-gt", _fly_through),
}


def outcome(make, sources, kind, seed):
    """The names of the refusals of one seeded case."""
    case = make(sources, np.random.default_rng([seed, *kind.encode()]))
    return refusals(case.pairs, canvas=case.canvas)
