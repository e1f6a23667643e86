"""Checks of the disk, and of the programs that Groundgraph runs."""

import ctypes
import os
import shutil
import subprocess
from collections.abc import Iterator
from importlib.metadata import distribution
from pathlib import Path

from graph_service.database.embedded import conda_forge, java
from graph_service.database.embedded.distribution import NEO4J_VERSION, jar_folder
from graph_service.doctor.finding import Finding
from graph_service.sandbox.running import NoSandbox, available_isolation
from graph_service.settings import Settings

LEAST_FREE_GB = 0.5
AMPLE_FREE_GB = 2


def disk(settings: Settings) -> Iterator[Finding]:
    yield _folder("home", settings.home, "GROUNDGRAPH_HOME")
    yield _folder("cache", settings.cache, "GROUNDGRAPH_CACHE")


def _folder(name: str, folder: Path, variable: str) -> Finding:
    name, existing = f"{name} disk", next(each for each in (folder, *folder.parents) if os.path.lexists(each))
    if not (existing.is_dir() and os.access(existing, os.W_OK | os.X_OK)):
        detail = f"{existing} is not a folder that you can write to."
        return Finding(name, "broken", detail, f"Change its permissions, or set {variable} to another folder.")
    free_gb = shutil.disk_usage(existing).free / 1e9
    detail = f"{free_gb:.1f} GB are free for {folder}."
    if free_gb >= AMPLE_FREE_GB:
        return Finding(name, "ok", detail)
    remedy = f"Free at least {AMPLE_FREE_GB} GB, or set {variable} to a folder on another disk."
    return Finding(name, "broken" if free_gb < LEAST_FREE_GB else "missing", detail, remedy)


def java_and_maven(settings: Settings) -> Iterator[Finding]:
    if settings.neo4j_uri:
        yield from (Finding(name, "ok", "Not needed, since NEO4J_URI is set.") for name in ("java", "maven"))
        return
    remedy = "`groundgraph start` fetches it from conda-forge. Or install it: apt install "
    jdk = java.machine_jdk()
    if found := jdk.home if jdk else conda_forge.prefix_if_installed(settings.cache, *java.FETCHED_JDK):
        yield Finding("java", "ok", f"The JDK is at {found}.")
    else:
        detail = f"There is no JDK of version {java.OLDEST_JAVA} or later."
        yield Finding("java", "missing", detail, f"{remedy}default-jdk-headless")
    if jar_folder(settings.cache).is_dir():
        yield Finding("maven", "ok", f"Not needed, since Neo4j {NEO4J_VERSION} has been fetched.")
    elif found := (java.machine_maven(jdk) if jdk else None) or conda_forge.prefix_if_installed(
        settings.cache, *java.FETCHED_MAVEN
    ):
        yield Finding("maven", "ok", f"Maven is at {found}. The first start fetches Neo4j with it (130 MB).")
    else:
        yield Finding("maven", "missing", "There is no recent Maven to fetch Neo4j with.", f"{remedy}maven")


def sandbox(settings: Settings) -> Iterator[Finding]:
    try:
        yield Finding("sandbox", "ok", f"Python ran, isolated by {available_isolation()}.")
    except NoSandbox as error:
        yield Finding("sandbox", "missing", "The code agent and `mle run` cannot run.", str(error))


def lightgbm(settings: Settings) -> Iterator[Finding]:
    """Its wheel installs without the OpenMP library that it needs. Importing it would take seconds."""
    [library] = Path(str(distribution("lightgbm").locate_file("lightgbm"))).glob("*/lib_lightgbm.[sd][oyl]*")
    try:
        ctypes.CDLL(str(library))
        yield Finding("lightgbm", "ok", "Its library loads.")
    except OSError as error:
        remedy = "Install OpenMP: apt install libgomp1, or brew install libomp."
        yield Finding("lightgbm", "missing", f"`mle` cannot train trees: {error}", remedy)


def chromium(settings: Settings) -> Iterator[Finding]:
    from perception.pages.tab import BrowserFailed, find_chromium

    remedy = "Install it (apt install chromium), or set GROUNDGRAPH_CHROMIUM to the path of Chromium or Chrome."
    try:
        program = find_chromium(settings.chromium)
        # On Windows that option opens a window.
        asked = (
            None
            if os.name == "nt"
            else subprocess.check_output(
                [program, "--version"],
                stdin=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                errors="replace",
                timeout=60,
            )
        )
        yield Finding("chromium", "ok", f"{(asked or 'It').strip()} is at {program}.")
    except (BrowserFailed, OSError, subprocess.SubprocessError) as error:
        why = "was not found" if isinstance(error, BrowserFailed) else "does not run"
        detail = f"{settings.chromium or 'Chromium'} {why}, so web pages cannot be measured."
        yield Finding("chromium", "broken" if settings.chromium else "missing", detail, remedy)
