"""The tools that take English or a plan. Each docstring is what an agent reads."""

from typing import Annotated, Any

from pydantic import Field, ValidationError

from graph_service.api.mcp.results import Result, result
from graph_service.api.mcp.session import At, WorldName, Worlds
from graph_service.api.workers import cancellation
from graph_service.errors import BadInput
from graph_service.language.answer import Answer, Speaker
from graph_service.language.plan import Plan
from graph_service.world import World

Pose = Annotated[
    Speaker | None, Field(description='Where the user stands and faces, for "on my left" and "nearest to me".')
]


class Asking:
    def __init__(self, worlds: Worlds) -> None:
        self._worlds = worlds

    def ask(
        self,
        question: Annotated[str, Field(description="One question in plain English, with units as the user gave them.")],
        options: Annotated[list[str] | None, Field(description="The choices, for multiple choice.")] = None,
        replies: Annotated[
            list[str] | None, Field(description="The user's replies to this question's clarifications, oldest first.")
        ] = None,
        speaker: Pose = None,
        timezone: Annotated[str | None, Field(description='For "at 9:00" or "on Tuesday": Europe/Berlin.')] = None,
        world: WorldName = None,
        at: At = None,
    ) -> Result:
        """Answer a question about a place by computing on its measured model. Try this first; it needs no ids.

        It counts, measures, finds, compares and checks, now or in the past: "How many pallets are within 3 m of the
        exit?", "Which forklift is nearest to dock door 2?", "Was anyone too close to a forklift on Tuesday?", "Who is
        not wearing a hard hat?". Ask one thing at a time.
        `answer` is an id, a number in `unit`, a boolean, a list or text. Null means that it cannot be told, and
        `evidence.reason` says why: never report that as zero or no. At a `confidence` of 0.8 or less, pass on
        `evidence.notes`. If there is an `evidence.clarification`, put its question to the user and call again with
        `replies`.
        """
        chosen = self._worlds.named(world, at)
        stated: dict[str, Any] = {"options": options or (), "replies": replies or (), "timezone": timezone}
        return _answered(chosen, chosen.ask(question, speaker=speaker, cancelled=cancellation.get(), **stated))

    def run_plan(
        self,
        plan: Annotated[dict[str, Any], Field(description='{"question": Q, "at"?, "during"?, "unit"?, "view"?}')],
        speaker: Pose = None,
        world: WorldName = None,
    ) -> Result:
        """Compute a question that you state exactly, as JSON, where ask misread your words. The result is as for ask.

        S selects things: {"labels"?: [..], "ids"?: [..], "where"?: [C, ..], "one"?: true for "the X"}.
        Q has an "op": find, list, count, exists, where, zone_of, last_seen, travelled or top_speed {select: S};
        distance {a: S, b: S}; measure {select: S, quantity, combine?: total|mean}; holds {select: S, conditions: [C]};
        breaches {give: count|any|list, rules?, involving?: S}; dwell {select: S, zone}.
        C has an "op", and may be "negated": within {metres, of: S}; in_zone {zone};
        has {quantity, compare?: is|more|less|at_least|at_most, value};
        related {relation: on|under|above|inside|next_to|left|right|front|behind|blocking, to: S};
        ranked {by: a quantity, or "distance" with of: S, most: bool}; breaks {rules?}.
        A quantity is an attribute, or length, width, height, elevation or speed. "during" is {start?, end?}.
        In a web page's world every length is in CSS pixels, also `metres`.
        Example: {"question": {"op": "count", "select": {"labels": ["pallet"], "where": [{"op": "within", "metres": 3,
        "of": {"ids": ["exit-1"]}}]}}}. The resource groundgraph://plan-schema has the whole language.
        """
        try:
            parsed = Plan.model_validate(plan)
        except ValidationError as error:
            faults = (f"{'.'.join(map(str, each['loc']))}: {each['msg']}" for each in error.errors()[:5])
            raise BadInput(f"The plan is not valid. {'; '.join(faults)}") from error
        chosen = self._worlds.named(world)
        return _answered(chosen, chosen.ask(parsed, speaker=speaker))

    def propose_rules(
        self,
        text: Annotated[str, Field(description='Such as "People must keep 3 m from moving forklifts."')],
        world: WorldName = None,
    ) -> Result:
        """Turn safety rules that are stated in words into YAML rules that fit this world. Nothing is added.

        Show the user `yaml`, which holds each rule's sentence, and `unturned`, the sentences that became no rule. They
        add the file with `groundgraph rules add FILE`.
        """
        proposed = self._worlds.named(world).propose_rules(text)
        return result(None, yaml=proposed.yaml, rules=len(proposed.rules), unturned=proposed.unturned)


def _answered(world: World, answer: Answer) -> Result:
    evidence = {name: part for name, part in vars(answer.evidence).items() if part and not isinstance(part, bool)}
    return result(world, **vars(answer) | {"evidence": evidence})
