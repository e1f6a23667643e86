"""Which of a world's rules the words of a question are about."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from graph_service.language.answer import CannotTell
from graph_service.language.labels import Labels
from graph_service.scene.scene import Scene

if TYPE_CHECKING:
    from graph_service.language.tokens import Token


@dataclass(frozen=True)
class RuleOutline:
    name: str


def read_outlines(scene: Scene) -> list[RuleOutline]:
    return []


def read_zone_names(scene: Scene) -> list[str]:
    return []


def rules_about(
    said: Sequence["Token"], other: "Token | None", rules: Sequence[RuleOutline], labels: Labels
) -> tuple[str, ...]:
    if any(token.value != "any" for token in said):
        raise CannotTell("no rule of this world is about that")
    return ()
