import asyncio
import socket
import socketserver
import threading
from contextlib import suppress
from dataclasses import replace
from urllib.parse import urlsplit

import httpx
from starlette.applications import Starlette

from graph_service import Database
from graph_service.api import health
from graph_service.database.embedded import EmbeddedServer
from tests.telemetry.collector import serving


class Relay(socketserver.ThreadingTCPServer):
    """Stands before Neo4j, and holds every byte back while it is not `flowing`."""

    daemon_threads = True

    def __init__(self, target):
        super().__init__(("127.0.0.1", 0), None)
        self.target, self.flowing = target, threading.Event()
        self.flowing.set()

    def finish_request(self, near, _):
        with socket.create_connection(self.target) as far:
            threading.Thread(target=self.pump, args=(far, near), daemon=True).start()
            self.pump(near, far)

    def pump(self, source, sink):
        with suppress(OSError):
            while (data := source.recv(65536)) and self.flowing.wait():
                sink.sendall(data)


def test_while_neo4j_hangs_the_service_is_live_but_not_ready_and_then_recovers(settings, database, monkeypatch):
    own = None if settings.neo4j_uri else EmbeddedServer(settings).address()
    server = urlsplit(own.bolt if own else settings.neo4j_uri)
    password = own.password_file.read_text().strip() if own else settings.neo4j_password

    async def ask(app, relay):
        async with httpx.AsyncClient(transport=httpx.ASGITransport(app), base_url="http://localhost") as client:
            relay.flowing.clear()
            monkeypatch.setattr(health, "PATIENCE_S", 0.1)
            hung = await asyncio.gather(*map(client.get, ["/live", "/health", *["/ready"] * 20]))
            assert [reply.status_code for reply in hung] == [200, *[503] * 21]
            assert sum(thread.name == "probe" for thread in threading.enumerate()) == 1
            relay.flowing.set()
            monkeypatch.setattr(health, "PATIENCE_S", 120)
            assert (await client.get("/ready")).json() == {"status": "ok"}

    with serving(Relay((server.hostname, server.port))) as relay:
        relayed = replace(settings, neo4j_uri=f"bolt://127.0.0.1:{relay.server_address[1]}", neo4j_password=password)
        with Database(relayed) as behind:
            try:
                asyncio.run(ask(Starlette(routes=health.routes(behind)), relay))
            finally:
                relay.flowing.set()
