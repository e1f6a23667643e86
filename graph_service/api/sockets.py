"""A WebSocket that lasts only while its token does."""

import asyncio
from contextlib import suppress

import orjson
from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from strawberry.subscriptions import GRAPHQL_TRANSPORT_WS_PROTOCOL, GRAPHQL_WS_PROTOCOL

from graph_service.api.access import CALLER
from graph_service.api.admission import Admission, Pass, Refusal
from graph_service.tokens import LEASE_S

MAX_MESSAGE_BYTES = 16_000_000
MAX_SUBSCRIPTIONS = 100
FIRST_MESSAGE_WITHIN_S = 10

_PROTOCOLS = (GRAPHQL_TRANSPORT_WS_PROTOCOL, GRAPHQL_WS_PROTOCOL)
_LONGEST_REASON = 123
_LONGEST_FIRST_MESSAGE = 100_000


class GuardedSocket:
    """A browser cannot put a header on one, so the token may also come in the payload of `connection_init`."""

    def __init__(self, admission: Admission, scope: Scope, receive: Receive, send: Send) -> None:
        self._admission, self._scope, self._receive, self._send = admission, scope, receive, send
        self._admitted: Pass
        self._already_read: list[Message] = []
        self._closed_with: int | None = None

    async def serve(self, app: ASGIApp, address: str) -> None:
        connect = await self._receive()
        protocol = next((each for each in self._scope["subprotocols"] if each in _PROTOCOLS), None)
        await self._send({"type": "websocket.accept", "subprotocol": protocol})
        try:
            if protocol is None:
                raise Refusal(406, f"Ask for the subprotocol {' or '.join(_PROTOCOLS)}.")
            first = await self._first_message()
            if first["type"] == "websocket.disconnect":
                return
            authorization = Headers(scope=self._scope).get("authorization") or _authorization_in(first)
            self._admitted = await self._admission.admit(authorization, address)
            self._admission.count(self._admitted)
        except Refusal as refusal:
            await self._close(refusal)
            return
        self._already_read = [connect, first]
        self._scope[CALLER] = self._admitted.caller
        watching = asyncio.create_task(self._watch())
        try:
            await app(self._scope, self._checked_receive, self._checked_send)
        finally:
            watching.cancel()

    async def _first_message(self) -> Message:
        try:
            return await asyncio.wait_for(self._receive(), FIRST_MESSAGE_WITHIN_S)
        except TimeoutError:
            raise Refusal(408, f"Send connection_init within {FIRST_MESSAGE_WITHIN_S} s.") from None

    async def _checked_receive(self) -> Message:
        if self._already_read:
            return self._already_read.pop(0)
        message = await self._receive()
        if message["type"] == "websocket.receive" and not await self._goes_on(is_a_request=True):
            return {"type": "websocket.disconnect", "code": self._closed_with}
        return message

    async def _checked_send(self, message: Message) -> None:
        if message["type"] != "websocket.accept" and await self._goes_on():
            if message["type"] == "websocket.close":
                self._closed_with = message.get("code", 1000)
            await self._send(message)

    async def _watch(self) -> None:
        while self._admitted.digest and await self._goes_on():
            await asyncio.sleep(LEASE_S)

    async def _goes_on(self, *, is_a_request: bool = False) -> bool:
        try:
            await self._admission.confirm(self._admitted)
            if is_a_request:
                self._admission.count(self._admitted)
        except Refusal as refusal:
            await self._close(refusal)
        return self._closed_with is None

    async def _close(self, refusal: Refusal) -> None:
        if self._closed_with is None:
            self._closed_with = 4000 + refusal.status
            reason = str(refusal)[:_LONGEST_REASON]
            with suppress(OSError):
                await self._send({"type": "websocket.close", "code": self._closed_with, "reason": reason})


def _authorization_in(message: Message) -> str:
    with suppress(orjson.JSONDecodeError):
        match orjson.loads((message.get("text") or "")[:_LONGEST_FIRST_MESSAGE]):
            case {"payload": {"Authorization": str(stated)} | {"authorization": str(stated)}}:
                return stated
    return ""
