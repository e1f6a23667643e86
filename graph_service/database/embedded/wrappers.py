"""Writes what goes into the procedures jar: a Java wrapper for each header, and the query texts."""

import json
from pathlib import Path

from graph_service.database import library
from graph_service.database.library import Field, Procedure

_JAVA_TYPES = {
    "STRING": "String",
    "FLOAT": "Double",
    "INTEGER": "Long",
    "BOOLEAN": "Boolean",
    "ANY": "Object",
    "MAP": "Map<String, Object>",
    "NODE": "Node",
    "PATH": "Path",
}

# Neo4j reads a STRING's null default as the text "null", and refuses the others', so an optional one is declared ANY.
_NO_NULL_DEFAULT = {"STRING", "FLOAT", "INTEGER", "BOOLEAN", "NODE"}

_CLASS = """\
package groundgraph;

import java.util.*;
import java.util.stream.Stream;
import org.neo4j.graphdb.Node;
import org.neo4j.graphdb.Path;
import org.neo4j.graphdb.Transaction;
import org.neo4j.procedure.*;

@SuppressWarnings("unchecked")
public class Procedures {{
    @Context
    public Transaction transaction;
{wrappers}}}
"""

_WRAPPER = """
    public record {name}Row({columns}) {{}}

    @Procedure(name = "ground.{name}", mode = Mode.READ)
    @Description({description})
    public Stream<{name}Row> {name}Rows({parameters}) {{
        var arguments = new HashMap<String, Object>();
        {arguments}
        return Queries.rows(transaction, "{query_name}", arguments).map(row -> new {name}Row({values}));
    }}
"""


def java_sources() -> dict[str, str]:
    return {
        "Procedures.java": _CLASS.format(wrappers="".join(map(_wrapper, library.procedures().values()))),
        **{name: Path(__file__).with_name(name).read_text(encoding="utf-8") for name in ("Queries.java", "Guide.java")},
    }


def query_resources() -> dict[str, str]:
    """By path in the jar. They are not string constants, which Java limits to 64 kB."""
    names = [library.WHY_EMPTY, *(procedure.query_name for procedure in library.procedures().values())]
    return {
        f"groundgraph/{tense}/{name}.cypher": library.query_text(name, past=tense == "past")
        for name in names
        for tense in ("now", "past")
    }


def _wrapper(procedure: Procedure) -> str:
    return _WRAPPER.format(
        name=procedure.name,
        query_name=procedure.query_name,
        description=json.dumps(procedure.description),
        parameters=", ".join(map(_parameter, procedure.parameters)),
        arguments=" ".join(map(_argument, procedure.parameters)),
        columns=", ".join(f"{_java_type(column.type)} {column.name}" for column in procedure.columns),
        values=", ".join(map(_value, procedure.columns)),
    )


def _parameter(field: Field) -> str:
    default = ', defaultValue = "null"' if field.optional else ""
    declared = "ANY" if field.optional and field.type in _NO_NULL_DEFAULT else field.type
    return f'@Name(value = "{field.name}"{default}) {_java_type(declared)} _{field.name}'


def _argument(field: Field) -> str:
    value = f"Queries.asFloat(_{field.name})" if field.type == "FLOAT" else f"_{field.name}"
    return f'arguments.put("{field.name}", {value});'


def _value(column: Field) -> str:
    cell = f'row.get("{column.name}")'
    return f"Queries.asFloat({cell})" if column.type == "FLOAT" else f"({_java_type(column.type)}) {cell}"


def _java_type(cypher_type: str) -> str:
    if cypher_type.startswith("LIST<"):
        return f"List<{_java_type(cypher_type.removeprefix('LIST<').removesuffix('>'))}>"
    if cypher_type not in _JAVA_TYPES:
        raise ValueError(f"A procedure's header has the type {cypher_type}. Use a LIST or {', '.join(_JAVA_TYPES)}.")
    return _JAVA_TYPES[cypher_type]
