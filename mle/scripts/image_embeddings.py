"""A pretrained vision transformer's embeddings, then a support vector machine."""

import numpy as np
import pandas as pd

from mle.scripts.parts.contract import TASK, run
from mle.scripts.parts.images import image_batches
from mle.scripts.parts.vectors import learn_from_vectors, save_vectors

MODEL = "facebook/dinov2-small"
SIDE = 224


def prepare(rows: pd.DataFrame) -> None:
    # Imported here, so that the folds need not wait for them.
    import torch
    from transformers import AutoModel

    model = AutoModel.from_pretrained(TASK["pretrained"][MODEL]).to(TASK["device"]).eval()
    vectors = []
    for batch in image_batches(rows, SIDE, 32):
        pixels = (batch / 255 - [0.485, 0.456, 0.406]) / [0.229, 0.224, 0.225]
        with torch.inference_mode():
            tokens = model(torch.tensor(pixels).float().permute(0, 3, 1, 2).to(TASK["device"])).last_hidden_state
        vectors.append(torch.cat([tokens[:, 0], tokens[:, 1:].mean(dim=1)], dim=1).cpu().numpy())
    save_vectors(np.vstack(vectors))


if __name__ == "__main__":
    run(prepare, learn_from_vectors)
