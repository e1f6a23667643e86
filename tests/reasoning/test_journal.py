import json

import pytest

from graph_service import NotFound
from tests.reasoning.test_router import RIGHT, ROWS, UNPARSED
from tests.scene.rows import box


@pytest.fixture
def asked(world, with_models, scripted_model):
    world.observe(ROWS)
    scripted_model.script += [RIGHT, RIGHT]
    return with_models(world).ask(UNPARSED), world.ask("How far is c2 from c3?")


def test_an_answer_is_stored_with_its_steps_and_linked_to_what_it_used(world, asked, cypher):
    by_models, computed = asked
    assert [each.answer for each in world.answers()] == [computed, by_models]
    assert [each.id for each in world.answers(entity="c3")] == [computed.id]
    assert [each.id for each in world.answers(before=computed.id)] == [by_models.id]
    call = next(step for step in world.answer(by_models.id).steps if step.kind == "model")
    assert (call.model, call.output, call.tokens, call.cost_usd) == ("openai/small", json.dumps(RIGHT), 107, None)
    assert UNPARSED in call.input
    used = cypher("MATCH (:Answer {world: $world, id: $id})-[:USED]->(it) RETURN it.id ORDER BY it.id", id=by_models.id)
    assert used == [("c1",), ("c2",), ("door-1",)]
    with pytest.raises(NotFound, match="Unknown answer"):
        world.answer(computed.id[:-1])


@pytest.mark.alone
def test_forgetting_an_entity_erases_every_answer_whose_prompts_named_it(world, asked, cypher):
    world.observe([box("c11", 20), box("c12", 30)])
    kept = world.ask("How far is c11 from c12?")
    world.forget("c1")
    assert [each.id for each in world.answers()] == [kept.id, asked[1].id]
    assert cypher("MATCH (step:Step) WHERE NOT EXISTS { ()-[:TOOK]->(step) } RETURN step") == []


def test_answers_are_restored_from_a_backup_and_go_with_their_world(world, asked, new_world, cypher, tmp_path):
    world.backup(tmp_path / "copy")
    copy = new_world()
    copy.restore(tmp_path / "copy")
    assert copy.answers() == world.answers()
    world.delete()
    assert cypher("MATCH (answer:Answer {world: $world}) RETURN answer") == []


def test_answers_expire_with_the_history_that_they_tell_of(world):
    world.observe([box("c1", 0, time=1000), box("c2", 3, time=1000)])
    world.ask("How far is c1 from c2?")
    world.observe([box("c1", 1, time=9000)])
    newer = world.ask("How far is c1 from c2?")
    assert len(world.answers()) == 2
    world.retain("1 h")
    assert [each.id for each in world.answers()] == [newer.id]


def test_a_command_stores_its_answer_before_it_exits(world, groundgraph):
    world.observe(ROWS)
    given = json.loads(groundgraph("ask", "How many crates?", "--world", world.name, "--json").stdout)
    shown = groundgraph("answers", given["id"], "--world", world.name).stdout
    assert shown.splitlines() == ["How many crates?", "Plan: count crates", "3", "Confidence 1.00, computed, 0 tokens"]
