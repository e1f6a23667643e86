"""Tags and live sources that have stopped reporting. While one has, the rules that it could affect are unknown."""

from dataclasses import dataclass

from graph_service.database.connection import Queries, Transaction
from graph_service.errors import NotFound
from graph_service.safety import events
from graph_service.scene.editor import Editor
from graph_service.scene.world_record import WorldRecord, read_world


@dataclass(frozen=True)
class Silence:
    key: str
    """`tag ID` or `source NAME`."""
    entities: list[str]
    reason: str


def silences(queries: Queries, world: str) -> list[Silence]:
    return [Silence(*row) for row in queries.run("reads/silences", world=world, at=None)]


def announce_silences(editor: Editor, name: str) -> None:
    """Writes an event for each that has fallen silent or come back since the last call, by any process."""
    world = read_world(editor.database, name)
    if world is not None and [each.key for each in silences(editor.database, name)] != world.announced_silences:
        editor.change(name, _announce)


def stop_expecting(editor: Editor, name: str, source_or_id: str) -> None:
    """Until it reports again."""

    def change(transaction: Transaction, world: WorldRecord) -> None:
        [row] = transaction.run("writes/stop_expecting", world=name, name=source_or_id)
        if not row["stopped"]:
            raise NotFound.among(
                "live source or tagged entity",
                source_or_id,
                (each.key.partition(" ")[2] for each in silences(transaction, name)),
            )
        retired = (f"tag {source_or_id}", f"source {source_or_id}")
        world.announced_silences = [key for key in world.announced_silences if key not in retired]

    editor.change(name, change)


def _announce(transaction: Transaction, world: WorldRecord) -> None:
    silent = {each.key: each for each in silences(transaction, world.name)}
    news: list[tuple[str, str, object, list[str]]] = [
        ("source.silent", f"{each.reason[0].upper()}{each.reason[1:]}.", each, each.entities)
        for key, each in silent.items()
        if key not in world.announced_silences
    ]
    for key in world.announced_silences:
        if key not in silent:
            kind, _, name = key.partition(" ")
            news.append(
                (
                    "source.back",
                    f'The {kind} "{name}" is no longer silent.',
                    {"key": key},
                    [name] if kind == "tag" else [],
                )
            )
    events.announce(transaction, world, news)
    world.announced_silences = list(silent)
