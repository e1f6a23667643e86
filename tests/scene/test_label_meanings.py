import pytest

from graph_service import NotFound
from graph_service.scene.vocabulary import extended, vocabulary_with

BUILT_IN = vocabulary_with("{}")


def fit(label, word, vocabulary=BUILT_IN):
    return "is" if word in vocabulary.meaning(label).terms else "may be" if vocabulary.may_be(label, word) else "is not"


@pytest.mark.parametrize(
    ("word", "expected", "labels"),
    [
        (
            "forklift",
            "is",
            "forklift A|forklift_loaded|Forklift (electric)|forklift with load|forklift-B2|forkliftIdle",
        ),
        ("forklift", "is", "forklift carrying pallet|forklift 3 parked in bay|forklifts 2"),
        ("person", "is", "worker_no_helmet|person with helmet|person_sitting|people walking|child with toy"),
        (
            "forklift",
            "may be",
            "forklift_xl|object (forklift)|vehicle 2|unknown vehicle|truck/forklift",
        ),
        ("person", "is", "worker loading pallet|person behind rack|person beside forklift|person entering zone"),
        ("person", "is", "worker holding sign|person in red zone|person in no go zone|worker near exit sign"),
        ("person", "is", "worker operating machine|person at work station|worker standing by sign|child holding toy"),
        ("forklift", "is", "forklift moving pallet|forklift loading truck|forklift leaving dock|model 8 forklift"),
        ("forklift", "is", "ride-on forklift|stand-on forklift|electric walk-behind forklift with load"),
        ("person", "may be", "worker_helmet|worker_zone_a|worker yellow helmet in bay|person restricted area"),
        ("person", "may be", "worker cleaning room|child on board sign|worker no helmet zone|worker ride on forklift"),
        ("person", "may be", "worker operating panel|customer shopping cart|group of workers entering zone"),
        ("forklift", "may be", "forklift_load|forklift_parking|forklift_stop|forklift to dock|forklift aisle 3"),
        ("vehicle", "may be", "forklift_manual|forklift 3 wheel|truck_light"),
        ("person", "is not", "men at work sign|pedestrian no entry sign|pedestrian crossing|pedestrian crossing sign"),
        ("person", "is not", "staff locker 12|operator panel|customer parking|driver seat|child seat|staff break room"),
        ("vehicle", "is not", "forklift in use sign|forklift no go zone|truck no parking sign|forklift no go zone 2"),
        ("vehicle", "is not", "forklift operating manual|forklift battery|bus stop|forklift charging station 2"),
        ("vehicle", "is not", "forklift driver|forklift seat near car|pallet behind forklift|model forklift"),
        ("animal", "is not", "cat 5 cable|dog bed"),
        ("robot", "is not", "robot cell"),
        ("sign", "is", "men at work sign|truck no parking sign|forklift turning sign"),
        ("charger", "is", "forklift charger|forklift charging station"),
        ("vehicle", "may be", "forklift_xl"),
        ("worker", "may be", "person_1|person 3|tall person|group of people|no helmet person"),
        ("oxygen cylinder", "may be", "cylinder 3"),
        ("electric forklift", "is", "electric forklift 2"),
        ("electric forklift", "may be", "forklift|forklift 4|forklift_loaded|reach truck|vehicle"),
        ("electric forklift", "is not", "diesel forklift|car"),
        ("forklift 3", "is not", "forklift 4|forklift B"),
        ("forklift", "is not", "forklift charger|forklift lane|forklift driving lane|toy forklift|no forklift sign"),
        ("forklift", "is not", "pallet on forklift|picture of a forklift|car 2|forklift turning sign"),
        ("pallet", "is not", "stack of pallets"),
        ("hard hat", "is not", "worker wearing helmet|worker_no_helmet"),
        ("door", "is not", "door handle"),
    ],
)
def test_what_a_longer_label_is(word, expected, labels):
    assert {label: fit(label, word) for label in labels.split("|")} == dict.fromkeys(labels.split("|"), expected)


def test_a_described_mover_still_moves():
    assert [BUILT_IN.meaning(label).top_speed for label in ("forklift_loaded", "forklift lane")] == [5, 0]


def test_may_be_reaches_parents_and_holds_both_ways():
    entries = {"mhe": {"may_be": ["lift truck"]}, "contractor": {"parent": "person", "may_be": ["worker"]}}
    taught = vocabulary_with(extended("{}", entries | {"forklift mast": {}}, "labels.yaml"))
    open_pairs = [("mhe", "vehicle"), ("mhe", "reach truck"), ("man", "contractor"), ("picker", "contractor")]
    closed_pairs = [("mhe", "car"), ("visitor", "contractor"), ("man", "woman"), ("forklift mast", "forklift")]
    assert [fit(*pair, taught) for pair in open_pairs + closed_pairs] == ["may be"] * 4 + ["is not"] * 4


def test_a_misspelt_may_be_is_refused():
    with pytest.raises(NotFound, match=r"forklfit.*forklift"):
        extended("{}", {"mhe": {"may_be": ["forklfit"]}}, "labels.yaml")
