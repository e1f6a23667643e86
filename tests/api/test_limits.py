import pytest
from graphql import get_introspection_query


def aliased(field, times):
    return " ".join(f"a{n}: {field}" for n in range(times))


DOUBLING = " ".join(f"fragment f{n} on World {{ ...f{n + 1} ...f{n + 1} }}" for n in range(60))


@pytest.mark.parametrize(
    ("query", "why"),
    [
        (f"{{ world {{ {aliased('count', 500)} }} }}", "costs 50,100"),
        ("{ world { " + aliased('ask(question: "?") { tier }', 50) + " } }", "costs 50,150"),
        (f"{{ world {{ ...f0 }} }} {DOUBLING} fragment f60 on World {{ name }}", "more than 2,000 fields"),
        (f"{{ caller {{ {'mayWrite ' * 2000} }} }}", "more than 2,000 fields"),
        ('{ __type(name: "World") { ' + "ofType { " * 19 + "name" + " }" * 21, "21 fields deep"),
        ("{ a " * 5000 + "}" * 5000, "nested too deeply"),
        ("mutation { observe(rows: [" + "1 " * 100_000 + "]) { entities } }", "100000 tokens"),
        ("{ world { ...a } } fragment a on World { ...a }", "within itself"),
    ],
    ids=lambda value: value[:20],
)
def test_a_query_past_a_limit_is_refused_before_it_runs(graphql, query, why):
    reply = graphql(query)
    assert (reply["data"], why in reply["errors"][0]["message"]) == (None, True)


def test_what_tools_ask_of_the_schema_is_within_the_limits(graphql):
    assert "errors" not in graphql(get_introspection_query())
