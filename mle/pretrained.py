"""Pretrained weights, fetched outside the sandbox, which has no network."""

import shutil
import subprocess
from functools import cache
from importlib.util import find_spec
from pathlib import Path


def can_use_networks() -> bool:
    """Whether the `vision` extra is installed."""
    return all(find_spec(name) for name in ("torch", "transformers"))


@cache
def has_gpu() -> bool:
    """Asks the driver, since importing torch takes seconds."""
    if not can_use_networks() or not (program := shutil.which("nvidia-smi")):
        return False
    return subprocess.run([program, "-L"], capture_output=True, check=False).stdout.startswith(b"GPU")


def fetch(name: str, revision: str | None = None) -> Path:
    """A folder named for the model's commit. Raises OSError."""
    from huggingface_hub import snapshot_download
    from huggingface_hub.utils.tqdm import disable_progress_bars

    wanted = ["config.json", "model.safetensors", "tokenizer*.json", "special_tokens_map.json", "vocab.*", "merges.txt"]
    with disable_progress_bars():
        return Path(snapshot_download(name, revision=revision, allow_patterns=wanted))


def cache_folder(weights: Path) -> Path:
    """A snapshot's files are links into the folder two above it."""
    return weights.parents[1] if weights.parent.name == "snapshots" else weights
