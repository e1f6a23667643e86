import json
import subprocess
import sys
from urllib.parse import quote

import pytest
from hypothesis import given
from hypothesis import strategies as st

from graph_service.telemetry import metrics, redaction
from tests.scene.rows import box
from tests.telemetry.collector import Collector, serving

TRACE, CALLER = "4bf92f3577b34da6a3ce929d0e0e4736", "00f067aa0ba902b7"

TALKATIVE = """
import logging, os, sys, threading, warnings
from pathlib import Path
from graph_service.settings import Settings
from graph_service.telemetry import logs

logs.start(Settings.from_environment(), Path(sys.argv[1]))
Path(sys.argv[1]).write_text("made-after-the-start")
password = os.environ["NEO4J_PASSWORD"]
logging.getLogger("library").warning("logging in with %r", password)
logging.getLogger("library").info("a whole prompt")
warnings.warn("made-after-the-start")
print("printed", password[:3], end="", file=sys.stderr)
print(password[3:], file=sys.stderr)
thread = threading.Thread(target=lambda: {}[os.environ["SOME_API_KEY"]])
thread.start()
thread.join()
"""


def test_a_command_is_one_trace_across_its_threads(groundgraph, world, table):
    with serving(Collector()) as collector:
        variables = collector.variables | {"TRACEPARENT": f"00-{TRACE}-{CALLER}-01"}
        done = groundgraph("load", table([box("a", 0), box("b", 2)]), "--world", world.name, **variables)
    assert done.returncode == 0, done.stderr
    assert {span.trace for span in collector.spans} == {TRACE}
    paths = collector.paths(TRACE)
    assert {path[:2] for path in paths} == {(CALLER, "groundgraph load")}
    assert any(path[2:3] == ("transaction",) and path[-1].startswith("writes/") for path in paths)


def test_with_no_setting_a_command_imports_neither_library(groundgraph):
    imported = groundgraph(
        "worlds", PYTHONPROFILEIMPORTTIME="1", OTEL_TRACES_EXPORTER="", OTEL_EXPORTER_OTLP_ENDPOINT=""
    ).stderr
    assert "graph_service.telemetry" in imported
    assert [name for name in ("opentelemetry", "prometheus_client") if name in imported] == []


def test_whatever_is_said_becomes_a_json_line_without_secrets(tmp_path, environment):
    secrets = {"NEO4J_PASSWORD": "qzx\\open-sesame", "SOME_API_KEY": "key-of-no-known-shape"}
    command = [sys.executable, "-c", TALKATIVE, tmp_path / "password"]
    log = subprocess.run(command, env=environment | secrets, capture_output=True, text=True, check=True).stderr
    library, warned, printed, died = map(json.loads, log.splitlines())
    assert (library["level"], library["message"]) == ("warning", "logging in with '[hidden]'")
    assert "UserWarning: [hidden]" in warned["message"]
    assert printed["message"] == "printed [hidden]"
    assert died["exception"].endswith("KeyError: '[hidden]'")


@pytest.mark.parametrize(
    "shape",
    [
        "cannot reach bolt://neo4j:{}@host:7687",
        "rtsp://admin:p@ss/{}@camera/stream",
        "https://{}@host/",
        "GET /events?access_token={}&after=3",
        "Authorization: Bearer {}",
        "authorization: Basic {}",
        "{{'api_key': 'two {}'}}",
        '{{"password":"{}"}}',
        "[(b'x-api-key', b'{}')]",
        "host=db password={} user=me",
        "the token gg_{0}{0} is unknown",
    ],
)
def test_a_secret_that_nobody_named_is_known_by_its_shape(shape):
    assert "Zq81vTk20x" not in redaction.redacted(shape.format("Zq81vTk20x"))


def test_ordinary_words_are_left_alone():
    text = "Send `Authorization: Bearer TOKEN`. Used 300 tokens: see bolt://host:7687, the password in /home/password."
    assert redaction.redacted(text) == text


@given(
    st.text("ab \\/'\"%@.*[\n\0ß", min_size=1).map("é#{}#é#".format),
    st.sampled_from([str, repr, lambda text: quote(text, safe="")]),
)
def test_a_known_secret_is_hidden_however_it_is_spelt(secret, spell):
    redaction.hide(secret)
    assert redaction.redacted(f"it is {spell(secret)}").replace('"', "").replace("'", "") == "it is [hidden]"


def test_counts_pass_from_a_jobs_process_to_its_worker():
    metrics.start()
    metrics.MODEL_TOKENS.add(5, "fast", "of-this-test", "input")
    sent = json.dumps([each for each in metrics.counted() if "of-this-test" in each[1]])
    metrics.add_counted(json.loads(sent))
    assert b'model_tokens_total{direction="input",model="of-this-test",tier="fast"} 10.0' in metrics.exposition()
