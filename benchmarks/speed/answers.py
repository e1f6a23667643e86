"""Computed answers to local questions about the site."""

from itertools import cycle, islice

from benchmarks.harness import percentiles, show
from benchmarks.speed.bench import Bench
from benchmarks.speed.timing import warm_in_turn
from benchmarks.speed.verdicts import insist_equal, within

QUESTIONS = (
    "How many chairs are within 3 m of {}?",
    "Which table is closest to {}?",
    "What is on {}?",
    "the chair next to {}",
    "Where is {}?",
)
_ASK = """query ($world: String!, $question: String!) {
  world(name: $world) { ask(question: $question) { answer confidence tier tokens } } }"""
_COMPARED = 100


def answer(bench: Bench) -> None:
    world = bench.site
    questions = (form.format(bench.some_box()) for form in cycle(QUESTIONS))

    def through_graphql(question: str) -> object:
        reply = bench.graphql(_ASK, world=world.name, question=question)["world"]["ask"]
        if reply["tier"] != "computed":
            raise SystemExit(f'"{question}" was not computed.')
        return reply["answer"]

    answers = {question: through_graphql(question) for question in islice(questions, _COMPARED)}
    insist_equal("answers, by GraphQL and by Python,", answers, {each: world.ask(each).answer for each in answers})
    show("Of those, not null", f"{sum(each is not None for each in answers.values()) / len(answers):.0%}")
    calls = [lambda: through_graphql(next(questions)), lambda: world.ask(next(questions))]
    for door, times_ms in zip(("GraphQL", "World.ask"), warm_in_turn(calls, bench.options.seconds), strict=True):
        for name, our_ms, goal_ms in zip(("p50", "p99"), percentiles(times_ms), (5, 30), strict=True):
            within(f"A computed answer through {door}, {name} of {len(times_ms):,}", our_ms, goal_ms=goal_ms)
