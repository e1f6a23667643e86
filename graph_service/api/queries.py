"""What GraphQL can read."""

from datetime import datetime
from typing import Any

import strawberry
from strawberry.scalars import JSON

from graph_service.api import asking, history, safety
from graph_service.api.access import Caller
from graph_service.api.entities import EntityNode, EntityPage, LabelCount, Neighbour, Siblings
from graph_service.api.roots import checks_worlds_itself
from graph_service.api.scalars import MAX_PAGE, PAGE, page_of, page_size
from graph_service.api.uploads import Upload, saved, with_plain_names
from graph_service.api.viewing import Viewing
from graph_service.api.visits import Crossing, Visit
from graph_service.errors import BadInput
from graph_service.scene import scene
from graph_service.scene.diff import SMALLEST_MOVE_M
from graph_service.world import World


def world_named(info: strawberry.Info, name: str) -> World:
    caller: Caller = info.context["caller"]
    caller.require_world(name)
    return World(name, info.context["database"])


@strawberry.type
class CypherRows:
    rows: JSON
    truncated: bool


@strawberry.type(name="World", description="Wherever a label is taken, it includes its synonyms and children.")
class WorldNode(Viewing):
    world: strawberry.Private[World]

    @strawberry.field
    def name(self) -> str:
        return self.world.scene.record().name

    @strawberry.field(description='Of every length: "m", or "px" in the world of a web page.')
    def unit(self) -> str:
        return self.world.unit

    @strawberry.field(description="How many are present.")
    def count(self, label: str | None = None) -> int:
        return self.world.count(label)

    @strawberry.field(description="How many are present, by stored label.")
    def counts(self, label: str | None = None) -> list[LabelCount]:
        return [LabelCount(label=name, count=count) for name, count in self.world.counts(label).items()]

    @strawberry.field
    def entity(self, id: str) -> EntityNode:
        return Siblings(self.world, [self.world.entity(id)]).node(id)

    @strawberry.field(description="Those that are present, in order of id.")
    def entities(self, label: str | None = None, first: int = PAGE, after: str | None = None) -> EntityPage:
        read = self.world.scene.page(label, after, page_size(first) + 1)
        page, siblings = read[:first], Siblings(self.world, read)
        following = page[-1].id if len(read) > first > 0 else None
        return EntityPage(items=siblings.nodes([entity.id for entity in page]), next=following, read=page)

    @strawberry.field(description="What is within `radius` of an entity's surface, in the world's unit, nearest first.")
    def near(
        self, id: str, radius: float, label: str | None = None, first: int | None = None, offset: int = 0
    ) -> list[Neighbour]:
        return self._neighbours(page_of(self.world.near(id, radius, label=label), first, offset))

    @strawberry.field
    def nearest(self, id: str, k: int = 1, label: str | None = None) -> list[Neighbour]:
        return self._neighbours(page_of(self.world.nearest(id, min(k, MAX_PAGE + 1), label=label), None, 0))

    @strawberry.field(description="The gap between surfaces, in the world's unit.")
    def distance(self, a: str, b: str) -> float:
        return self.world.distance(a, b)

    @strawberry.field
    def check(self) -> safety.Check:
        return safety.check_of(self.world)

    @strawberry.field(description="Those that overlap the period, by start. With `partial`, even before all are known.")
    def incidents(
        self, rule: str | None = None, entity: str | None = None, start: datetime | None = None,
        end: datetime | None = None, every_version: bool = False, partial: bool = False, first: int | None = None,
        offset: int = 0,
    ) -> list[safety.Incident]:  # fmt: skip
        found = self.world.incidents(
            rule=rule, entity=entity, start=start, end=end, every_version=every_version, partial=partial
        )
        return safety.incidents_of(self.world, page_of(found, first, offset))

    @strawberry.field(graphql_type=list[safety.Rule])
    def rules(self, every_version: bool = False) -> Any:
        return self.world.rules(every_version=every_version)

    @strawberry.field(graphql_type=asking.Proposals, description="Rules in words or in files, as YAML. Adds nothing.")
    def propose_rules(self, text: str = "", files: list[Upload] | None = None) -> Any:
        with saved(files or ()) as paths:
            return self.world.propose_rules(text, files=paths)

    @strawberry.field(description="Read-only Cypher, for at most 10 s. `$world` is set, and `at` does not apply.")
    def cypher(self, query: str, parameters: JSON | None = None, first: int = PAGE) -> CypherRows:
        stated: Any = parameters
        if not isinstance(stated, dict | None):
            raise BadInput("`parameters` must be an object.")
        return CypherRows(**vars(self.world.read_cypher(query, stated, limit=first)))

    @strawberry.field(graphql_type=list[safety.Zone])
    def zones(self) -> Any:
        return self.world.zones()

    @strawberry.field(description="What has its centre in a zone, or in any zone of a type.")
    def in_zone(
        self, zone: str, label: str | None = None, first: int | None = None, offset: int = 0
    ) -> list[EntityNode]:
        siblings = Siblings(self.world)
        return [siblings.node(*member) for member in page_of(self.world.in_zone(zone, label), first, offset)]

    @strawberry.field(graphql_type=asking.Answer, description="Answers a question in English, or says why it cannot.")
    def ask(
        self,
        question: str,
        options: list[str] | None = None,
        speaker: asking.Speaker | None = None,
        asker: str | None = None,
        timezone: str | None = None,
        replies: list[str] | None = None,
        budget: asking.Budget | None = None,
        attachments: list[Upload] | None = None,
        output_format: str | None = None,
        agent: bool = False,
    ) -> Any:
        pose = asking.speaker_of(speaker)
        with saved(attachments or ()) as paths:
            answer = self.world.ask(
                question,
                options=options or (),
                speaker=pose,
                asker=asker,
                timezone=timezone,
                replies=replies or (),
                budget=asking.budget_of(budget),
                attachments=paths,
                output_format=output_format,
                agent=agent,
            )
        return with_plain_names(answer, paths)

    @strawberry.field(graphql_type=list[asking.StoredAnswer], description="Newest first. `before` is an answer's id.")
    def answers(self, entity: str | None = None, before: str | None = None, first: int = 20) -> Any:
        return self.world.answers(entity=entity, before=before, limit=page_size(first))

    @strawberry.field(graphql_type=asking.StoredAnswer)
    def answer(self, id: str) -> Any:
        return self.world.answer(id)

    @strawberry.field(graphql_type=asking.Answer, description="The thing described; `evidence` ranks the candidates.")
    def resolve(
        self,
        description: str,
        speaker: asking.Speaker | None = None,
        asker: str | None = None,
        timezone: str | None = None,
        replies: list[str] | None = None,
    ) -> Any:
        pose = asking.speaker_of(speaker)
        return self.world.resolve(description, speaker=pose, asker=asker, timezone=timezone, replies=replies or ())

    @strawberry.field(description="The facts that bear on a question. Violations are listed even past `maxTokens`.")
    def fact_sheet(self, question: str = "", max_tokens: int = 1000) -> str:
        return self.world.fact_sheet(question, max_tokens=max_tokens).text

    @strawberry.field(graphql_type=list[history.Session], description="All of them, or those that saw one entity.")
    def sessions(self, entity: str | None = None, first: int | None = None, offset: int = 0) -> Any:
        return page_of(self.world.sessions(entity), first, offset)

    @strawberry.field(graphql_type=history.Trajectory)
    def trajectory(
        self, id: str, start: datetime | None = None, end: datetime | None = None, first: int = MAX_PAGE
    ) -> Any:
        return self.world.trajectory(id, start, end, limit=page_size(first))

    @strawberry.field(graphql_type=list[Visit])
    def visits(
        self, zone: str, label: str | None = None, entity: str | None = None, start: datetime | None = None,
        end: datetime | None = None, first: int | None = None, offset: int = 0,
    ) -> Any:  # fmt: skip
        return page_of(self.world.visits(zone, start, end, label=label, entity=entity), first, offset)

    @strawberry.field(graphql_type=list[Crossing])
    def crossings(
        self, line: str, label: str | None = None, entity: str | None = None, start: datetime | None = None,
        end: datetime | None = None, first: int | None = None, offset: int = 0,
    ) -> Any:  # fmt: skip
        return page_of(self.world.crossings(line, start, end, label=label, entity=entity), first, offset)

    @strawberry.field(graphql_type=history.Diff)
    def diff(self, start: datetime, end: datetime, smallest_move: float = SMALLEST_MOVE_M) -> Any:
        return self.world.diff(start, end, smallest_move_m=smallest_move)

    @strawberry.field(graphql_type=list[history.Action], description="Newest first.")
    def actions(
        self, entity: str | None = None, label: str | None = None, by: str | None = None, first: int = 100
    ) -> Any:
        return self.world.actions(entity=entity, label=label, by=by, limit=page_size(first))

    def _neighbours(self, found: list[scene.Neighbour]) -> list[Neighbour]:
        siblings = Siblings(self.world)
        return [Neighbour(distance=each.distance, entity=siblings.node(each.id, each.label)) for each in found]


@strawberry.type(name="Caller", description="What the request's token allows.")
class CallerNode:
    may_write: bool
    worlds: list[str] | None = strawberry.field(description="Null for every world.")


@strawberry.type
class Query:
    @strawberry.field(graphql_type=CallerNode)
    @checks_worlds_itself
    def caller(self, info: strawberry.Info) -> Any:
        return info.context["caller"]

    @strawberry.field(description="A world as it is, or as it was at a time.")
    @checks_worlds_itself
    def world(self, info: strawberry.Info, name: str = "default", at: datetime | None = None) -> WorldNode:
        return WorldNode(world=world_named(info, name).at(at))

    @strawberry.field(graphql_type=list[history.WorldSummary], description="In order of name, following `after`.")
    @checks_worlds_itself
    def worlds(self, info: strawberry.Info, first: int = MAX_PAGE, after: str | None = None) -> Any:
        return World.all(info.context["database"], after=after, limit=page_size(first))
