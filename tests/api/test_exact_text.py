"""Text that is not valid, and figures that must not be rounded across a limit."""

import json

from tests.chromium import chromium_context
from tests.scene.rows import box


def test_half_of_a_surrogate_pair_is_bad_input(service, world):
    world.observe([box("a", 0)])
    query = "query ($world: String!, $id: String!) { world(name: $world) { near(id: $id, radius: 1) { distance } } }"
    for variables in ({"world": world.name, "id": "a\ud800"}, {"world": "\ud800", "id": "a"}):
        body = json.dumps({"query": query, "variables": variables})
        [error] = service.post("/graphql", content=body, headers={"Content-Type": "application/json"}).json()["errors"]
        assert (error["extensions"]["code"], "surrogate" in error["message"]) == ("BadInput", True)


def test_the_viewer_does_not_round_a_gap_to_a_round_figure(service):
    with chromium_context() as context:
        page = context.new_page()
        page.goto(f"{service.base_url}/")
        script = "async (gaps) => gaps.map((await import('/viewer/format.js')).length)"
        shown = page.evaluate(script, [2.996, 3, 3.0004, 0.248, 2.4712, 0.1 + 0.2])
    assert shown == ["2.996 m", "3 m", "3.0004 m", "0.248 m", "2.47 m", "0.3 m"]
