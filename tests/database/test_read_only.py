import pytest

from graph_service.errors import BadInput

_NO_FILE = "LOAD CSV FROM 'file:///no-such-file.csv' AS row"


@pytest.mark.parametrize(
    ("query", "why"),
    [
        ("CREATE (:Stray {world: $world})", "no writing"),
        ("MATCH (n:World {name: $world}) CALL (n) { SET n.stray = 1 } RETURN 1", "no writing"),
        ("SHOW USERS", "no administration"),
        ("CALL dbms.components()", "no administration"),
        ("SHOW SETTINGS", "needs ShowSettings"),
        ("TERMINATE TRANSACTIONS 'no-such-transaction'", "needs TerminateTransactions"),
        (f"{_NO_FILE} RETURN row", "needs LoadCSV"),
        (_NO_FILE.replace("LOAD ", "load/* a comment */") + " RETURN row", "needs LoadCSV"),
        (f"RETURN [n IN [] | COLLECT {{ {_NO_FILE} RETURN row }}] AS rows", "inside an expression"),
        ("RETURN [n IN [1] | COLLECT { CALL db.ping() YIELD success RETURN 1 }] AS pings", "an expression|may not be"),
        ("CALL `db`.`ping`()", "db.ping may not be called"),
        ("CALL () { RETURN 1 AS one } IN TRANSACTIONS RETURN one", "needs TransactionApply"),
        ("RETURN 1; RETURN 2", "exactly one statement"),
    ],
)
def test_what_is_more_than_reading_is_refused_from_its_plan(database, world, query, why):
    with pytest.raises(BadInput, match=why):
        database.read_untrusted(query, {"world": world.name})


def test_reads_give_plain_values_and_may_use_listed_procedures_and_built_in_functions(database, world):
    world.observe([{"id": "a", "label": "box", "x": 3, "y": 4}])
    query = """CALL db.labels() YIELD label WHERE label = 'Entity'
        MATCH (e:Entity {world: $world}) WHERE NOT EXISTS { (e)-[:INSIDE]->() }
        RETURN e.id AS id, point.distance(point({x: 0, y: 0}), point({x: e.position.x, y: e.position.y})) AS far"""
    assert database.read_untrusted(query, {"world": world.name}).rows == [{"id": "a", "far": 5.0}]


@pytest.mark.parametrize(("rows", "truncated"), [(3, False), (4, True), (10**9, True)])
def test_rows_past_the_limit_are_never_made_and_it_says_so(database, rows, truncated):
    found = database.read_untrusted("UNWIND range(1, $rows) AS n RETURN n", {"rows": rows}, limit=3)
    assert (found.rows, found.truncated) == ([{"n": 1}, {"n": 2}, {"n": 3}], truncated)


def test_a_slow_query_is_stopped(database):
    with pytest.raises(BadInput, match=r"more than 0\.1 s"):
        database.read_untrusted(
            "UNWIND range(1, 99999) AS a UNWIND range(1, 9999) AS b RETURN sum(a % b)", {}, seconds=0.1
        )


def test_a_large_result_is_refused(database):
    with pytest.raises(BadInput, match="over 32 MB"):
        database.read_untrusted("UNWIND range(1, 33) AS n RETURN $text", {"text": "x" * 10**6})
