import pytest
import strawberry

from graph_service.api.plain_lists import PlainListExecutor


@strawberry.type
class Part:
    name: str
    weight: float | None


@strawberry.type
class Thing:
    number: int
    parts: list[Part]
    spare: Part | None

    @strawberry.field
    def inverse(self) -> float | None:
        return 1 / self.number

    @strawberry.field
    def missing(self) -> str:
        return None

    @strawberry.field
    def times(self, factor: int = 2) -> int:
        return factor * self.number


@strawberry.type
class Query:
    @strawberry.field
    def things(self, start: int = 1) -> list[Thing] | None:
        part = Part(name="lid", weight=None)
        return [Thing(number=n, parts=[part] * n, spare=part if n % 2 else None) for n in range(start, 4)]


@pytest.mark.parametrize(
    "query",
    [
        "{ things { number n: number __typename inverse spare { name } parts { name weight } } }",
        "{ things { ...f spare { weight } number @skip(if: true) } } fragment f on Thing { spare { name } }",
        "{ things { times a: times(factor: 5) } }",
        "{ things(start: 0) { number inverse } }",
        "{ things { number missing } }",
    ],
)
def test_a_list_completed_in_one_pass_is_the_list_completed_field_by_field(query):
    quick, usual = (
        strawberry.Schema(Query, execution_context_class=executor).execute_sync(query)
        for executor in (PlainListExecutor, None)
    )
    assert quick.data == usual.data
    assert [each.formatted for each in quick.errors or ()] == [each.formatted for each in usual.errors or ()]
    assert usual.errors or len(usual.data["things"]) == 3
