"""The tokens that admit callers of the service. Only their hashes are stored."""

import hashlib
import re
import secrets
import time
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from graph_service.database.connection import Database, Row
from graph_service.errors import BadInput, NotFound, as_bad_input
from graph_service.scene.clock import US_PER_S, optional_datetime, to_datetime, to_us, wall_clock_us
from graph_service.scene.world_record import check_name
from perception.quantities import parse_duration

PREFIX = "gg_"
LEASE_S = 1.0
"""How long a process may trust a token that it has looked up. Revoking waits this out."""

_NAME = re.compile(r"\w[\w.@-]{0,63}")
_LONGEST_LIFE_S = 100 * 366 * 86_400


@dataclass(frozen=True)
class Token:
    id: str
    name: str
    may_write: bool
    worlds: tuple[str, ...] | None
    """None stands for every world."""
    rate: int | None
    """Requests a second, where it is not the service's usual limit."""
    created: datetime
    expires: datetime | None

    @property
    def has_expired(self) -> bool:
        return self.expires is not None and to_us(self.expires) <= wall_clock_us()


class Tokens:
    def __init__(self, database: Database) -> None:
        self._database = database

    def create(
        self, name: str, *, write: bool = False, worlds: Sequence[str] | None = None, expires_in: str | None = None,
        rate: int | None = None,
    ) -> tuple[Token, str]:  # fmt: skip
        """Also returns the secret, which cannot be had again. `expires_in` is such as "30 days"."""
        if not _NAME.fullmatch(name):
            raise BadInput("A token's name is 1 to 64 letters, digits and . _ @ -, such as dock-camera.")
        if isinstance(worlds, str) or (worlds is not None and not worlds):
            raise BadInput("`worlds` is a list of at least one name, or None for every world.")
        for world in worlds or ():
            check_name(world)
        if rate is not None and not 0 < rate <= 10**9:
            raise BadInput("A token's rate is 1 to 1,000,000,000 requests a second.")
        now_us, secret = wall_clock_us(), PREFIX + secrets.token_urlsafe(32)
        expires_us = None if expires_in is None else now_us + _life_us(expires_in)
        named = None if worlds is None else tuple(sorted(set(worlds)))
        token = Token(
            secrets.token_hex(8), name, write, named, rate, to_datetime(now_us), optional_datetime(expires_us)
        )
        [row] = self._database.write(
            lambda transaction: transaction.run(
                "tokens/create", id=token.id, name=name, sha256=digest_of(secret), may_write=write, worlds=named,
                rate=rate, created_us=now_us, expires_us=expires_us,
            )
        )  # fmt: skip
        if not row["is_new"]:
            raise BadInput(f'There is a token named "{name}". Choose another name, or revoke that one first.')
        return token, secret

    def all(self) -> list[Token]:
        return [_token(row) for row in self._database.run("tokens/list")]

    def find(self, digest: str) -> Token | None:
        return next(map(_token, self._database.run("tokens/find", sha256=digest)), None)

    def revoke(self, name: str) -> None:
        """Once this returns, no process accepts the token or sends anything more on a stream that it opened."""
        [row] = self._database.write(lambda transaction: transaction.run("tokens/revoke", name=name))
        if not row["revoked"]:
            raise NotFound.among("token", name, (each.name for each in self.all()))
        time.sleep(LEASE_S)


def digest_of(secret: str) -> str:
    """A secret is 256 random bits, so a fast hash with no salt is as hard to reverse as a slow one."""
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


def _life_us(duration: str) -> int:
    with as_bad_input():
        seconds = parse_duration(duration)
    if not 0 < seconds <= _LONGEST_LIFE_S:
        raise BadInput(f'A token lasts for more than 0 s and at most 100 years, not "{duration}".')
    return round(seconds * US_PER_S)


def _token(row: Row) -> Token:
    id, name, may_write, worlds, rate, created_us, expires_us = row
    named = None if worlds is None else tuple(worlds)
    return Token(id, name, may_write, named, rate, to_datetime(created_us), optional_datetime(expires_us))
