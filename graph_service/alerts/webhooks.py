"""Posts an event as JSON, signed by the Standard Webhooks scheme."""

import hmac
import time
from base64 import b64decode, b64encode
from uuid import NAMESPACE_URL, uuid5

import httpx
import orjson

from graph_service import __version__
from graph_service.alerts.logs import Event
from graph_service.errors import BadInput, Unavailable

_TIMEOUT_S = 10
_SHORTEST_KEY_BYTES = 24


class Webhook:
    def __init__(self, url: str, secret: str) -> None:
        self._url, self._key = _url(url), _key(secret)
        self._client = httpx.Client(timeout=_TIMEOUT_S, follow_redirects=False)

    def send(self, world: str | None, event: Event) -> None:
        data = {"world": world, "number": event.number, "summary": event.summary, "detail": event.detail}
        body = orjson.dumps({"type": event.kind, "timestamp": event.time, "data": data})
        # The same on every attempt, and different for a later world of the same name.
        message_id = f"msg_{uuid5(NAMESPACE_URL, repr((world, event.number, event.time.isoformat()))).hex}"
        now = str(int(time.time()))
        signature = hmac.digest(self._key, f"{message_id}.{now}.".encode() + body, "sha256")
        headers = {
            "content-type": "application/json",
            "user-agent": f"groundgraph/{__version__}",
            "webhook-id": message_id,
            "webhook-timestamp": now,
            "webhook-signature": f"v1,{b64encode(signature).decode()}",
        }
        try:
            # Streamed, so that an endless reply is never read.
            with self._client.stream("POST", self._url, content=body, headers=headers) as reply:
                if not reply.is_success:
                    raise Unavailable(f"The endpoint answered {reply.status_code}.")
        except httpx.HTTPError as error:
            raise Unavailable(f"The endpoint did not answer ({type(error).__name__}).") from error


def _url(text: str) -> httpx.URL:
    try:
        url = httpx.URL(text)
    except httpx.InvalidURL:
        url = httpx.URL()
    if url.scheme not in ("http", "https") or not url.host:
        raise BadInput("`webhook` must be an http:// or https:// address.")
    return url


def _key(secret: str) -> bytes:
    try:
        key = b64decode(secret.strip().removeprefix("whsec_"), validate=True)
    except ValueError:
        key = b""
    if len(key) < _SHORTEST_KEY_BYTES:
        raise BadInput(f"The secret must be {_SHORTEST_KEY_BYTES} or more bytes in base64: `openssl rand -base64 32`.")
    return key
