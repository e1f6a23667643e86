"""The procedures jar, in a server started from a copy of the package that has a procedure for every type."""

import os
import shutil
import subprocess
import sys
import zipfile
from collections.abc import Iterator
from pathlib import Path

import neo4j
import pytest

import graph_service
from graph_service.database import library
from graph_service.database.embedded import EmbeddedServer, build_plugin
from graph_service.resources import CYPHER
from graph_service.settings import Settings

ENSURE_RUNNING = """
from graph_service.database.embedded import EmbeddedServer
from graph_service.settings import Settings
EmbeddedServer(Settings.from_environment()).ensure_running()
"""

TYPES = {
    "text": "STRING",
    "real": "FLOAT",
    "whole": "INTEGER",
    "flag": "BOOLEAN",
    "thing": "ANY",
    "texts": "LIST<STRING>",
    "mapping": "MAP",
    "item": "NODE",
}
LONGER_THAN_A_JAVA_CONSTANT = 70_000

CYPHER_FILES = {
    "procedures/echo": (
        f"// ground.echo({', '.join(f'{name} = null :: {kind}' for name, kind in TYPES.items())})"
        f" :: ({', '.join(f'{name} :: {kind}' for name, kind in TYPES.items())})\n"
        '// Gives back its "arguments" \\ in m².\n'
        f"RETURN {', '.join(f'${name} AS {name}' for name in TYPES)}"
    ),
    "procedures/tense": (
        "// ground.tense(world :: STRING, at = null :: ANY) :: (tense :: STRING, length :: FLOAT)\n"
        "// include tense\n"
        f"WITH tense WHERE $world = 'full' RETURN tense, size('{'é' * LONGER_THAN_A_JAVA_CONSTANT}') AS length"
    ),
    "procedures/half": "// ground.half(real :: FLOAT) :: (half :: FLOAT)\nRETURN $real / 2 AS half",
    "fragments/tense": "WITH 'now' AS tense",
    "fragments/tense.past": "WITH 'past ' + $at AS tense",
    library.WHY_EMPTY: (
        "// include tense\n"
        "WITH tense WHERE $world <> 'empty' RETURN $arguments.world + ' is unknown ' + tense AS problem"
    ),
}


def install(folder: Path) -> Path:
    """The package as a wheel lays it out."""
    source, being_compiled = Path(graph_service.__file__).parent, shutil.ignore_patterns("*.pyc.*")
    package = shutil.copytree(source, folder / "graph_service", ignore=being_compiled, copy_function=shutil.copy)
    shutil.copytree(CYPHER, package / "cypher", dirs_exist_ok=True, copy_function=shutil.copy)
    for name, text in CYPHER_FILES.items():
        (package / "cypher" / f"{name}.cypher").write_text(text, encoding="utf-8")
    return folder


def run_command(installed: Path, settings: Settings) -> subprocess.CompletedProcess[str]:
    variables = {"GROUNDGRAPH_HOME": str(settings.home), "GROUNDGRAPH_CACHE": str(settings.cache)}
    command = [sys.executable, "-c", ENSURE_RUNNING]
    return subprocess.run(command, cwd=installed, env=os.environ | variables, capture_output=True, text=True)


@pytest.fixture(scope="module")
def started(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Settings]:
    settings = Settings(home=tmp_path_factory.mktemp("home"), cache=Settings.from_environment().cache)
    first = run_command(install(tmp_path_factory.mktemp("install")), settings)
    assert first.returncode == 0, first.stderr
    yield settings
    EmbeddedServer(settings).stop()


@pytest.fixture
def driver(started: Settings) -> Iterator[neo4j.Driver]:
    address = EmbeddedServer(started).address()
    with neo4j.GraphDatabase.driver(address.bolt, auth=(address.username, address.password_file.read_text())) as driver:
        yield driver


def rows(driver: neo4j.Driver, text: str) -> list[list[object]]:
    return [list(row.data().values()) for row in driver.execute_query(text).records]


def test_every_procedure_is_listed_as_a_read_with_its_description(driver):
    listed = rows(driver, "SHOW PROCEDURES YIELD name, mode, description WHERE name STARTS WITH 'ground.'")
    for procedure in library.procedures().values():
        assert [f"ground.{procedure.name}", "READ", procedure.description] in listed
    assert ["ground.echo", "READ", 'Gives back its "arguments" \\ in m².'] in listed


