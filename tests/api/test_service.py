import http.client

import pytest

from graph_service.api.guard import MAX_BODY_BYTES

QUERY = {"query": "{ __typename }"}


def test_health_and_graphiql_are_served(service):
    assert service.get("/health").json() == {"status": "ok"}
    assert "graphiql" in service.get("/graphql", headers={"accept": "text/html"}).text.lower()


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"host": "localhost:1", "origin": "http://localhost:1"}, 200),
        ({"host": "other.example", "origin": "http://other.example"}, 403),
        ({"origin": "http://other.example"}, 403),
        ({"origin": "null"}, 403),
        ({"x-forwarded-for": "127.0.0.1"}, 403),
        ({"authorization": "Bearer meant-for-another-service"}, 200),
        ({"authorization": "Bearer gg_unknown"}, 401),
    ],
)
def test_only_its_own_pages_may_call_it(service, headers, status):
    assert service.post("/graphql", json=QUERY, headers=headers).status_code == status


@pytest.mark.parametrize("headers", [{"sec-fetch-site": "cross-site"}, {"referer": "http://other.example/"}])
def test_another_site_may_link_to_the_pages_but_not_run_a_query_or_frame_them(service, headers):
    assert service.get("/graphql", params=QUERY).status_code == 200
    assert service.get("/graphql", params=QUERY, headers=headers).status_code == 403
    for page in ("/", "/graphql"):
        assert "frame-ancestors 'none'" in service.get(page, headers=headers).headers["content-security-policy"]


def test_a_subscription_in_a_plain_post_is_the_callers_fault(service):
    reply = service.post("/graphql", json={"query": "subscription { events { number } }"})
    assert (reply.status_code, "subscriptions are not allowed" in reply.text) == (400, True)


def test_a_link_cannot_run_a_mutation(service, world):
    reply = service.get("/graphql", params={"query": f'mutation {{ deleteWorld(world: "{world.name}") }}'})
    assert reply.status_code == 400


def test_a_body_past_the_limit_is_refused_whether_or_not_its_length_is_declared(service):
    connection = http.client.HTTPConnection(service.base_url.host, service.base_url.port)
    connection.request("POST", "/graphql", headers={"content-length": str(MAX_BODY_BYTES + 1)})
    assert connection.getresponse().status == 413
    connection.close()
    chunks = (b" " * (MAX_BODY_BYTES // 8) for _ in range(9))
    assert service.post("/graphql", content=chunks, headers={"content-type": "application/json"}).status_code == 413


def test_a_taken_port_exits_with_3_and_a_remedy(service, groundgraph):
    done = groundgraph("serve", "--port", service.base_url.port)
    assert (done.returncode, "Choose another with --port" in done.stderr) == (3, True)
