"""Chooses the ports to listen on."""

import os
import socket

from graph_service.database.embedded.home import LOOPBACK, Ports

USUAL_PORTS = Ports(bolt=7687, http=7474)


def free_ports(preferred: Ports) -> Ports:
    spare = any_free_ports()
    return Ports(*(port if _is_free(port) else other for port, other in zip(preferred, spare, strict=True)))


def any_free_ports() -> Ports:
    with socket.create_server((LOOPBACK, 0)) as bolt, socket.create_server((LOOPBACK, 0)) as http:
        return Ports(bolt.getsockname()[1], http.getsockname()[1])


def _is_free(port: int) -> bool:
    # macOS and Windows would let us take loopback from under a server that listens on every address.
    return _can_bind(LOOPBACK, port) and _can_bind("", port)


def _can_bind(host: str, port: int) -> bool:
    with socket.socket() as probe:
        if os.name == "posix":
            # As Neo4j does: connections that linger from the last run do not make the port taken.
            probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        try:
            probe.bind((host, port))
        except OSError:
            return False
    return True
