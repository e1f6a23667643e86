from tests.safety.scenes import at, box, point, rule


def unknown(world):
    return {(each.rule, *each.entities): each.explanation for each in world.check().unknown}


def test_rules_see_through_longer_labels_and_name_the_word_in_doubt(world, table):
    machines = [("e", "electric forklift", 100), ("f", "forklift_loaded", 0), ("m", "mhe", 50)]
    people = [point("w", "worker_no_helmet", 1), point("d", "driver", -1), point("v", "visitor", 51)]
    world.load(table([*(box(*each) for each in machines), *people]))
    world.add_rules(
        [
            rule(["visitor", "worker"], {"keep": "3 m", "from": "vehicle"}, "any"),
            rule("worker", {"keep": "3 m", "from": "electric forklift"}, "electric"),
        ]
    )
    assert [(each.rule, each.entities) for each in world.check().violations] == [("any", ["w", "f"])]
    found = unknown(world)
    assert found.keys() == {("any", "d", "f"), ("electric", "d", "f"), ("electric", "w", "f")}
    assert 'whether "worker" fits' in found["any", "d", "f"]
    world.extend_vocabulary({"mhe": {"may_be": ["forklift"]}})
    assert ("any", "v", "m") in unknown(world)


def test_a_plain_person_is_not_surely_anyone_but_a_visitor(world, table):
    world.add_rules([rule("child", {"be_within": "3 m", "of": {"label": "person", "except": "visitor"}})])
    people = [("c", "child", 0), ("p", "person", 1), ("k", "child", 50), ("w", "worker", 51)]
    world.load(table([point(*each) for each in people]))
    found = unknown(world)
    assert 'p is labelled "person", which does not say whether "visitor" fits' in found["rule", "c"]
    assert ("rule", "k") not in found


def test_an_answer_is_not_confident_past_a_vague_still_thing(world, table):
    labels = {"a1": "acetylene cylinder", "c": "cylinder", "s": "chair", "t": "armchair"}
    rows = [box(id, label, 2 * place) for place, (id, label) in enumerate(labels.items())]
    world.load(table([*rows, box("o", "oxygen cylinder", 50)]))
    for question in ("Is there an oxygen cylinder within 5 m of a1?", "How many oxygen cylinders are there?"):
        answer = world.ask(question)
        assert answer.confidence < 0.8 and "not taken to include cylinder" in answer.evidence.notes[0]
    assert world.ask("How many armchairs are there?").confidence == 1


def test_sightings_further_apart_than_the_hold_are_warned_of(world, table):
    world.add_rules([rule("person", {"keep": "3 m", "from": "forklift"})])
    assert world.load(table([row for t in range(4) for row in at(t, point("q", "person", 90))])).warnings == []
    assert world.ask("Were there any near misses?").confidence > 0.8
    rows = [at(t, point("p", "person", 1)) + at(t + 2, box("f", "forklift", 0)) for t in (10, 15, 20)]
    [warning] = world.load(table([row for pair in rows for row in pair])).warnings
    assert "every 5 s" in warning and "`hold: 5 s`" in warning
    answer = world.ask("Were there any near misses?")
    assert (answer.answer, answer.confidence < 0.8) == (False, True)


def test_a_walk_to_a_vague_target_names_its_label(world, table):
    world.load(table([box("b", "workbench", 0), box("d", "door", 4), box("far", "dock door", 15)]))
    world.add_rules([rule("workbench", {"be_within": "5 m", "of": "dock door", "by": "walking"})])
    assert 'whether "dock door" fits what is labelled "door"' in unknown(world)["rule", "b"]
