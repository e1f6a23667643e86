"""Every error that Groundgraph raises on purpose."""

import errno
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches

from perception.errors import UnreadableInput


class GroundgraphError(Exception):
    """The message says where, what, and what to do."""


class BadInput(GroundgraphError):
    """The caller must change something. Nothing was written."""


class NotFound(BadInput):
    """A world, id, label or other name that nothing knows."""

    @classmethod
    def among(cls, what: str, name: str, known: Iterable[str]) -> "NotFound":
        names = sorted(set(known))
        if matches := get_close_matches(name, names, n=3):
            return cls(f'Unknown {what} "{name}". Did you mean {_quoted(matches, " or ")}?')
        some = f" Known: {_quoted(names[:10], ', ')}{', ...' if len(names) > 10 else '.'}" if names else ""
        return cls(f'Unknown {what} "{name}".{some}')


class Forbidden(BadInput):
    """The caller's token does not allow it."""

    @classmethod
    def of_world(cls, world: str, allowed: Iterable[str]) -> "Forbidden":
        """The same whether or not the world exists."""
        return cls(f'This token is not for the world "{world}". It is for {_quoted(list(allowed), ", ")}.')

    @classmethod
    def of_every_world(cls, what: str, allowed: Iterable[str]) -> "Forbidden":
        return cls(f"{what} needs a token for every world. This one is for {_quoted(list(allowed), ', ')}.")


class Unavailable(GroundgraphError):
    """Neo4j, a download or a model failed. The same call may succeed later."""


class Cancelled(GroundgraphError):
    """The caller asked for the work to stop."""


class StoreTooNew(GroundgraphError):
    """The store was written by a later release."""


@contextmanager
def as_bad_input() -> Iterator[None]:
    """Perception imports nothing of ours, so its error joins the tree here."""
    try:
        yield
    except UnreadableInput as error:
        raise BadInput(str(error)) from error


@contextmanager
def in_temporary_files() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT):
            raise
        raise Unavailable(
            "The disk for temporary files is full. Free some space, or set TMPDIR to a folder on another disk."
        ) from error


def _quoted(names: list[str], separator: str) -> str:
    return separator.join(f'"{name}"' for name in names)
