"""Reference frames: which way someone is looking when they say left, right, in front or behind."""

import math
from collections.abc import Sequence

from graph_service.language import plan as p
from graph_service.language.running.inquiry import Inquiry
from graph_service.language.thing import XY, Thing, backwards, centroid, dot, heading, offset, unit

ROOM_REACH_M = 6.0
_BY_A_WALL_M = 0.8


def matter_to(question: p.Question) -> bool:
    """Whether its answer can depend on where the speaker stands or looks."""
    return (
        any(each.relation in ("left", "right", "front", "behind") for each in p.parts_of(question, p.Related))
        or any(p.SPEAKER in each.ids for each in p.parts_of(question, p.Select))
        or any(
            each.by in ("leftness", "depth") or (each.by == "distance" and each.of is None)
            for each in p.parts_of(question, p.Ranked)
        )
    )


def walls_near(inquiry: Inquiry, things: Sequence[Thing]) -> list[Thing]:
    return inquiry.surroundings.around(things, ROOM_REACH_M, inquiry.labels.named_by("wall"))


def room_bounds(inquiry: Inquiry, things: Sequence[Thing]) -> tuple[XY, XY]:
    """Of the whole of a small world, and of what is around the things in a large one."""
    surroundings = inquiry.surroundings
    room = (
        surroundings.labelled(None) if surroundings.is_small else surroundings.around(things, ROOM_REACH_M)
    ) or things
    low = min(each.x - each.reach[0] for each in room), min(each.y - each.reach[1] for each in room)
    return low, (max(each.x + each.reach[0] for each in room), max(each.y + each.reach[1] for each in room))


def room_centre(inquiry: Inquiry, things: Sequence[Thing]) -> XY:
    low, high = room_bounds(inquiry, things)
    return (low[0] + high[0]) / 2, (low[1] + high[1]) / 2


def stated_eye(inquiry: Inquiry) -> XY | None:
    if inquiry.standing_at:
        return centroid(inquiry.standing_at)
    speaker = inquiry.context.speaker
    return (speaker.x, speaker.y) if speaker else None


def stated_gaze(inquiry: Inquiry, subjects: Sequence[Thing]) -> XY | None:
    """The way that the question, or the speaker's pose, says they look."""
    view, speaker, eye = inquiry.plan.view, inquiry.context.speaker, stated_eye(inquiry)
    if view and view.at_its_front and len(inquiry.facing) == 1 and inquiry.facing[0].front:
        return backwards(inquiry.facing[0].front)
    if speaker and speaker.facing_deg is not None and not (inquiry.facing or inquiry.standing_at):
        return heading(speaker.facing_deg)
    if not eye and (view_deg := inquiry.surroundings.catalogue.record.view_deg) is not None:
        return heading(view_deg)
    return unit(offset(eye, centroid(inquiry.facing or subjects))) if eye else None


def likely_gazes(inquiry: Inquiry, subjects: Sequence[Thing]) -> dict[str, XY]:
    """Each way that someone might be looking, by frame. A shorter vector is one that the room supports less."""
    if stated := stated_gaze(inquiry, subjects):
        return {"stated": stated}
    looked_at = inquiry.facing or subjects
    towards = offset(room_centre(inquiry, looked_at), centroid(looked_at))
    gazes = {"centre": _scaled(unit(towards), min(1.0, math.hypot(*towards)))}
    if fronts := [thing.front for thing in looked_at if thing.front]:
        gazes["front"] = _scaled((sum(x for x, _ in fronts), sum(y for _, y in fronts)), -1 / len(fronts))
    if wall := _into_the_wall(inquiry, looked_at, towards):
        gazes["wall"] = wall
    return gazes


def _into_the_wall(inquiry: Inquiry, things: Sequence[Thing], outwards: XY) -> XY | None:
    """What stands along a wall is looked at with the wall behind it."""
    walls, surroundings = walls_near(inquiry, things), inquiry.surroundings
    surroundings.measure(things, walls, _BY_A_WALL_M)
    east = north = 0.0
    for thing in things:
        backing = [wall for wall in walls if surroundings.contact(thing, wall).gap <= _BY_A_WALL_M]
        if min(thing.half) < 0.35 * max(thing.half):
            backing = [wall for wall in backing if abs(dot(wall.thin_axis, thing.thin_axis)) > 0.7] or [thing]
        normals = {(round(abs(wall.thin_axis[0]), 1), round(abs(wall.thin_axis[1]), 1)): wall for wall in backing}
        for wall in normals.values():
            into = dot(offset(thing.xy, wall.xy), wall.thin_axis)
            sign = math.copysign(1 / len(normals), into if abs(into) > 0.15 else dot(outwards, wall.thin_axis))
            east, north = east + sign * wall.thin_axis[0], north + sign * wall.thin_axis[1]
    return (east / len(things), north / len(things)) if east or north else None


def _scaled(vector: XY, factor: float) -> XY:
    return vector[0] * factor, vector[1] * factor
