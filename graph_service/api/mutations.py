"""What GraphQL can change. No argument is ever taken for a path or a URL."""

from collections.abc import Mapping
from datetime import datetime
from typing import Any

import strawberry
from strawberry.scalars import JSON

from graph_service.api import history, safety
from graph_service.api.queries import world_named
from graph_service.api.uploads import Upload, saved, without_folder
from graph_service.errors import BadInput, as_bad_input
from perception.yaml_file import parse_yaml


@strawberry.type
class Observed:
    observations: int
    entities: int
    ids: list[str | None] = strawberry.field(description="The entity of each row. Null for one that has expired.")
    expired: int = strawberry.field(description="Rows left out, as older than the history that the world keeps.")
    incidents_opened: list[safety.Incident]


@strawberry.type
class Loaded:
    observations: int
    entities: int
    worlds: list[str] = strawberry.field(description="Those that the rows went into.")
    warnings: list[str]


def document(value: object, name: str) -> Any:
    """Text is read as YAML here, because the Python API would take it for a path."""
    with as_bad_input():
        parsed = parse_yaml(value, name) if isinstance(value, str) else value
    if not isinstance(parsed, list | dict):
        raise BadInput(f"`{name}` must be a list, an object, or YAML text of one.")
    return parsed


def mapping(value: object, name: str) -> Mapping[str, Any] | None:
    if value is not None and not isinstance(value, Mapping):
        raise BadInput(f"`{name}` must be an object.")
    return value


@strawberry.type
class Mutation:
    @strawberry.mutation(
        description="Writes a list of observation rows in one transaction. `source` is a source file's contents.",
    )
    def observe(
        self,
        info: strawberry.Info,
        rows: JSON,
        world: str = "default",
        source: JSON | None = None,
        run: str | None = None,
        complete: bool = False,
        coverage: JSON | None = None,
    ) -> Observed:
        listed: Any = rows
        observed_in = world_named(info, world)
        done = observed_in.observe(
            listed, source=mapping(source, "source"), run=run, complete=complete, coverage=mapping(coverage, "coverage")
        )
        opened = safety.incidents_of(observed_in, done.incidents_opened)
        return Observed(
            observations=done.observations,
            entities=done.entities,
            ids=done.ids,
            expired=done.expired,
            incidents_opened=opened,
        )

    @strawberry.mutation(description="Loads uploaded observation tables. Nothing is written unless every row is good.")
    def load(
        self, info: strawberry.Info, files: list[Upload], world: str = "default", complete: bool = False,
        timezone: str | None = None, source: JSON | None = None,
    ) -> Loaded:  # fmt: skip
        if not files:
            raise BadInput("`files` is empty. Upload at least one table.")
        with saved(files) as paths:
            done = world_named(info, world).load(
                *paths, complete=complete, timezone=timezone, source=mapping(source, "source")
            )
        return Loaded(
            observations=done.observations,
            entities=done.entities,
            worlds=[each.name for each in done.worlds],
            warnings=[without_folder(warning, paths) for warning in done.warnings],
        )

    @strawberry.mutation(graphql_type=list[safety.Rule], description="`rules` is a list, or YAML text.")
    def add_rules(self, info: strawberry.Info, world: str, rules: JSON, since: datetime | None = None) -> Any:
        return world_named(info, world).add_rules(document(rules, "rules"), since=since).rules

    @strawberry.mutation
    def remove_rule(self, info: strawberry.Info, world: str, name: str) -> bool:
        world_named(info, world).remove_rule(name)
        return True

    @strawberry.mutation(graphql_type=list[safety.Zone], description="`zones` is a list, GeoJSON, or YAML text.")
    def add_zones(self, info: strawberry.Info, world: str, zones: JSON) -> Any:
        return world_named(info, world).add_zones(document(zones, "zones"))

    @strawberry.mutation
    def remove_zone(self, info: strawberry.Info, world: str, name: str) -> bool:
        world_named(info, world).remove_zone(name)
        return True

    @strawberry.mutation
    def acknowledge(self, info: strawberry.Info, world: str, incident: int, note: str | None = None) -> safety.Incident:
        named = world_named(info, world)
        return safety.incidents_of(named, [named.acknowledge(incident, note)])[0]

    @strawberry.mutation(graphql_type=history.Action)
    def pick(
        self, info: strawberry.Info, world: str, id: str, by: str | None = None, time: datetime | None = None
    ) -> Any:
        return world_named(info, world).pick(id, by=by, time=time)

    @strawberry.mutation(graphql_type=history.Action, description="With no z, it stands on the floor.")
    def place(
        self, info: strawberry.Info, world: str, id: str, x: float, y: float, z: float | None = None,
        yaw_deg: float | None = None, by: str | None = None, time: datetime | None = None,
    ) -> Any:  # fmt: skip
        return world_named(info, world).place(id, x, y, z, yaw_deg=yaw_deg, by=by, time=time)

    @strawberry.mutation(graphql_type=history.Action, description="With no z, it keeps its height.")
    def move(
        self, info: strawberry.Info, world: str, id: str, x: float, y: float, z: float | None = None,
        yaw_deg: float | None = None, by: str | None = None, time: datetime | None = None,
    ) -> Any:  # fmt: skip
        return world_named(info, world).move(id, x, y, z, yaw_deg=yaw_deg, by=by, time=time)

    @strawberry.mutation
    def relabel(self, info: strawberry.Info, world: str, id: str, label: str) -> bool:
        world_named(info, world).relabel(id, label)
        return True

    @strawberry.mutation
    def merge(self, info: strawberry.Info, world: str, kept: str, other: str) -> bool:
        world_named(info, world).merge(kept, other)
        return True

    @strawberry.mutation(description="Returns the new entity's id.")
    def split(
        self, info: strawberry.Info, world: str, id: str, session: int | None = None, track: str | None = None,
        since: datetime | None = None, new_id: str | None = None,
    ) -> str:  # fmt: skip
        return world_named(info, world).split(id, session=session, track=track, since=since, new_id=new_id)

    @strawberry.mutation(description="Rows whose id is `tag` become sightings of the entity.")
    def bind_tag(
        self, info: strawberry.Info, world: str, tag: str, entity: str, label: str | None = None,
        size: list[float] | None = None, offset: list[float] | None = None,
    ) -> bool:  # fmt: skip
        world_named(info, world).bind_tag(tag, entity, label=label, size=size, offset=offset or (0, 0, 0))
        return True

    @strawberry.mutation(description="Erases an entity with all its history.")
    def forget(self, info: strawberry.Info, world: str, id: str) -> bool:
        world_named(info, world).forget(id)
        return True

    @strawberry.mutation
    def undo(self, info: strawberry.Info, world: str, session: int) -> bool:
        world_named(info, world).undo(session)
        return True

    @strawberry.mutation
    def delete_world(self, info: strawberry.Info, world: str) -> bool:
        world_named(info, world).delete()
        return True
