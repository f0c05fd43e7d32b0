"""Validation inside a training loop, logged to TensorBoard.

    pip install tensorboard
    python examples/training_loop.py runs/demo
    tensorboard --logdir runs

The "model" is just the pixels of four views, so that this runs in seconds on a CPU.
"""

import sys
from pathlib import Path

import numpy as np
import torch
from PIL import Image
from torch.utils.tensorboard import SummaryWriter

import splateval

files = sorted((Path(__file__).parent / "marbles/test/ours_30000/gt").glob("*.png"))
photos = torch.stack([torch.tensor(np.array(Image.open(file).reduce(4))).permute(2, 0, 1) / 255 for file in files])
mask = torch.ones(photos.shape[2:], dtype=torch.bool)
mask[:8] = False  # say, a time stamp along the top edge

model = torch.full_like(photos, 0.5).requires_grad_()
scores = splateval.Accumulator(["PSNR", "SSIM"], mask_policy="dtu")

with SummaryWriter(sys.argv[1]) as writer:
    for step in range(1, 31):
        loss = 0.8 * splateval.mae(model, photos).mean() + 0.2 * (1 - splateval.ssim(model, photos).mean())
        (gradient,) = torch.autograd.grad(loss, model)
        model.data -= 0.01 * gradient.sign()

        if step % 10 == 0:
            scores.reset()
            for render, photo in zip(model, photos, strict=True):
                scores.update(render.clamp(0, 1), photo, mask=mask)
            for key, value in scores.compute().items():
                writer.add_scalar(f"validation/{key}", value, step)
