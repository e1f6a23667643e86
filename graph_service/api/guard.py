"""Turns away requests from other sites' pages, and bodies past the limit."""

import ipaddress
from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

MAX_BODY_BYTES = 32_000_000

_TOO_LARGE = f"A request is at most {MAX_BODY_BYTES // 10**6} MB. Send fewer rows at a time, or load a file."


class Guard:
    def __init__(self, app: ASGIApp, loopback_only: bool) -> None:
        self._app = app
        self._loopback_only = loopback_only

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self._app(scope, receive, send)
        if refusal := self._refusal(Headers(scope=scope)):
            return await refusal(scope, receive, send)
        received = 0

        async def receive_within_limit() -> Message:
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            if received > MAX_BODY_BYTES:
                raise HTTPException(413, _TOO_LARGE)
            return message

        return await self._app(scope, receive_within_limit, send)

    def _refusal(self, headers: Headers) -> PlainTextResponse | None:
        host = headers.get("host", "")
        # A page on another site can point its own name at 127.0.0.1, and then differs only in the Host it sends.
        if self._loopback_only and not _is_loopback(host):
            return PlainTextResponse("This service answers only at localhost.", 403)
        if "origin" in headers and headers["origin"].partition("://")[2] != host:
            return PlainTextResponse("Pages of other sites may not call this service.", 403)
        length = headers.get("content-length", "")
        return PlainTextResponse(_TOO_LARGE, 413) if length.isdecimal() and int(length) > MAX_BODY_BYTES else None


def _is_loopback(host: str) -> bool:
    try:
        name = urlsplit(f"//{host}").hostname or ""
        return name == "localhost" or ipaddress.ip_address(name).is_loopback
    except ValueError:
        return False
