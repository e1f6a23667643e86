"""Checks of Neo4j. They connect by themselves, since opening a store would migrate it."""

import re
from collections.abc import Iterator

import neo4j
from neo4j import exceptions as neo4j_errors

from graph_service import __version__
from graph_service.database import library, migrations
from graph_service.database.connection import Transaction
from graph_service.database.embedded import EmbeddedServer
from graph_service.database.embedded.home import Home
from graph_service.doctor import models
from graph_service.doctor.finding import Finding
from graph_service.reasoning.tiers import models_set
from graph_service.reasoning.watch.canaries import read_lineups
from graph_service.settings import Settings

OLDEST_NEO4J = (5, 26)
_PATIENCE_S = 10


def neo4j_server(settings: Settings, *, call_models: bool = False) -> Iterator[Finding]:
    """With the canaries, which only the store names."""
    if settings.neo4j_uri:
        uri = settings.neo4j_uri
        auth = (settings.neo4j_username, settings.neo4j_password) if settings.neo4j_password else None
        if_refused, if_silent = "Check NEO4J_USERNAME and NEO4J_PASSWORD.", "Start it, or correct NEO4J_URI."
    elif address := EmbeddedServer(settings).address():
        uri, auth = address.bolt, (address.username, address.password_file.read_text(encoding="utf-8").strip())
        if_refused = f"Put its password back into {address.password_file}."
        if_silent = f"Read {Home(settings.home).log}, then run `groundgraph stop` and `groundgraph start`."
    else:
        detail = "The embedded Neo4j is not running, so its store was not looked at."
        yield Finding("server", "missing", detail, "`groundgraph start`, or any command that needs it, starts it.")
        return
    try:
        yield from _connected(uri, auth, settings, call_models)
    except (neo4j_errors.ConfigurationError, ValueError) as error:
        remedy = "NEO4J_URI looks like bolt://host:7687 or neo4j+s://host, with the login in its own settings."
        yield Finding("server", "broken", f"{uri} cannot be used: {error}", remedy)
    except neo4j_errors.AuthError:
        yield Finding("server", "broken", f"Neo4j at {uri} refused the login.", if_refused)
    except neo4j_errors.DriverError as error:
        detail = f"Neo4j at {uri} cannot be reached: {str(error).splitlines()[0]}"
        yield Finding("server", "broken", detail, if_silent)
    except neo4j_errors.Neo4jError as error:
        remedy = "Check NEO4J_DATABASE, and that this user may read that database."
        yield Finding("store", "broken", f"It cannot be read: {error.message}", remedy)


def _connected(uri: str, auth: tuple[str, str] | None, settings: Settings, call_models: bool) -> Iterator[Finding]:
    with neo4j.GraphDatabase.driver(
        uri,
        auth=auth,
        connection_timeout=_PATIENCE_S,
        connection_acquisition_timeout=_PATIENCE_S,
        notifications_min_severity="OFF",
        telemetry_disabled=True,
    ) as driver:
        server = judge_server(driver.get_server_info().agent, uri)
        yield server
        if server.status != "ok":
            return
        with driver.session(database=settings.neo4j_database, default_access_mode=neo4j.READ_ACCESS) as session:
            store = session.run(neo4j.Query(library.query_text("reads/store_format"), timeout=60)).single()
            yield judge_store(*store) if store else Finding("store", "ok", "It is new. The first command sets it up.")
            if store and store["format"] == migrations.newest_format() and (named := models_set(settings)):
                lineups = session.execute_read(lambda transaction: read_lineups(Transaction(transaction), named))
                yield from models.canaries(lineups.values(), call=call_models)


def judge_server(agent: str, uri: str) -> Finding:
    if tuple(map(int, re.findall(r"\d+", agent.partition("/")[2])[:2])) >= OLDEST_NEO4J:
        return Finding("server", "ok", f"{agent} answers at {uri}.")
    remedy = "Upgrade it to {}.{} or later, or unset NEO4J_URI to use the embedded one.".format(*OLDEST_NEO4J)
    return Finding("server", "broken", f"{agent} at {uri} is too old.", remedy)


def judge_store(stored_format: int, release: str) -> Finding:
    ours, detail = migrations.newest_format(), f"It has format {stored_format}, written by Groundgraph {release}."
    if stored_format > ours:
        return Finding("store", "broken", detail, f"Upgrade Groundgraph: {__version__} reads formats up to {ours}.")
    if stored_format < ours:
        return Finding("store", "ok", f"{detail} The next command brings it up to format {ours}.")
    return Finding("store", "ok", detail)
