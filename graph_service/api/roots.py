"""What a caller needs for each root field of GraphQL. It is put on all of them, so that none can be forgotten."""

import inspect
from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import aclosing
from functools import wraps
from typing import Any, TypeVar

from strawberry.types import get_object_definition
from strawberry.types.fields.resolver import StrawberryResolver

from graph_service.api.access import Caller

Resolver = TypeVar("Resolver", bound=Callable[..., Any])

_SELF_CHECKING: set[Callable[..., Any]] = set()


def checks_worlds_itself(resolver: Resolver) -> Resolver:
    """For a root field with no `world` argument that a token for some worlds may still use."""
    _SELF_CHECKING.add(resolver)
    return resolver


def guarded(root: type, *, writes: bool = False) -> type:
    """A field needs the world that its `world` argument names, or else every world."""
    for field in get_object_definition(root, strict=True).fields:
        assert field.base_resolver is not None
        field.base_resolver = StrawberryResolver(_guarded(field.base_resolver.wrapped_func, writes))
    return root


def _guarded(resolver: Any, writes: bool) -> Callable[..., Any]:
    parameter = inspect.signature(resolver).parameters.get("world")
    usual_world = None if parameter is None else parameter.default

    def check(arguments: Mapping[str, Any]) -> None:
        info = arguments["info"]
        caller: Caller = info.context["caller"]
        if writes:
            caller.require_write()
        if caller.worlds is None:
            return
        if isinstance(world := arguments.get("world", usual_world), str):
            caller.require_world(world)
        elif resolver not in _SELF_CHECKING:
            caller.require_every_world(f"`{info.field_name}`")

    @wraps(resolver)
    def resolve(*source: Any, **arguments: Any) -> Any:
        check(arguments)
        return resolver(*source, **arguments)

    @wraps(resolver)
    async def subscribe(*source: Any, **arguments: Any) -> AsyncIterator[Any]:
        check(arguments)
        async with aclosing(resolver(*source, **arguments)) as events:
            async for event in events:
                yield event

    return subscribe if inspect.isasyncgenfunction(resolver) else resolve
