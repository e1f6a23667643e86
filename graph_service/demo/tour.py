"""Loads the example warehouse, asks about it, shows a violation, and serves it with a shift at work."""

import socket
import threading
import webbrowser
from urllib.parse import urlencode

from graph_service.database.embedded import EmbeddedServer
from graph_service.demo import shift
from graph_service.resources import WAREHOUSE
from graph_service.world import World

QUESTIONS = (
    "How many pallets are there?",
    "How many pallets are within 3 m of exit-1?",
    "How far is forklift-1 from exit-1?",
    "Who is not wearing a hard hat?",
    "Which fire extinguisher is closest to the electrical panel?",
    "What is the weather like?",
)
USUAL_PORT = 8000


def tour(name: str, *, serves: bool, opens: bool, port: int | None) -> None:
    world = World(name)
    load(world)
    ask(world)
    check(world)
    show_the_way(world)
    if serves:
        serve_live(World(f"{world.name}-live"), port, opens)
    else:
        print(f"Viewer         http://127.0.0.1:{USUAL_PORT}/  once you run `groundgraph serve`")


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


def show_the_way(world: World) -> None:
    settings = world.database.settings
    if address := None if settings.neo4j_uri else EmbeddedServer(settings).address():
        print(f"\nNeo4j Browser  {address.browser}")
        print(f"               user {address.username}, password in {address.password_file}")
        print("               `groundgraph browser` opens it with a guide")
        print("               Neo4j keeps running until `groundgraph stop`.")


def serve_live(world: World, port: int | None, opens: bool) -> None:
    """A world of its own, so that the recorded one keeps giving the answers above."""
    from graph_service.api.app import serve
    from graph_service.jobs.own_worker import own_worker

    world.load(WAREHOUSE / "layout.csv")
    world.retain("1 hour")
    world.add_zones(WAREHOUSE / "zones.yaml")
    world.add_rules(WAREHOUSE / "rules.yaml")
    stopped = threading.Event()
    feed = threading.Thread(target=shift.work, args=(world, stopped))

    def announce(url: str) -> None:
        viewer = f"{url}/?{urlencode({'world': world.name})}"
        print(f"GraphiQL       {url}/graphql\nViewer         {viewer}  (Ctrl-C ends it)", flush=True)
        if opens:
            # A browser in the terminal would not return until it is closed.
            threading.Thread(target=webbrowser.open, args=(viewer,), daemon=True).start()

    feed.start()
    try:
        with own_worker(world.database.settings):
            serve(world.database, "127.0.0.1", free_port() if port is None else port, announce, allow_writes=False)
    finally:
        stopped.set()
        feed.join()


def free_port() -> int:
    try:
        socket.create_server(("127.0.0.1", USUAL_PORT)).close()
    except OSError:
        return 0
    return USUAL_PORT
