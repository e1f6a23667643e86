"""Waits for a starting server to answer, and says why when it does not."""

import re
import time
from collections.abc import Callable

import neo4j
from neo4j.exceptions import AuthError, DriverError, Neo4jError

from graph_service.database.embedded.home import LOOPBACK, USERNAME, Home, Ports
from graph_service.database.embedded.password import password_remedy
from graph_service.errors import Unavailable

_RECOVERY_PATIENCE_S = 600
_FIRST_QUERY_PATIENCE_S = 20
_EXCEPTION_MESSAGE = re.compile(
    r"^(?:Caused by: |Exception in thread \S+ |.* ERROR )(.+(?:\n[a-z]+ .+)*)", re.MULTILINE
)


class PortTaken(Unavailable):
    """Something took a port between our choosing it and Neo4j's binding it."""


def await_answer(home: Home, ports: Ports, is_alive: Callable[[], bool]) -> None:
    # Until the log says so, whatever listens on the port may be a stranger, who must not get the password.
    deadline = time.monotonic() + _RECOVERY_PATIENCE_S
    while not re.search(r"INFO +Started\.$", _log(home), re.MULTILINE):
        if not is_alive():
            raise _failure(home)
        if time.monotonic() > deadline:
            raise Unavailable(f"Neo4j has not started after {_RECOVERY_PATIENCE_S} s. See {home.log}, and try again.")
        time.sleep(0.05)
    _await_query(home, ports)


def _await_query(home: Home, ports: Ports) -> None:
    deadline = time.monotonic() + _FIRST_QUERY_PATIENCE_S
    password = home.password_file.read_text(encoding="utf-8").strip()
    with neo4j.GraphDatabase.driver(f"bolt://{LOOPBACK}:{ports.bolt}", auth=(USERNAME, password)) as driver:
        while True:
            try:
                with driver.session(database="neo4j") as session:
                    session.run("RETURN 1").consume()
                return
            except AuthError as error:
                raise Unavailable(f"Neo4j refuses the stored password. {password_remedy(home)}") from error
            except (DriverError, Neo4jError) as error:
                if time.monotonic() > deadline:
                    raise Unavailable(
                        f"Neo4j started but its database did not: {error}\n"
                        f"The cause is in {home.log.with_name('debug.log')}. Mend it, then run `groundgraph stop`."
                    ) from error
                time.sleep(0.2)


def _failure(home: Home) -> Unavailable:
    log = _log(home)
    kind = PortTaken if re.search(r"BindException|already in use", log) else Unavailable
    suspect = f"Check {home.overrides}. " if home.overrides.exists() else ""
    return kind(f"Neo4j did not start: {_cause(log)}\n{suspect}The whole log is {home.log}.")


def _cause(log: str) -> str:
    """The root of the last Java stack trace, or else the log's last words."""
    causes = _EXCEPTION_MESSAGE.findall(log)
    return str(causes[-1]) if causes else " ".join(log.splitlines()[-3:]) or "it ended without a word."


def _log(home: Home) -> str:
    return home.log.read_text(encoding="utf-8", errors="replace")
