import os
import shutil
import subprocess
import sys
import threading
import time
import zipfile
from collections.abc import Iterator
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import psutil
import pytest

from graph_service.database.embedded import build_plugin
from graph_service.database.embedded.distribution import class_path
from graph_service.database.embedded.java import find_jdk, machine_jdk
from graph_service.database.embedded.trust import trust_store_options
from graph_service.errors import Unavailable
from graph_service.settings import Settings

FETCH = """
import pathlib, sys
from graph_service.database.embedded.distribution import class_path
class_path(pathlib.Path(sys.argv[1]))
"""

needs_java_and_maven = pytest.mark.skipif(
    not (machine_jdk() and shutil.which("mvn")), reason="An empty cache would fetch a JDK and Maven again"
)


class HangsUp(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        self.send_response(200)
        self.send_header("Content-Length", "1000")
        self.end_headers()
        self.wfile.write(b"<project>")


@pytest.fixture
def broken_mirror() -> Iterator[str]:
    with ThreadingHTTPServer(("127.0.0.1", 0), HangsUp) as mirror:
        threading.Thread(target=mirror.serve_forever).start()
        yield f"http://127.0.0.1:{mirror.server_port}/"
        mirror.shutdown()


@needs_java_and_maven
def test_a_download_that_was_killed_is_not_used_and_is_made_whole(tmp_path):
    whole = class_path(Settings.from_environment().cache).parent
    with subprocess.Popen([sys.executable, "-c", FETCH, tmp_path]) as fetching:
        while not any(tmp_path.glob("*/*/*.jar")):
            assert fetching.poll() is None
            time.sleep(0.002)
        for process in [fetching, *psutil.Process(fetching.pid).children(recursive=True)]:
            process.kill()
    assert not (tmp_path / whole.name).exists()

    fetched = class_path(tmp_path).parent

    assert [folder for folder in tmp_path.iterdir() if folder.is_dir()] == [fetched]
    assert {jar.name for jar in fetched.iterdir()} == {jar.name for jar in whole.iterdir()}
    assert all(map(zipfile.is_zipfile, fetched.iterdir()))


@needs_java_and_maven
def test_the_users_mirror_is_used_and_named_when_it_hangs_up(tmp_path, monkeypatch, broken_mirror):
    (tmp_path / ".m2").mkdir()
    (tmp_path / ".m2/settings.xml").write_text(
        "<settings><mirrors><mirror>"
        f"<id>company</id><mirrorOf>*</mirrorOf><url>{broken_mirror}</url>"
        "</mirror></mirrors></settings>"
    )
    monkeypatch.setenv("MAVEN_OPTS", f"-Duser.home={tmp_path}")
    settings = Settings(home=tmp_path / "home", cache=tmp_path / "cache")

    with pytest.raises(Unavailable, match=rf"Maven could not fetch Neo4j: .*{broken_mirror}.*\nCheck the network"):
        build_plugin(settings, tmp_path / "groundgraph.jar")
    assert [folder for folder in settings.cache.glob("neo4j*") if folder.is_dir()] == []


@pytest.mark.skipif(os.name != "posix", reason="The stand-in for Java is a shell script")
@pytest.mark.parametrize(
    ("version", "has_compiler", "usable"),
    [("1.8", True, False), ("11", True, False), ("17", False, False), ("17", True, True)],
)
def test_only_a_recent_java_with_a_compiler_is_used(tmp_path, monkeypatch, version, has_compiler, usable):
    java = tmp_path / "bin/java"
    java.parent.mkdir()
    java.write_text(f"#!/bin/sh\necho '  java.home = {tmp_path}'\necho '  java.specification.version = {version}'\n")
    java.chmod(0o700)
    if has_compiler:
        java.with_name("javac").touch()
    monkeypatch.setenv("PATH", str(java.parent))
    monkeypatch.setenv("JAVA_HOME", str(tmp_path / "removed"))
    assert (machine_jdk() is not None) == usable


def test_maven_is_given_the_machines_own_certificate_authority(tmp_path, monkeypatch):
    jdk = find_jdk(Settings.from_environment().cache)

    def keytool(arguments: str) -> str:
        command = [jdk.program("keytool"), "-storepass", "changeit", *arguments.split()]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True).stdout

    keytool("-keystore company -genkeypair -keyalg EC -dname CN=Company -ext bc:c")
    authority = keytool("-keystore company -exportcert -rfc")
    (tmp_path / "company.pem").write_text(authority)
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "company.pem"))

    assert "trustStore=trust-store" in trust_store_options(jdk, tmp_path)
    assert authority in keytool("-keystore trust-store -list -rfc")
