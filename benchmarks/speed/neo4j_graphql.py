"""Installs and runs the GraphQL peer, `neo4j_graphql.mjs`. It needs Node.js 20 or later."""

import os
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

_SERVER = Path(__file__).with_suffix(".mjs")
_PACKAGES = ("@neo4j/graphql@7", "graphql@16", "neo4j-driver@5", "graphql-yoga@5", "@envelop/graphql-jit@9")


@contextmanager
def serving(cache: Path, login: tuple[str, str, str], processes: int) -> Iterator[tuple[str, int]]:
    """Its address and process id."""
    folder = cache / "neo4j-graphql"
    if not (folder / _SERVER.name).exists():
        folder.mkdir(parents=True, exist_ok=True)
        quietly = ("--no-audit", "--no-fund", "--loglevel=error", "--ignore-scripts")
        subprocess.run(["npm", "install", "--prefix", folder, *quietly, *_PACKAGES], check=True, stdout=2)
    command = ["node", shutil.copy(_SERVER, folder), str(processes)]
    environment = os.environ | dict(zip(("NEO4J_URI", "NEO4J_USERNAME", "NEO4J_PASSWORD"), login, strict=True))
    with subprocess.Popen(command, env=environment | {"NODE_ENV": "production"}, stdout=subprocess.PIPE) as process:
        try:
            yield f"http://127.0.0.1:{int(process.stdout.readline())}/", process.pid
        finally:
            process.terminate()
