"""A small convolutional network, trained from nothing. It suits small images, which pretrained ones know little of."""

from typing import Any

import torch
from torch import nn

from mle.scripts.parts.contract import SEED, TASK, Array, read_train_and_test
from mle.scripts.parts.finetuning import OUTPUTS, train_and_submit
from mle.scripts.parts.images import image_paths
from mle.scripts.parts.pixels import Pixels

SIDE = 32
WIDTH = 16
EPOCHS = 16
BATCH_SIZE = 32
RATE = 4e-3
# Off to begin with: a mirror changes what a digit or an arrow means.
MIRROR = False


def layer(before: int, after: int) -> list[Any]:
    return [nn.Conv2d(before, after, 3, padding=1, bias=False), nn.BatchNorm2d(after), nn.ReLU()]


def main() -> None:
    torch.manual_seed(SEED)
    train, test = read_train_and_test()
    pixels = Pixels(image_paths(train) + image_paths(test), SIDE, mirror=MIRROR)
    model = nn.Sequential(
        *(*layer(3, WIDTH), nn.MaxPool2d(2)),
        *(*layer(WIDTH, 2 * WIDTH), *layer(2 * WIDTH, 2 * WIDTH), nn.MaxPool2d(2)),
        *(*layer(2 * WIDTH, 4 * WIDTH), nn.MaxPool2d(2)),
        *(*layer(4 * WIDTH, 8 * WIDTH), nn.AdaptiveAvgPool2d(1)),
        *(nn.Flatten(), nn.Dropout(0.2), nn.Linear(8 * WIDTH, len(OUTPUTS))),
    ).to(TASK["device"], memory_format=torch.channels_last)

    def forward(rows: Array) -> Any:
        return model(pixels.batch(rows, varied=model.training).contiguous(memory_format=torch.channels_last))

    train_and_submit(model, forward, train, test, epochs=EPOCHS, batch=BATCH_SIZE, rate=RATE)


if __name__ == "__main__":
    main()
