"""How a model was trained, from 3DGS's cfg_args or gsplat's cfg.yml."""

from dataclasses import dataclass
from pathlib import Path

import msgspec
import yaml

from splateval.errors import InputError
from splateval.scenes.cameras.reading import reading
from splateval.scenes.training import training_options

Colour = tuple[float, float, float]
BLACK, WHITE = (0.0, 0.0, 0.0), (1.0, 1.0, 1.0)


@dataclass(frozen=True, kw_only=True)
class TrainingSetup:
    """`file` names where it was read; without one, these defaults hold. Every `hold_out`th view is a test view.
    With 0, the dataset's test.txt lists them, and with None there are none.

    `before_2024` is the older 3DGS code, which sorts names and treats alpha in its own way.
    `composite` puts transparent photos on the background, and `exposure` is 3DGS's `train_test_exp`.
    """

    file: str | None = None
    source: str | None = None
    images: str = "images"
    resolution: float = -1
    hold_out: int | None = 8
    background: Colour | None = None
    composite: bool = False
    before_2024: bool = False
    exposure: bool = False
    antialiasing: bool | None = None
    mip_kernel_size: float | None = None


class _CfgArgs(msgspec.Struct):
    source_path: str | None = None
    images: str | None = None
    resolution: float = -1
    white_background: bool = False
    eval: bool = False
    train_test_exp: bool | None = None
    # Only forks write these.
    llffhold: int | None = None
    antialiasing: bool | None = None
    kernel_size: float | None = None


class _GsplatConfig(msgspec.Struct):
    data_dir: str
    data_factor: int = 1
    test_every: int = 8
    antialiased: bool | None = None


def read_setup(model: Path) -> TrainingSetup:
    if (model / "cfg_args").exists():
        return _from_cfg_args(model)
    if (model / "cfg.yml").exists():
        return _from_gsplat(model)
    return TrainingSetup()


def _from_cfg_args(model: Path) -> TrainingSetup:
    with reading(model / "cfg_args", "the cfg_args of a 3DGS model"):
        options = training_options(model)
        if not options:
            raise ValueError("it holds no Namespace(...)")
        args = msgspec.convert(options, _CfgArgs, strict=False)
    return TrainingSetup(
        file="cfg_args",
        source=args.source_path,
        images=args.images or "images",
        resolution=args.resolution,
        hold_out=abs(8 if args.llffhold is None else args.llffhold) if args.eval else None,
        background=WHITE if args.white_background else BLACK,
        before_2024="depths" not in options and args.train_test_exp is None,
        exposure=bool(args.train_test_exp),
        antialiasing=args.antialiasing,
        mip_kernel_size=args.kernel_size,
    )


def _from_gsplat(model: Path) -> TrainingSetup:
    with reading(model / "cfg.yml", "the cfg.yml of a gsplat model"):
        try:
            # This loader reads every value as text, and passes over the Python tags that gsplat writes.
            document = yaml.load((model / "cfg.yml").read_bytes(), yaml.BaseLoader)
        except yaml.YAMLError as error:
            raise InputError(f"{model / 'cfg.yml'} is not valid YAML ({error}). Copy it again.") from error
        config = msgspec.convert(document, _GsplatConfig, strict=False)
    return TrainingSetup(
        file="cfg.yml",
        source=config.data_dir,
        images=f"images_{config.data_factor}" if config.data_factor > 1 else "images",
        resolution=1,
        hold_out=abs(config.test_every) or None,
        background=BLACK,
        antialiasing=config.antialiased,
    )
