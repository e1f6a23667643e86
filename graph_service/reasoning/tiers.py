"""The tiers that a model can serve."""

from typing import Literal

from graph_service.settings import Settings

ModelTier = Literal["fast", "standard", "strong"]
TIERS: tuple[ModelTier, ...] = ("fast", "standard", "strong")


def models_set(settings: Settings) -> dict[ModelTier, str]:
    named = zip(TIERS, (settings.fast_model, settings.standard_model, settings.strong_model), strict=True)
    return {tier: name for tier, name in named if name}
