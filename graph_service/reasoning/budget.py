"""What one question or job may spend on models."""

import math
from dataclasses import dataclass

from graph_service.errors import BadInput, Unavailable


class OverBudget(Unavailable):
    """The next call might have passed a limit, so it was not made."""


@dataclass(frozen=True)
class Budget:
    tokens: int = 150_000
    usd: float = 1.0
    seconds: float = 300.0

    def __post_init__(self) -> None:
        if not all(0 <= limit < math.inf for limit in (self.tokens, self.usd, self.seconds)):
            raise BadInput("A budget's tokens, dollars and seconds are each a finite number, 0 or more.")
