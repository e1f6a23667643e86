"""The life of a real server. Starts are slow, so the tests share one home and each takes it as it finds it."""

import json
import os
import shutil
import socket
import stat
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, LiteralString
from urllib.parse import urlsplit

import httpx
import neo4j
import psutil
import pytest

from graph_service.database.embedded import Address, EmbeddedServer, startup
from graph_service.database.embedded.ports import any_free_ports
from graph_service.errors import Unavailable
from graph_service.settings import Settings

ENSURE_RUNNING = """
import sys
from graph_service.database.embedded import EmbeddedServer
from graph_service.settings import Settings
print(EmbeddedServer(Settings.from_environment()).ensure_running().bolt, *sys.modules)
"""


@pytest.fixture(scope="module")
def shared(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Settings]:
    settings = Settings(home=tmp_path_factory.mktemp("homes") / "Zoë's 倉庫", cache=Settings.from_environment().cache)
    yield settings
    EmbeddedServer(settings).stop()


@pytest.fixture
def server(shared: Settings) -> EmbeddedServer:
    return EmbeddedServer(shared)


@pytest.fixture
def unused(shared: Settings, tmp_path: Path) -> Iterator[Settings]:
    settings = replace(shared, home=tmp_path / "home")
    settings.home.mkdir()
    yield settings
    EmbeddedServer(settings).stop()


@pytest.fixture
def bystander() -> Iterator[subprocess.Popen[bytes]]:
    with subprocess.Popen([sys.executable, "-c", "import time; time.sleep(600)"]) as process:
        yield process
        process.kill()


def command(settings: Settings) -> subprocess.Popen[str]:
    variables = {"GROUNDGRAPH_HOME": str(settings.home), "GROUNDGRAPH_CACHE": str(settings.cache), "LC_ALL": "C"}
    return subprocess.Popen(
        [sys.executable, "-c", ENSURE_RUNNING],
        env=os.environ | variables,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    )


def query(address: Address, text: LiteralString) -> list[Any]:
    with neo4j.GraphDatabase.driver(address.bolt, auth=(address.username, address.password_file.read_text())) as driver:
        return [row[0] for row in driver.execute_query(text).records]


def neo4j_pids(settings: Settings) -> list[int]:
    option = f"--home-dir={settings.home / 'neo4j'}"
    return [process.pid for process in psutil.process_iter(["cmdline"]) if option in (process.info["cmdline"] or ())]


def leave_pid_file(settings: Settings, pid: int, bolt: int = 7687) -> None:
    (settings.home / "neo4j").mkdir(exist_ok=True)
    (settings.home / "server.json").write_text(json.dumps({"pid": pid, "bolt": bolt, "http": 7474, "fingerprint": ""}))


def wait_until(happened: Callable[[], object]) -> None:
    deadline = time.monotonic() + 60
    while not happened():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def test_two_first_commands_at_once_share_one_server_that_outlives_them(shared, server):
    commands = [command(shared), command(shared)]
    # This returns only once nothing holds the pipes.
    outputs, messages = zip(*(each.communicate(timeout=600) for each in commands), strict=True)

    assert [each.returncode for each in commands] == [0, 0], messages
    assert [output.split()[0] for output in outputs] == [server.address().bolt] * 2
    assert "".join(messages).count("Starting Neo4j") == 1
    assert neo4j_pids(shared) == [server.pid()]
    assert query(server.address(), "RETURN 1") == [1]


def test_a_command_that_finds_the_server_running_is_silent_and_imports_nothing_slow(shared, server):
    server.ensure_running()
    output, messages = command(shared).communicate()
    assert messages == ""
    assert not {"rattler", "filelock", "tqdm", "neo4j", "ssl"} & set(output.split())


def test_it_listens_on_loopback_only_and_advertises_its_own_port(server):
    address = server.ensure_running()
    listening = [each.laddr for each in psutil.Process(server.pid()).net_connections() if each.status == "LISTEN"]
    assert {(host.removeprefix("::ffff:"), port) for host, port in listening} == {
        ("127.0.0.1", urlsplit(url).port) for url in (address.bolt, address.browser)
    }
    discovery = httpx.get(f"http://{urlsplit(address.browser).netloc}/", trust_env=False).json()
    assert discovery["bolt_direct"] == address.bolt


