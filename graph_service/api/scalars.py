"""Times, and the limit on a page of a list."""

from collections.abc import Sequence
from datetime import datetime
from typing import TypeVar

import strawberry

from graph_service.errors import BadInput
from graph_service.scene.clock import to_datetime, to_us

T = TypeVar("T")

PAGE = 1000
MAX_PAGE = 10_000

DATE_TIME = strawberry.scalar(
    name="DateTime",
    description="ISO 8601 with an offset. Unix seconds are accepted too.",
    serialize=datetime.isoformat,
    parse_value=lambda value: to_datetime(to_us(value)),
)


def page_size(first: int) -> int:
    if not 0 <= first <= MAX_PAGE:
        raise BadInput(f"`first` is 0 to {MAX_PAGE:,}. Ask for the rest in further pages.")
    return first


def page_of(items: Sequence[T], first: int | None, offset: int) -> list[T]:
    """With no `first`, the whole list or an error: a list is never cut without being asked to."""
    if offset < 0:
        raise BadInput("`offset` must be 0 or more.")
    if first is None and len(items) - offset > MAX_PAGE:
        raise BadInput(f"There are {len(items):,} results. Page them with `first` (at most {MAX_PAGE:,}) and `offset`.")
    return list(items[offset : None if first is None else offset + page_size(first)])
