"""Whether a home's server runs, and where. Every command asks, so what starts a server is imported only to do so."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from graph_service.database.embedded import process
from graph_service.database.embedded.fingerprint import fingerprint
from graph_service.database.embedded.home import LOOPBACK, USERNAME, Home, Launch
from graph_service.errors import Unavailable
from graph_service.settings import Settings


@dataclass(frozen=True)
class Address:
    bolt: str
    browser: str
    username: str
    password_file: Path


class EmbeddedServer:
    def __init__(self, settings: Settings) -> None:
        self._home = Home(settings.home)
        self._cache = settings.cache
        self.password_file = self._home.password_file

    def ensure_running(self) -> Address:
        """Start the server, or restart it if its procedures or settings have changed since it started."""
        try:
            return self._address_of(self._up_to_date() or self._start())
        except OSError as error:
            raise Unavailable(
                f"Neo4j cannot be set up: {error}. GROUNDGRAPH_HOME ({self._home.folder}) and "
                f"GROUNDGRAPH_CACHE ({self._cache}) must be folders that you can write to, with free space."
            ) from error

    def address(self) -> Address | None:
        launch = self._running()
        return self._address_of(launch) if launch else None

    def pid(self) -> int | None:
        launch = self._running()
        return launch.pid if launch else None

    def stop(self) -> Address | None:
        """Stop the server, even one still starting, and give the address it had."""
        from graph_service.database.embedded.locks import exclusively

        if not self._home.neo4j.is_dir():
            return None
        with exclusively(self._home.lock_file, "starting or stopping Neo4j"):
            pid = self.pid() or process.find(self._home)
            if pid is None:
                return None
            if launch := self._home.last_launch():
                # So that a command arriving now waits and starts a new server, instead of using the dying one.
                with suppress(OSError):  # a full disk must not keep it from stopping
                    self._home.record(launch._replace(fingerprint="stopping"))
            process.end(pid, self._home)
            return self._address_of(launch) if launch else None

    def _start(self) -> Launch:
        from graph_service.database.embedded.locks import exclusively
        from graph_service.database.embedded.startup import start

        self._home.create()
        with exclusively(self._home.lock_file, "starting or stopping Neo4j"):
            return self._up_to_date() or start(self._home, self._cache)

    def _running(self) -> Launch | None:
        launch = self._home.last_launch()
        return launch if launch and launch.pid and process.serves(launch.pid, self._home) else None

    def _up_to_date(self) -> Launch | None:
        launch = self._running()
        return launch if launch and launch.fingerprint == fingerprint(self._home) else None

    def _address_of(self, launch: Launch) -> Address:
        bolt, http = launch.ports
        return Address(
            bolt=f"bolt://{LOOPBACK}:{bolt}",
            browser=f"http://{LOOPBACK}:{http}/browser/?dbms=bolt://{USERNAME}@{LOOPBACK}:{bolt}",
            username=USERNAME,
            password_file=self.password_file,
        )