def test_the_password_is_needed_and_is_in_one_private_file(shared, server):
    address = server.ensure_running()
    password = server.password_file.read_bytes()
    with (
        neo4j.GraphDatabase.driver(address.bolt, auth=("neo4j", "neo4j")) as driver,
        pytest.raises(neo4j.exceptions.AuthError),
    ):
        driver.verify_connectivity()
    assert password.decode() not in " ".join(psutil.Process(server.pid()).cmdline())
    if os.name == "posix":
        files = [file for file in shared.home.rglob("*") if file.is_file()]
        assert [file for file in files if password in file.read_bytes()] == [server.password_file]
        assert stat.S_IMODE(server.password_file.stat().st_mode) == 0o600
        assert stat.S_IMODE(shared.home.stat().st_mode) == 0o700


def test_telemetry_is_off(server):
    switches = "SHOW SETTINGS YIELD name, value WHERE name =~ '.*(telemetry|usage_report.enabled).*' RETURN value"
    assert query(server.ensure_running(), switches) == ["false"] * 3


def test_load_csv_reads_no_file_and_no_url(server, tmp_path):
    address = server.ensure_running()
    (tmp_path / "rows.csv").write_text("secret\n")
    with pytest.raises(neo4j.exceptions.ClientError, match="allow_csv_import_from_file_urls"):
        query(address, f"LOAD CSV FROM '{(tmp_path / 'rows.csv').as_uri()}' AS row RETURN row")
    with pytest.raises(neo4j.exceptions.ClientError, match="cypher_ip_blocklist"):
        query(address, f"LOAD CSV FROM 'http://{urlsplit(address.browser).netloc}/' AS row RETURN row")


def test_a_killed_server_comes_back_on_the_same_ports_with_its_data(server):
    address = server.ensure_running()
    query(address, "CREATE (:Kept {number: 7})")
    killed = psutil.Process(server.pid())
    killed.kill()
    with suppress(psutil.NoSuchProcess):
        wait_until(lambda: killed.num_threads() <= 1)

    assert server.address() is None
    assert server.ensure_running() == address
    assert query(address, "MATCH (kept:Kept) RETURN kept.number") == [7]


def test_a_server_whose_starter_was_killed_is_taken_over(shared, server):
    address = server.ensure_running()
    assert server.stop() == address
    assert (server.address(), server.pid(), server.stop(), neo4j_pids(shared)) == (None, None, None, [])

    with command(shared) as starter:
        wait_until(lambda: neo4j_pids(shared))
        starter.kill()
    orphans = neo4j_pids(shared)

    assert server.address() is None
    assert query(server.ensure_running(), "RETURN 1") == [1]
    assert neo4j_pids(shared) == orphans == [server.pid()]


def test_a_second_home_starts_despite_a_taken_port_and_a_reused_pid(server, unused, bystander):
    first = server.ensure_running()
    second_server = EmbeddedServer(unused)
    (unused.home / "neo4j.conf").write_text("# Ours\nserver.memory.heap.max_size = 300m\ndb.transaction.timeout=7m\n")
    with socket.create_server(("127.0.0.1", 0)) as taken:
        taken_port = taken.getsockname()[1]
        leave_pid_file(unused, bystander.pid, bolt=taken_port)
        second = second_server.ensure_running()

    assert urlsplit(second.bolt).port not in (taken_port, urlsplit(first.bolt).port)
    assert bystander.poll() is None
    assert query(first, "SHOW SETTING 'db.transaction.timeout' YIELD value") == ["0s"]
    assert query(second, "SHOW SETTING 'db.transaction.timeout' YIELD value") == ["7m"]
    assert "-Xmx300m" in psutil.Process(second_server.pid()).cmdline()


