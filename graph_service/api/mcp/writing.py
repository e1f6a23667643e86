"""The tools that change a world. They exist only with --allow-writes. Each docstring is what an agent reads."""

from typing import Annotated, Any, Literal

from pydantic import Field

from graph_service.api.mcp.results import Result, result
from graph_service.api.mcp.session import Id, WorldName, Worlds
from graph_service.errors import BadInput

_MOST_ROWS = 5000


class Writing:
    def __init__(self, worlds: Worlds) -> None:
        self._worlds = worlds

    def observe(
        self,
        rows: Annotated[
            list[dict[str, Any]],
            Field(max_length=_MOST_ROWS, description='Such as [{"id": "p7", "label": "pallet", "x": 4.2, "y": 1}].'),
        ],
        world: Annotated[str, Field(description="The world to write to. A new name makes a new world.")],
    ) -> Result:
        """Record things that were really seen. All the rows are written, or none. Never use it to try out an idea.

        A row needs `label`, `x` and `y`: the centre, in metres. It may have `id` (without one it is matched to a known
        thing by place and label), `z`, `length`, `width`, `height`, `yaw_deg`, `facing_deg`, `confidence` and `time`
        (ISO 8601 with an offset; by default now). Any other key is an attribute, such as "hard_hat": true. Rules are
        checked at once, and `incidents_opened` lists what these rows broke.
        """
        chosen = self._worlds.named(world)
        done = chosen.observe(rows, source={"name": "mcp", "constants": {"world": chosen.name}})
        return result(chosen, observations=done.observations, ids=done.ids, incidents_opened=done.incidents_opened)

    def act(
        self,
        action: Annotated[
            Literal["pick", "place", "move"],
            Field(description="pick: it was picked up. place: it was put down at x, y. move: it is now at x, y."),
        ],
        id: Id,
        x: float | None = None,
        y: float | None = None,
        z: Annotated[
            float | None, Field(description="Of its centre. By default on the floor, or for move unchanged.")
        ] = None,
        yaw_deg: Annotated[float | None, Field(description="Counter-clockwise from +x.")] = None,
        by: Annotated[str | None, Field(description="Who did it: an id or a name.")] = None,
        world: WorldName = None,
    ) -> Result:
        """Record that a thing was picked up, put down or moved. It updates the model, and moves nothing real.

        Call it after the action has happened. To find a free place first, ask "Where can I put the box on the table?".
        """
        chosen = self._worlds.named(world)
        if action == "pick":
            return result(chosen, action=chosen.pick(id, by=by))
        if x is None or y is None:
            raise BadInput(f"To {action} a thing, give x and y.")
        do = chosen.place if action == "place" else chosen.move
        return result(chosen, action=do(id, x, y, z, yaw_deg=yaw_deg, by=by))
