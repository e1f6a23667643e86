"""What every request passes first: where it comes from, its token, its rate and its size."""

from dataclasses import dataclass, replace
from ipaddress import ip_address

from starlette.datastructures import Headers, QueryParams
from starlette.exceptions import HTTPException
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from graph_service.api import sites
from graph_service.api.access import CALLER, Caller
from graph_service.api.admission import USUAL_RATE, Admission, Pass, Refusal
from graph_service.api.health import PROBE_PATHS
from graph_service.api.sockets import GuardedSocket
from graph_service.database.connection import Database
from graph_service.errors import Forbidden

MAX_BODY_BYTES = 32_000_000
MAX_UPLOAD_BYTES = 256_000_000
A2A_PATH = "/a2a"
"""Its files come inside JSON."""

_HOLDING_NO_DATA = frozenset((*PROBE_PATHS, "/", "/.well-known/agent-card.json"))
_CHECKING_EACH_CALL = frozenset(("/graphql", "/mcp", A2A_PATH))
_READING = ("GET", "HEAD")
_HEADERS_OF = {
    401: {"WWW-Authenticate": 'Bearer realm="groundgraph"'},
    429: {"Retry-After": "1"},
    503: {"Retry-After": "1"},
}
_TOO_LARGE = (
    f"A request is at most {MAX_BODY_BYTES // 10**6} MB, or {MAX_UPLOAD_BYTES // 10**6} MB if it uploads files. "
    "Send less at a time, or use the command line."
)


@dataclass(frozen=True)
class Policy:
    require_token: bool = False
    allowed_hosts: tuple[str, ...] = ()
    """Besides loopback. With none, any name will do where a token is needed."""
    rate: int = USUAL_RATE
    """Requests a second, for each caller."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "allowed_hosts", tuple(map(sites.checked_host, self.allowed_hosts)))

    def on(self, address: str) -> "Policy":
        """As it holds for a service that listens there."""
        return self if ip_address(address).is_loopback else replace(self, require_token=True)

    @property
    def needs_token(self) -> bool:
        return self.require_token or bool(self.allowed_hosts)


USUAL_POLICY = Policy()


class Guard:
    def __init__(self, app: ASGIApp, database: Database, policy: Policy) -> None:
        self._app, self._needs_token, self._hosts = app, policy.needs_token, policy.allowed_hosts
        self._admission = Admission(database, needs_token=policy.needs_token, rate=policy.rate)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self._app(scope, receive, send)
        headers, address = Headers(scope=scope), (scope.get("client") or [""])[0]
        limit = MAX_UPLOAD_BYTES if scope["path"] == A2A_PATH or sites.is_form(headers) else MAX_BODY_BYTES
        try:
            is_open = scope["type"] == "http" and _is_open_to_all(scope)
            self._check_site(scope["path"], headers, may_be_linked=is_open)
            if scope["type"] == "websocket":
                if scope["path"] != "/graphql":
                    raise Refusal(404, "The only WebSocket is at /graphql.")
                return await GuardedSocket(self._admission, scope, receive, send).serve(self._app, address)
            if not is_open:
                admitted = await self._admission.admit(headers.get("authorization", ""), address)
                self._admission.count(admitted)
                _check_route(scope, admitted.caller)
                scope[CALLER] = admitted.caller
                send = self._while_admitted(admitted, send) if admitted.digest else send
            if (length := headers.get("content-length", "")).isdecimal() and int(length) > limit:
                raise Refusal(413, _TOO_LARGE)
        except Refusal as refusal:
            response = PlainTextResponse(str(refusal), refusal.status, _HEADERS_OF.get(refusal.status))
            return await response(scope, receive, send)
        return await self._app(scope, _within(limit, receive), send)

    def _check_site(self, path: str, headers: Headers, *, may_be_linked: bool) -> None:
        if not self._needs_token:
            if not sites.is_own_host(headers.get("host", ""), ()) or sites.is_through_a_proxy(headers):
                remedy = "Behind a proxy, serve with --allowed-host NAME, so that it asks for tokens."
                raise Refusal(403, f"This service answers only at localhost. {remedy}")
        # A supervisor's probe comes by whatever address the process has.
        elif self._hosts and path not in PROBE_PATHS and not sites.is_own_host(headers.get("host", ""), self._hosts):
            raise Refusal(403, "This service does not answer to that name. Add it with --allowed-host.")
        if sites.is_from_another_site(headers, self._hosts, may_be_linked=may_be_linked):
            raise Refusal(403, "Pages of other sites may not call this service.")

    def _while_admitted(self, admitted: Pass, send: Send) -> Send:
        """Ends a streamed response where its token ends. The application then finds that the caller has gone."""
        is_over = False

        async def checked_send(message: Message) -> None:
            nonlocal is_over
            if is_over:
                return
            if message.get("more_body"):
                try:
                    await self._admission.confirm(admitted)
                except Refusal:
                    is_over, message = True, {"type": "http.response.body"}
            await send(message)

        return checked_send


def _is_open_to_all(scope: Scope) -> bool:
    """Probes, the agent card, and the pages in which a token is entered: the viewer's files, and GraphiQL."""
    if scope["method"] not in _READING:
        return False
    if (path := scope["path"]) == "/graphql":
        return "query" not in QueryParams(scope["query_string"])
    return path in _HOLDING_NO_DATA or path.startswith("/viewer/")


def _check_route(scope: Scope, caller: Caller) -> None:
    """So that a new route is closed until it is listed above."""
    if scope["path"] not in _CHECKING_EACH_CALL:
        try:
            caller.require_every_world("This address")
            if scope["method"] not in _READING:
                caller.require_write()
        except Forbidden as error:
            raise Refusal(403, str(error)) from error


def _within(limit: int, receive: Receive) -> Receive:
    received = 0

    async def receive_within_limit() -> Message:
        nonlocal received
        message = await receive()
        received += len(message.get("body", b""))
        if received > limit:
            raise HTTPException(413, _TOO_LARGE)
        return message

    return receive_within_limit
