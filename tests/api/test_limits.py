import io
import struct
import zipfile

import openpyxl
import py7zr
import pyarrow.parquet
import pytest
from graphql import get_introspection_query
from websockets.exceptions import ConnectionClosed
from websockets.sync.client import connect

from graph_service.api import expansion
from graph_service.api.sockets import MAX_MESSAGE_BYTES
from graph_service.api.uploads import saved_files
from graph_service.errors import BadInput
from mle.task.archives import Expander, Limits


def aliased(field, times):
    return " ".join(f"a{n}: {field}" for n in range(times))


DOUBLING = " ".join(f"fragment f{n} on World {{ ...f{n + 1} ...f{n + 1} }}" for n in range(60))


@pytest.mark.parametrize(
    ("query", "why"),
    [
        (f"{{ world {{ {aliased('count', 500)} }} }}", "costs 50,100"),
        ("{ world { " + aliased('ask(question: "?") { tier }', 50) + " } }", "costs 50,150"),
        (f"{{ world {{ view {{ {aliased('marks { rules }', 500)} }} }} }}", "costs 50,700"),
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


@pytest.mark.parametrize(
    ("body", "status"),
    [
        ("[" * 100_000, 400),
        ("1" * 5000, 400),
        (r'{"query": "query ($n: String!) { world(name: $n) { count } }", "variables": {"n": "\ud800"}}', 200),
    ],
    ids=["nested without end", "thousands of digits", "half a character"],
)
def test_odd_json_is_the_callers_fault(service, body, status):
    assert service.post("/graphql", content=body, headers={"content-type": "application/json"}).status_code == status


def test_a_socket_closes_on_a_message_past_the_limit(service):
    url = f"ws://127.0.0.1:{service.base_url.port}/graphql"
    with (
        connect(url, subprotocols=["graphql-transport-ws"], proxy=None, open_timeout=120) as link,
        pytest.raises(ConnectionClosed) as end,
    ):
        # A text frame's header alone. A client that is still sending when it is cut off may never read the reason.
        link.socket.sendall(struct.pack("!BBQ4x", 0x81, 0xFF, MAX_MESSAGE_BYTES + 1))
        link.recv(120)
    assert end.value.rcvd.code == 1009


def workbook(size, *, understated=False):
    with zipfile.ZipFile(content := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as parts:
        parts.writestr("xl/sharedStrings.xml", b" " * size)
        if understated:
            parts.infolist()[0].file_size = 10
    return "a.xlsx", content


def parquet(values):
    pyarrow.parquet.write_table(pyarrow.table({"note": values}), content := io.BytesIO())
    return "a.parquet", content


@pytest.mark.parametrize(
    "file_of",
    [
        workbook,
        lambda size: workbook(size, understated=True),
        lambda size: parquet(["n" * 1000] * (size // 1000)),
        lambda size: parquet([[{"text": "n" * 1000}] * 10] * (size // 10_000)),
    ],
)
def test_an_upload_is_judged_by_its_size_once_expanded(file_of, monkeypatch):
    monkeypatch.setattr(expansion, "MAX_EXPANDED_BYTES", 3_000_000)
    with saved_files([file_of(2_000_000)]) as [path]:
        assert path.stat().st_size < 50_000
    with pytest.raises(BadInput, match=r"^a\.\w+: takes the request past"), saved_files([file_of(5_000_000)]):
        pass


def test_a_bag_is_not_taken_as_an_upload():
    with pytest.raises(BadInput, match="cannot be uploaded"), saved_files([("run.mcap", io.BytesIO(b"\x89MCAP"))]):
        pass


def test_a_stray_cell_in_the_far_corner_of_a_sheet_does_not_fill_the_memory(upload):
    book = openpyxl.Workbook()
    book.active["ZZ100000"] = "stray"
    book.save(content := io.BytesIO())
    load = "mutation ($files: [Upload!]!) { load(world: WORLD, files: $files) { entities } }"
    [error] = upload(load, [("a.xlsx", content.getvalue())]).json()["errors"]
    assert "reaches to row 100,000 and column 702" in error["message"]


def test_links_in_an_uploaded_archive_are_not_followed(tmp_path):
    (mine := tmp_path / "mine.md").write_text("mine")
    (link := tmp_path / "description.md").symlink_to("mine.md")
    with py7zr.SevenZipFile(tmp_path / "a.7z", "w") as archive:
        archive.write(link, link.name)
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        entry = zipfile.ZipInfo(link.name)
        entry.external_attr = link.lstat().st_mode << 16
        archive.writestr(entry, str(mine))
    for name in ("a.7z", "a.zip"):
        Expander(Limits()).expand(tmp_path / name, into := tmp_path / f"from {name}")
        assert [path for path in into.iterdir() if path.is_symlink()] == []
