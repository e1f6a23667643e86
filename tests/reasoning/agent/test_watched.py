from uuid import uuid4

from pytest import approx

from graph_service import Models
from graph_service.language.evaluation import report
from graph_service.tasks.suite.generating import generate


def test_the_agents_guess_is_compared_with_what_it_then_measures(stored_yard, with_models, script):
    yard = with_models(stored_yard, standard_model=(model := f"openai/{uuid4().hex}"))
    script("1 / 0", 'ReturnAnswer(450, "cm")', 'ReturnAnswer(world.distance("crate-1", "crate-2"), "m")')
    assert yard.ask("How far apart are crate-1 and crate-2?", agent=True).answer == 3
    means = {each.measure: each.mean for each in Models(yard.database).figures(model)}
    assert means == approx({"errors": 0, "failed_plans": 1 / 3, "unmeasured": 0.5, "deviation_m": 1.5})


def test_a_named_model_sits_the_suite_by_plans_and_by_code(database, scripted_model, script):
    transform, _, layout, area = (line["question"].replace(",", "").split() for line in generate(3, 1).lines)
    ids = [word for word in area if "-" in word]
    script(
        "from scipy.spatial.transform import Rotation\n"
        f"base, other = world.entity({transform[3]!r}), world.entity({transform[-6]!r})\n"
        "turn = Rotation.from_euler('z', base['facing_deg'], degrees=True)\n"
        "local = turn.inv().apply(np.subtract(other['position'], base['position']))\n"
        f"ReturnAnswer(float(local[{'xy'.index(transform[-9])}]), 'm')"
    )
    gap = {"op": "distance", "a": {"ids": [layout[3]]}, "b": {"ids": [layout[5]]}}
    scripted_model.script += [{"cannot": "no idea"}] + [{"plan": {"question": gap}}] * 2
    script(
        "from scipy.spatial import ConvexHull\n"
        f"ReturnAnswer(ConvexHull([world.entity(each)['position'][:2] for each in {ids}]).volume, 'm2')"
    )
    graded = Models(database).evaluate(3, questions=1, model=(model := f"openai/{uuid4().hex}"))
    assert {each.name: each.accuracy for each in report(graded).by_kind} == {
        "coordinate transforms": 1, "relative direction": 0, "page layout": 1, "tool use": 1,
    }  # fmt: skip
    assert Models(database).figures(model) == []
