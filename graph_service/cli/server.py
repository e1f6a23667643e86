"""Commands about the database and the service."""

from contextlib import nullcontext
from dataclasses import asdict
from pathlib import Path
from typing import Any

import click
import orjson

from graph_service.cli import output
from graph_service.cli.options import FILE, import_the_driver, json_option
from graph_service.database.embedded import Address, EmbeddedServer, build_plugin
from graph_service.errors import BadInput
from graph_service.settings import Settings


@click.command()
@json_option
def start(as_json: bool) -> None:
    """Start the embedded Neo4j. Any command that needs it does this too."""
    _report(_started(Settings.from_environment()), as_json)


@click.command()
@json_option
def status(as_json: bool) -> None:
    """Say where Neo4j and its Browser are. A server that was stopped stays stopped."""
    settings = Settings.from_environment()
    server = EmbeddedServer(settings)
    is_first_command = not server.password_file.exists()
    _report(
        _started(settings) if settings.neo4j_uri or is_first_command else _status(server, server.address()), as_json
    )


@click.command()
@json_option
def stop(as_json: bool) -> None:
    """Stop the embedded Neo4j. The data stays, and a server at NEO4J_URI is left alone."""
    server = EmbeddedServer(Settings.from_environment())
    address = server.stop()
    message = "Stopped." if address else "The embedded Neo4j was not running."
    output.report(_status(server, address) | {"running": False}, message, as_json)


@click.command()
@click.argument("query")
@click.option("--param", "parameters", multiple=True, metavar="NAME=VALUE", help="A parameter: JSON, or else text.")
@click.option("--world", help="Sets the parameter $world.")
@click.option("--write", is_flag=True, help="Allow a query that writes.")
@json_option
def cypher(query: str, parameters: tuple[str, ...], world: str | None, write: bool, as_json: bool) -> None:
    """Run a Cypher query."""
    import_the_driver()
    from graph_service.database.connection import Database
    from graph_service.database.plain_values import plain

    values = {"world": world or "default"} | dict(map(_parameter, parameters))
    with Database() as database:
        rows = [plain(dict(row)) for row in database.run_own_cypher(query, values, may_write=write)]
    if as_json:
        output.print_json(rows)
    else:
        output.print_table(list(rows[0]) if rows else [], (list(row.values()) for row in rows), if_empty="No rows.")


@click.command()
@click.option("--host", default="127.0.0.1", show_default=True)
@click.option("--port", type=click.IntRange(0, 65535), default=8000, show_default=True)
@click.option("--alerts", type=FILE, help="Also announce events to the channels in this file, as `watch` does.")
@click.option("--allow-writes", is_flag=True, help="Also offer the MCP tools that record observations and actions.")
@click.option("--require-token", is_flag=True, help="Ask for a token on loopback too, as on any other address.")
@click.option(
    "--allowed-host",
    "allowed_hosts",
    multiple=True,
    metavar="NAME[:PORT]",
    help="Answer to this name, as behind a proxy, and ask for tokens. May be repeated.",
)
@click.option("--rate", type=click.IntRange(1), default=10_000, show_default=True, help="Requests a second a caller.")
@click.option("--worker/--no-worker", default=True, help="Also run jobs, A2A tasks among them.")
@json_option
def serve(
    host: str, port: int, alerts: Path | None, allow_writes: bool, worker: bool, as_json: bool, **access: Any
) -> None:
    """Serve the viewer at /, GraphQL and GraphiQL at /graphql, MCP at /mcp, A2A at /a2a, and /health."""
    from graph_service.alerts.channels import read_channels
    from graph_service.alerts.watching import watching
    from graph_service.api.app import serve as serve_forever
    from graph_service.api.guard import Policy
    from graph_service.jobs.own_worker import own_worker
    from graph_service.world import default_database

    def announce(url: str) -> None:
        where = {"viewer": f"{url}/", "graphql": f"{url}/graphql", "mcp": f"{url}/mcp", "a2a": url}
        output.report(where, f"The viewer is at {url}/ with GraphQL at /graphql, MCP at /mcp and A2A at /a2a", as_json)

    policy = Policy(**access)
    channels = read_channels(alerts, "default") if alerts else []
    with watching(default_database(), channels), own_worker(default_database().settings) if worker else nullcontext():
        serve_forever(default_database(), host, port, announce, allow_writes=allow_writes, policy=policy)


@click.command()
@click.option("--world", help="The world of a tool call that names none.")
@click.option("--allow-writes", is_flag=True, help="Also offer the tools that record observations and actions.")
def mcp(world: str | None, allow_writes: bool) -> None:
    """Serve the MCP tools on standard input and output."""
    from graph_service.api.mcp.server import create_server
    from graph_service.world import default_database

    create_server(default_database, world=world, allow_writes=allow_writes).run("stdio")


@click.command()
def schema() -> None:
    """Print the GraphQL schema."""
    from graph_service.api.schema import schema as graphql_schema

    click.echo(graphql_schema.as_str())


@click.command()
@click.argument("file", type=FILE)
def plugin(file: Path) -> None:
    """Write the jar that gives another Neo4j server the ground.* procedures."""
    build_plugin(Settings.from_environment(), file)
    output.say(f"Wrote {file}. Put it in the server's plugins folder and restart the server.")


def _started(settings: Settings) -> dict[str, Any]:
    import_the_driver()
    from graph_service.database.connection import Database

    Database(settings).close()
    if settings.neo4j_uri:
        where = {"bolt": settings.neo4j_uri, "browser": None, "username": settings.neo4j_username}
        return where | {"password_file": None, "running": True, "pid": None}
    server = EmbeddedServer(settings)
    return _status(server, server.address())


def _status(server: EmbeddedServer, address: Address | None) -> dict[str, Any]:
    stopped = {"bolt": None, "browser": None, "username": "neo4j", "password_file": server.password_file}
    return (asdict(address) if address else stopped) | {"running": address is not None, "pid": server.pid()}


def _report(state: dict[str, Any], as_json: bool) -> None:
    if as_json:
        output.print_json(state)
    elif state["running"]:
        for name in ("bolt", "browser", "username", "password_file", "pid"):
            if state[name]:
                output.say(f"{name.replace('_', ' '):<15}{state[name]}")
    else:
        output.say("The embedded Neo4j is stopped. `groundgraph start`, or any command that needs it, starts it.")


def _parameter(text: str) -> tuple[str, Any]:
    name, equals, value = text.partition("=")
    if not equals:
        raise BadInput(f'--param takes NAME=VALUE, not "{text}".')
    try:
        return name, orjson.loads(value)
    except orjson.JSONDecodeError:
        return name, value
