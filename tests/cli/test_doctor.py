import json
import socket
from dataclasses import replace

from graph_service.database import migrations
from graph_service.doctor import jobs, models, stores
from graph_service.job_store.connection import Connection
from tests.scripted_model import Say


def checks_of(done):
    return {check["name"]: check for check in json.loads(done.stdout)["checks"]}


def test_on_a_bare_machine_it_names_what_is_missing_and_makes_nothing(groundgraph, tmp_path):
    folders = {"GROUNDGRAPH_HOME": str(tmp_path / "home"), "GROUNDGRAPH_CACHE": str(tmp_path / "cache")}
    done = groundgraph("doctor", "--json", NEO4J_URI="", PATH=str(tmp_path), JAVA_HOME="", **folders)
    checks = checks_of(done)
    for name in ("java", "maven", "chromium", "server", "models"):
        assert (checks[name]["status"], bool(checks[name]["remedy"])) == ("missing", True), name
    assert (done.returncode, list(tmp_path.iterdir())) == (0, [])


def test_what_a_setting_asks_for_in_vain_is_broken(groundgraph, tmp_path):
    (tmp_path / "file").touch()
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        uri, file = f"bolt://127.0.0.1:{deaf.getsockname()[1]}", str(tmp_path / "file")
        done = groundgraph("doctor", "--json", NEO4J_URI=uri, GROUNDGRAPH_HOME=file, GROUNDGRAPH_CHROMIUM=file)
    broken = {name for name, check in checks_of(done).items() if check["status"] == "broken"}
    assert broken >= {"home disk", "server", "chromium"}
    assert (done.returncode, json.loads(done.stdout)["ok"]) == (3, False)


def test_it_reads_the_servers_version_and_the_stores_format(settings, database, monkeypatch):
    assert [(each.name, each.status) for each in stores.neo4j_server(settings)] == [("server", "ok"), ("store", "ok")]
    monkeypatch.setattr(migrations, "newest_format", lambda: 0)
    assert [each.status for each in stores.neo4j_server(settings)] == ["ok", "broken"]
    versions = ("Neo4j/4.4.40", "Neo4j/5.9.0", "Neo4j/5.27-aura", "Neo4j/2026.01.0")
    assert [stores.judge_server(each, "").status for each in versions] == ["broken", "broken", "ok", "ok"]


def test_a_model_is_called_only_when_that_is_asked_for(settings, scripted_model, monkeypatch):
    monkeypatch.delenv("COHERE_API_KEY", raising=False)
    named = replace(settings, fast_model="openai/a", standard_model="cohere/command-r", strong_model="opnai/b")
    ready, keyless, misspelt = models.language_models(named, call=False)
    assert (ready.status, keyless.status, misspelt.status, scripted_model.requests) == ("ok", "broken", "broken", [])
    assert "COHERE_API_KEY" in keyless.remedy

    scripted_model.script += ["OK", Say("Wrong key.", 401)]
    served = replace(settings, fast_model="openai/a", strong_model="openai/b")
    assert [each.status for each in models.language_models(served, call=True)] == ["ok", "broken"]


def test_it_reads_a_job_store_and_neither_makes_nor_mends_one(settings, tmp_path):
    def found(name):
        [finding] = jobs.jobs(replace(settings, jobs_url=f"sqlite:///{tmp_path / name}"))
        return finding

    assert (found("none").status, list(tmp_path.iterdir())) == ("ok", [])
    (tmp_path / "damaged").write_text("not a database" * 100)
    assert found("damaged").status == "broken"
    Connection(f"sqlite:///{tmp_path / 'whole'}").engine.dispose()
    assert "Jobs queued: 0. Workers alive: 0." in found("whole").detail
