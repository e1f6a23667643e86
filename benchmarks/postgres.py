"""A PostgreSQL cluster of one's own, on a free port, that lasts for a block."""

import os
import secrets
import shutil
import socket
import subprocess
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path


def programs() -> Path | None:
    on_path = shutil.which("initdb")
    found = [Path(on_path)] if on_path else sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
    return found[-1].resolve().parent if found else None


@contextmanager
def own_cluster(settings: Mapping[str, object] | None = None) -> Iterator[str]:
    """Gives its URL."""
    installed, password = programs(), secrets.token_hex()
    if installed is None:
        raise SystemExit("This needs PostgreSQL: on Debian, postgresql, and postgresql-15-postgis-3 for PostGIS.")
    # PostgreSQL refuses to run as root.
    user = "postgres" if os.geteuid() == 0 else None
    with tempfile.TemporaryDirectory() as folder:

        def run(program: str, *arguments: str) -> None:
            command = [installed / program, "-D", "data", *arguments]
            subprocess.run(command, cwd=folder, user=user, check=True, stdout=subprocess.DEVNULL)

        (Path(folder) / "password").write_text(password, encoding="utf-8")
        if user:
            shutil.chown(folder, user)
            shutil.chown(Path(folder) / "password", user)
        account = "--username=bench", "--pwfile=password", "--auth=scram-sha-256"
        run("initdb", *account, "--no-locale", "--encoding=UTF8", "--no-sync")
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        stated = {**(settings or {}), "listen_addresses": "127.0.0.1", "port": port, "unix_socket_directories": folder}
        run("pg_ctl", "-l", "log", "-o", " ".join(f"-c {name}={value}" for name, value in stated.items()), "start")
        try:
            yield f"postgresql://bench:{password}@127.0.0.1:{port}/postgres"
        finally:
            run("pg_ctl", "-m", "fast", "stop")
