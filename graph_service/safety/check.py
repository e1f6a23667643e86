"""What breaks a world's rules, and what cannot be told."""

from dataclasses import dataclass

from graph_service.safety.evaluation import Step, evaluate
from graph_service.scene.scene import Scene


@dataclass(frozen=True)
class Finding:
    rule: str
    entities: list[str]
    """The subject, then the other party where there is one."""
    measured: float | None
    """In SI units."""
    explanation: str


@dataclass(frozen=True)
class Check:
    violations: list[Finding]
    unknown: list[Finding]
    rules: int
    """How many rules were checked. With none, no violations says nothing about safety."""


def check(scene: Scene) -> Check:
    """For the present, this reads the outcomes that each write keeps up."""
    found: dict[str, list[Finding]] = {"violated": [], "unknown": []}
    [counted] = scene.queries.run("reads/rule_count", world=scene.world)
    if not counted["rules"]:
        scene.raise_if_misnamed()
        return Check([], [], 0)
    [(rows,)] = scene.queries.run("reads/check", world=scene.world, at=scene.at, needs=counted["needs"])
    if scene.at is not None and _needs_more(scene, counted["needs"]):
        return check(scene)
    if not rows:
        scene.raise_if_misnamed()
    for rule, outcome, entities, measured, explanation in rows:
        found[outcome].append(Finding(rule, entities, measured, explanation))
    return Check(found["violated"], found["unknown"], counted["rules"])


def check_afresh(scene: Scene) -> Check:
    """Evaluates every rule on everything. It leaves out the silences, which are never kept and so cannot be stale."""
    found: dict[bool, list[Finding]] = {True: [], False: []}
    scene.raise_if_misnamed()
    world = scene.record()
    evaluation = evaluate(scene.queries, world, Step(scene.at_us, None))
    if _needs_more(scene, world.rule_needs):
        return check_afresh(scene)
    for each in evaluation.findings:
        entities = [entity_id for entity_id in (each["subject"], each["other"]) if entity_id is not None]
        found[each["violated"]].append(Finding(each["rule"], entities, each["measured"], each["explanation"]))
    violations, unknown = (
        sorted(found[violated], key=lambda each: (each.rule, each.entities)) for violated in (True, False)
    )
    return Check(violations, unknown, len(evaluation.wide))


def _needs_more(scene: Scene, needs: list[str]) -> bool:
    """Whether a rule was added meanwhile that needs a part of the evaluation which was left out."""
    return scene.record().rule_needs != needs
