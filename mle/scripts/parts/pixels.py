"""Batches of images for a network that is being trained."""

from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache, partial
from typing import Any

import numpy as np
import torch

from mle.scripts.parts.contract import TASK, THREADS, Array
from mle.scripts.parts.images import read_image


class Pixels:
    def __init__(self, paths: list[str], side: int, *, mirror: bool) -> None:
        self.paths, self.mirror, self.pool = paths, mirror, ThreadPoolExecutor(THREADS)
        self.read = lru_cache(maxsize=2**30 // (3 * side**2))(partial(read_image, side=side))

    def batch(self, rows: Array, *, varied: bool) -> Any:
        """Scaled by ImageNet's means and spreads, as pretrained networks expect."""
        images = np.stack(list(self.pool.map(self.read, [self.paths[row] for row in rows])))
        mean, spread = torch.tensor([[0.485, 0.456, 0.406], [0.229, 0.224, 0.225]], device=TASK["device"])
        pixels = ((torch.tensor(images, device=TASK["device"]) / 255 - mean) / spread).permute(0, 3, 1, 2)
        return self.varied(pixels) if varied else pixels

    def varied(self, pixels: Any) -> Any:
        """Each image shifted by whole pixels, which keeps its texture sharp, and brightened a little."""
        side, margin = pixels.shape[-1], pixels.shape[-1] // 10
        padded = torch.nn.functional.pad(pixels, [margin] * 4, mode="reflect")
        corners = torch.randint(2 * margin + 1, (len(pixels), 2)).tolist()
        shifted = [image[:, y : y + side, x : x + side] for image, (y, x) in zip(padded, corners, strict=True)]
        pixels = torch.stack([image.flip(2) if self.mirror and torch.rand(1) < 0.5 else image for image in shifted])
        return pixels + 0.4 * (torch.rand(len(pixels), 1, 1, 1, device=pixels.device) - 0.5)
