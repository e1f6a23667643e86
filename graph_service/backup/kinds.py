"""The nodes and edges that a world is made of. Nothing else is written to a backup, or read from one."""

from typing import NamedTuple

_LEAST_INTEGER = -(2**63)


class Paging(NamedTuple):
    key: str
    """Follows `world` in the index that `reads/backup_page.cypher` reads."""
    first: str | int
    size: int = 2000


# In this order, few edges come before the node that they lead to.
INDEXED = {
    "Session": Paging("number", _LEAST_INTEGER),
    "Label": Paging("name", ""),
    "Alias": Paging("id", ""),
    "Zone": Paging("name", ""),
    "Rule": Paging("name", ""),
    "Entity": Paging("id", ""),
    "State": Paging("id", ""),
    "Frame": Paging("time_us", _LEAST_INTEGER, 500),
    "Moment": Paging("time_us", _LEAST_INTEGER),
    "Look": Paging("until_us", _LEAST_INTEGER),
    "Action": Paging("time_us", _LEAST_INTEGER),
    "Correction": Paging("number", _LEAST_INTEGER),
    "Measure": Paging("id", ""),
    "Outcome": Paging("subject", ""),
    "Episode": Paging("number", _LEAST_INTEGER),
    "Event": Paging("number", _LEAST_INTEGER),
    "Answer": Paging("id", "", 200),
}
PARTS = {
    "Session": ("HAS",),
    "Vocabulary": ("SPEAKS",),
    "Channel": ("TELLS",),
    "Track": ("OF",),
    "Step": ("TOOK",),
    "Clause": ("ALL_OF",),
    "Test": ("ANY_OF", "WHERE"),
}
"""Deleting a world finds these from the node that they hang off, by one of those edges."""
ALSO = {"Incident": "Episode"}
"""A node with the first label has the second too, and the file names only the first."""
NODES = frozenset({"World", *INDEXED, *PARTS, *ALSO})

EDGES_READ_AT_END = ("HAS", "SPEAKS", "TELLS", "SAW", "DID", "LOOKED")
"""One node may start millions of these, which would not fit in its page."""
EDGES_READ_AT_START = ("OF", "NEAR", "ON", "INSIDE", "HANDLED", "BY", "CORRECTS",
 "IN", "ALL_OF", "ANY_OF", "WHERE", "ABOUT", "BREAKS", "INVOLVES", "USED", "TOOK")  # fmt: skip
EDGES = frozenset({*EDGES_READ_AT_END, *EDGES_READ_AT_START})


def paging_of(label: str) -> Paging | None:
    """None for a node that is not found by an index."""
    return INDEXED.get(ALSO.get(label, label))
