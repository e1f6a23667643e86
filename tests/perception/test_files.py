import json
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import openpyxl
import pyarrow
import pyarrow.parquet
import pytest

from perception.errors import UnreadableInput
from perception.source import Source
from perception.spool import ColumnUse, Spool, WorldSummary
from tests.perception.loading import read, source, warnings_of, write

CLEAN = "id,label,x,y,load\n7,rack,1.5,-2.125,12.5\n8,café,0,3,2\n"
HEADER = ["id", "label", "x", "y", "load"]
ROWS: list[list[Any]] = [[7.0, "rack", 1.5, -2.125, 12.5], [8.0, "café", -0.0, 3, 2.0]]
RECORDS = [dict(zip(HEADER, row, strict=True)) for row in ROWS]


def workbook(**sheets: list[list[Any]]) -> Path:
    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save("book.xlsx")
    return Path("book.xlsx")


def summaries(*paths: Path) -> list[WorldSummary]:
    with Spool("default") as spool:
        for path in paths:
            spool.add_file(path, Source())
        spool.seal()
        return spool.worlds()


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("A.CSV", "\ufeff" + CLEAN.replace("\n", "\r\n")),
        ("a.csv", CLEAN.replace(",", ";").replace(".", ",")),
        ("a.csv", "sep=|\n" + CLEAN.replace(",", "|")),
        ("a.csv", 'Survey, "dock\n\n' + CLEAN.replace("\n", ",,\n,,,,\n\n")),
        ("a.tsv", CLEAN.replace(",", "\t")),
        ("a.csv", ' Load, Y, X, Label, ID\n2.0, 3, 0, "café", 8\n12.50, -2.125, 1.5, rack, 7'),
        ("a.json", json.dumps(RECORDS)),
        ("a.json", json.dumps({"version": 2, "errors": [], "objects": RECORDS})),
        ("a.jsonl", "\n\n".join(map(json.dumps, RECORDS))),
    ],
)
def test_a_table_gives_one_digest_however_it_is_saved(name: str, text: str) -> None:
    assert summaries(write(name, text)) == summaries(write("clean.csv", CLEAN))


def test_binary_formats_give_that_digest_too() -> None:
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(RECORDS), "a.parquet")
    clean = summaries(write("clean.csv", CLEAN))
    assert summaries(Path("a.parquet")) == summaries(workbook(a=[["Survey"], [], HEADER, *ROWS])) == clean
    assert summaries(write("other.csv", CLEAN.replace("12.5", "12.6")))[0].digest != clean[0].digest


def test_parquet_types_keep_their_meaning() -> None:
    columns = {
        "label": pyarrow.array(["a"]).dictionary_encode(),
        "id": pyarrow.array([2**64 - 1], pyarrow.uint64()),
        "x": pyarrow.array([0.1], pyarrow.float32()),
        "at": pyarrow.array([{"north": 2.0}]),
        "time": pyarrow.array([1_999_999_999], pyarrow.timestamp("ns", "Europe/Berlin")),
    }
    pyarrow.parquet.write_table(pyarrow.table(columns), "a.parquet")
    [seen] = read(Path("a.parquet"), source(columns={"y": "at.north"}))
    assert (seen.id, seen.x, seen.y, seen.time_us) == (str(2**64 - 1), 0.1, 2, 2_000_000)


def test_every_sheet_of_observations_is_read_and_the_rest_are_named() -> None:
    path = workbook(notes=[["Surveyed in March"]], a=[HEADER, ROWS[0]], b=[HEADER, ROWS[1]])
    assert [seen.id for seen in read(path)] == ["7", "8"]
    assert [warning.split(":")[0] for warning in warnings_of(path)] == ['book.xlsx, sheet "notes"']
    assert [seen.id for seen in read(path, source(sheet="B"))] == ["8"]


