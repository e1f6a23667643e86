"""Turns away requests from other sites' pages, and bodies past the limit."""

import ipaddress
from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from graph_service.api.access import CALLER, OWNER

MAX_BODY_BYTES = 32_000_000
MAX_UPLOAD_BYTES = 256_000_000
A2A_PATH = "/a2a"
"""Its files come inside JSON."""

_TOO_LARGE = (
    f"A request is at most {MAX_BODY_BYTES // 10**6} MB, or {MAX_UPLOAD_BYTES // 10**6} MB if it uploads files. "
    "Send less at a time, or use the command line."
)


class Guard:
    def __init__(self, app: ASGIApp, loopback_only: bool) -> None:
        self._app = app
        self._loopback_only = loopback_only

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self._app(scope, receive, send)
        headers = Headers(scope=scope)
        limit = MAX_UPLOAD_BYTES if _is_form(headers) or scope["path"] == A2A_PATH else MAX_BODY_BYTES
        if refusal := self._refusal(headers, limit):
            return await refusal(scope, receive, send)
        scope[CALLER] = OWNER
        received = 0

        async def receive_within_limit() -> Message:
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            if received > limit:
                raise HTTPException(413, _TOO_LARGE)
            return message

        return await self._app(scope, receive_within_limit, send)

    def _refusal(self, headers: Headers, limit: int) -> PlainTextResponse | None:
        host = headers.get("host", "")
        # A page on another site can point its own name at 127.0.0.1, and then differs only in the Host it sends.
        if self._loopback_only and not _is_loopback(host):
            return PlainTextResponse("This service answers only at localhost.", 403)
        if _is_from_another_site(headers, host):
            return PlainTextResponse("Pages of other sites may not call this service.", 403)
        length = headers.get("content-length", "")
        return PlainTextResponse(_TOO_LARGE, 413) if length.isdecimal() and int(length) > limit else None


def _is_form(headers: Headers) -> bool:
    return headers.get("content-type", "").partition(";")[0].strip().lower() == "multipart/form-data"


def _is_from_another_site(headers: Headers, host: str) -> bool:
    if "origin" in headers:
        return headers["origin"].partition("://")[2] != host
    # Any page may post a form without asking first, so every other sign that a browser gives counts too.
    referrer = headers.get("referer", f"://{host}").partition("://")[2].partition("/")[0]
    return _is_form(headers) and (referrer != host or headers.get("sec-fetch-site") in ("cross-site", "same-site"))


def _is_loopback(host: str) -> bool:
    try:
        name = urlsplit(f"//{host}").hostname or ""
        return name == "localhost" or ipaddress.ip_address(name).is_loopback
    except ValueError:
        return False
