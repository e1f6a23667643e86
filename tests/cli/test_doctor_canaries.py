from dataclasses import replace
from uuid import uuid4

from graph_service import Database, Models
from graph_service.doctor import stores


def test_a_canary_with_no_key_is_broken(settings, monkeypatch):
    monkeypatch.delenv("COHERE_API_KEY", raising=False)
    named = replace(settings, fast_model=f"openai/{uuid4().hex}")
    with Database(named) as database:
        Models(database).start_canary("fast", "cohere/command-r")
        try:
            *_, canary = stores.neo4j_server(named)
        finally:
            Models(database).stop_canary("fast")
    assert (canary.name, canary.status, "COHERE_API_KEY" in canary.remedy) == ("fast canary", "broken", True)
    assert [each.name for each in stores.neo4j_server(named)] == ["server", "store"]
