"""Where YAML's own reading is not what the writer meant."""

import json

import pytest

from perception.errors import UnreadableInput
from perception.yaml_file import parse_yaml, read_yaml
from tests.perception.loading import write


def test_a_number_with_a_leading_zero_or_a_colon_stays_as_written():
    assert parse_yaml("- 010\n- 12:30\n- 10\n- 0\n- 0.5", "a.yaml") == ["010", "12:30", 10, 0, 0.5]
    assert parse_yaml("9" * 30, "a.yaml") == "9" * 30


def test_json_reads_as_json_does():
    stated = {"name": "bay \U0001f69a", "z": [1e-05, 2]}
    assert read_yaml(write("zones.geojson", json.dumps(stated, indent="\t"))) == stated
    assert parse_yaml(json.dumps(stated["name"]), "zones") == stated["name"]


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        ("[" * 50 + "]" * 50, "nested too deeply"),
        ("- &a0 []\n" + "".join(f"- &a{at + 1} [*a{at}]\n" for at in range(50)), "nested too deeply"),
        ('"\\ud800"', "a value that YAML cannot read"),
        ("a:\u00a01\nb: 2", "no-break spaces"),
    ],
)
def test_the_cause_is_named(text, fault):
    with pytest.raises(UnreadableInput, match=fault):
        parse_yaml(text, "a.yaml")
