"""The tools that look at a world. Each docstring is what an agent reads."""

from typing import Annotated, Any

from pydantic import Field

from graph_service.api.mcp.results import MAX_ITEMS, Result, result
from graph_service.api.mcp.session import At, Id, Instant, Label, Limit, WorldName, Worlds
from graph_service.errors import BadInput
from graph_service.scene.history import MAX_WAYPOINTS
from graph_service.tasks.scratch import PREFIX
from graph_service.world import World

_SAMPLE = 200


class Reading:
    def __init__(self, worlds: Worlds) -> None:
        self._worlds = worlds

    def list_worlds(
        self, after: Annotated[str | None, Field(description="The last name of the page before.")] = None
    ) -> Result:
        """List the places that are modelled, by name. Start here if you do not know a world's name.

        Each has its number of entities and `now`, the time of its newest observation (null for a layout with no times).
        """
        listed = World.all(self._worlds.database, after=after, limit=101)
        worlds = [each for each in listed[:100] if not each.name.startswith(PREFIX)]
        rows = [{"name": each.name, "entities": each.entities, "now": each.now} for each in worlds]
        return result(None, worlds=rows, truncated=len(listed) > 100)

    def describe_world(self, world: WorldName = None, at: At = None) -> Result:
        """Get the vocabulary of one world: how many things have each label, attribute names, zones and safety rules.

        Call it before the other tools, so that you use names that exist. It lists no single things: use find for those.
        """
        chosen = self._worlds.named(world, at)
        return result(
            chosen,
            counts=[{"label": label, "present": count} for label, count in chosen.counts().items()],
            attributes_in_a_sample=sorted(
                {key for each in chosen.scene.page(None, None, _SAMPLE) for key in each.attributes}
            ),
            zones=[{"name": zone.name, "type": zone.type, "is_line": zone.is_line} for zone in chosen.zones()],
            rules=[rule.definition for rule in chosen.rules()],
        )

    def find(
        self,
        description: Annotated[
            str | None, Field(description='One thing, in English: "the pallet nearest the exit", "the red chair".')
        ] = None,
        label: Label = None,
        id: Annotated[str | None, Field(description="An exact id. It is found even if no longer present.")] = None,
        after: Annotated[str | None, Field(description="With label: the last id of the page before.")] = None,
        limit: Limit = 25,
        world: WorldName = None,
        at: At = None,
    ) -> Result:
        """Get things' ids, positions, sizes and attributes, by `description`, `label` or `id`; with none, all.

        `description` ranks the things that it may mean, each with a probability; if no candidate stands out, put
        `clarification` to the user and do not guess. `label` lists present things in order of id, and `total` counts
        them all. x, y, z is a box's centre. An attribute that is missing was not observed, which is not the same as
        false.
        """
        chosen = self._worlds.named(world, at)
        if sum(each is not None for each in (description, label, id)) > 1:
            raise BadInput("Give only one of description, label and id.")
        if id is not None:
            entity = chosen.entity(id)
            return result(chosen, entities=[entity.as_row() | {"status": entity.status}])
        if description is None:
            page = chosen.scene.page(label, after, limit + 1)
            rows = [each.as_row() for each in page[:limit]]
            return result(chosen, total=chosen.count(label), entities=rows, truncated=len(page) > limit)
        answer = chosen.resolve(description)
        odds = {each.id: each.probability for each in answer.evidence.candidates}
        odds = odds or ({answer.answer: answer.confidence} if isinstance(answer.answer, str) else {})
        found = chosen.scene.by_id(list(odds))
        return result(
            chosen,
            limit,
            best=answer.answer,
            confidence=answer.confidence,
            candidates=[found[each].as_row() | {"probability": odds[each]} for each in odds if each in found],
            clarification=answer.evidence.clarification,
            caveats={"notes": answer.evidence.notes, "reason": answer.evidence.reason},
        )

    def near(
        self,
        id: Id,
        radius_m: Annotated[
            float | None, Field(ge=0, description="Metres, or px on a web page. Leave it out for the nearest `limit`.")
        ] = None,
        label: Label = None,
        limit: Limit = 25,
        world: WorldName = None,
        at: At = None,
    ) -> Result:
        """List what is around one thing, nearest first: everything within a radius, or else the nearest few.

        Distances are gaps between surfaces, so a person 0.5 m from the end of a long rack is 0.5 m from it. Exactly at
        the radius counts as within. With a radius, `total` counts them all, even where the list is cut.
        """
        chosen = self._worlds.named(world, at)
        if radius_m is None:
            return result(chosen, neighbours=chosen.nearest(id, limit, label=label))
        found = chosen.near(id, radius_m, label=label)
        return result(chosen, limit, total=len(found), neighbours=found)

    def distance(self, a: Id, b: Id, world: WorldName = None, at: At = None) -> Result:
        """Measure the straight gap between the surfaces of two things: 0 where they touch or overlap.

        It is in metres, or in CSS pixels where the world is a web page.
        Use this and do not subtract positions, which are centres and ignore size and rotation.
        """
        chosen = self._worlds.named(world, at)
        return result(chosen, **{f"distance_{chosen.unit}": chosen.distance(a, b)})

    def check(self, limit: Limit = 50, world: WorldName = None, at: At = None) -> Result:
        """Check the world's safety rules at one moment. For a period, use incidents.

        `violations` are broken rules, each with the things involved and an explanation. `unknown` are rules that could
        not be judged, as when an attribute is missing or a sensor is silent. Report both: unknown never means safe.
        Where `rules_checked` is 0, nothing is known about safety. It aids monitoring, and is not a certified safety
        function.
        """
        chosen = self._worlds.named(world, at)
        found = chosen.check()
        totals = {"violations": len(found.violations), "unknown": len(found.unknown)}
        return result(
            chosen, limit, rules_checked=found.rules, totals=totals, violations=found.violations, unknown=found.unknown
        )

    def incidents(
        self,
        start: Instant = None,
        end: Instant = None,
        rule: Annotated[str | None, Field(description="A rule's name, from describe_world.")] = None,
        entity: Annotated[str | None, Field(description="Only those that involve this id.")] = None,
        limit: Limit = 25,
        world: WorldName = None,
    ) -> Result:
        """List the episodes in which a safety rule was broken during a period, newest first.

        `end` is null while one is still open. `worst` is its worst measurement, such as the smallest gap.
        """
        chosen = self._worlds.named(world)
        found = chosen.incidents(rule=rule, entity=entity, start=start, end=end)
        return result(chosen, limit, rules_in_force=len(chosen.rules()), total=len(found), incidents=found[::-1])

    def history(
        self, id: Id, start: Instant = None, end: Instant = None, limit: Limit = 50, world: WorldName = None
    ) -> Result:
        """Get where one thing has been: its path, distance, speeds, where it stayed, and the actions on it.

        The figures are for the whole period. A path of more than `limit` waypoints is thinned evenly, so narrow the
        period for more detail. To see the whole world at a past time, pass `at` to another tool.
        """
        chosen = self._worlds.named(world)
        path = chosen.trajectory(id, start, end)
        points, last = path.waypoints, len(path.waypoints) - 1
        kept = (
            points
            if last < limit
            else [points[last - last * place // max(limit - 1, 1)] for place in range(limit)][::-1]
        )
        return result(
            chosen,
            limit,
            distance_m=path.distance,
            mean_speed=path.mean_speed,
            top_speed=path.top_speed,
            figures_end_early=path.truncated,
            stays=path.stays,
            total_waypoints=len(points),
            waypoints=kept,
            newest_actions=chosen.actions(entity=id, limit=MAX_WAYPOINTS),
            truncated=path.truncated or len(kept) < len(points),
        )

    def changes(
        self,
        start: Annotated[str, Field(description="ISO 8601 with an offset.")],
        end: Annotated[str, Field(description="ISO 8601 with an offset.")],
        limit: Limit = 50,
        world: WorldName = None,
    ) -> Result:
        """Compare the world at two times: what was added, what was removed, and what moved and how far."""
        chosen = self._worlds.named(world)
        return result(chosen, limit, **vars(chosen.diff(start, end)))

    def fact_sheet(
        self,
        question: Annotated[str, Field(description="What the facts should bear on. Empty for an overview.")] = "",
        max_tokens: Annotated[int, Field(ge=100, le=8000)] = 1000,
        world: WorldName = None,
        at: At = None,
    ) -> Result:
        """Get compact, measured facts that bear on a question, to reason over yourself: things, gaps and violations.

        Use it for open questions, such as "what should I know before driving to the dock?". For a count, a distance or
        a yes or no, ask is surer. `left_out` says how many lines did not fit, so do not count from the sheet.
        """
        chosen = self._worlds.named(world, at)
        sheet = chosen.fact_sheet(question, max_tokens=max_tokens)
        return result(chosen, facts=sheet.text, left_out=sheet.left_out, truncated=bool(sheet.left_out))

    def cypher(
        self,
        query: Annotated[str, Field(description="One Cypher 5 query. `$world` is set for you.")],
        parameters: Annotated[dict[str, Any] | None, Field(description="Values for its other `$names`.")] = None,
        limit: Annotated[int, Field(ge=1, le=MAX_ITEMS, description="The most rows to return.")] = 100,
        world: WorldName = None,
    ) -> Result:
        """Run a read-only Cypher query on the Neo4j graph, for at most 10 s. Use it only where no other tool will do.

        All worlds share the graph, so always match on `{world: $world}`.
        (:Entity {world, id, label, position (a 3D point), size, last_seen, ...attributes}) holds each thing's last
        state, whether or not it is still present. Edges: (:Entity)-[:NEAR {distance}]->(:Entity) for its nearest few
        only, -[:ON|INSIDE]->(:Entity), -[:IN]->(:Zone); (:Incident)-[:BREAKS]->(:Rule) and -[:INVOLVES]->(:Entity).
        For exact results among present things, where the server has them, CALL ground.near($world, id, radius) or
        ground.nearest($world, id, k) YIELD id, label, distance; ground.distance($world, a, b) YIELD distance;
        ground.count($world) YIELD label, count; ground.check($world) YIELD rule, outcome, entities, measured.
        CALL db.schema.nodeTypeProperties() lists every property. Writes, LOAD CSV and administration are refused.
        """
        chosen = self._worlds.named(world)
        found = chosen.read_cypher(query, parameters, limit=limit)
        return result(chosen, rows=found.rows, truncated=found.truncated)
