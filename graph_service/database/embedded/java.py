"""Finds a JDK and Maven, on the machine if it has recent ones, and runs their programs."""

import os
import re
import shutil
import subprocess
import sys
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from graph_service.database.embedded.conda_forge import installed_package
from graph_service.errors import Unavailable

OLDEST_JAVA = 17
_OLDEST_MAVEN = (3, 6, 3)
FETCHED_JDK, FETCHED_MAVEN = ("openjdk", "21"), ("maven", "3.9")


@dataclass(frozen=True)
class Jdk:
    home: Path
    fetched: bool = False

    def program(self, name: str) -> Path:
        return self.home / "bin" / (f"{name}.exe" if os.name == "nt" else name)

    def environment(self) -> dict[str, str]:
        # Under the C locale, which cron and containers give, Java cannot open a path that is not ASCII.
        locale = {"LC_ALL": "C.UTF-8"} if sys.platform == "linux" else {}
        return {**os.environ, **locale, "JAVA_HOME": str(self.home)}

    def run(self, name: str, *arguments: str | Path, folder: Path, failure: str, **variables: str) -> None:
        finished = _run([self.program(name), *arguments], self.environment() | variables, folder)
        if finished.returncode != 0:
            raise Unavailable(f"{failure}\n{finished.stdout.strip()}")


@cache
def find_jdk(cache_folder: Path) -> Jdk:
    if jdk := machine_jdk():
        return jdk
    prefix = installed_package(cache_folder, *FETCHED_JDK)
    return Jdk(prefix / ("Library/lib/jvm" if os.name == "nt" else "lib/jvm"), fetched=True)


def machine_jdk() -> Jdk | None:
    named = [Jdk(Path(home)).program("java")] if (home := os.environ.get("JAVA_HOME")) else []
    for java in filter(None, [*named, shutil.which("java")]):
        # Asked, not worked out from the path, since `java` is often a shim.
        report = _report([java, "-XshowSettings:properties", "-version"], dict(os.environ))
        properties = dict(re.findall(r"^\s+(java\.home|java\.specification\.version) = (.+)$", report, re.MULTILINE))
        major_version = int(properties.get("java.specification.version", "0").split(".")[0])
        if major_version >= OLDEST_JAVA and (jdk := Jdk(Path(properties["java.home"]))).program("javac").exists():
            return jdk
    return None


def machine_maven(jdk: Jdk) -> Path | None:
    if maven := shutil.which("mvn"):
        version = re.search(r"Apache Maven (\d+)\.(\d+)\.(\d+)", _report([maven, "-B", "-v"], jdk.environment()))
        if version and tuple(map(int, version.groups())) >= _OLDEST_MAVEN:
            return Path(maven)
    return None


def find_maven(cache_folder: Path, jdk: Jdk) -> Path:
    if maven := machine_maven(jdk):
        return maven
    prefix = installed_package(cache_folder, *FETCHED_MAVEN)
    return next(prefix.rglob("bin/m2.conf")).with_name("mvn.cmd" if os.name == "nt" else "mvn")


def _report(command: list[str | Path], environment: dict[str, str]) -> str:
    try:
        return _run(command, environment).stdout
    except OSError:
        return ""


def _run(
    command: list[str | Path], environment: dict[str, str], folder: Path | None = None
) -> subprocess.CompletedProcess[str]:
    return subprocess.run(
        command,
        cwd=folder,
        env=environment,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        errors="replace",
    )
