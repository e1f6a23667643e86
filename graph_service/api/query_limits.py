"""How large a GraphQL document may be. It is judged as it is parsed, so one that comes again costs nothing."""

from collections.abc import Iterator
from functools import lru_cache
from typing import Any, NamedTuple

from graphql import (
    ASTValidationRule,
    DocumentNode,
    FieldNode,
    FragmentDefinitionNode,
    FragmentSpreadNode,
    GraphQLError,
    GraphQLNamedType,
    GraphQLSchema,
    InlineFragmentNode,
    OperationDefinitionNode,
    SelectionSetNode,
    get_named_type,
    get_nullable_type,
    is_list_type,
    parse,
)
from strawberry.extensions import SchemaExtension
from strawberry.schema.schema import validate_document

MAX_TOKENS = 100_000
MAX_DEPTH = 20
MAX_SELECTIONS = 2000
MAX_COST = 50_000

READ_COST = 100
SLOW_COST = 1000
LIST_FACTOR = 10

_SLOW = {"ask", "cypher", "load", "perceive", "proposeRules", "jobFile"}
_SLOW |= {"submitLoad", "submitPerceive", "submitQuestion", "submitCompetition"}
_WITH_A_READ_EACH = {"Query", "Mutation", "Subscription", "World", "View", "Models"}
_LONGEST_KEPT = 20_000


class QueryLimits(SchemaExtension):
    """In place of the usual parse, and so before validation, whose time grows with the square of the fields."""

    def on_parse(self) -> Iterator[None]:
        context = self.execution_context
        if context.query:
            context.graphql_document = parse_within_limits(context.schema._schema, context.query)
        yield

    def on_validate(self) -> Iterator[None]:
        """Remembered by the text, as hashing the parsed document takes a tenth of a whole request."""
        context = self.execution_context
        if context.query and len(context.query) <= _LONGEST_KEPT:
            rules: tuple[Any, ...] = context.validation_rules  # mypy doubts that these classes can be hashed
            context.pre_execution_errors = _validate_once(context.schema._schema, context.query, rules)
        yield


@lru_cache(maxsize=256)
def _validate_once(schema: GraphQLSchema, text: str, rules: tuple[type[ASTValidationRule], ...]) -> list[GraphQLError]:
    return validate_document(schema, _parse_once(schema, text), rules)


def parse_within_limits(schema: GraphQLSchema, text: str) -> DocumentNode:
    """Raises GraphQLError. A long text holds its own data, and is not sent twice, so it is not kept."""
    return _parse_once(schema, text) if len(text) <= _LONGEST_KEPT else _parse(schema, text)


def _parse(schema: GraphQLSchema, text: str) -> DocumentNode:
    try:
        document = parse(text, max_tokens=MAX_TOKENS)
        _Weighing(schema, document).check()
    except RecursionError:
        raise _refusal(f"The query is nested too deeply. Fields may be {MAX_DEPTH} deep.") from None
    return document


_parse_once = lru_cache(maxsize=256)(_parse)


class _Weight(NamedTuple):
    depth: int = 0
    selections: int = 0
    cost: int = 0


class _Weighing:
    """A fragment counts wherever it is spread, and is weighed once. What is invalid is left for validation to say."""

    def __init__(self, schema: GraphQLSchema, document: DocumentNode) -> None:
        self._schema, self._definitions = schema, document.definitions
        self._fragments = {
            each.name.value: each for each in document.definitions if isinstance(each, FragmentDefinitionNode)
        }
        self._weights: dict[str, _Weight] = {}
        self._written = 0

    def check(self) -> None:
        for definition in self._definitions:
            if isinstance(definition, OperationDefinitionNode):
                _check(self._of(definition.selection_set, self._schema.get_root_type(definition.operation)))
            elif isinstance(definition, FragmentDefinitionNode):
                _check(self._of_fragment(definition.name.value))
                if definition is not self._fragments[definition.name.value]:
                    raise GraphQLError(f"There can be only one fragment named '{definition.name.value}'.", definition)
        _check(_Weight(selections=self._written))

    def _of(self, selected: SelectionSetNode | None, parent: GraphQLNamedType | None) -> _Weight:
        depth = selections = cost = 0
        for selection in selected.selections if selected else ():
            self._written += 1
            if isinstance(selection, FieldNode):
                weight = self._of_field(selection, parent)
            elif isinstance(selection, FragmentSpreadNode):
                weight = self._of_fragment(selection.name.value)
            elif isinstance(selection, InlineFragmentNode):
                on = selection.type_condition
                weight = self._of(selection.selection_set, self._schema.get_type(on.name.value) if on else parent)
            depth, selections, cost = max(depth, weight.depth), selections + 1 + weight.selections, cost + weight.cost
        return _Weight(depth, selections, cost)

    def _of_field(self, node: FieldNode, parent: GraphQLNamedType | None) -> _Weight:
        name = node.name.value
        field = getattr(parent, "fields", {}).get(name)
        within = self._of(node.selection_set, field and get_named_type(field.type))
        is_a_read = parent is not None and parent.name in _WITH_A_READ_EACH
        own = SLOW_COST if is_a_read and name in _SLOW else READ_COST if is_a_read else 1
        factor = LIST_FACTOR if field and is_list_type(get_nullable_type(field.type)) else 1
        return _Weight(within.depth + 1, within.selections, own + factor * within.cost)

    def _of_fragment(self, name: str) -> _Weight:
        if name not in self._weights:
            self._weights[name] = _Weight()
            if fragment := self._fragments.get(name):
                on = self._schema.get_type(fragment.type_condition.name.value)
                self._weights[name] = self._of(fragment.selection_set, on)
        return self._weights[name]


def _check(weight: _Weight) -> None:
    if weight.depth > MAX_DEPTH:
        raise _refusal(f"The query is {weight.depth} fields deep, and the limit is {MAX_DEPTH}.")
    if weight.selections > MAX_SELECTIONS:
        raise _refusal(f"The query selects more than {MAX_SELECTIONS:,} fields. Split it into several requests.")
    if weight.cost > MAX_COST:
        raise _refusal(f"The query costs {weight.cost:,}, and the limit is {MAX_COST:,}. Split it into several.")


def _refusal(message: str) -> GraphQLError:
    return GraphQLError(message, extensions={"code": "BadInput"})
