"""Cypher from a caller who is not trusted: it can only read this graph, for a limited time, rows and size."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import neo4j
import orjson

from graph_service.database import library
from graph_service.database.plain_values import plain
from graph_service.errors import BadInput

MAX_ROWS = 10_000
MAX_SECONDS = 30.0
MAX_QUERY_CHARACTERS = 20_000
MAX_RESULT_BYTES = 32_000_000
ROWS_AT_ONCE = 100

_OF_THE_SCHEMA = (
    "db.labels",
    "db.relationshipTypes",
    "db.propertyKeys",
    "db.schema.visualization",
    "db.schema.nodeTypeProperties",
    "db.schema.relTypeProperties",
)
_OWN_FUNCTIONS = re.compile(r"(date|datetime|localdatetime|localtime|time|duration|point|vector\.similarity)\.\w+")
# Listed, since Neo4j also counts LoadCSV, ShowSettings and TerminateTransactions as reads, and may add others.
_READING_OPERATOR = re.compile(
    r"""(Partitioned)?(
        \w*(Node|Relationship)\w*(Scan|Seek|SeekByRange|Lookup|CountFromCountStore)
        | (Optional|Var|VarLength|BFSPruningVar|PruningVar)?Expand | (Stateful)?ShortestPath | Repeat | NullifyMetadata
        | (Let)?(SelectOr)?(Anti)?(Semi|Conditional|RollUp)?Apply | CartesianProduct | Triadic(Selection|Build|Filter)
        | (Node|Value)(Left|Right)?(Outer)?HashJoin | (Ordered|Eager)?(Aggregation|Distinct|Union)
        | (Partial)?(Sort|Top|Top1|Top1WithTies) | (Exhaustive)?Limit | Skip | Filter | Optional | Anti | Unwind
        | Argument(Tracker)? | Projection | ProjectEndpoints | CacheProperties | RemoteBatchProperties\w* | Eager
        | PreserveOrder | AssertSame(Node|Relationship) | ProcedureCall | ProduceResults | EmptyResult | EmptyRow
    )(\(.*\))?""",
    re.VERBOSE,
)
_DOTTED_CALL = re.compile(r"(?<![\w.])[\w]+(?:\.\w+)+(?=\()")
_HIDDEN_CLAUSE = re.compile(r"ResolvedCall\(|\bLOAD\s+CSV\b|LoadCSV", re.IGNORECASE)


@dataclass(frozen=True)
class Rows:
    rows: list[dict[str, Any]]
    truncated: bool


def listed_procedures() -> list[str]:
    return [*(f"ground.{name}" for name in library.procedures()), *_OF_THE_SCHEMA]


def read(
    session: neo4j.Session, database: str, query: str, parameters: Mapping[str, Any], limit: int, seconds: float
) -> Rows:
    """The plan is judged, not the text, which comments, escapes and quoting can disguise."""
    if not (0 < limit <= MAX_ROWS and 0 < seconds <= MAX_SECONDS and len(query) <= MAX_QUERY_CHARACTERS):
        raise BadInput(
            f"A query is at most {MAX_QUERY_CHARACTERS:,} characters, 1 to {MAX_ROWS:,} rows and {MAX_SECONDS:g} s."
        )
    text = f"CYPHER 5 {query}"
    try:
        explained = session.run(neo4j.Query(f"EXPLAIN {text}", timeout=MAX_SECONDS), dict(parameters)).consume()
        _refuse_unless_reading(explained, database)
        # Closed without a commit, so what is left of the result is discarded.
        transaction = session.begin_transaction(timeout=seconds)
        try:
            return _within_limits(transaction.run(text, dict(parameters)), limit)
        finally:
            transaction.close()
    except neo4j.exceptions.AuthError:
        raise
    except neo4j.exceptions.Neo4jError as error:
        if "TransactionTimedOut" in (error.code or ""):
            raise BadInput(f"The query took more than {seconds:g} s. Narrow it, by world and id if you can.") from error
        if isinstance(error, neo4j.exceptions.ClientError):
            raise BadInput(error.message) from error
        raise
    except (OverflowError, UnicodeEncodeError) as error:
        raise BadInput(f"The query or a parameter cannot be sent to Neo4j: {error}") from error


def _within_limits(result: neo4j.Result, limit: int) -> Rows:
    rows: list[dict[str, Any]] = []
    size = 0
    for record in result:
        if len(rows) == limit:
            return Rows(rows, truncated=True)
        rows.append(plain(dict(record)))
        size += _size_of(rows[-1])
        if size > MAX_RESULT_BYTES:
            raise BadInput(f"The result is over {MAX_RESULT_BYTES // 10**6} MB. Return fewer rows or properties.")
    return Rows(rows, truncated=False)


def _size_of(row: dict[str, Any]) -> int:
    try:
        return len(orjson.dumps(row, default=str))
    except orjson.JSONEncodeError as error:
        raise BadInput(f"A row cannot be given as JSON ({error}).") from error


def _refuse_unless_reading(explained: neo4j.ResultSummary, database: str) -> None:
    if explained.query_type != "r" or explained.plan is None or explained.database != database.lower():
        raise BadInput("Only a query that reads this graph is allowed: no writing, and no administration.")
    for operator, details in _operators(explained.plan):
        name, _, where = operator.partition("@")
        if not _READING_OPERATOR.fullmatch(name) or where not in ("", database.lower()):
            raise BadInput(f"Only a query that reads this graph is allowed, and this one needs {name}.")
        # A subquery inside an expression may have no operators of its own, and shows only in the details.
        if _HIDDEN_CLAUSE.search(details):
            raise BadInput("CALL and LOAD CSV are not allowed inside an expression. Pass such text as a parameter.")
        called = [each for each in _DOTTED_CALL.findall(details.replace("`", "")) if not _OWN_FUNCTIONS.fullmatch(each)]
        called += [details.partition("(")[0]] * (name == "ProcedureCall")
        if unlisted := [each for each in called if each not in listed_procedures()]:
            raise BadInput(f"{unlisted[0]} may not be called. These may: {', '.join(listed_procedures())}.")


def _operators(plan: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
    yield plan["operatorType"], str(plan["args"].get("Details", ""))
    for child in plan.get("children", ()):
        yield from _operators(child)
