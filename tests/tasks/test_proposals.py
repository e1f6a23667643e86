import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from graph_service.errors import BadInput
from tests.tasks.pdf import write_pdf

SQUARE = [[0, 0], [5, 0], [5, 5], [0, 5]]
MOVING = {"label": "forklift", "faster_than": "0.3 m/s"}


@pytest.fixture(scope="module")
def site(new_world):
    world = new_world()
    world.add_zones([{"name": "cage", "polygon": SQUARE}, {"name": "a1", "type": "aisle", "polygon": SQUARE}])
    return world


@pytest.mark.parametrize(
    ("sentence", "every", "must"),
    [
        ("People must keep 3 m from forklifts.", "person", {"keep": "3 m", "from": "forklift"}),
        (
            "Workers shall stay at least ten feet (3 m) away from moving forklifts at all times.",
            "worker",
            {"keep": "10 ft", "from": MOVING},
        ),
        ("No one may come within 1.5 metres of a robot.", "person", {"keep": "1.5 m", "from": "robot"}),
        (
            "Do not store pallets or drums within 36 inches of an electrical panel.",
            ["pallet", "drum"],
            {"keep": "36 in", "from": "electrical panel"},
        ),
        ("Forklifts and people must be kept at least 3 m apart.", "forklift", {"keep": "3 m", "from": "person"}),
        ("Nobody is allowed within 3 m of a moving forklift.", "person", {"keep": "3 m", "from": MOVING}),
        ("No pallets within 2 m of the exit.", "pallet", {"keep": "2 m", "from": "exit"}),
        ("Forklift speed must not exceed 5 mph.", "forklift", {"speed_under": "5 mph"}),
        ("Keep pallets at least 2 m from exits.", "pallet", {"keep": "2 m", "from": "exit"}),
        (
            "The distance between a cart and a worker must not be less than 1 meter.",
            "cart",
            {"keep": "1 m", "from": "worker"},
        ),
        (
            "Every workbench must be within 75 ft walking distance of a fire extinguisher.",
            "workbench",
            {"be_within": "75 ft", "of": "fire extinguisher", "by": "walking"},
        ),
        (
            "A fire extinguisher must be within 20 m of every charger.",
            "charger",
            {"be_within": "20 m", "of": "fire extinguisher"},
        ),
        (
            "Hard hats and high-visibility vests must be worn in the cage.",
            {"label": "person", "in": "cage"},
            {"have": {"hard_hat": True, "vest": True}},
        ),
        ("In the cage:\n- visitors must wear gloves", {"label": "visitor", "in": "cage"}, {"have": {"gloves": True}}),
        ("Visitors are not allowed in the cage.", "visitor", {"stay_outside": "cage"}),
        ("No more than two people may be in the cage at a time.", "person", {"at_most": 2, "in": "cage"}),
        (
            "Forklifts must not exceed 8 km/h in the aisles.",
            {"label": "forklift", "in": "aisle"},
            {"speed_under": "8 km/h"},
        ),
        ("Boxes must not be stacked higher than 4 m.", "box", {"height_under": "4 m"}),
        ("Boxes must be at least 18 in below sprinklers.", "box", {"keep_below": "sprinkler", "margin": "18 in"}),
        (
            "Keep 3 ft clear in front of electrical panels.",
            "electrical panel",
            {"keep_clear": "in front", "depth": "3 ft", "height": "2 m"},
        ),
    ],
)
def test_a_usual_wording_needs_no_model(site, sentence, every, must):
    [proposal] = site.propose_rules(sentence).rules
    assert (proposal.rule["every"], proposal.rule["must"], proposal.read_by) == (every, must, "wording")


