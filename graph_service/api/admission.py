"""Turns a token into a `Caller`, for as long as it is good and at no more than its rate."""

import asyncio
import time
from dataclasses import dataclass
from typing import NamedTuple

from token_bucket import Limiter, MemoryStorage

from graph_service.api.access import OWNER, Caller
from graph_service.database.connection import Database
from graph_service.errors import Unavailable
from graph_service.tokens import LEASE_S, PREFIX, Token, Tokens, digest_of

USUAL_RATE = 10_000
BURST_S = 10
WRONG_TOKENS_A_SECOND = 20

NO_TOKEN = (
    "This service needs a token. Send it as `Authorization: Bearer TOKEN`. `groundgraph tokens create NAME` makes one."
)
_BAD_TOKEN = "The token is unknown, revoked or expired. `groundgraph tokens list` shows those that there are."
_ADDRESS_BUCKETS = 4096


class Refusal(Exception):
    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status


@dataclass(frozen=True)
class Pass:
    caller: Caller
    rate: int
    digest: str | None = None
    """Of its token, where it has one."""


class _Lease(NamedTuple):
    token: Token
    admitted: Pass
    until: float


class Admission:
    """Used only on the event loop."""

    def __init__(self, database: Database, *, needs_token: bool, rate: int) -> None:
        self._tokens, self._rate = Tokens(database), rate
        self._without_token = None if needs_token else Pass(OWNER, rate)
        self._leases: dict[str, _Lease] = {}
        self._buckets = MemoryStorage()
        self._barred_until: dict[str, float] = {}

    async def admit(self, authorization: str, address: str) -> Pass:
        """Where none is needed, a token of ours still narrows what is allowed, and any other is ignored."""
        scheme, _, secret = authorization.strip().partition(" ")
        secret = secret.strip() if scheme.lower() == "bearer" else ""
        if not secret.startswith(PREFIX):
            if self._without_token:
                return self._without_token
            raise Refusal(401, _BAD_TOKEN if secret else NO_TOKEN)
        digest = digest_of(secret)
        # Each unknown token costs a query. Addresses share buckets, so that their number is bounded.
        bucket = f"address {hash(address) % _ADDRESS_BUCKETS}"
        if digest not in self._leases and time.monotonic() < self._barred_until.get(bucket, 0):
            raise Refusal(429, "Too many unknown tokens have come from this address. Try again in a second.")
        try:
            return await self._leased(digest)
        except Refusal as refusal:
            if refusal.status == 401 and not self._take(bucket, WRONG_TOKENS_A_SECOND):
                self._barred_until[bucket] = time.monotonic() + 1
            raise

    async def confirm(self, admitted: Pass) -> None:
        if admitted.digest is not None:
            await self._leased(admitted.digest)

    def count(self, admitted: Pass) -> None:
        if not self._take(admitted.caller.id, admitted.rate):
            raise Refusal(429, f"More than {admitted.rate:,} requests a second. Send fewer, with more in each.")

    async def _leased(self, digest: str) -> Pass:
        lease, now = self._leases.get(digest), time.monotonic()
        if lease is None or lease.until <= now:
            try:
                token = await asyncio.to_thread(self._tokens.find, digest)
            except Unavailable as error:
                raise Refusal(503, "The token cannot be checked, since the database cannot be reached.") from error
            if token is None:
                self._leases.pop(digest, None)
                raise Refusal(401, _BAD_TOKEN)
            admitted = Pass(Caller(token.id, token.may_write, token.worlds), token.rate or self._rate, digest)
            # From before the look-up, so that a slow one cannot outlast the wait of a revocation.
            lease = self._leases[digest] = _Lease(token, admitted, now + LEASE_S)
        if lease.token.has_expired:
            raise Refusal(401, _BAD_TOKEN)
        return lease.admitted

    def _take(self, bucket: str, rate: int) -> bool:
        return Limiter(rate, rate * BURST_S, self._buckets).consume(bucket)
