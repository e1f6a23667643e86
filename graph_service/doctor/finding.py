"""The result of one check."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Finding:
    name: str
    status: Literal["ok", "missing", "broken"]
    """What is missing is optional, or will be fetched. What is broken is needed, or was asked for in a setting."""
    detail: str
    remedy: str | None = None
