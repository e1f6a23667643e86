"""Fetches the jars of Neo4j and Browser with Maven, which brings the user's mirrors, proxies and credentials."""

import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path
from xml.etree import ElementTree

from graph_service.database.embedded.cache import cached_folder
from graph_service.database.embedded.java import find_jdk, find_maven
from graph_service.database.embedded.trust import trust_store_options
from graph_service.errors import Unavailable
from graph_service.progress import announce, progress_bar

_POM = Path(__file__).with_name("pom.xml")
_COPY_DEPENDENCIES = "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy-dependencies"

NEO4J_VERSION, BROWSER_VERSION = (tag.text for tag in ElementTree.parse(_POM).findall(".//{*}dependency/{*}version"))


def jar_folder(cache: Path) -> Path:
    return cache / f"neo4j-{NEO4J_VERSION}-browser-{BROWSER_VERSION}"


def class_path(cache: Path) -> Path:
    return cached_folder(jar_folder(cache), lambda draft: _download(cache, draft), "fetching Neo4j") / "*"


def _download(cache: Path, destination: Path) -> None:
    jdk = find_jdk(cache)
    command: list[str | Path] = [
        find_maven(cache, jdk),
        "--batch-mode",
        "--strict-checksums",
        "--update-snapshots",  # or Maven remembers a failed download for a day
        _COPY_DEPENDENCIES,
        "-DincludeScope=runtime",
        f"-DoutputDirectory={destination}",
    ]
    announce(f"Fetching Neo4j {NEO4J_VERSION} and Neo4j Browser (130 MB), once, into {cache}...")
    with tempfile.TemporaryDirectory(dir=destination.parent) as project:
        shutil.copy(_POM, project)
        trust = trust_store_options(jdk, Path(project)) if jdk.fetched else ""
        environment = jdk.environment() | {"MAVEN_OPTS": f"{trust} {os.environ.get('MAVEN_OPTS', '')}"}
        _run_maven(command, project, environment)


def _run_maven(command: list[str | Path], project: str, environment: dict[str, str]) -> None:
    output = []
    with (
        subprocess.Popen(
            command,
            cwd=project,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            errors="replace",
        ) as maven,
        progress_bar("Fetching Neo4j", unit="files") as progress,
    ):
        for line in maven.stdout or ():
            output.append(line)
            if "Downloaded from" in line:
                progress.update()
    if maven.returncode != 0:
        first_error = re.search(r"^\[ERROR\] (.+)", "".join(output), re.MULTILINE)
        raise Unavailable(
            f"Maven could not fetch Neo4j: {first_error[1] if first_error else ''.join(output[-5:]).strip()}\n"
            "Check the network and try again. Set a mirror or proxy in ~/.m2/settings.xml, "
            "or set NEO4J_URI to use a server that you already have."
        )
