"""Plans, and the figures in answers, as readable text."""

from collections.abc import Sequence
from datetime import datetime
from typing import assert_never

from graph_service.language import plan as p

_COMPARISONS = {"is": "=", "more": ">", "less": "<", "at_least": ">=", "at_most": "<="}
_RELATIONS = {
    "left": "left of",
    "right": "right of",
    "front": "in front of",
    "far": "far from",
    "supports": "supporting",
    "contains": "containing",
    "same_wall": "on the same wall as",
    "end_of": "at the end of",
    "middle_of": "in the middle of",
}


def plan_text(plan: p.Plan) -> str:
    parts = [_question(plan.question)]
    if plan.view and plan.view.standing_at:
        parts.append(f"standing at {select_text(plan.view.standing_at)}")
    if plan.view and plan.view.facing:
        parts.append(f"facing {'the front of ' * plan.view.at_its_front}{select_text(plan.view.facing)}")
    if plan.at:
        parts.append(f"at {time_text(plan.at)}")
    if plan.during:
        start, end = plan.during.start, plan.during.end
        parts.append(f"from {time_text(start) if start else 'the first record'} to {time_text(end) if end else 'now'}")
    if plan.unit:
        parts.append(f"in {plan.unit}")
    return ", ".join(parts)


def select_text(select: p.Select) -> str:
    head = " or ".join([*select.ids, *select.labels]) or "thing"
    head = f"the {head}" if select.one and not select.ids else head
    return f"{head} ({'; '.join(map(condition_text, select.where))})" if select.where else head


def condition_text(condition: p.Condition) -> str:
    return "not " * condition.negated + _affirmed(condition)


def time_text(time: datetime) -> str:
    return time.isoformat(timespec="milliseconds" if time.microsecond else "seconds")


def some(names: Sequence[str], most: int = 8) -> str:
    return ", ".join(names[:most]) + (f" and {len(names) - most:,} more" if len(names) > most else "")


def _affirmed(condition: p.Condition) -> str:
    match condition:
        case p.Has(quantity=quantity, compare=compare, value=value):
            return quantity if value is True else f"{quantity} {_COMPARISONS[compare]} {value}"
        case p.Coloured():
            return condition.colour
        case p.Is():
            return condition.state.replace("_", " ")
        case p.Related(relation=relation, to=to, second=second):
            text = f"{_RELATIONS.get(relation, relation.replace('_', ' '))} {select_text(to)}"
            return f"{text} and {select_text(second)}" if second else text
        case p.Within(metres=metres, of=of):
            return f"within {metres:g} {condition.unit} of {select_text(of)}" + ", exclusive" * (
                not condition.inclusive
            )
        case p.InZone():
            return f"in zone {condition.zone}"
        case p.Ranked(by=by, of=of):
            place = f"number {condition.nth} by " * (condition.nth > 1) + f"{condition.keep} with " * (
                condition.keep > 1
            )
            return f"{place}{'most' if condition.most else 'least'} {by}" + (f" from {select_text(of)}" if of else "")
        case p.Exceeds():
            return f"{'more' if condition.more else 'less'} {condition.quantity} than {select_text(condition.than)}"
        case p.Among():
            return f"among {select_text(condition.of)}"
        case p.Linked(attribute=attribute, to=to):
            return f"which {select_text(to)} {attribute}" if condition.reverse else f"{attribute} {select_text(to)}"
        case p.Breaks(rules=rules, other=other):
            return f"breaking {' or '.join(rules) or 'a rule'}" + (f" with {select_text(other)}" if other else "")
        case p.HandledLast():
            return "handled last" + " by the asker" * condition.by_asker
        case p.AnyOf():
            return f"({' or '.join(map(condition_text, condition.of))})"
        case _:
            assert_never(condition)


def _question(question: p.Question) -> str:
    match question:
        case p.Holds():
            conditions = "; ".join(map(condition_text, question.conditions))
            return f"check that {select_text(question.select)} is: {conditions}"
        case p.Exists(compare=compare, number=number):
            return f"count {select_text(question.select)} {_COMPARISONS[compare]} {number}"
        case p.Distance():
            return f"distance from {select_text(question.a)} to {select_text(question.b)}"
        case p.Measure():
            return f"{question.combine or 'measure'} {question.quantity} of {select_text(question.select)}"
        case p.Breaches(involving=involving, zone=zone):
            rules = " or ".join(question.rules) or "any rule"
            text = f"{question.give}: {'open ' * question.open_only}breaches of {rules}"
            return (
                text + (f" involving {select_text(involving)}" if involving else "") + (f" in {zone}" if zone else "")
            )
        case p.Dwell():
            return f"{question.give}: stays of {select_text(question.select)} in zone {question.zone}"
        case p.Spot(relation=relation, anchor=anchor, second=second, thing=thing):
            where = _affirmed(p.Related(relation=relation, to=anchor, second=second))
            return f"free place {where}" + (f" for {select_text(thing)}" if thing else "")
        case p.Combine():
            return f"{question.how} of [{_question(question.a)}] and [{_question(question.b)}]"
        case p.Inventory():
            return f"{'count' if question.count else 'list'} the {question.of}"
        case _:
            return f"{question.op.replace('_', ' ')} {select_text(question.select)}"