def test_a_merged_cell_holds_for_each_of_its_rows() -> None:
    path = workbook(a=[["world", *HEADER], ["dock", *ROWS[0]], [None, *ROWS[1]]])
    book = openpyxl.load_workbook(path)
    book["a"].merge_cells("A2:A3")
    book.save(path)
    assert [seen.world for seen in read(path)] == ["dock", "dock"]


def test_a_spreadsheet_time_needs_a_timezone() -> None:
    moment = datetime(2026, 3, 1, 10, tzinfo=UTC)
    path = workbook(a=[[], ["label", "x", "y", "time"], ["a", 1, 2, moment.replace(tzinfo=None)]])
    assert read(path, Source(timezone="UTC"))[0].time_us == moment.timestamp() * 10**6
    with pytest.raises(UnreadableInput) as refusal:
        read(path)
    assert str(refusal.value) == (
        'book.xlsx, sheet "a", row 3, column "time": time "2026-03-01 10:00:00" has no UTC offset. '
        "Add one, or pass --timezone Europe/Berlin."
    )


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.csv", 'Title\n\nlabel,x,y,n\na,1,2,"two\nlines"\nb,?,2,', 'a.csv, row 6, column "x": "?" is not a number'),
        ("a.csv", "label,x,y\na,1,5,2,5", 'a.csv, row 2, column 4: "2" lies beyond the 3 headers'),
        ("a.csv", 'label,x,y\n"a,1,2\nb,1,2', "a.csv, row 2: a quote is never closed"),
        ("a.csv", 'label,x,y\n"a,1,2\npipe 12",1,2', "a.csv, row 2: a quote runs on to row 3"),
        ("a.csv", "label;x;y\na;1,234;2", 'a.csv, row 2, column "x": "1,234" could be 1234 or 1.234'),
        ("a.csv", "label;x;y\na;1.234;2,5", 'a.csv, row 2, column "x": "1.234" could be 1234 or 1.234'),
        ("a.csv", "label,x,y,X\n", 'a.csv, row 1: columns 2 and 4 are both "x"'),
        ("a.csv", "name,east,north\na,1,2", 'a.csv, row 1: there is no column "label". The columns are "name", "east"'),
        ("a.csv", "", "a.csv: is empty"),
        ("a.json", '[{"label": "a", "x": 1, "x": 2}]', 'a.json: an object has the key "x" twice'),
        ("a.json", '{"a": [{}], "b": [{}]}', 'a.json: holds several lists: "a", "b"'),
        ("a.json", "[\n{},\n]", "a.json: is not valid JSON at line"),
        ("a.jsonl", '{"label":"a","x":1,"y":2}\n\n{"label":"a","x":1}', 'a.jsonl, line 3: there is no column "y"'),
        ("a.xlsx", CLEAN, "a.xlsx: is not a readable workbook"),
        ("a.parquet", CLEAN, "a.parquet: is not a readable Parquet file"),
        ("a.pdf", CLEAN, "a.pdf: its type is not known"),
    ],
)
def test_a_bad_file_is_refused_with_the_place_and_the_cause(name: str, text: str, message: str) -> None:
    with pytest.raises(UnreadableInput) as refusal:
        read(write(name, text))
    assert str(refusal.value).startswith(message)


def test_a_file_that_is_missing_or_not_utf8_is_refused() -> None:
    with pytest.raises(UnreadableInput, match="cannot be read"):
        read(Path("a.csv"))
    Path("a.csv").write_bytes(CLEAN.encode("latin-1"))
    with pytest.raises(UnreadableInput, match="is not UTF-8"):
        read(Path("a.csv"))


def test_a_source_settles_the_decimal_mark() -> None:
    assert read(write("a.csv", "label;x;y\na;1,234;2"), source(decimal=","))[0].x == 1.234


def test_a_header_alone_is_an_empty_load() -> None:
    assert summaries(write("a.csv", "label,x,y\n")) == []


