"""What the parts of one run share. Each thing is made when a part first needs it."""

import random
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from uuid import uuid4

import neo4j
import psycopg

from benchmarks.harness import serving
from benchmarks.postgres import own_cluster
from benchmarks.site_data import load_site, site_file
from benchmarks.speed import postgis
from benchmarks.speed.doors import GraphQL
from graph_service import Database, World
from graph_service.database.embedded import EmbeddedServer


@dataclass(frozen=True)
class Options:
    boxes: int
    seed: int
    seconds: float
    minutes: float
    rate: int
    small: int
    only: list[str]


class Bench:
    def __init__(self, options: Options, database: Database, cleanup: ExitStack) -> None:
        self.options = options
        self.database = database
        self.folder = Path(cleanup.enter_context(tempfile.TemporaryDirectory()))
        self._cleanup = cleanup
        self._chance = random.Random(options.seed)

    def some_box(self) -> str:
        return f"b{self._chance.randrange(self.options.boxes)}"

    @cached_property
    def site_file(self) -> Path:
        return site_file(self.database, self.options.boxes, self.options.seed)

    @cached_property
    def site(self) -> World:
        return load_site(self.database, self.options.boxes, self.options.seed)

    @cached_property
    def peer_site(self) -> postgis.Site:
        site = self.empty_peer_site()
        site.load(self.site_file)
        site.tune()
        return site

    def empty_peer_site(self) -> postgis.Site:
        name = f"site_{uuid4().hex}"
        with psycopg.connect(self._postgres, autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        address = psycopg.conninfo.make_conninfo(self._postgres, dbname=name)
        return self._cleanup.enter_context(postgis.Site(address))

    @cached_property
    def _postgres(self) -> str:
        return self._cleanup.enter_context(own_cluster(postgis.SETTINGS))

    @cached_property
    def neo4j_login(self) -> tuple[str, str, str]:
        """Address, user and password."""
        address = EmbeddedServer(self.database.settings).ensure_running()
        return address.bolt, address.username, address.password_file.read_text().strip()

    @cached_property
    def bolt(self) -> neo4j.Session:
        address, *auth = self.neo4j_login
        driver = self._cleanup.enter_context(neo4j.GraphDatabase.driver(address, auth=tuple(auth)))
        return self._cleanup.enter_context(driver.session(database="neo4j"))

    @cached_property
    def graphql(self) -> GraphQL:
        url, pid = self._cleanup.enter_context(serving(self.database))
        return GraphQL(f"{url}graphql", pid)

    @contextmanager
    def scratch_world(self) -> Iterator[World]:
        world = World(f"scratch-{uuid4().hex}", self.database)
        try:
            yield world
        finally:
            if world.exists():
                world.delete()
