"""Completes a list whose fields take no arguments in one pass, several times as fast as field by field."""

from collections.abc import Callable
from operator import attrgetter
from typing import Any

from graphql import GraphQLField, GraphQLList, GraphQLNonNull, GraphQLObjectType, GraphQLOutputType, is_leaf_type
from graphql.execution.collect_fields import FieldDetailsList
from strawberry.schema.schema import StrawberryGraphQLCoreExecutionContext
from strawberry.schema.schema_converter import GraphQLCoreConverter
from strawberry.types.field import StrawberryField

from graph_service.errors import Unavailable

Function = Callable[[Any], Any]


class _NotPlain(Exception):
    pass


class PlainListExecutor(StrawberryGraphQLCoreExecutionContext):
    def complete_list_value(self, *arguments: Any) -> Any:
        list_type, selected, _, _, items, _ = arguments
        if type(items) is list and len(items) > 1:
            # Such fields only read, so on any error the usual way can run them again, and give the error its path.
            try:
                return self._completer(list_type, selected)(items)
            except Unavailable:
                raise
            except Exception:
                pass
        return super().complete_list_value(*arguments)

    def _completer(self, kind: GraphQLOutputType, selected: FieldDetailsList) -> Function:
        if isinstance(kind, GraphQLNonNull):
            return self._completer_of_value(kind.of_type, selected)
        complete = self._completer_of_value(kind, selected)
        return lambda value: None if value is None else complete(value)

    def _completer_of_value(self, kind: Any, selected: FieldDetailsList) -> Function:
        if is_leaf_type(kind):
            return lambda value: kind.coerce_output_value(_not_null(value))
        if isinstance(kind, GraphQLList):
            complete_item = self._completer(kind.of_type, selected)
            return lambda items: [complete_item(item) for item in items]
        if not isinstance(kind, GraphQLObjectType):
            raise _NotPlain
        fields = [
            (name, *self._getter_and_completer(kind, details))
            for name, details in self.collect_subfields(kind, selected).grouped_field_set.items()
        ]
        return lambda source: {name: complete(get(_not_null(source))) for name, get, complete in fields}

    def _getter_and_completer(self, parent: GraphQLObjectType, selected: FieldDetailsList) -> tuple[Function, Function]:
        name = selected[0].node.name.value
        if name == "__typename":
            return lambda _: parent.name, str
        field = parent.fields[name]
        return _getter(field), self._completer(field.type, selected)


def _getter(field: GraphQLField) -> Function:
    declared: StrawberryField = field.extensions[GraphQLCoreConverter.DEFINITION_BACKREF]
    if declared.is_basic_field:
        return attrgetter(declared.python_name)
    resolver = declared.base_resolver
    if resolver is None or declared.extensions or resolver.is_async or list(resolver.signature.parameters) != ["self"]:
        raise _NotPlain
    return resolver


def _not_null(value: Any) -> Any:
    if value is None:
        raise _NotPlain
    return value
