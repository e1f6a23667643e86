"""A page's world without a browser."""

from graph_service.scene.pages import write_snapshot
from perception.pages.elements import Element, Rectangle, Snapshot


def two_buttons(world):
    """Button `a` is 60 px above button `b`."""
    tops = {"a": 0, "b": 100}
    buttons = {id: Element(id, "button", Rectangle(0, tops[id], 80, 40), None, None, True, [], {}) for id in tops}
    write_snapshot(world._editor, world.name, Snapshot("http://a.test", Rectangle(0, 0, 800, 600), buttons, []), "run")
    return world