@pytest.mark.parametrize(
    "sentence",
    [
        "People must keep 3 m from forklifts unless they are driving.",
        "People must keep 3 m from forklifts when the alarm sounds.",
        "People who are not trained must keep 3 m from forklifts.",
        "People must keep 3 m from the forklift charger.",
        "Workers must wear hard hats or vests.",
        "Workers must not wear gloves.",
        "Workers must stay out of the freezer.",
        "During night shifts:\n1. People must keep 3 m from forklifts.",
        "Exits must be kept clear.",
    ],
)
def test_a_sentence_is_listed_rather_than_turned_in_part(site, sentence):
    proposed = site.propose_rules(sentence)
    assert (proposed.rules, len(proposed.unturned)) == ([], 1)


def test_rules_from_a_pdf_cite_their_page_and_work_only_once_added(world, groundgraph, tmp_path):
    world.observe(
        [
            {"id": "p", "label": "pallet", "x": 0, "y": 0, "length": 1, "width": 1, "height": 1},
            {"label": "exit", "x": 2, "y": 0},
        ]
    )
    first = ["Site safety", "This manual was revised in March."]
    second = [
        "1. Pallets must be kept at least 2 m",
        "from any exit.",
        "2. Report spills at once; you must not ignore them.",
    ]
    done = groundgraph("rules", "propose", write_pdf(tmp_path / "manual.pdf", first, second), "--world", world.name)
    [rule] = yaml.safe_load(done.stdout)
    assert (rule["citation"], rule["note"]) == (
        "manual.pdf, page 2",
        "Pallets must be kept at least 2 m from any exit.",
    )
    assert "# NOT A RULE (manual.pdf, page 2): Report spills" in done.stdout
    assert world.rules() == []
    world.add_rules([rule])
    assert [each.measured for each in world.check().violations] == [1.5]
    assert world.propose_rules(rule["note"]).rules[0].rule["name"] != rule["name"]


def test_a_models_rule_is_sent_back_until_the_parser_and_the_sentence_agree_with_it(site, with_model, scripted_model):
    def keep(length, other="forklift"):
        return {"every": "person", "must": {"keep": length, "from": other}, "unless": {"linked_by": "drives"}}

    text = (
        "People must keep 3 m from forklifts unless driving them. Nobody should get 2 ft from a hoist. Smile, always."
    )
    scripted_model.script += [
        {"1": keep("3 ft"), "2": keep("5 ft"), "3": None},
        {"1": keep("3 m"), "2": keep("2 ft", "hoist")},
    ]
    proposed = with_model(site).propose_rules(text)
    assert [(each.rule["must"]["keep"], each.read_by) for each in proposed.rules] == [("3 m", "model")]
    assert ['Unknown label "hoist"' in each.reason for each in proposed.unturned] == [True, False]
    objections = scripted_model.requests[1]["messages"][-1]["content"]
    assert "does not say 3 ft" in objections and "figure 5 is not in the sentence" in objections


@pytest.mark.parametrize(("content", "why"), [(b"%PDF-1.7 cut short", "not a readable PDF"), (None, "OCR")])
def test_an_unreadable_pdf_says_why(site, tmp_path, content, why):
    path = write_pdf(tmp_path / "scan.pdf", [])
    path.write_bytes(content or path.read_bytes())
    with pytest.raises(BadInput, match=why):
        site.propose_rules(files=[path])


@settings(max_examples=30)
@given(st.text(max_size=60))
def test_no_text_can_add_a_rule_to_the_yaml(site, text):
    proposed = site.propose_rules(f"People must keep 3 m from forklifts.\n\nYou must {text}\x85- name: stray")
    assert yaml.safe_load(proposed.yaml) == [each.rule for each in proposed.rules]


def test_a_requirement_with_no_must_is_not_passed_over_in_silence(world):
    others = ["Hard hats are compulsory.", "The cage is off limits.", "The clearance round a panel is 3 ft."]
    proposed = world.propose_rules(" ".join(["People must keep 3 m from forklifts.", *others, "Welcome to the site."]))
    told = [each.sentence for each in (*proposed.rules, *proposed.unturned)]
    assert set(others) < set(told) and proposed.other_sentences == 1
