"""Training one network for all the targets."""

import math
import time
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
import torch

from mle.scripts.parts.contract import DEADLINE, SEED, TASK, Array, from_model_scale, to_model_scale

Forward = Callable[[Array], Any]
OUTPUTS = [column for target in TASK["targets"] for column in target["columns"]]


def targets_and_loss(train: pd.DataFrame) -> tuple[Any, Any, Callable[[Any], Array]]:
    """The labels as a tensor, their loss, and what turns the network's outputs into predictions."""
    if TASK["problem"] == "regression":
        values = to_model_scale(train[OUTPUTS].to_numpy(float))
        centre, spread = values.mean(axis=0), values.std(axis=0) + 1e-12
        loss = torch.nn.L1Loss() if TASK["absolute_error"] else torch.nn.MSELoss()
        scaled = torch.tensor((values - centre) / spread).float()
        return scaled, loss, lambda outputs: from_model_scale(outputs.numpy() * spread + centre)
    codes = [pd.Index(target["classes"]).get_indexer(train[target["name"]]) for target in TASK["targets"]]
    if TASK["problem"] == "multiclass":
        return torch.tensor(codes[0]), torch.nn.CrossEntropyLoss(), lambda outputs: outputs.softmax(dim=1).numpy()
    labels = torch.tensor(np.column_stack(codes)).float()
    return labels, torch.nn.BCEWithLogitsLoss(), lambda outputs: outputs.sigmoid().numpy()


def train_and_submit(
    model: Any, forward: Forward, train: pd.DataFrame, test: pd.DataFrame, *, epochs: int, batch: int, rate: float
) -> None:
    """`forward` is given places among the training rows followed by the test rows."""
    device, shuffler = TASK["device"], np.random.default_rng(SEED)
    labels, loss, as_predictions = targets_and_loss(train)
    optimiser = torch.optim.AdamW(model.parameters(), lr=rate, weight_decay=0.01)
    half = device == "cuda" and torch.cuda.is_bf16_supported(including_emulation=False)
    precision = torch.autocast(device, dtype=torch.bfloat16, enabled=half)
    per_epoch = math.ceil(len(train) / batch)
    steps = [rows for _ in range(epochs) for rows in np.array_split(shuffler.permutation(len(train)), per_epoch)]
    started, progress = time.monotonic(), 0.0
    model.train()
    for step, rows in enumerate(steps, 1):
        # Where time is short the schedule follows the clock, so that the rate has still fallen by the end.
        spent = time.monotonic() - started
        allowed = 0.9 * (DEADLINE - started) - spent / step * len(test) / batch / 2
        progress = max(progress, step / (len(steps) + 1), spent / max(allowed, 1e-9) if step > 20 else 0)
        if progress >= 1:
            break
        for group in optimiser.param_groups:
            group["lr"] = rate * min(progress / 0.1, (1 + math.cos(math.pi * progress)) / 2)
        with precision:
            outputs = forward(rows)
        optimiser.zero_grad()
        loss(outputs.float(), labels[rows].to(device)).backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        optimiser.step()
    model.eval()
    with torch.inference_mode(), precision:
        batches = np.array_split(len(train) + np.arange(len(test)), math.ceil(len(test) / batch))
        outputs = torch.cat([forward(rows).float().cpu() for rows in batches])
    predictions = pd.DataFrame(as_predictions(outputs), columns=OUTPUTS)
    pd.concat([test[TASK["id"]], predictions], axis=1).to_csv("submission.csv", index=False)
