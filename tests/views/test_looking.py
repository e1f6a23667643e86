"""Pictures of a world, and its tables as DataFrames."""

import json
import re
from xml.etree import ElementTree

import pandas as pd
import pytest
from IPython.core.formatters import DisplayFormatter
from PIL import Image

from graph_service import BadInput, NotFound
from graph_service.views import plot
from tests.scene.pages import two_buttons

START = 1_772_528_400
AWKWARD = "<b>$\\frac$</b>"


@pytest.fixture(scope="module")
def dock(new_world, table):
    world = new_world()
    forklift = {"id": "f1", "label": "forklift", "x": 0, "y": 0, "length": 2, "width": 1, "height": 2}
    walk = [{"id": "p1", "label": "person", "x": x, "y": 0, "time": START + s} for s, x in enumerate((3.5, 2.5))]
    world.load(table([forklift, {"id": "007", "label": AWKWARD, "x": 9, "y": 5, "weight_kg": 12}]), table(walk))
    world.add_zones([{"name": "yard", "polygon": [[0, 0], [9, 0], [9, 5]]}, {"name": "gate", "line": [[0, 5], [2, 5]]}])
    world.add_rules(
        [
            {"name": "clear", "every": "person", "must": {"keep": "3 m", "from": "forklift"}},
            {"name": "hats", "every": "person", "must": {"have": {"hard_hat": True}}},
        ]
    )
    return world


def texts(svg):
    return [each.text for each in ElementTree.parse(svg).iter("{http://www.w3.org/2000/svg}text")]


def test_the_command_draws_a_past_time_with_gaps_unknowns_and_labels_as_they_are(dock, groundgraph, tmp_path):
    done = groundgraph("plot", "--world", dock.name, "--at", START, "--out", tmp_path / "plan.SVG", "--json")
    drawn = texts(json.loads(done.stdout)["file"])
    assert {"! p1: clear, 2.50 m", "? p1: hats", "yard", "gate", f"{AWKWARD} (1)"} <= set(drawn)


def test_a_window_leaves_out_the_rest_and_too_much_is_summed_up(dock, tmp_path, monkeypatch):
    dock.plot(tmp_path / "part.svg", window=(-2, -2, 1.5, 2))
    assert [text for text in texts(tmp_path / "part.svg") if text.endswith("(1)")] == ["forklift (1)"]
    monkeypatch.setattr(plot, "_MOST_BOXES", 2)
    dock.plot(tmp_path / "all.svg")
    assert any("too many things" in text for text in texts(tmp_path / "all.svg"))
    with pytest.raises(BadInput, match=r"\.png or \.svg"):
        dock.plot(tmp_path / "plan.jpg")


def test_jupyter_shows_a_picture_or_for_a_world_yet_to_be_made_its_name(dock, world, tmp_path):
    (tmp_path / "shown.png").write_bytes(dock._repr_png_())
    assert (220, 38, 38) in {colour for _, colour in Image.open(tmp_path / "shown.png").convert("RGB").getcolors(10**6)}
    assert "image/png" in DisplayFormatter().format(dock)[0]
    assert DisplayFormatter().format(world)[0] == {"text/plain": repr(world)}


def test_dataframes_have_typed_columns_even_with_no_rows(dock):
    things = dock.dataframe().set_index("id")
    assert (things.loc["007", "weight_kg"], things.loc["p1", "time"]) == (12, pd.Timestamp("2026-03-03T09:00:01Z"))
    assert dock.dataframe("check")[["rule", "outcome"]].values.tolist() == [["clear", "violated"], ["hats", "unknown"]]
    assert dock.dataframe("trajectory", "p1")["x"].tolist() == [3.5, 2.5]
    assert dock.at(START).dataframe("near", "f1", 3)["distance"].tolist() == [2.5]
    none = dock.dataframe("incidents", rule="hats")
    assert (len(none), str(none["start"].dtype)) == (0, "datetime64[us, UTC]")
    assert list(dock.dataframe("entities", "pallet"))[:4] == ["id", "label", "x", "y"]
    with pytest.raises(NotFound):
        dock.dataframe("delete")


def test_a_web_page_is_plotted_with_y_down(world, tmp_path):
    two_buttons(world).plot(tmp_path / "page.svg")
    ticks = re.findall(
        r'text-anchor: end[^"]*" x="[\d.]+" y="([\d.]+)"[^>]*>(\d+)<', (tmp_path / "page.svg").read_text()
    )
    down_the_picture = [int(tick) for _, tick in sorted(ticks, key=lambda each: float(each[0]))]
    assert down_the_picture[0] < down_the_picture[-1]