def test_a_repeat_across_files_names_both_rows() -> None:
    first = write("a.csv", "label,x,y,id,time\na,1,2,p,5\na,1,2,p,6")
    second = write("b.jsonl", '{"label":"a","x":0,"y":0,"id":"p","time":6,"world":"default"}')
    with pytest.raises(UnreadableInput, match=r'b.jsonl, line 1: id "p" is also in a.csv, row 3, at the same time'):
        summaries(first, second)


def test_batches_hold_the_layout_and_then_whole_frames() -> None:
    times = [3, "", 1, 3, 2, 2, 3, 3, "", 1, 4]
    path = write("a.csv", "label,x,y,time\n" + "".join(f"a,{x},0,{time}\n" for x, time in enumerate(times)))
    counts: list[int] = []
    with Spool("dock") as spool:
        spool.add_file(path, Source(), counts.append)
        spool.seal()
        for _ in range(2):
            order = [[seen.x for seen in batch] for batch in spool.batches("dock", 3)]
            assert order == [[1, 8], [2, 9], [4, 5], [0, 3, 6], [7, 10]]
        assert spool.worlds()[0][:-1] == ("dock", 11, 2, 11, 1_000_000, 4_000_000, (0, 0, 0), (10, 0, 0))
    assert sum(counts) == 11


def test_each_column_is_accounted_for() -> None:
    with Spool("default") as spool:
        spool.add_file(write("a.csv", "label,X_ft,y_ft,Colour,junk\na,1,2,red,0"), source(ignore="junk"))
        became = {
            "label": "label",
            "X_ft": "x, from ft",
            "y_ft": "y, from ft",
            "Colour": "attribute",
            "junk": "ignored",
        }
        assert spool.columns() == [ColumnUse("a.csv", *use) for use in became.items()]
        assert spool.warnings() == []


@pytest.mark.parametrize(
    ("header", "cell", "doubt"),
    [
        *((header, "1", "looks like a size") for header in ("depth", "w", "size_x", "sizeX", "Width (px)")),
        *((header, "1", "looks like a rotation") for header in ("heading", "yaw")),
        ("timestamp", "1", "looks like a time"),
        ("objectId", "1", "looks like an id"),
        ("load", '"1,500"', "is kept as text"),
        ("z_ft", "1", "states no unit"),
    ],
)
def test_a_column_that_may_be_misunderstood_is_reported(header: str, cell: str, doubt: str) -> None:
    assert doubt in warnings_of(write("a.csv", f"label,x,y,{header}\na,1,2,{cell}"))[0]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.csv", "label,x,y,time\na,1,2,\na,1,2,46082.5\nb,1,2,46083"),
        ("a.csv", "label;x;y;Time\na;1,5;2;46082,5"),
        ("a.json", '[{"label": "a", "x": 1, "y": 2}, {"label": "a", "x": 1, "y": 2, "time": 46082.5}]'),
    ],
)
def test_times_that_could_all_be_a_spreadsheets_day_numbers_are_refused(name: str, text: str) -> None:
    with pytest.raises(UnreadableInput, match=r"row \d: time .*46082.5.* could be a spreadsheet's day number"):
        read(write(name, text))


@pytest.mark.parametrize(
    ("header", "first"), [("time_s", "46000"), ("time", "3"), ("time", "1970-01-01T12:46:40+00:00")]
)
def test_seconds_that_cannot_be_day_numbers_are_read(header: str, first: str) -> None:
    rows = read(write("a.csv", f"label,x,y,{header}\na,1,2,46082.5\nb,1,2,{first}"))
    assert rows[-1].time_us == 46_082_500_000


def test_an_accent_written_apart_from_its_letter_is_the_same_label():
    rows = read(write("a.csv", "label,x,y\nKu\u0308hler,1,2\nK\u00fchler,3,4"))
    assert [seen.label for seen in rows] == ["K\u00fchler"] * 2
