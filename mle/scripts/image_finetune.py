"""Fine-tunes a pretrained image network."""

from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache
from typing import Any

import numpy as np
import torch
from transformers import AutoModelForImageClassification

from mle.scripts.parts.contract import SEED, TASK, THREADS, Array, read_train_and_test
from mle.scripts.parts.finetuning import OUTPUTS, finetune_and_submit
from mle.scripts.parts.images import image_paths, read_image

MODEL = "facebook/dinov2-small"
SIDE = 224
EPOCHS = 8
BATCH_SIZE = 32
RATE = 3e-5
# Off to begin with: a mirror changes what a digit or an arrow means.
MIRROR = False


def augmented(pixels: Any) -> Any:
    """Each image zoomed, shifted and brightened a little, by chance."""
    zoom, right, down, light, coin = torch.rand(5, len(pixels), device=pixels.device)
    scale, zero = 1 - 0.25 * zoom, torch.zeros_like(zoom)
    across = torch.where((coin < 0.5) & MIRROR, -scale, scale)
    moves = [across, zero, (2 * right - 1) * (1 - scale), zero, scale, (2 * down - 1) * (1 - scale)]
    grid = torch.nn.functional.affine_grid(torch.stack(moves, 1).view(-1, 2, 3), pixels.shape, align_corners=False)
    moved = torch.nn.functional.grid_sample(pixels, grid.float(), padding_mode="border", align_corners=False)
    return moved + 0.4 * (light.view(-1, 1, 1, 1) - 0.5)


def main() -> None:
    torch.manual_seed(SEED)
    train, test = read_train_and_test()
    paths, device = image_paths(train) + image_paths(test), TASK["device"]
    model = AutoModelForImageClassification.from_pretrained(
        TASK["pretrained"][MODEL], num_labels=len(OUTPUTS), ignore_mismatched_sizes=True
    ).to(device)
    mean, spread = torch.tensor([[0.485, 0.456, 0.406], [0.229, 0.224, 0.225]], device=device)

    @lru_cache(maxsize=2**30 // (3 * SIDE**2))
    def image(row: int) -> Array:
        return read_image(paths[row], SIDE)

    with ThreadPoolExecutor(THREADS) as pool:

        def forward(rows: Array) -> Any:
            images = torch.tensor(np.stack(list(pool.map(image, rows.tolist()))), device=device)
            pixels = ((images / 255 - mean) / spread).permute(0, 3, 1, 2)
            return model(augmented(pixels) if model.training else pixels).logits

        finetune_and_submit(model, forward, train, test, epochs=EPOCHS, batch=BATCH_SIZE, rate=RATE)


if __name__ == "__main__":
    main()
