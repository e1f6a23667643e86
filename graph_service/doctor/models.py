"""Checks of the vision extra and of the language models."""

import re
from collections.abc import Iterable, Iterator
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from graph_service.doctor.finding import Finding
from graph_service.reasoning import model
from graph_service.reasoning.tiers import models_set
from graph_service.reasoning.watch.canaries import Lineup
from graph_service.settings import Settings

_VISION_MODULES = ("av", "cv2", "huggingface_hub", "timm", "torch", "torchvision", "transformers")


class _Use(NamedTuple):
    title: str
    tier: str
    name: str
    named_by: str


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
    if not (named := models_set(settings)):
        remedy = "To use one, set GROUNDGRAPH_MODEL_STANDARD to a litellm name, and its provider's key."
        yield Finding("models", "missing", "None is set, so only what can be computed is answered.", remedy)
    for tier, name in named.items():
        yield (_called if call else _configured)(_Use(f"{tier} model", tier, name, f"GROUNDGRAPH_MODEL_{tier.upper()}"))


def canaries(lineups: Iterable[Lineup], *, call: bool) -> Iterator[Finding]:
    for lineup in lineups:
        for role, canary in (("promoted model", lineup.promoted), ("canary", lineup.canary)):
            if canary:
                use = _Use(f"{lineup.tier} {role}", lineup.tier, canary.model, "the name that it was started with")
                yield (_called if call else _configured)(use)


def _configured(use: _Use) -> Finding:
    title, name, lacking = use.title, use.name, model.lacking_variables(use.name)
    if lacking is None:
        remedy = f"Check {use.named_by}, which reads PROVIDER/MODEL."
        return Finding(title, "broken", f"litellm knows no provider for {name}.", remedy)
    if lacking:
        # A local server's address has a default, and clouds have other ways to log in.
        remedy = f"Set {' and '.join(lacking)}. If it needs none, --call-models will show that."
        is_keyless = any(each.endswith("API_KEY") for each in lacking)
        return Finding(title, "broken" if is_keyless else "missing", f"{name} lacks a setting.", remedy)
    return Finding(title, "ok", f"{name} lacks no key. It was not called.")


def _called(use: _Use) -> Finding:
    title, tier, name, named_by = use
    try:
        greeting = [{"role": "user", "content": "Say OK."}]
        model.complete(name, greeting, max_tokens=16, temperature=0, timeout_s=60, tier=tier)
    except model.ModelFailed as failure:
        lacking = " and ".join(model.lacking_variables(name) or ())
        remedy = f"Set {lacking}." if lacking else f"Check {named_by}, its key and the network."
        return Finding(title, "broken", f"In a call, {failure}.", remedy)
    return Finding(title, "ok", f"{name} replied.")
