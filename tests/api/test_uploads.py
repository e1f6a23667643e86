import http.client
import io
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from graph_service.api.guard import MAX_UPLOAD_BYTES
from graph_service.api.uploads import saved_files
from graph_service.errors import NotFound

LOAD = "mutation ($files: [Upload!]!) { load(world: WORLD, files: $files) { observations entities worlds } }"
PALLETS = ("scan.csv", b"id,label,x,y\np1,pallet,1,0\np2,pallet,2,0\n")


def test_uploaded_tables_are_loaded_even_with_the_same_name(upload, world):
    reply = upload(LOAD, [PALLETS, ("../scan.csv", b"id,label,x,y\ne,exit,0,0\n")]).json()
    assert reply == {"data": {"load": {"observations": 3, "entities": 3, "worlds": [world.name]}}}
    assert world.counts() == {"pallet": 2, "exit": 1}


def test_an_error_names_the_file_as_the_caller_did(upload):
    [error] = upload(LOAD, [("my scan.csv", b"label,x,y\npallet,one,0\n")]).json()["errors"]
    assert error["message"].startswith("my scan.csv, row 2")
    assert error["extensions"] == {"code": "BadInput"}


def test_text_in_place_of_an_upload_is_not_read_as_a_path(graphql, table):
    [error] = graphql(LOAD, files=[str(table([{"label": "pallet", "x": 0, "y": 0}]))])["errors"]
    assert "never a path" in error["message"]


@pytest.mark.parametrize(
    "headers",
    [{"origin": "http://other.example"}, {"referer": "http://other.example/"}, {"sec-fetch-site": "cross-site"}],
)
def test_a_form_posted_by_another_site_is_refused(upload, world, headers):
    assert upload(LOAD, [PALLETS], headers).status_code == 403
    with pytest.raises(NotFound):
        world.count()


@pytest.mark.parametrize(("operations", "places"), [("{}", "[]"), ("3", "{}"), ('{"a": []}', '{"0": ["a.1"]}')])
def test_a_malformed_form_is_the_callers_fault(service, operations, places):
    reply = service.post("/graphql", data={"operations": operations, "map": places}, files={"0": PALLETS})
    assert reply.status_code == 400


def test_an_upload_past_the_limit_is_refused_before_it_is_read(service):
    connection = http.client.HTTPConnection(service.base_url.host, service.base_url.port)
    headers = {"content-length": str(MAX_UPLOAD_BYTES + 1), "content-type": "multipart/form-data; boundary=x"}
    connection.request("POST", "/graphql", headers=headers)
    assert connection.getresponse().status == 413
    connection.close()


@given(st.lists(st.text(max_size=300) | st.sampled_from(["", "..", "a/../..", "-x.csv", "é" * 300]), max_size=4))
def test_any_names_give_distinct_files_in_one_folder_which_is_then_removed(names):
    with saved_files([(name, io.BytesIO(b"%d" % place)) for place, name in enumerate(names)]) as paths:
        assert [int(path.read_bytes()) for path in paths] == list(range(len(names)))
        assert len({path.resolve().parent for path in paths}) <= 1
        assert not any(path.name.startswith(("-", ".")) for path in paths)
    assert not any(map(Path.exists, paths))


def test_a_question_takes_uploads_and_a_format(upload, world):
    query = """query ($files: [Upload!]) { world(name: WORLD) {
      ask(question: "How far is p1 from p2?", attachments: $files, outputFormat: "in cm") { text } } }"""
    assert upload(query, [PALLETS]).json() == {"data": {"world": {"ask": {"text": "100 cm"}}}}
    assert not world.exists()


def test_rules_are_proposed_from_an_upload_and_cypher_only_reads(upload):
    query = """query ($files: [Upload!]) { world(name: WORLD) {
      proposeRules(files: $files) { rules { place rule } }
      cypher(query: "UNWIND $each AS n RETURN n", parameters: {each: [1, 2]}, first: 1) { rows truncated } } }"""
    found = upload(query, [("site.txt", b"Wear a hard hat.")]).json()["data"]["world"]
    [proposal] = found["proposeRules"]["rules"]
    assert (proposal["place"], proposal["rule"]["must"]) == ("site.txt", {"have": {"hard_hat": True}})
    assert found["cypher"] == {"rows": [{"n": 1}], "truncated": True}
