"""A pretrained sentence encoder's embeddings, then a linear model or a support vector machine."""

import time

import numpy as np
import pandas as pd

from mle.scripts.parts.contract import TASK, give_up_if_too_slow, run
from mle.scripts.parts.ngrams import texts_of
from mle.scripts.parts.vectors import learn_from_vectors, save_vectors

MODEL = "sentence-transformers/all-MiniLM-L6-v2"
MAX_TOKENS = 192


def prepare(rows: pd.DataFrame) -> None:
    # Imported here, so that the folds need not wait for them.
    import torch
    from transformers import AutoModel, AutoTokenizer

    tokenizer = AutoTokenizer.from_pretrained(TASK["pretrained"][MODEL])
    model = AutoModel.from_pretrained(TASK["pretrained"][MODEL]).to(TASK["device"]).eval()
    texts = texts_of(rows)
    # Texts of like length share a batch, which saves padding. Batches come in random order, so that the pace is even.
    batches = np.array_split(np.argsort([len(text) for text in texts]), len(texts) // 32 + 1)
    vectors, started = np.zeros((len(texts), model.config.hidden_size), dtype=np.float32), time.monotonic()
    for done, number in enumerate(np.random.default_rng(0).permutation(len(batches)), 1):
        chosen = [texts[row] for row in batches[number]]
        tokens = tokenizer(chosen, padding=True, truncation=True, max_length=MAX_TOKENS, return_tensors="pt")
        with torch.inference_mode():
            states = model(**tokens.to(TASK["device"])).last_hidden_state
        mask = tokens["attention_mask"][..., None]
        vectors[batches[number]] = ((states * mask).sum(dim=1) / mask.sum(dim=1)).cpu().numpy()
        give_up_if_too_slow(started, done / len(batches))
    save_vectors(vectors)


if __name__ == "__main__":
    run(prepare, learn_from_vectors)
