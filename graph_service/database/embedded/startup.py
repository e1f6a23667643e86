"""Brings a home's server up from whatever state it is in. The caller holds the home's lock."""

import os
import subprocess
import sys
import threading
from contextlib import suppress
from pathlib import Path

from graph_service.database.embedded import plugin, process
from graph_service.database.embedded.configuration import Configuration
from graph_service.database.embedded.distribution import class_path
from graph_service.database.embedded.fingerprint import fingerprint
from graph_service.database.embedded.home import Home, Launch
from graph_service.database.embedded.java import find_jdk
from graph_service.database.embedded.password import ensure_password
from graph_service.database.embedded.ports import USUAL_PORTS, any_free_ports, free_ports
from graph_service.database.embedded.readiness import PortTaken, await_answer
from graph_service.progress import announce

if sys.platform == "win32":
    _OWN_HIDDEN_CONSOLE = subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP
else:
    _OWN_HIDDEN_CONSOLE = 0


def start(home: Home, cache: Path) -> Launch:
    wanted = fingerprint(home)
    last = home.last_launch()
    running = process.find(home)
    if running and last and last.pid is None and last.fingerprint == wanted:
        announce("Waiting for Neo4j, which an interrupted command started...")
        with suppress(PortTaken):
            await_answer(home, last.ports, lambda: process.serves(running, home))
            return _recorded(home, last._replace(pid=running))

    # What can fail without a server comes first, so that a failure leaves the old one running.
    configuration = Configuration.of(home)
    plugin.build(cache)
    announce("Restarting Neo4j with changed procedures or settings..." if running else "Starting Neo4j...")
    if running:
        process.end(running, home)
    plugin.install(cache, home.plugin)
    ensure_password(home, find_jdk(cache), class_path(cache))
    try:
        return _launch(home, cache, configuration, Launch(free_ports(last.ports if last else USUAL_PORTS), wanted))
    except PortTaken:
        return _launch(home, cache, configuration, Launch(any_free_ports(), wanted))


def _launch(home: Home, cache: Path, configuration: Configuration, launch: Launch) -> Launch:
    jdk = find_jdk(cache)
    home.configuration.write_text(configuration.text(launch.ports), encoding="utf-8")
    home.record(launch)
    # Procedures are found in the plugins folder, but the class that serves the guide only on the class path.
    options = [*configuration.java_options, "-cp", f"{class_path(cache)}{os.pathsep}{home.plugin}"]
    with home.log.open("wb") as log:
        server = subprocess.Popen(
            [jdk.program("java"), *options, *process.server_arguments(home)],
            cwd=home.neo4j,
            env=jdk.environment(),
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            start_new_session=True,
            creationflags=_OWN_HIDDEN_CONSOLE,
        )
    # Should the server end before this process does, it must not linger as a zombie.
    reaper = threading.Thread(target=server.wait, name="neo4j-reaper", daemon=True)
    reaper.start()
    await_answer(home, launch.ports, reaper.is_alive)
    return _recorded(home, launch._replace(pid=server.pid))


def _recorded(home: Home, launch: Launch) -> Launch:
    home.record(launch)
    return launch
