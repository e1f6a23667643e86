"""Loads the example warehouse, asks about it, shows a violation, and serves it."""

import argparse
import socket
import sys
from pathlib import Path

from graph_service import GroundgraphError, World
from graph_service.api.app import serve
from graph_service.database.embedded import EmbeddedServer

WAREHOUSE = Path(__file__).parent / "warehouse"
QUESTIONS = (
    "How many pallets are there?",
    "How many pallets are within 3 m of exit-1?",
    "How far is forklift-1 from exit-1?",
    "Who is not wearing a hard hat?",
    "Which fire extinguisher is closest to the electrical panel?",
    "What is the weather like?",
)
USUAL_PORT = 8000


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--world", default="warehouse")
    parser.add_argument(
        "--serve",
        action=argparse.BooleanOptionalAction,
        default=sys.stdout.isatty(),
        help="keep serving GraphQL until interrupted; by default, only in a terminal",
    )
    options = parser.parse_args()
    world = World(options.world)
    load(world)
    ask(world)
    check(world)
    show_the_way(world, options.serve)


def load(world: World) -> None:
    loaded = world.load(WAREHOUSE / "layout.csv", WAREHOUSE / "tracks.csv")
    print(f'\nLoaded {loaded.observations:,} observations of {loaded.entities} things into world "{world.name}".')
    print("Adding its zones and rules, and running the rules over its two minutes of history...", flush=True)
    world.add_zones(WAREHOUSE / "zones.yaml")
    world.add_rules(WAREHOUSE / "rules.yaml")


def ask(world: World) -> None:
    for question in QUESTIONS:
        answer = world.ask(question)
        print(f"\n> {question}\n  {answer.text}\n  ({answer.tier}, confidence {answer.confidence:.2f})", flush=True)


def check(world: World) -> None:
    result, incidents = world.check(), world.incidents()
    print("\nRight now:")
    for outcome, findings in (("violated", result.violations), ("unknown", result.unknown)):
        for finding in findings:
            print(f"  {outcome:<9} {finding.rule}: {finding.explanation}")
    print(f"There have been {len(incidents)} incidents: groundgraph incidents --world {world.name}")


def show_the_way(world: World, keep_serving: bool) -> None:
    settings = world.database.settings
    if address := None if settings.neo4j_uri else EmbeddedServer(settings).address():
        print(f"\nNeo4j Browser  {address.browser}")
        print(f"               user {address.username}, password in {address.password_file}")
        print(f"               try: CALL ground.near('{world.name}', 'exit-1', 3)")
        print("               Neo4j keeps running until `groundgraph stop`.")
    if keep_serving:
        serve(
            world.database,
            "127.0.0.1",
            free_port(),
            lambda url: print(f"GraphiQL       {url}/graphql  (Ctrl-C ends it)"),
        )
    else:
        print(f"GraphiQL       http://127.0.0.1:{USUAL_PORT}/graphql  once you run `groundgraph serve`")


def free_port() -> int:
    try:
        socket.create_server(("127.0.0.1", USUAL_PORT)).close()
    except OSError:
        return 0
    return USUAL_PORT


if __name__ == "__main__":
    try:
        main()
    except KeyboardInterrupt:
        pass
    except GroundgraphError as error:
        sys.exit(str(error))
