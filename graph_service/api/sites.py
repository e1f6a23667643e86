"""Tells a request that is meant for this service from one that a page of another site has caused."""

import ipaddress
import re
from collections.abc import Sequence
from functools import lru_cache
from urllib.parse import urlsplit

from starlette.datastructures import Headers

from graph_service.errors import BadInput

_HOST = re.compile(r"([\w.-]+|\[[0-9a-f:.]+\])(:\d{1,5})?")
_OF_A_PROXY = frozenset((b"forwarded", b"x-forwarded-for", b"x-forwarded-host", b"x-real-ip"))


def checked_host(host: str) -> str:
    if not _HOST.fullmatch(host.lower()):
        raise BadInput(f'An allowed host is a name with an optional port, such as graph.example.com, not "{host}".')
    return host.lower()


def is_own_host(host: str, allowed: Sequence[str]) -> bool:
    """A page of another site can point its own name at this address, and then differs only in the Host it sends."""
    name = _name_of(host)
    return _is_loopback(name) or (bool(name) and name in map(_name_of, allowed))


def is_through_a_proxy(headers: Headers) -> bool:
    return any(name in _OF_A_PROXY for name, _ in headers.raw)


def is_form(headers: Headers) -> bool:
    return headers.get("content-type", "").partition(";")[0].strip().lower() == "multipart/form-data"


def is_from_another_site(headers: Headers, allowed: Sequence[str], *, may_be_linked: bool) -> bool:
    """A proxy may replace Host, so pages at the allowed hosts are our own too."""
    own = (headers.get("host", "").lower(), *allowed)
    if (origin := headers.get("origin")) is not None:
        return _site_of(origin) not in own
    # A link, an image or a script sends no Origin, and its address can hold a query that spends on models.
    return not may_be_linked and (
        ("referer" in headers and _site_of(headers["referer"]) not in own)
        or headers.get("sec-fetch-site") in ("cross-site", "same-site")
    )


def _site_of(url: str) -> str | None:
    return url.partition("://")[2].partition("/")[0].lower() or None


@lru_cache(maxsize=64)
def _name_of(host: str) -> str:
    try:
        return urlsplit(f"//{host}").hostname or ""
    except ValueError:
        return ""


@lru_cache(maxsize=64)
def _is_loopback(name: str) -> bool:
    try:
        return name == "localhost" or ipaddress.ip_address(name).is_loopback
    except ValueError:
        return False
