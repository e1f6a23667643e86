"""Takes secrets out of text: those that this process was given, and whatever has the shape of one."""

import os
import re
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote, unquote

HIDDEN = "[hidden]"

_SHORTEST = 6
"""A shorter value is hidden only by its shape, since it would also match ordinary words."""
_SECRET_VARIABLE = re.compile(r"(?:PASSWORD|PASSWD|SECRET|TOKEN|KEY|CREDENTIALS?|AUTH|HEADERS|DSN)(?:_|$)", re.I)
_PASSWORD_IN_URI = re.compile(r"://[^/:@\s]*:(\S+)@")
_LOGIN_IN_URI = re.compile(r"(://)(?:[^\s/:@]{0,256}:[^\s]{0,512}|[^\s/]{1,512})(?=@)")
_SHAPES = (
    _LOGIN_IN_URI,
    re.compile(r"(\bBearer\s{1,8})(?!TOKEN\b)[\w.~+/=-]{6,}", re.I),
    re.compile(
        r"""((?:password|passwd|secret|token|(?:api|access|private)[_-]?key|authorization|cookie|credentials)"""
        r"""\\?["']?(?:=|\ =\ |:\ ?|(?<=["']),\ (?=b?["'])))"""
        r"""(?!Bearer\ TOKEN\b)(?:b?"[^"\n]*"|b?'[^'\n]*'|(?:(?:Basic|Bearer)\ )?[^\s&,]+)""",
        re.I | re.X,
    ),
    re.compile(r"([?&](?:key|sig|signature|auth)=)[^\s&]+", re.I),
    re.compile(r"()\b(?:gg_|sk-|whsec_|hf_|xox[a-z]-|AIza|eyJ)[\w.+/=-]{16,}"),
)

_known: tuple[str, ...] = ()


def hide(*secrets: str) -> None:
    """From now on, also as a URL or Python's `repr` would spell them."""
    global _known
    spellings = {
        spelling
        for secret in secrets
        if len(secret) >= _SHORTEST
        for spelling in (secret, quote(secret, safe=""), repr(secret)[1:-1])
    }
    # Longest first, since one may hold another.
    _known = tuple(sorted(spellings.union(_known), key=len, reverse=True))


def hide_those_in_the_environment() -> None:
    for name, value in os.environ.items():
        if _SECRET_VARIABLE.search(name):
            hide(value)
        for password in _PASSWORD_IN_URI.findall(value):
            hide(password, unquote(password))


def hide_that_in(file: Path) -> None:
    with suppress(OSError, ValueError):
        hide(file.read_text(encoding="utf-8").strip())


def without_logins(text: str) -> str:
    return _LOGIN_IN_URI.sub(rf"\1{HIDDEN}", text)


def redacted(text: str) -> str:
    for secret in _known:
        text = text.replace(secret, HIDDEN)
    for shape in _SHAPES:
        text = shape.sub(rf"\1{HIDDEN}", text)
    return text
