import json
import socket

import pytest

from graph_service.database import library
from graph_service.database.embedded import EmbeddedServer
from graph_service.resources import CYPHER
from tests.scene.rows import box


@pytest.fixture
def external(settings, database, tmp_path):
    """The test server, as someone else's."""
    if settings.neo4j_uri:
        return {
            "GROUNDGRAPH_HOME": str(tmp_path / "unused"),
            "NEO4J_URI": settings.neo4j_uri,
            "NEO4J_USERNAME": "neo4j",
        }
    address = EmbeddedServer(settings).address()
    return {
        "GROUNDGRAPH_HOME": str(tmp_path / "unused"),
        "NEO4J_URI": address.bolt,
        "NEO4J_USERNAME": address.username,
        "NEO4J_PASSWORD": address.password_file.read_text().strip(),
    }


def test_neo4j_uri_is_used_and_no_server_is_started(groundgraph, external, world, table, tmp_path):
    assert groundgraph("load", table([box("a", 0), box("b", 3)]), "--world", world.name, **external).returncode == 0
    done = groundgraph("distance", "a", "b", "--world", world.name, "--json", **external)
    assert json.loads(done.stdout) == {"distance": 2}
    assert json.loads(groundgraph("status", "--json", **external).stdout)["bolt"] == external["NEO4J_URI"]
    assert (world.count(), (tmp_path / "unused").exists()) == (2, False)


def test_no_query_needs_a_plugin():
    names = [f"{path.parent.name}/{path.stem}" for path in CYPHER.glob("*/*.cypher") if path.parent.name != "browser"]
    texts = {name: library.query_text(name, past=True) + library.query_text(name) for name in names}
    assert "procedures/near" in texts
    assert [name for name, text in texts.items() if "CALL ground." in text or "apoc." in text] == []


def test_a_wrong_password_or_address_says_what_to_check(groundgraph, external):
    with socket.socket() as not_listening:
        not_listening.bind(("127.0.0.1", 0))
        for wrong, code, complaint in [
            ({"NEO4J_PASSWORD": "wrong"}, 3, "Check NEO4J_USERNAME and NEO4J_PASSWORD"),
            ({"NEO4J_URI": f"bolt://127.0.0.1:{not_listening.getsockname()[1]}"}, 3, "cannot be reached"),
            ({"NEO4J_URI": "nonsense"}, 2, "must look like bolt://"),
        ]:
            done = groundgraph("worlds", **external | wrong)
            assert (done.returncode, complaint in done.stderr) == (code, True), done.stderr