def test_the_procedures_about_runs_can_be_called(driver):
    rows(
        driver,
        """CREATE (run:Run {id: 'abcdef', competition: 'c', targets: ['y'], exploit_leaks: false, metric: 'auc',
            split: 'folds'})-[:USED {name: 'train.csv'}]->(data:Dataset {sha256: 'd'}),
          (run)-[:USED]->(:LeakFinding {id: 'f', is_leak: true, kind: 'k', rows: 2, detail: 'Two.', targets: ['y']})
            -[:WAS_DERIVED_FROM]->(data),
          (run)<-[:WAS_STARTED_BY]-(:Attempt)-[:USED]->(:Patch {diff: '+', summary: 's', signature: 'E', worked: true}),
          (run)<-[:WAS_GENERATED_BY]-(:Submission {sha256: '123456', method: 'one', score: 0.5})""",
    )
    assert [row[3] for row in rows(driver, "CALL ground.lineage('123456')")] == [
        "train.csv",
        "Leak: Two.",
        "one: auc 0.5 on folds",
    ]
    assert rows(driver, "CALL ground.leaks()") == [["abcdef", "c", "k", 2, "Two.", True, False]]
    assert rows(driver, "CALL ground.fixes('E')") == [["+", "s", "E", 1, 1, ["abcdef"]]]


def test_every_type_passes_through(driver):
    assert rows(
        driver,
        "CREATE (n {size: 1}) WITH n CALL ground.echo('倉', 1.5, 2, true, [1], ['a'], {b: 3}, n) "
        f"YIELD {', '.join(TYPES)} RETURN {', '.join(TYPES)}",
    ) == [["倉", 1.5, 2, True, [1], ["a"], {"b": 3}, {"size": 1}]]


def test_optional_parameters_default_to_null(driver):
    assert rows(driver, "CALL ground.echo()") == [[None] * len(TYPES)]


def test_an_integer_is_accepted_for_a_float(driver):
    assert repr(rows(driver, "CALL ground.echo('', 3) YIELD real")) == "[[3.0]]"
    assert rows(driver, "CALL ground.half(3)") == [[1.5]]


def test_a_time_chooses_the_text_for_the_past_however_long_it_is(driver):
    assert rows(driver, "CALL ground.tense('full')") == [["now", LONGER_THAN_A_JAVA_CONSTANT]]
    assert rows(driver, "CALL ground.tense('full', 5)") == [["past 5", LONGER_THAN_A_JAVA_CONSTANT]]


def test_no_rows_and_no_problem_is_an_empty_result(driver):
    assert rows(driver, "CALL ground.tense('empty')") == []


@pytest.mark.parametrize(
    ("arguments", "message"), [("'100%s %'", "100%s % is unknown now"), ("'dock', 5", "dock is unknown past 5")]
)
def test_the_reason_for_no_rows_is_the_whole_error_message(driver, arguments, message):
    with pytest.raises(neo4j.exceptions.ClientError) as error:
        rows(driver, f"CALL ground.tense({arguments})")
    assert error.value.message == message


def test_the_same_release_at_another_path_leaves_the_server_running(started, tmp_path):
    pid = EmbeddedServer(started).pid()
    assert run_command(install(tmp_path), started).stderr == ""
    assert EmbeddedServer(started).pid() == pid


def test_procedures_that_cannot_be_built_leave_the_server_running(started, tmp_path):
    pid = EmbeddedServer(started).pid()
    (install(tmp_path) / "graph_service/cypher/procedures/odd.cypher").write_text("// ground.odd(a :: X) :: (b :: X)")
    assert "has the type X" in run_command(tmp_path, started).stderr
    assert EmbeddedServer(started).pid() == pid


def test_an_upgrade_restarts_the_server_at_the_same_address_with_its_data(started, driver, tmp_path):
    address = EmbeddedServer(started).address()
    rows(driver, "CREATE (:Tense {name: 'stored'})")
    (install(tmp_path) / "graph_service/cypher/fragments/tense.cypher").write_text(
        "MATCH (stored:Tense) WITH stored.name AS tense"
    )

    assert "Restarting Neo4j" in run_command(tmp_path, started).stderr

    assert EmbeddedServer(started).address() == address
    assert rows(driver, "CALL ground.tense('full') YIELD tense") == [["stored"]]


def test_the_jar_for_another_server_holds_our_queries_and_nothing_of_neo4j(tmp_path):
    settings = Settings(home=tmp_path / "home", cache=Settings.from_environment().cache)
    build_plugin(settings, tmp_path / "plugins/ground.jar")
    with zipfile.ZipFile(tmp_path / "plugins/ground.jar") as jar:
        assert jar.read("groundgraph/now/procedures/count.cypher").decode() == library.query_text("procedures/count")
        assert "groundgraph/Procedures.class" in jar.namelist()
        assert {name.split("/")[0] for name in jar.namelist()} == {"groundgraph"}
    assert not settings.home.exists()
