"""What is written, as a function of a tick's number, so that arithmetic gives what the world must hold."""

from typing import Any

WORLD = "soak"
JOB_WORLDS = ("soak-a", "soak-b")
PEOPLE = ("p0", "p1", "p2")
RULE = {"name": "clearance", "every": "person", "must": {"keep": "3 m", "from": "forklift"}}
ROWS_A_JOB = 50
START_S = 1_772_355_600
STEP_S = 0.25

_PHASE = 8
"""Ticks for which a person stays near, or away. That is longer than the second which closes an incident."""
_TOGETHER = 8
_MOST_STILL = 200


def time_of(tick: int) -> float:
    return START_S + tick * STEP_S


def place_of(person: int, tick: int) -> tuple[float, float]:
    return 2.0 if _is_near(person, tick) else 6.0, person * 0.5 + tick % 97 / 1000


def rows_of(tick: int) -> list[dict[str, Any]]:
    """All writers move the same things. Eight at once also bring in one crate by its id, and one pallet with none."""
    still, box = tick // _TOGETHER % _MOST_STILL, {"length": 1, "width": 1, "height": 1}
    rows = [
        {"id": "f", "label": "forklift", "x": 0, "y": 0, "length": 2, "width": 1, "height": 2},
        {"id": f"crate-{still}", "label": "crate", "x": 5 * still, "y": 50, **box},
        {"label": "pallet", "x": 5 * still, "y": 80, **box},
    ]
    for person, id in enumerate(PEOPLE):
        x, y = place_of(person, tick)
        rows.append({"id": id, "label": "person", "x": x, "y": y, "length": 0.4, "width": 0.4, "height": 1.8})
    return [row | {"time": time_of(tick)} for row in rows]


def counts_after(ticks: int) -> dict[str, int]:
    still = min((ticks - 1) // _TOGETHER + 1, _MOST_STILL)
    return {"forklift": 1, "person": len(PEOPLE), "crate": still, "pallet": still}


def incidents_after(ticks: int) -> list[tuple[str, float]]:
    """Who, and from when."""
    starts = [(person, tick) for person in range(len(PEOPLE)) for tick in range(0, ticks, _PHASE)]
    return sorted((PEOPLE[person], time_of(tick)) for person, tick in starts if _is_near(person, tick))


def table_of(job: int) -> bytes:
    """With no ids, so that rows which were written twice could show as more things."""
    rows = (f"box,{5 * row},{5 * job},1,1,1" for row in range(ROWS_A_JOB))
    return "\n".join(["label,x,y,length,width,height", *rows]).encode()


def _is_near(person: int, tick: int) -> bool:
    return (tick // _PHASE + person) % 2 == 0
