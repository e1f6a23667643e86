"""Fine-tunes a pretrained image network."""

from typing import Any

import torch
from transformers import AutoModelForImageClassification

from mle.scripts.parts.contract import SEED, TASK, Array, read_train_and_test
from mle.scripts.parts.finetuning import OUTPUTS, train_and_submit
from mle.scripts.parts.images import image_paths
from mle.scripts.parts.pixels import Pixels

MODEL = "facebook/dinov2-small"
SIDE = 224
EPOCHS = 8
BATCH_SIZE = 32
RATE = 3e-5
# Off to begin with: a mirror changes what a digit or an arrow means.
MIRROR = False


def main() -> None:
    torch.manual_seed(SEED)
    train, test = read_train_and_test()
    pixels = Pixels(image_paths(train) + image_paths(test), SIDE, mirror=MIRROR)
    model = AutoModelForImageClassification.from_pretrained(
        TASK["pretrained"][MODEL], num_labels=len(OUTPUTS), ignore_mismatched_sizes=True
    ).to(TASK["device"])

    def forward(rows: Array) -> Any:
        return model(pixels.batch(rows, varied=model.training)).logits

    train_and_submit(model, forward, train, test, epochs=EPOCHS, batch=BATCH_SIZE, rate=RATE)


if __name__ == "__main__":
    main()
