"""Loading pretrained models, once each, on a GPU where there is one."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any, NamedTuple

from perception.wording import quoted

_LOADING = threading.Lock()


class ModelUnavailable(RuntimeError):
    """A model could not be fetched or loaded. The same call may succeed later."""


class Loaded(NamedTuple):
    processor: Any
    model: Any

    @property
    def batch_size(self) -> int:
        return 1 if self.model.device.type == "cpu" else 8

    def run(self, inputs: Any, **options: Any) -> Any:
        import torch

        with torch.inference_mode():
            return self.model(**inputs.to(self.model.device), **options)


class Stopwatch:
    """Adds up the time spent inside models, to tell it from our own."""

    def __init__(self) -> None:
        self.seconds = 0.0

    @contextmanager
    def running(self) -> Iterator[None]:
        started = time.perf_counter()
        try:
            yield
        finally:
            self.seconds += time.perf_counter() - started


def load(name: str, model_class: str, processor_class: str = "AutoProcessor") -> Loaded:
    """`name` is a model on the Hugging Face Hub, or a folder. No code of the model's own is run."""
    with _LOADING, _loading(name):
        return _load(name, model_class, processor_class)


@cache
def configuration(name: str) -> Any:
    with _LOADING, _loading(name):
        from transformers import AutoConfig

        return AutoConfig.from_pretrained(name, trust_remote_code=False)


@cache
def _load(name: str, model_class: str, processor_class: str) -> Loaded:
    import torch
    import transformers

    processor = getattr(transformers, processor_class).from_pretrained(name, trust_remote_code=False)
    model, report = getattr(transformers, model_class).from_pretrained(
        name, dtype=torch.float32, trust_remote_code=False, output_loading_info=True
    )
    if report["missing_keys"]:
        raise ValueError("it lacks weights that this kind of model needs, which would be left random")
    return Loaded(processor, model.to(torch.accelerator.current_accelerator(check_available=True) or "cpu").eval())


@contextmanager
def _loading(name: str) -> Iterator[None]:
    try:
        import transformers

        # Its report on every unused tensor of a checkpoint reads like a failure.
        transformers.logging.set_verbosity_error()
        yield
    except ImportError as error:
        raise ModelUnavailable(f"Models need more libraries ({error}). Install groundgraph[vision].") from error
    except (OSError, ValueError) as error:
        cause = str(error).strip().partition("\n")[0][:200]
        raise ModelUnavailable(f"The model {quoted(name)} could not be loaded: {cause}") from error
