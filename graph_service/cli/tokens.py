"""Commands about who may call the service."""

from typing import TYPE_CHECKING

import click

from graph_service.cli import output
from graph_service.cli.options import json_option

if TYPE_CHECKING:
    from graph_service.tokens import Token, Tokens


@click.group()
def tokens() -> None:
    """Create, list and revoke the tokens that the service needs on any address but loopback."""


@tokens.command()
@click.argument("name")
@click.option("--write/--read", default=False, help="Whether it may also change things. By default it only reads.")
@click.option("--world", "worlds", multiple=True, help="Only this world. May be repeated. By default, every world.")
@click.option("--expires-in", metavar="DURATION", help='Such as "30 days". By default it lasts until it is revoked.')
@click.option("--rate", type=int, help="Requests a second, in place of the service's own limit.")
@json_option
def create(
    name: str, write: bool, worlds: tuple[str, ...], expires_in: str | None, rate: int | None, as_json: bool
) -> None:
    """Make a token and print it. It is shown only this once."""
    token, secret = _tokens().create(name, write=write, worlds=worlds or None, expires_in=expires_in, rate=rate)
    output.note(f'"{name}" may {_access(token)} {_worlds(token)}. Keep the token now: only its hash is stored.')
    output.report(vars(token) | {"token": secret}, secret, as_json)


@tokens.command("list")
@json_option
def list_(as_json: bool) -> None:
    """List the tokens, without their secrets."""
    listed = _tokens().all()
    if as_json:
        return output.print_json([vars(each) | {"expired": each.has_expired} for each in listed])
    rows = ((each.name, _access(each), _worlds(each), each.rate, each.created.date(), _expiry(each)) for each in listed)
    headers = ["name", "may", "worlds", "rate", "created", "expires"]
    return output.print_table(headers, rows, if_empty="No tokens. `groundgraph tokens create NAME` makes one.")


@tokens.command()
@click.argument("name")
@json_option
def revoke(name: str, as_json: bool) -> None:
    """End a token, in every process and on its open subscriptions."""
    _tokens().revoke(name)
    output.report({"revoked": name}, f'Revoked "{name}".', as_json)


def _tokens() -> "Tokens":
    from graph_service.tokens import Tokens
    from graph_service.world import default_database

    return Tokens(default_database())


def _access(token: "Token") -> str:
    return "read and write" if token.may_write else "read"


def _worlds(token: "Token") -> str:
    return "every world" if token.worlds is None else ", ".join(f'"{name}"' for name in token.worlds)


def _expiry(token: "Token") -> str:
    if token.expires is None:
        return "never"
    return token.expires.isoformat(timespec="seconds") + " (expired)" * token.has_expired
