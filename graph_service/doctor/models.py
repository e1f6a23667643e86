"""Checks of the vision extra and of the language models."""

import re
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path

from graph_service.doctor.finding import Finding
from graph_service.reasoning import model
from graph_service.settings import Settings

_VISION_MODULES = ("av", "cv2", "huggingface_hub", "timm", "torch", "torchvision", "transformers")


def vision(settings: Settings) -> Iterator[Finding]:
    if absent := [name for name in _VISION_MODULES if find_spec(name) is None]:
        detail = f"Images and video need {', '.join(absent)}."
        yield Finding("vision", "missing", detail, "Install Groundgraph with its extra: pip install '.[vision]'")
        return
    yield Finding("vision", "ok", "Its libraries are installed.")

    from huggingface_hub import try_to_load_from_cache

    from perception.vision.detection import NAMED_DETECTORS

    name = NAMED_DETECTORS.get(settings.detector, settings.detector)
    if Path(name).is_dir():
        is_here = any(Path(name).glob("*.safetensors")) or any(Path(name).glob("*.bin"))
    else:
        weights = ("model.safetensors", "model.safetensors.index.json", "pytorch_model.bin")
        is_named = re.fullmatch(r"\w[\w.-]*(/\w[\w.-]*)?", name)
        is_here = any(isinstance(try_to_load_from_cache(name, file), str) for file in weights if is_named)
        if is_named and not is_here:
            remedy = "The first `perceive` fetches it. Offline, set GROUNDGRAPH_DETECTOR to a folder that holds it."
            yield Finding("detector", "missing", f"{name} has not been fetched from Hugging Face.", remedy)
            return
    if is_here:
        yield Finding("detector", "ok", f"The weights of {name} are on this machine.")
    else:
        yield Finding("detector", "broken", f"There is no model at {name}.", "Correct GROUNDGRAPH_DETECTOR.")


def language_models(settings: Settings, *, call: bool) -> Iterator[Finding]:
    named = {"fast": settings.fast_model, "standard": settings.standard_model, "strong": settings.strong_model}
    if not any(named.values()):
        remedy = "To use one, set GROUNDGRAPH_MODEL_STANDARD to a litellm name, and its provider's key."
        yield Finding("models", "missing", "None is set, so only what can be computed is answered.", remedy)
    for tier, name in named.items():
        if name:
            yield _called(tier, name) if call else _configured(tier, name)


def _configured(tier: str, name: str) -> Finding:
    title, lacking = f"{tier} model", model.lacking_variables(name)
    if lacking is None:
        remedy = f"Check GROUNDGRAPH_MODEL_{tier.upper()}, which reads PROVIDER/MODEL."
        return Finding(title, "broken", f"litellm knows no provider for {name}.", remedy)
    if lacking:
        # A local server's address has a default, and clouds have other ways to log in.
        remedy = f"Set {' and '.join(lacking)}. If it needs none, --call-models will show that."
        is_keyless = any(each.endswith("API_KEY") for each in lacking)
        return Finding(title, "broken" if is_keyless else "missing", f"{name} lacks a setting.", remedy)
    return Finding(title, "ok", f"{name} lacks no key. It was not called.")


def _called(tier: str, name: str) -> Finding:
    try:
        greeting = [{"role": "user", "content": "Say OK."}]
        model.complete(name, greeting, max_tokens=16, temperature=0, timeout_s=60, tier=tier)
    except model.ModelFailed as failure:
        lacking = " and ".join(model.lacking_variables(name) or ())
        remedy = f"Set {lacking}." if lacking else f"Check GROUNDGRAPH_MODEL_{tier.upper()}, its key and the network."
        return Finding(f"{tier} model", "broken", f"In a call, {failure}.", remedy)
    return Finding(f"{tier} model", "ok", f"{name} replied.")
