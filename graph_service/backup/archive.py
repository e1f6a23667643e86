"""The backup file: gzipped JSON Lines, with a header, pages of nodes and edges, and a line of totals."""

import gzip
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, NamedTuple

import orjson

from graph_service import __version__
from graph_service.backup import kinds
from graph_service.backup.values import from_json, to_json
from graph_service.database.migrations import newest_format
from graph_service.errors import BadInput

FORMAT = "groundgraph-backup"
VERSION = 1
_LONGEST_LINE = 512 * 2**20
_FAST_COMPRESSION = 1


class Page(NamedTuple):
    nodes: list[list[Any]]
    """Number, label and properties."""
    edges: list[list[Any]]
    """The number of its start, type, the number of its end, and properties."""


@dataclass(frozen=True)
class Contents:
    world: str
    nodes: int
    edges: int


def write_archive(path: Path, world: str, pages: Iterable[Page]) -> Contents:
    made = {"release": __version__, "created": datetime.now(UTC).isoformat()}
    header = {"format": FORMAT, "version": VERSION, "store_format": newest_format(), "world": world} | made
    nodes = edges = 0
    with gzip.open(path, "wb", _FAST_COMPRESSION) as file:
        file.write(to_json(header) + b"\n")
        for page in pages:
            file.write(to_json(page._asdict()) + b"\n")
            nodes, edges = nodes + len(page.nodes), edges + len(page.edges)
        file.write(to_json({"totals": {"nodes": nodes, "edges": edges}}) + b"\n")
    return Contents(world, nodes, edges)


def read_world_name(path: Path) -> str:
    with as_damage(path):
        return str(_header(path, next(_lines(path), b""))["world"])


def read_contents(path: Path) -> Contents:
    """Reads to the end, so that a file that was cut short or changed is refused before anything is written."""
    with as_damage(path):
        lines = _lines(path)
        header = _header(path, next(lines, b""))
        last = b"{}"
        for line in lines:
            last = line
        match header, orjson.loads(last):
            case {"world": str(world)}, {"totals": {"nodes": int(nodes), "edges": int(edges)}}:
                return Contents(world, nodes, edges)
        raise ValueError("its end is missing")


def read_pages(path: Path, contents: Contents) -> Iterator[Page]:
    nodes = edges = 0
    with as_damage(path):
        lines = _lines(path)
        next(lines)
        for stated in map(orjson.loads, lines):
            if "totals" not in stated:
                page = _page(stated)
                nodes, edges = nodes + len(page.nodes), edges + len(page.edges)
                yield page
        if (nodes, edges) != (contents.nodes, contents.edges):
            raise ValueError("its pages do not add up to its totals")


@contextmanager
def as_damage(path: Path) -> Iterator[None]:
    try:
        yield
    except (EOFError, zlib.error, gzip.BadGzipFile, ValueError, LookupError, TypeError, AttributeError) as error:
        raise damaged(path, str(error)) from error


def damaged(path: Path, how: str) -> BadInput:
    return BadInput(f"{path}: is damaged, or is not a backup ({how[:200]}). Nothing was restored.")


def _lines(path: Path) -> Iterator[bytes]:
    if not path.is_file():
        raise BadInput(f"{path}: there is no such file.")
    with gzip.open(path, "rb") as file:
        while line := file.readline(_LONGEST_LINE):
            if not line.endswith(b"\n"):
                raise ValueError("a line has no end")
            yield line


def _header(path: Path, line: bytes) -> Any:
    header = orjson.loads(line)
    if header.get("format") != FORMAT:
        raise ValueError("it has no header")
    if header["version"] > VERSION or header["store_format"] > newest_format():
        raise BadInput(
            f"{path}: was written by Groundgraph {header.get('release')}, in a newer format than {__version__} reads. "
            "Upgrade Groundgraph. Nothing was restored."
        )
    return header


def _page(stated: Any) -> Page:
    page = Page(
        [[_number(number), label, from_json(properties)] for number, label, properties in stated["nodes"]],
        [
            [_number(start), kind, _number(end), from_json(properties)]
            for start, kind, end, properties in stated["edges"]
        ],
    )
    if strange := {node[1] for node in page.nodes} - kinds.NODES | {edge[1] for edge in page.edges} - kinds.EDGES:
        raise ValueError(f"a world has no {min(map(repr, strange))}")
    # A node that could not be found again could not be deleted either.
    for _, label, properties in page.nodes:
        paging = kinds.paging_of(label)
        if paging and type(properties.get(paging.key)) is not type(paging.first):
            raise ValueError(f"a {label} has no {paging.key}")
    return page


def _number(stated: object) -> int:
    if type(stated) is not int or not 0 <= stated < 2**63:
        raise ValueError("a node's number is not a whole number")
    return stated
