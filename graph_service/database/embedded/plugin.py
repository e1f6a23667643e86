"""Compiles the procedures jar, once for each content."""

import hashlib
import json
import shutil
import tempfile
import zipfile
from pathlib import Path

from graph_service.database.embedded import guide, wrappers
from graph_service.database.embedded.cache import cached_folder
from graph_service.database.embedded.distribution import NEO4J_VERSION, class_path
from graph_service.database.embedded.java import OLDEST_JAVA, find_jdk

_JAR = "groundgraph.jar"


def install(cache: Path, destination: Path) -> None:
    jar = build(cache)
    destination.parent.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(jar, destination)


def build(cache: Path) -> Path:
    sources, resources = wrappers.java_sources(), wrappers.query_resources() | guide.jar_resources()
    digest = hashlib.sha256(json.dumps([NEO4J_VERSION, sources, resources]).encode()).hexdigest()[:16]

    def fill(draft: Path) -> None:
        with zipfile.ZipFile(draft / _JAR, "w", zipfile.ZIP_DEFLATED) as jar:
            # Neo4j finds the guide's class by looking for its folder.
            jar.mkdir("groundgraph/web")
            for name, content in (_compiled(sources, cache) | resources).items():
                jar.writestr(name, content)

    return cached_folder(cache / "procedures" / digest, fill, "building the procedures") / _JAR


def _compiled(sources: dict[str, str], cache: Path) -> dict[str, bytes]:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        for name, source in sources.items():
            (folder / name).write_text(source, encoding="utf-8")
        find_jdk(cache).run(
            "javac",
            *("-proc:none", "--release", str(OLDEST_JAVA), "-encoding", "UTF-8", "-d", ".", "-cp", class_path(cache)),
            *sources,
            folder=folder,
            failure=f"The procedures did not compile. If {class_path(cache).parent} is damaged, delete it.",
        )
        return {file.relative_to(folder).as_posix(): file.read_bytes() for file in sorted(folder.rglob("*.class"))}
