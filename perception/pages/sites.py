"""Which addresses a tab may go to: the site that the user named, and any others that they allow."""

from collections.abc import Sequence
from pathlib import Path
from urllib.parse import urlsplit

from perception.errors import UnreadableInput
from perception.wording import quoted

_PORTS = {"http": 80, "https": 443}


def address_of(stated: str) -> str:
    """An http, https or file URL, from one or from the path of an HTML file."""
    stated = stated.strip()
    if "://" not in stated and stated.lower().endswith((".html", ".htm", ".xhtml")) and Path(stated).is_file():
        return Path(stated).resolve().as_uri()
    if _site(stated) is None:
        raise UnreadableInput(
            f"{quoted(shown(stated))} is not a page's address. Give one that starts with http:// or https://, "
            "or the path of an HTML file."
        )
    return stated


def shown(url: str) -> str:
    """Without what may be secret: the password, the query and the fragment."""
    start, _, rest = url.partition("#")[0].partition("?")[0].rpartition("://")
    host, slash, path = rest.partition("/")
    return f"{start}{'://' * bool(start)}{host.rpartition('@')[2]}{slash}{path}"[:200]


class Sites:
    """A site is a scheme, a host and a port. It includes its https and its www. A file is a site by itself."""

    def __init__(self, urls: Sequence[str]) -> None:
        self._sites = {site for url in urls if (site := _site(address_of(url)))}
        self._sites |= {("https", host, 443) for scheme, host, port in self._sites if (scheme, port) == ("http", 80)}

    def allow(self, url: str) -> bool:
        return _site(url) in self._sites


def _site(url: str) -> tuple[str, str, int] | None:
    from httpx import URL, InvalidURL

    try:
        parts = urlsplit(url)
        if parts.scheme == "file" and parts.netloc in ("", "localhost"):
            return "file", URL(url).path, 0
        if parts.scheme not in _PORTS or not parts.hostname or "\\" in parts.netloc:
            return None
        return parts.scheme, URL(url).raw_host.decode().removeprefix("www."), parts.port or _PORTS[parts.scheme]
    except (ValueError, InvalidURL):
        return None