def test_a_port_taken_just_after_it_was_chosen_is_given_up(server, monkeypatch):
    server.stop()
    with socket.create_server(("127.0.0.1", 0)) as taken:
        taken_port = taken.getsockname()[1]
        monkeypatch.setattr(startup, "free_ports", lambda _: any_free_ports()._replace(bolt=taken_port))
        address = server.ensure_running()
    assert urlsplit(address.bolt).port != taken_port
    assert query(address, "RETURN 1") == [1]


def test_a_reused_pid_is_never_signalled(unused, bystander):
    leave_pid_file(unused, bystander.pid)
    assert (EmbeddedServer(unused).address(), EmbeddedServer(unused).stop()) == (None, None)
    assert bystander.poll() is None


def test_a_copied_home_does_not_stop_the_server_of_the_original(server, unused):
    address = server.ensure_running()
    leave_pid_file(unused, server.pid())
    assert EmbeddedServer(unused).stop() is None
    assert query(address, "RETURN 1") == [1]


@pytest.mark.skipif(os.name != "posix", reason="Only POSIX has zombies")
def test_a_zombie_is_not_a_running_server(unused):
    lookalike = ["org.neo4j.server.CommunityEntryPoint", f"--home-dir={unused.home / 'neo4j'}"]
    with subprocess.Popen([sys.executable, "-c", "input()", *lookalike], stdin=subprocess.PIPE) as process:
        leave_pid_file(unused, process.pid)
        wait_until(EmbeddedServer(unused).pid)
        process.kill()
        wait_until(lambda: psutil.Process(process.pid).status() == psutil.STATUS_ZOMBIE)
        assert (EmbeddedServer(unused).address(), EmbeddedServer(unused).stop()) == (None, None)


@pytest.mark.parametrize("text", ["", '{"pid": 12', "[]", '{"pid": null}'])
def test_a_damaged_pid_file_means_not_running(unused, text):
    (unused.home / "server.json").write_text(text)
    assert EmbeddedServer(unused).address() is None


def test_asking_about_a_home_that_does_not_exist_creates_nothing(shared, tmp_path):
    server = EmbeddedServer(replace(shared, home=tmp_path / "absent"))
    assert (server.address(), server.pid(), server.stop()) == (None, None, None)
    assert list(tmp_path.iterdir()) == []


def test_a_home_that_is_a_file_is_refused_by_name(shared, tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(Unavailable, match=r"GROUNDGRAPH_HOME \(.*file\)"):
        EmbeddedServer(replace(shared, home=tmp_path / "file")).ensure_running()


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("server.bolt.listen_address=:7687", "sets server.bolt.listen_address, but the embedded server chooses"),
        ("more memory", "line 1: write a setting as NAME=VALUE"),
    ],
)
def test_an_override_that_cannot_be_honoured_is_refused(unused, line, message):
    (unused.home / "neo4j.conf").write_text(line)
    with pytest.raises(Unavailable, match=message):
        EmbeddedServer(unused).ensure_running()


@pytest.mark.parametrize(
    ("line", "cause"),
    [("server.no_such_setting=1", "server.no_such_setting"), ("server.memory.heap.max_size=lots", "-Xmxlots")],
)
def test_a_failure_to_start_gives_the_cause_from_the_log(unused, line, cause):
    (unused.home / "neo4j.conf").write_text(line)
    with pytest.raises(Unavailable, match=rf"Neo4j did not start: .*{cause}.*\nCheck .*neo4j.conf.*console.log"):
        EmbeddedServer(unused).ensure_running()
    assert neo4j_pids(unused) == []


def test_the_remedy_for_a_lost_password_keeps_the_data(shared, server):
    query(server.ensure_running(), "CREATE (:Survivor)")
    server.stop()
    server.password_file.unlink()
    with pytest.raises(Unavailable, match="password is missing") as refusal:
        server.ensure_running()

    for folder in (shared.home / "neo4j/data").glob("*/system"):
        assert str(folder) in str(refusal.value)
        shutil.rmtree(folder)
    assert query(server.ensure_running(), "MATCH (survivor:Survivor) RETURN count(survivor)") == [1]
