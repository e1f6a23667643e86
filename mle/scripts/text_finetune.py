"""Fine-tunes a pretrained text encoder."""

from typing import Any

import torch
from transformers import AutoModelForSequenceClassification, AutoTokenizer

from mle.scripts.parts.contract import SEED, TASK, Array, read_train_and_test
from mle.scripts.parts.finetuning import OUTPUTS, train_and_submit
from mle.scripts.parts.ngrams import texts_of

MODEL = "FacebookAI/roberta-base"
MAX_TOKENS = 256
EPOCHS = 3
BATCH_SIZE = 32
RATE = 3e-5


def main() -> None:
    torch.manual_seed(SEED)
    train, test = read_train_and_test()
    texts, folder = texts_of(train) + texts_of(test), TASK["pretrained"][MODEL]
    tokenizer = AutoTokenizer.from_pretrained(folder)
    model = AutoModelForSequenceClassification.from_pretrained(folder, num_labels=len(OUTPUTS)).to(TASK["device"])

    def forward(rows: Array) -> Any:
        chosen = [texts[row] for row in rows]
        tokens = tokenizer(chosen, padding=True, truncation=True, max_length=MAX_TOKENS, return_tensors="pt")
        return model(**tokens.to(TASK["device"])).logits

    train_and_submit(model, forward, train, test, epochs=EPOCHS, batch=BATCH_SIZE, rate=RATE)


if __name__ == "__main__":
    main()
