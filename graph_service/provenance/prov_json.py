"""A run as PROV-JSON (https://www.w3.org/submissions/prov-json/)."""

from collections import defaultdict
from itertools import count
from typing import Any
from urllib.parse import quote

from neo4j.time import DateTime

from graph_service.database.connection import Database

_SECTIONS = {"Run": "activity", "Attempt": "activity", "ModelCall": "activity", "Library": "agent"}
_PROV_TYPES = {"Library": ["prov:SoftwareAgent"], "Script": ["prov:Plan"]}
_TIMES = {"started": "prov:startTime", "ended": "prov:endTime"}
_LEFT_OUT = ("id", "ends_by", "progress")
_RELATIONS = {
    "USED": ("used", "activity", "entity"),
    "WAS_GENERATED_BY": ("wasGeneratedBy", "entity", "activity"),
    "WAS_STARTED_BY": ("wasStartedBy", "activity", "starter"),
    "WAS_INFORMED_BY": ("wasInformedBy", "informed", "informant"),
    "WAS_DERIVED_FROM": ("wasDerivedFrom", "generatedEntity", "usedEntity"),
    "WAS_REVISION_OF": ("wasDerivedFrom", "generatedEntity", "usedEntity"),
    "WAS_INFLUENCED_BY": ("wasInfluencedBy", "influencee", "influencer"),
    "WAS_ASSOCIATED_WITH": ("wasAssociatedWith", "activity", "agent"),
}


def prov_document(database: Database, run: str) -> dict[str, Any]:
    document: dict[str, dict[str, Any]] = defaultdict(dict, prefix={"gg": "urn:groundgraph:"})
    numbers = count(1)
    for kind, id, properties, edges in database.run("runs/graph", run=run):
        name, types = _name(kind, id), [f"gg:{kind}", *_PROV_TYPES.get(kind, [])]
        attributes = _attributes(properties) | {"prov:type": list(map(_qualified, types))}
        document[_SECTIONS.get(kind, "entity")][name] = attributes
        for edge in sorted(edges, key=lambda each: (each["type"], each["id"])):
            relation, start, end = _RELATIONS[edge["type"]]
            stated = {f"prov:{start}": name, f"prov:{end}": _name(edge["kind"], edge["id"])}
            if edge["type"] == "WAS_REVISION_OF":
                stated["prov:type"] = _qualified("prov:Revision")
            document[relation][f"_:r{next(numbers)}"] = stated | _attributes(edge["properties"])
    return dict(document)


def _name(kind: str, id: str) -> str:
    return f"gg:{kind.lower()}-{quote(id, safe='')}"


def _qualified(name: str) -> Any:
    return {"$": name, "type": "xsd:QName"}


def _attributes(properties: dict[str, Any]) -> dict[str, Any]:
    stated = {key: value for key, value in sorted(properties.items()) if key not in _LEFT_OUT}
    return {_TIMES.get(key, f"gg:{key}"): _literal(value) for key, value in stated.items() if value not in ([], "")}


def _literal(value: Any) -> Any:
    if isinstance(value, DateTime):
        return value.to_native().isoformat()
    if isinstance(value, list):
        return list(map(_literal, value))
    if isinstance(value, float):
        return {"$": repr(value).replace("nan", "NaN").replace("inf", "INF"), "type": "xsd:double"}
    return value
